// What a host is told of the chip.
#pragma once

#include <csignal>
#include <cstdint>
#include <string>

#include "platform/soc_spec.h"
#include "tiletune/host.h"

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

// In the order in which host/acl fills it. The UB and L1 are less what the system keeps.
struct PlatFormInfos {
    uint64_t vector_cores, cube_cores, ub_bytes, l1_bytes, l2_bytes;

    uint32_t GetCoreNum() const { return vector_cores; }
    uint32_t GetCoreNumByType(const std::string& type) const {
        return type == "VectorCore" ? vector_cores : cube_cores;
    }
    void GetLocalMemSize(LocalMemType memory, uint64_t& size) const {
        if (memory > LocalMemType::UB)
            tiletune::host::ask("unsupported", "the size of HBM, FB or BT");
        uint64_t sizes[] = {64 << 10,       64 << 10, 128 << 10,
                            l1_bytes + 256, l2_bytes, ub_bytes + 256};
        size = sizes[static_cast<int>(memory)];
    }
    // Only an operator's host has these.
    bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const;
    bool GetPlatformResWithLock(const std::string& label, const std::string& key,
                                std::string& value) const {
        return GetPlatformRes(label, key, value);
    }
};

}  // namespace fe

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_55,
    ASCEND910_95 = ASCEND950,
    AS31XM1 = 5,
    ASCEND031,
    ASCEND035,
    ASCEND310,
    ASCEND610,
    ASCEND610Lite,
    ASCEND910_93,
    BS9SX1A,
    BS9SX2A,
    HI3796CV300CS,
    HI3796CV300ES,
    MC61AM21A,
    MC62,
    MC62CM12A = MC62,
    SD3403,
    KIRINX90,
    KIRIN9030,
    MC32DM11A,
    ASCEND350,
    RESERVED_VERSION = 99999,
};

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos* chip) : chip_(chip) {}

    uint32_t GetCoreNum() const { return chip_->vector_cores; }
    uint32_t GetCoreNumAiv() const { return chip_->vector_cores; }
    uint32_t GetCoreNumAic() const { return chip_->cube_cores; }
    uint32_t GetCoreNumVector() const { return 0; }  // the separate vector cores of a 310P
    SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }  // an A3 says so too
    NpuArch GetCurNpuArch() const { return NpuArch::DAV_2201; }
    uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }
    uint32_t GetResCubeGroupWorkSpaceSize() const { return 1 << 20; }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1 << 20; }
    void ReserveLocalMemory(ReservedSize size) { reserved_bytes_ = 8192 << static_cast<int>(size); }

    void GetCoreMemSize(const CoreMemType& memory, uint64_t& size) const {
        chip_->GetLocalMemSize(static_cast<fe::LocalMemType>(memory), size);
        if (memory == CoreMemType::UB) size = chip_->ub_bytes - reserved_bytes_;
        if (memory == CoreMemType::L1) size = chip_->l1_bytes;
    }

    void GetCoreMemBw(const CoreMemType&, uint64_t&) const {
        tiletune::host::ask("unsupported", "GetCoreMemBw");
    }
    uint32_t GetVecRegLen() const { return tiletune::host::ask("unsupported", "GetVecRegLen"); }

    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
        if (!cubes || cubes > vectors) return slices;
        uint32_t ratio = vectors / cubes, blocks = (slices + ratio - 1) / ratio;
        return ratio == 2 && blocks > cubes ? 0 : blocks;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
        return CalcTschNumBlocks(slices, cubes, vectors);
    }

private:
    fe::PlatFormInfos* chip_;
    uint32_t reserved_bytes_ = 0;
};

struct PlatformAscendCManager {
    // The first call decides which chip it is: the one named, or else the one that runs.
    static PlatformAscendC* GetInstance(const char* name = nullptr) {
        static fe::PlatFormInfos chip;
        static PlatformAscendC platform(&chip);
        if (!chip.vector_cores) tiletune::host::ask("platform", name, &chip);
        return &platform;
    }
};

}  // namespace platform_ascendc
