// Vector calls that only move elements.
#pragma once

#include "lanes.h"

namespace AscendC {

struct CopyRepeatParams {
    tiletune::U16 dstStride = 1, srcStride = 1, dstRepeatSize = 8, srcRepeatSize = 8;

    constexpr CopyRepeatParams() = default;
    TILETUNE_CALL constexpr CopyRepeatParams(tiletune::U16 dst_block, tiletune::U16 src_block, tiletune::U16 dst_repeat, tiletune::U16 src_repeat)
        : dstStride(dst_block), srcStride(src_block), dstRepeatSize(dst_repeat), srcRepeatSize(src_repeat) {}
};

struct BrcbRepeatParams {
    tiletune::U16 dstBlkStride = 1, dstRepStride = 8;

    constexpr BrcbRepeatParams() = default;
    TILETUNE_CALL constexpr BrcbRepeatParams(tiletune::U16 block, tiletune::U16 repeat)
        : dstBlkStride(block), dstRepStride(repeat) {}
};

struct GatherMaskParams {
    tiletune::U8 src0BlockStride = 1;
    tiletune::U16 repeatTimes = 0, src0RepeatStride = 8;
    tiletune::U8 src1RepeatStride = 8;

    constexpr GatherMaskParams() = default;
    TILETUNE_CALL constexpr GatherMaskParams(tiletune::U8 src_block, tiletune::U16 repeats, tiletune::U16 src_repeat, tiletune::U8 bits_repeat)
        : src0BlockStride(src_block), repeatTimes(repeats), src0RepeatStride(src_repeat), src1RepeatStride(bits_repeat) {}
};

struct TransDataTo5HDParams {
    bool dstHighHalf = false, srcHighHalf = false;
    tiletune::U8 repeatTimes = 1;
    tiletune::U16 dstRepStride = 0, srcRepStride = 0;

    constexpr TransDataTo5HDParams() = default;
    TILETUNE_CALL constexpr TransDataTo5HDParams(bool dst_high, bool src_high, tiletune::U8 repeats, tiletune::U16 dst_repeat, tiletune::U16 src_repeat)
        : dstHighHalf(dst_high), srcHighHalf(src_high), repeatTimes(repeats), dstRepStride(dst_repeat), srcRepStride(src_repeat) {}
};

template <typename T, bool isSetMask = true>
TILETUNE_CALL void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, tiletune::Mask mask,
                        int64_t repeats, const CopyRepeatParams& strides) {
    tiletune::record("Copy", {dst.view, src.view},
                     {TILETUNE_MASK(mask), repeats, strides.dstStride.given, strides.srcStride.given,
                      strides.dstRepeatSize.given, strides.srcRepeatSize.given});
}

template <typename T>
TILETUNE_CALL void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeats, const BrcbRepeatParams& strides) {
    tiletune::record("Brcb", {dst.view, src.view}, {repeats, strides.dstBlkStride.given, strides.dstRepStride.given});
}

template <typename T>
TILETUNE_CALL void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
    tiletune::record("Transpose", {dst.view, src.view}, {});
}

template <typename T>
TILETUNE_CALL void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                          uint32_t base_bytes, int64_t count) {
    tiletune::record("Gather", {dst.view, src.view, offsets.view}, {base_bytes, count});
}

template <typename T, bool isSetMask = true>
TILETUNE_CALL void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                          uint32_t base_bytes, tiletune::Mask mask, int64_t repeats, int64_t dst_stride) {
    tiletune::record("Gather", {dst.view, src.view, offsets.view}, {base_bytes, TILETUNE_MASK(mask), repeats, dst_stride});
}

// The lanes and the repeats of a GatherMask. Shipped kernels count on 0 repeats being 1 with a count.
struct GatherMaskExtent {
    int64_t lanes, repeats;

    GatherMaskExtent(int element_bytes, bool counts, uint32_t count, uint16_t repeat_times)
        : lanes(counts ? count : ONE_REPEAT_BYTE_SIZE / element_bytes), repeats(max(repeat_times, counts)) {}
};

template <typename T>
TILETUNE_CALL void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool counts,
                              uint32_t count, const GatherMaskParams& params, uint64_t& kept) {
    auto [lanes, repeats] = GatherMaskExtent(sizeof(T), counts, count, params.repeatTimes);
    int period = pattern == 7 ? 1 : pattern < 3 ? 2 : 4, first = pattern == 7 ? 0 : pattern - period + 1;
    kept = repeats * ((lanes - first + period - 1) / period);
    tiletune::record("GatherMask", {dst.view, src.view},
                     {pattern, static_cast<int64_t>(kept), lanes, repeats, params.src0BlockStride.given,
                      params.src0RepeatStride.given});
}

template <typename T, typename U>
TILETUNE_CALL void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& bits,
                              bool counts, uint32_t count, const GatherMaskParams& params, uint64_t& kept) {
    auto [lanes, repeats] = GatherMaskExtent(sizeof(T), counts, count, params.repeatTimes);
    int64_t total = 0, pitch = params.src1RepeatStride * ONE_BLK_SIZE / sizeof(U);
    for (int64_t n = 0; n < repeats; ++n) total += tiletune::count_set_bits(bits[n * pitch].view, lanes);
    kept = total;
    tiletune::record("GatherMask", {dst.view, src.view, bits.view},
                     {total, lanes, repeats, params.src0BlockStride.given, params.src0RepeatStride.given,
                      params.src1RepeatStride.given});
}

template <typename T>
TILETUNE_CALL void TransDataTo5HD(const uint64_t* dst, const uint64_t* src, const TransDataTo5HDParams& params) {
    tiletune::record_transpose(tiletune::kType<T>, dst, src,
                               {params.repeatTimes.given, params.dstRepStride.given, params.srcRepStride.given,
                                params.dstHighHalf, params.srcHighHalf});
}

template <typename T>
TILETUNE_CALL void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16],
                                  const TransDataTo5HDParams& params) {
    uint64_t dst_list[16], src_list[16];
    for (int n = 0; n < 16; ++n) {
        dst_list[n] = tiletune::address_of(dst[n].view), src_list[n] = tiletune::address_of(src[n].view);
    }
    TransDataTo5HD<T>(dst_list, src_list, params);
}

// Spreads a matrix, or with one dimension a single value, along `kAxis`.
#define TILETUNE_BROADCAST(Name)                                                                           \
    template <typename T, int32_t kRank, int32_t kAxis, bool = false, typename... Scratch>                 \
    TILETUNE_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dst_shape, \
                            const uint32_t* src_shape, const Scratch&...) {                                \
        tiletune::record("Broadcast", {dst.view, src.view},                                                \
                         {kRank > 1 ? dst_shape[0] : 1, dst_shape[kRank - 1],                              \
                          kRank > 1 ? src_shape[0] : 1, src_shape[kRank - 1]});                            \
    }
TILETUNE_BROADCAST(Broadcast) TILETUNE_BROADCAST(BroadCast)

}  // namespace AscendC
