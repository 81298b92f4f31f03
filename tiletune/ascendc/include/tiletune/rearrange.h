// The moves within the UB that need more than a declaration.
#pragma once

#include "pipe.h"

namespace tiletune {

__BLOCK_LOCAL__ inline int64_t last_kept_count = 0;

// Makes a GatherMask, and returns how many elements it keeps. `kept_in` counts those of one repeat.
template <typename T, typename Pattern, typename Count>
TILETUNE_CALL uint64_t gather_mask(const AscendC::LocalTensor<T>& dst,
                                   const AscendC::LocalTensor<T>& src, const Pattern& pattern,
                                   bool counts, uint32_t count, AscendC::GatherMaskParams params,
                                   Count kept_in) {
    int64_t lanes = counts ? count : AscendC::ONE_REPEAT_BYTE_SIZE / sizeof(T), kept = 0;
    // Shipped kernels count on 0 repeats being 1 with a count.
    if (counts && given(params.repeatTimes) == 0) params.repeatTimes = 1;
    for (int64_t repeat = 0; repeat < params.repeatTimes; ++repeat) kept += kept_in(repeat, lanes);
    note::GatherMask(kCaller, dst, src, pattern, kept, counts, count, params);
    return last_kept_count = kept;
}

}  // namespace tiletune

namespace AscendC {

template <typename T>
TILETUNE_CALL void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern,
                              bool counts, uint32_t count, const GatherMaskParams& params,
                              uint64_t& kept) {
    int period = pattern == 7  ? 1
                 : pattern < 3 ? 2
                               : 4,
        first = pattern == 7 ? 0 : pattern - period + 1;
    auto kept_in = [=](int64_t, int64_t lanes) { return (lanes - first + period - 1) / period; };
    kept = tiletune::gather_mask(dst, src, pattern, counts, count, params, kept_in);
}

template <typename T, typename U>
TILETUNE_CALL void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const LocalTensor<U>& bits, bool counts, uint32_t count,
                              const GatherMaskParams& params, uint64_t& kept) {
    int64_t pitch = params.src1RepeatStride * int64_t{ONE_BLK_SIZE} / sizeof(U);
    auto kept_in = [&](int64_t repeat, int64_t lanes) __attribute__((always_inline)) {
        return tiletune::count_set_bits(bits[repeat * pitch].view, lanes);
    };
    kept = tiletune::gather_mask(dst, src, bits, counts, count, params, kept_in);
}

template <typename T>
TILETUNE_CALL void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16],
                                  const TransDataTo5HDParams& params) {
    uint64_t dst_list[16], src_list[16];
    for (int n = 0; n < 16; ++n) {
        dst_list[n] = tiletune::address_of(dst[n].view);
        src_list[n] = tiletune::address_of(src[n].view);
    }
    TransDataTo5HD<T>(dst_list, src_list, params);
}

// With the addresses in the UB. The call packs each list into its first four elements.
template <typename T>
TILETUNE_CALL void TransDataTo5HD(const LocalTensor<uint64_t>& dst,
                                  const LocalTensor<uint64_t>& src,
                                  const TransDataTo5HDParams& params) {
    uint64_t dst_list[16], src_list[16];
    for (int n = 0; n < 16; ++n) dst_list[n] = dst.GetValue(n), src_list[n] = src.GetValue(n);
    for (int n = 0; n < 4; ++n) dst.SetValue(n, 0), src.SetValue(n, 0);
    TEventID id = tiletune::fetch_event(HardEvent::S_V, false);
    SetFlag<HardEvent::S_V>(id), WaitFlag<HardEvent::S_V>(id);
    TransDataTo5HD<T>(dst_list, src_list, params);
}

}  // namespace AscendC
