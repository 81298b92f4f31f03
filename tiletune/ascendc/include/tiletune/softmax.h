// The softmaxes' tiling functions on the device, and AdjustSoftMaxRes, which branches on data.
#pragma once

#include "generated/calls.h"
#include "softmax_tiling.h"

namespace AscendC {

constexpr uint8_t SOFTMAX_BASIC_TILE_NUM = 8;
constexpr uint32_t SOFTMAX_SHAPE_NZ_BASIC_COUNT = 16;

constexpr uint32_t CalculateNDSplitM(uint32_t floats, uint32_t size, uint32_t width,
                                     const LastAxisShapeND& shape, bool is_basic = false) {
    uint32_t fitting = floats / (width + 64 + (size == 2 ? shape.k : 0));
    if (fitting > shape.m) fitting = shape.m;
    return is_basic ? tiletune::basic_pass_rows(fitting, shape.m, shape.k) : fitting;
}

inline bool SoftMaxTilingFunc(uint32_t floats, const SoftMaxShapeInfo& shape, SoftMaxTiling& tiling,
                              uint32_t size, uint32_t stat_size, bool is_basic = false,
                              bool is_nz = false) {
    uint32_t width = 32 / stat_size;
    uint32_t fitting =
        is_nz ? floats / (16 + shape.srcK)
              : CalculateNDSplitM(floats, size, width, {shape.srcM, shape.srcK}, is_basic);
    tiling = tiletune::softmax_tiling(shape.srcM, shape.oriSrcM, shape.srcK, width,
                                      tiletune::grouped_pass_rows(fitting, shape.oriSrcM));
    return true;
}

inline bool SoftMaxFlashTilingFunc(uint32_t floats, const LastAxisShapeND& shape,
                                   SoftMaxTiling& tiling, uint32_t width, bool is_update = false,
                                   bool is_basic = false) {
    uint32_t fitting = floats / ((is_update ? 4 : 2) * width + 2 * shape.k);
    if (fitting > shape.m) fitting = shape.m;
    if (is_basic) fitting = tiletune::basic_pass_rows(fitting, shape.m, shape.k, false);
    tiling = tiletune::softmax_tiling(shape.m, shape.m, shape.k, width, fitting);
    return true;
}

inline bool SoftMaxGradTilingFunc(uint32_t floats, const LastAxisShapeND& shape,
                                  SoftMaxTiling& tiling, uint32_t width, bool is_front = false,
                                  bool is_basic = false, bool is_nz = false) {
    uint32_t row_floats = tiletune::gradient_row_floats(shape.k, width, is_front && !is_nz);
    uint32_t fitting = tiletune::grouped_pass_rows(floats / row_floats, shape.m);
    if (is_basic && is_front) fitting = tiletune::basic_pass_rows(fitting, shape.m, shape.k);
    tiling = tiletune::softmax_tiling(shape.m, shape.m, shape.k, width, fitting);
    return true;
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t rows, uint32_t pitch, uint32_t size,
                                                     uint32_t stat_size, uint32_t floats,
                                                     bool /*is_update*/ = false,
                                                     bool is_basic = false, bool is_nz = false,
                                                     bool packs_stats = false) {
    uint32_t width = 32 / stat_size;
    uint32_t fitting = floats / tiletune::flash_v2_row_floats(pitch, width, size == 2);
    if (is_basic && pitch % 64 == 0 && rows % 8 == 0)
        fitting = CalculateNDSplitM(floats, size, width, {rows, pitch}, true);
    if (is_nz) fitting = floats / (48 + pitch);
    fitting = tiletune::grouped_pass_rows(fitting, rows, packs_stats && size == 2 ? 16 : 8);
    return tiletune::softmax_tiling(rows, rows, pitch, width, fitting);
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t size,
                                                 uint32_t stat_size, uint32_t scratch_bytes,
                                                 bool is_update = false, bool is_basic = false,
                                                 bool is_nz = false, bool packs_stats = false) {
    return SoftMaxFlashV2TilingFuncImpl(shape.srcM, shape.srcK, size, stat_size, scratch_bytes / 4,
                                        is_update, is_basic, is_nz, packs_stats);
}

// Fills each row whose maximum has the bits `from`, and says whether there was one.
template <typename T, typename U, bool kIsNz = false, uint8_t kPacksStats = 0>
TILETUNE_CALL bool AdjustSoftMaxRes(const LocalTensor<T>& result, const LocalTensor<U>& maximum,
                                    uint32_t from, tiletune::Given<T> to,
                                    const SoftMaxShapeInfo& shape) {
    uint32_t width = kPacksStats && !kIsNz ? 1 : 32 / sizeof(U);
    uint32_t bits = sizeof(U) == 2 ? from & 0xFFFF : from;
    uint32_t run = kIsNz ? SOFTMAX_SHAPE_NZ_BASIC_COUNT : shape.srcK;
    bool has_filled = false;
    tiletune::note::AwaitMaxima(tiletune::kCaller);
    for (uint32_t row = 0; row < shape.srcM; ++row) {
        if (tiletune::to_bits(maximum.GetValue(row * width)) != bits) continue;
        for (uint32_t column = 0; column < shape.srcK; column += run)
            Duplicate(result[column * shape.srcM + row * run], to, run);
        has_filled = true;
    }
    return has_filled;
}

}  // namespace AscendC
