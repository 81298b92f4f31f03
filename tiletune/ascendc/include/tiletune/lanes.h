// Masks and repeat parameters.
#pragma once

#include "tensors.h"

namespace tiletune {

// A count of lanes, or two words of bits. The kinds are numbered as in calls.py.
struct Mask {
    enum : int64_t { kRegister, kCount, kBits };
    int64_t kind, low, high;

    template <typename T, typename = decltype(static_cast<int64_t>(std::declval<T>()))>
    TILETUNE_CALL Mask(T count) : kind(kCount), low(count), high(0) {}
    TILETUNE_CALL Mask(const uint64_t* bits) : kind(kBits), low(bits[0]), high(bits[1]) {}
};

}  // namespace tiletune

// With `isSetMask` off, a call uses the mask register.
#define TILETUNE_MASK(mask) isSetMask ? mask.kind : tiletune::Mask::kRegister, mask.low, mask.high
#define TILETUNE_UNARY_STRIDES(params) \
    params.dstBlkStride.given, params.srcBlkStride.given, params.dstRepStride.given, params.srcRepStride.given
#define TILETUNE_BINARY_STRIDES(params)                                                   \
    params.dstBlkStride.given, params.src0BlkStride.given, params.src1BlkStride.given,    \
    params.dstRepStride.given, params.src0RepStride.given, params.src1RepStride.given

namespace AscendC {

struct UnaryRepeatParams {
    tiletune::U16 dstBlkStride = 1, srcBlkStride = 1;
    tiletune::U8 dstRepStride = 8, srcRepStride = 8;
    uint32_t blockNumber = 8;

    constexpr UnaryRepeatParams() = default;
    TILETUNE_CALL constexpr UnaryRepeatParams(tiletune::U16 dst_block, tiletune::U16 src_block, tiletune::U8 dst_repeat, tiletune::U8 src_repeat)
        : dstBlkStride(dst_block), srcBlkStride(src_block), dstRepStride(dst_repeat), srcRepStride(src_repeat) {}
};

struct BinaryRepeatParams {
    using U8 = tiletune::U8;
    U8 dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
    U8 dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
    uint32_t blockNumber = 8;

    constexpr BinaryRepeatParams() = default;
    TILETUNE_CALL constexpr BinaryRepeatParams(U8 dst_block, U8 src0_block, U8 src1_block, U8 dst_repeat, U8 src0_repeat, U8 src1_repeat)
        : dstBlkStride(dst_block), src0BlkStride(src0_block), src1BlkStride(src1_block),
          dstRepStride(dst_repeat), src0RepStride(src0_repeat), src1RepStride(src1_repeat) {}
};

enum class MaskMode { NORMAL, COUNTER };

TILETUNE_CALL void SetMaskCount() { tiletune::record("SetMaskCount", {}, {}); }
TILETUNE_CALL void SetMaskNorm() { tiletune::record("SetMaskNorm", {}, {}); }
TILETUNE_CALL void ResetMask() { tiletune::record("ResetMask", {}, {}); }

template <typename T, MaskMode = MaskMode::NORMAL>
TILETUNE_CALL void SetVectorMask(uint64_t high, uint64_t low) {
    bool all = high == FULL_MASK && low == FULL_MASK;
    tiletune::record("SetVectorMask", {}, {all ? tiletune::Mask::kRegister : tiletune::Mask::kBits,
                                           static_cast<int64_t>(low), static_cast<int64_t>(high)});
}

template <typename T, MaskMode = MaskMode::NORMAL>
TILETUNE_CALL void SetVectorMask(int64_t count) {
    tiletune::record("SetVectorMask", {}, {tiletune::Mask::kCount, count, 0});
}

}  // namespace AscendC

TILETUNE_CALL void set_mask_count() { AscendC::SetMaskCount(); }
TILETUNE_CALL void set_mask_norm() { AscendC::SetMaskNorm(); }
TILETUNE_CALL void set_vector_mask(uint64_t high, uint64_t low) { AscendC::SetVectorMask<half>(high, low); }
