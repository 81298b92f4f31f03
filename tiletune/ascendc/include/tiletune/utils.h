// AscendCUtils, and the other helpers that the toolkit's own calls are made with.
#pragma once

#include "rearrange.h"
#include "registers.h"
#include "saturation.h"

TILETUNE_CALL int64_t get_rsvd_cnt() { return tiletune::last_kept_count; }

namespace AscendC {

struct IntriInfo {
    uint32_t c0Count = 0, repeat = 0, repeatRounding = 0, repeatRemaining = 0, tail = 0;
};

class AscendCUtils {
public:
    static constexpr int32_t GetBitSize(int32_t size_bytes) { return size_bytes * 8; }
    static constexpr int32_t GetC0Size() { return ONE_BLK_SIZE; }
    static constexpr int32_t GetC0Count(int32_t size_bytes) { return ONE_BLK_SIZE / size_bytes; }
    static constexpr int32_t GetDefaultBlockNum() { return DEFAULT_BLK_NUM; }
    TILETUNE_CALL static int64_t GetRsvdCnt() { return get_rsvd_cnt(); }
    TILETUNE_CALL static void InitSocStateImpl() { InitSocState(); }

    template <typename T, bool kSetsMask = true>
    TILETUNE_CALL static void SetMask(uint64_t high, uint64_t low) {
        if (kSetsMask) set_vector_mask(high, low);
    }
    template <typename T, bool kSetsMask = true>
    TILETUNE_CALL static void SetMask(int32_t lanes) {
        if (kSetsMask) SetVectorMask<T>(lanes);
    }
    template <bool kSetsMask = true>
    TILETUNE_CALL static void ResetMask() {
        if (kSetsMask) AscendC::ResetMask();
    }
    template <typename T>
    TILETUNE_CALL static void SetMaskCount() {
        set_mask_count();
    }
    template <typename T>
    TILETUNE_CALL static void SetMaskNorm() {
        set_mask_norm();
    }
    TILETUNE_CALL static void SetOverflow(uint64_t overflows) {
        SetSaturationFlag<SaturationMode::FLOAT>(overflows != 1);
    }

    // How `count` elements fall into repeats, and those into calls of the most repeats.
    template <bool kIsInt4 = false>
    static IntriInfo CalIntriInfo(uint32_t size_bytes, uint32_t count, uint32_t blocks = 8) {
        uint32_t per_block = kIsInt4 ? 2 * ONE_BLK_SIZE : GetC0Count(size_bytes);
        uint32_t repeats = count / (blocks * per_block), tail = count % (blocks * per_block);
        return {per_block, repeats, repeats / MAX_REPEAT_TIMES, repeats % MAX_REPEAT_TIMES, tail};
    }

    template <typename T>
    TILETUNE_CALL static T* GetTemporaryBufferAddr(int32_t offset_bytes, int32_t) {
        return reinterpret_cast<T*>(get_imm(offset_bytes));
    }
    template <typename T>
    static void FreeTemporaryBuffer(T*) {}
};

template <typename T, typename Bits = uint64_t>
TILETUNE_CALL Bits GetScalarBitcodeValue(T value) {
    return tiletune::from_bits<Bits>(tiletune::to_bits(value));
}
template <typename T>
TILETUNE_CALL half GetScalarBitcodeToHalf(T bits) {
    return GetScalarBitcodeValue<T, half>(bits);
}

template <typename T, bool kSetsMask = true>
TILETUNE_CALL void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              tiletune::Given<T> bits, tiletune::Mask mask, int64_t repeats,
                              const UnaryRepeatParams& params, bool rounds) {
    if (rounds) tiletune::fail("unsupported-call", "ShiftRight with roundEn");
    ShiftRight<T, kSetsMask>(dst, src, bits, mask, repeats, params);
}

constexpr uint32_t ConstCeil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
TILETUNE_CALL int64_t GetGatherMaskRemainCount() { return get_rsvd_cnt(); }
TILETUNE_CALL void Barrier() {}  // it holds back only the compiler

}  // namespace AscendC
