// The host functions of the sorts and TopK.
#pragma once

#include "common.h"
#include "tiletune/topk_tiling.h"

namespace AscendC {

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t, uint32_t) {
    return 0;
}

inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t count, uint32_t) {
    return 8 * count;
}

// It is for the Sort of later chips. This one's needs nothing beside GetSortTmpSize.
template <typename Config>
void GetSortMaxMinTmpSize(const TensorShape&, TensorDataType, TensorDataType, bool, const Config&,
                          uint32_t& most, uint32_t& least) {
    most = least = 0;
}

inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t outter,
                           int32_t k, uint32_t size, bool has_indices, TopKMode mode,
                           bool is_largest, TILETUNE_EITHER(TopkTiling) tiling) {
    TILETUNE_NEEDS(tiletune::is_real(size), false)
    tiling.set(tiletune::topk_tiling(inner, outter, k, size, has_indices, mode, is_largest));
    return true;
}

// Half is given as much as float.
inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, int32_t inner,
                                 int32_t outter, bool, bool has_indices, TopKMode mode,
                                 bool is_largest, uint32_t, uint32_t& most, uint32_t& least) {
    auto tiling = tiletune::topk_tiling(inner, outter, 1, 4, has_indices, mode, is_largest);
    most = least = 4 * tiling.tmpLocalSize;
    return true;
}

}  // namespace AscendC
