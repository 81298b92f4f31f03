// The calls on a core's registers that need more than a declaration.
#pragma once

#include "generated/calls.h"

namespace tiletune {

TILETUNE_CALL uint64_t deq_word(float scale, int16_t offset, bool is_signed) {
    return to_bits(scale) | uint64_t(offset & 0x1FF) << 37 | uint64_t{is_signed} << 46;
}

}  // namespace tiletune

namespace AscendC {

// Puts the registers back as a kernel finds them.
TILETUNE_CALL void InitSocState() {
    SetAtomicNone();
    SetMaskNorm();
    ResetMask();
}

constexpr int32_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};

    VdeqInfo() = default;
    VdeqInfo(const float* scales, const int16_t* offsets, const bool* are_signed) {
        for (int n = 0; n < VDEQ_TENSOR_SIZE; ++n)
            vdeqScale[n] = scales[n], vdeqOffset[n] = offsets[n], vdeqSignMode[n] = are_signed[n];
    }
};

TILETUNE_CALL void SetDeqScale(float scale, int16_t offset, bool is_signed) {
    tiletune::note::SetDeqWord(tiletune::kCaller, tiletune::deq_word(scale, offset, is_signed));
}
template <typename T>
TILETUNE_CALL void SetDeqScale(const LocalTensor<T>& words, const VdeqInfo& info) {
    for (int n = 0; n < VDEQ_TENSOR_SIZE; ++n) {
        words.SetValue(
            n, tiletune::deq_word(info.vdeqScale[n], info.vdeqOffset[n], info.vdeqSignMode[n]));
    }
    tiletune::note::SetDeqWords(tiletune::kCaller, words);
}

// The compare register holds the bits, or with VSEL_TENSOR_TENSOR_MODE 32 bits of their address.
template <typename T, SELMODE kMode>
TILETUNE_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                          const LocalTensor<T>& src1, int64_t repeatTime,
                          const BinaryRepeatParams& params) {
    using namespace tiletune;
    if constexpr (kMode == SELMODE::VSEL_CMPMASK_SPR) {
        note::Select(kCaller, dst, src0, src1, repeatTime, params);
    } else if constexpr (kMode == SELMODE::VSEL_TENSOR_TENSOR_MODE) {
        uint64_t address =
            dst.GetPhyAddr() >> 32 << 32 | uint32_t(read_result(ResultRegister::COMPARE));
        LocalTensor<uint8_t> bits(view_at(address, kType<uint8_t>), 0);
        if (bits.view.memory <= 0)
            fail("bad-index", "Select takes the compare register as an address, and it holds none");
        note::Select(kCaller, dst, bits, src0, src1, repeatTime, params);
    } else {
        fail("param-range", "a Select of two tensors does nothing in VSEL_TENSOR_SCALAR_MODE");
    }
}

}  // namespace AscendC
