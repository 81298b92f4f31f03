// The sorts that need more than a declaration.
#pragma once

#include "generated/calls.h"
#include "results.h"

namespace AscendC {

constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    tiletune::Field<uint16_t> validBit = 0;
    tiletune::Field<uint8_t> repeatTimes = 1;

    TILETUNE_CALL MrgSort4Info() {}
    TILETUNE_CALL MrgSort4Info(const uint16_t* lengths, bool suspends,
                               tiletune::Field<uint16_t> valid, tiletune::Field<uint8_t> repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(suspends),
          validBit(valid),
          repeatTimes(repeats) {}
};

template <typename T>
struct MrgSortSrcList {
    LocalTensor<T> src1, src2, src3, src4;

    TILETUNE_CALL MrgSortSrcList() {}
    TILETUNE_CALL MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second,
                                 const LocalTensor<T>& third, const LocalTensor<T>& fourth)
        : src1(first), src2(second), src3(third), src4(fourth) {}
};

template <typename T>
TILETUNE_CALL void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src,
                           const MrgSort4Info& params) {
    // A list that is not in use may point nowhere, and have any length.
    LocalTensor<T> lists[] = {src.src1, src.src2, src.src3, src.src4};
    uint16_t lengths[MRG_SORT_ELEMENT_LEN];
    for (int n = 0; n < MRG_SORT_ELEMENT_LEN; ++n) {
        lengths[n] = params.validBit >> n & 1 ? params.elementLengths[n] : 0;
        if (!lengths[n]) lists[n] = dst;
    }
    tiletune::note::MrgSort(tiletune::kCaller, dst, lists[0], lists[1], lists[2], lists[3], lengths,
                            params.ifExhaustedSuspension, tiletune::given(params.validBit),
                            tiletune::given(params.repeatTimes));
}

TILETUNE_CALL void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third,
                                    uint16_t& fourth) {
    uint64_t counts = get_vms4_sr();
    first = counts, second = counts >> 16, third = counts >> 32, fourth = counts >> 48;
}

template <typename T, bool kSuspends = false>
TILETUNE_CALL void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src,
                           const uint16_t* lengths, uint32_t* taken, uint16_t validBit,
                           int32_t repeatTime) {
    MrgSort(dst, src, MrgSort4Info(lengths, kSuspends, validBit, repeatTime));
    if (!kSuspends) return;
    uint16_t counts[MRG_SORT_ELEMENT_LEN];
    GetMrgSortResult(counts[0], counts[1], counts[2], counts[3]);
    for (int n = 0; n < MRG_SORT_ELEMENT_LEN; ++n) taken[n] = counts[n];
}

template <typename T, bool kIsFullSort>
TILETUNE_CALL void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat,
                        const LocalTensor<uint32_t>& index, const LocalTensor<T>& tmp,
                        int64_t repeatTime) {
    if (kIsFullSort) {
        tiletune::note::Sort(tiletune::kCaller, dst, concat, index, tmp, repeatTime);
    } else {
        tiletune::note::Sort(tiletune::kCaller, dst, concat, index, repeatTime);
    }
}

#define TILETUNE_TOPK_TEMPLATE                                               \
    template <typename T, bool kHasIndices = false, bool kHasFinish = false, \
              bool kReusesSource = false, TopKMode kMode = TopKMode::TOPK_NORMAL>

// A tensor that the template parameters leave out may point nowhere, so `src` stands in for it.
#define TILETUNE_TOPK(...)                                                                        \
    tiletune::note::TopK(tiletune::kCaller, values, indices, src,                                 \
                         kHasIndices ? src_indices : src.template ReinterpretCast<int32_t>(),     \
                         kHasFinish ? finish : src.template ReinterpretCast<bool>(), __VA_ARGS__, \
                         tiling, info, isLargest, kHasIndices, kHasFinish,                        \
                         kMode == TopKMode::TOPK_NSMALL)

TILETUNE_TOPK_TEMPLATE
TILETUNE_CALL void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& indices,
                        const LocalTensor<T>& src, const LocalTensor<int32_t>& src_indices,
                        const LocalTensor<bool>& finish, const LocalTensor<uint8_t>& tmp, int32_t k,
                        const TopkTiling& tiling, const TopKInfo& info, bool isLargest = true) {
    TILETUNE_TOPK(tmp, k);
}
TILETUNE_TOPK_TEMPLATE
TILETUNE_CALL void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& indices,
                        const LocalTensor<T>& src, const LocalTensor<int32_t>& src_indices,
                        const LocalTensor<bool>& finish, int32_t k, const TopkTiling& tiling,
                        const TopKInfo& info, bool isLargest = true) {
    TILETUNE_TOPK(k);
}

// This chip sorts bare scores, so there is nothing to put together.
template <typename T>
TILETUNE_CALL void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>&,
                          int32_t) {
    concat = src;
}

// How many elements of T so many pairs take.
template <typename T>
TILETUNE_CALL constexpr uint32_t GetSortLen(uint32_t pairs) {
    return pairs * (sizeof(uint64_t) / sizeof(T));
}
template <typename T>
TILETUNE_CALL constexpr uint32_t GetSortOffset(uint32_t pairs) {
    return GetSortLen<T>(pairs);
}

}  // namespace AscendC
