// What a host is told of the chip.
#pragma once

#include <csignal>
#include <cstdint>

#include "platform/soc_spec.h"
#include "tiletune/host.h"

namespace fe {

// In the order in which host/acl fills it. The UB and L1 are less what the system keeps.
struct PlatFormInfos {
    uint64_t vector_cores, cube_cores, ub_bytes, l1_bytes, l2_bytes;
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
    ASCEND910_93 = 12,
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
        switch (memory) {
            case CoreMemType::UB:
                size = chip_->ub_bytes - reserved_bytes_;
                break;
            case CoreMemType::L1:
                size = chip_->l1_bytes;
                break;
            case CoreMemType::L2:
                size = chip_->l2_bytes;
                break;
            case CoreMemType::L0_A:
            case CoreMemType::L0_B:
                size = 64 << 10;
                break;
            case CoreMemType::L0_C:
                size = 128 << 10;
                break;
            default:
                tiletune::host::ask("unsupported", "GetCoreMemSize of HBM, FB or BT");
        }
    }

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
