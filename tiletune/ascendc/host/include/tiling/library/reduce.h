// The scratch of the reductions, the running sums and Broadcast.
#pragma once

#include "common.h"

namespace tiletune {

// The greatest power of two within a count. If that is all of it, then half, where it `may_halve`.
constexpr uint32_t folded(uint32_t count, bool may_halve) {
    uint32_t power = 1;
    while (power <= count / 2) power *= 2;
    return power == count && may_halve ? power / 2 : power;
}

enum class Reducer { kSum, kExtreme, kProduct };

inline uint32_t reduction_bytes(Reducer reducer, const ge::Shape& shape, uint32_t size,
                                AscendC::ReducePattern pattern, bool reuses) {
    uint32_t rows = shape.GetDim(0), columns = shape.GetDim(1);
    if (pattern != AscendC::ReducePattern::AR)
        return reuses ? 0 : folded(rows, rows > 1) * padded_to(columns * size, 32);
    uint32_t width = folded(columns, rows > 1);
    if (size == 1) return 2 * padded_to(columns, 32) + 32 * rows;
    if (reducer == Reducer::kProduct)
        return 256 + (reuses ? 0 : 4 * std::max(width, 8u) + 32 * rows);
    if (reuses) return 0;
    if (reducer == Reducer::kSum) return columns > 64 ? 4 * rows * width : 0;
    return columns * size <= 32 ? 0 : rows * (columns * size < 256 ? 32 : 256);
}

}  // namespace tiletune

namespace AscendC {

#define TILETUNE_REDUCTION(Name, reducer, other_type, other_size)                                 \
    inline void GetReduce##Name##MaxMinTmpSize(const ge::Shape& shape, ge::DataType type,         \
                                               ReducePattern pattern, bool, bool reuses,          \
                                               uint32_t& most, uint32_t& least) {                 \
        TILETUNE_NEEDS(type == ge::DT_FLOAT || type == other_type)                                \
        uint32_t size = type == ge::DT_FLOAT ? 4 : other_size;                                    \
        most = least = reduction_bytes(tiletune::Reducer::reducer, shape, size, pattern, reuses); \
    }

TILETUNE_REDUCTION(Sum, kSum, ge::DT_FLOAT, 4)
TILETUNE_REDUCTION(Mean, kSum, ge::DT_FLOAT, 4)
TILETUNE_REDUCTION(Prod, kProduct, ge::DT_FLOAT, 4)
TILETUNE_REDUCTION(Max, kExtreme, ge::DT_FLOAT16, 2)
TILETUNE_REDUCTION(Min, kExtreme, ge::DT_FLOAT16, 2)
TILETUNE_REDUCTION(Any, kExtreme, ge::DT_UINT8, 1)
TILETUNE_REDUCTION(All, kExtreme, ge::DT_UINT8, 1)

inline void GetSumMaxMinTmpSize(uint32_t count, uint32_t size, bool, uint32_t& most,
                                uint32_t& least) {
    TILETUNE_NEEDS(count > 0 && size > 0 && size <= 32)
    most = least = tiletune::padded_to(tiletune::groups_of(count, 256 / size) * size, 32);
}

inline void GetMeanMaxMinTmpSize(uint32_t count, uint32_t size, uint32_t sum_size, bool,
                                 uint32_t& most, uint32_t& least) {
    TILETUNE_NEEDS(size > 0)
    bool widens = size == 2 && sum_size == 4;
    uint32_t repeats = tiletune::groups_of(count, widens ? 64 : 256 / size);
    most = least =
        tiletune::padded_to(repeats, 32) + (widens ? 4 * tiletune::padded_to(count, 16) : 0);
}

inline void GetReduceXorSumMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses,
                                         uint32_t& most, uint32_t& least) {
    TILETUNE_NEEDS(tiletune::elements_of(shape) > 0 && size == 2)
    most = least = (3 - reuses) * std::max(2 * tiletune::elements_of(shape), 256u);
}

inline void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool along_rows, bool,
                                   uint32_t& most, uint32_t& least) {
    uint32_t rows = shape.GetDim(0), pitch = shape.GetDim(1);
    TILETUNE_NEEDS(shape.GetDimNum() == 2 && tiletune::is_real(size) && pitch > 0 &&
                   pitch * size % 32 == 0)
    least = along_rows ? 16 * pitch * (size == 2 ? 6 : 8) : size == 2 ? 4 * rows * pitch : 0;
    most = along_rows ? tiletune::groups_of(rows, 16) * least : least;
}

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC&,
                                      const ge::Shape& from, const ge::Shape& to, uint32_t size,
                                      bool, uint32_t& most, uint32_t& least) {
    using tiletune::elements_of, tiletune::padded_to;
    size_t rank = to.GetDimNum();
    TILETUNE_NEEDS(from.GetDimNum() == rank && rank <= 2 && size > 0 && elements_of(from) > 0)
    for (size_t axis : {0, 1})
        TILETUNE_NEEDS(from.GetDim(axis) == to.GetDim(axis) || from.GetDim(axis) == 1)
    // Bytes are spread as halves.
    uint32_t halves =
        size > 1 ? 0 : 2 * (padded_to(elements_of(from), 16) + padded_to(elements_of(to), 16));
    size = std::max(size, 2U);
    uint32_t rows = to.GetDim(0), row_bytes = to.GetDim(1) * size;
    if (elements_of(from) == elements_of(to) || elements_of(from) == 1) {
        most = least = halves ? halves + 32 : 0;
    } else if (from.GetDim(1) != 1) {
        TILETUNE_NEEDS(row_bytes % 32 == 0)
        most = least = halves + 32;
    } else {
        uint32_t ragged_bytes = row_bytes % 32 ? padded_to(row_bytes, 32) : 0;
        least = halves + 32 / size * (32 + ragged_bytes);
        most = halves + 32 * padded_to(rows, 8) + rows * ragged_bytes;
    }
}

}  // namespace AscendC
