// The scratch and the tilings of the softmaxes.
#pragma once

#include "common.h"
#include "tiletune/softmax_tiling.h"

namespace tiletune {

// A shape as a matrix whose rows are its last axis. `width` statistics make a block.
struct SoftmaxRows {
    uint32_t rows, pitch, width;

    SoftmaxRows(const ge::Shape& shape, uint32_t stat_size)
        : rows(last_side_of(shape) ? elements_of(shape) / last_side_of(shape) : 0),
          pitch(last_side_of(shape)),
          width(is_real(stat_size) ? 32 / stat_size : 0) {}

    bool is_valid() const { return rows && width; }
    bool is_basic() const { return rows % 8 == 0 && pitch % 64 == 0; }

    // The bytes of scratch for one row.
    uint32_t plain() const { return 4 * (width + pitch + 64); }
    uint32_t flash(bool updates) const { return updates ? 4 * (4 * width + 2 * pitch) : plain(); }
    uint32_t gradient(bool is_front) const {
        return 4 * gradient_row_floats(pitch, width, is_front);
    }
    uint32_t flash_v2(uint32_t size, bool as_basic) const {
        if (!as_basic) return 4 * flash_v2_row_floats(pitch, width, size == 2);
        return 4 * (width + (size == 2 ? pitch : 0) + (pitch == 1024 ? 128 : 64));
    }
    uint32_t flash_v3() const { return 4 * (5 * width + 2 * pitch + 64); }

    template <typename Tiling = ::SoftMaxTiling>
    Tiling in_passes(uint32_t pass_rows) const {
        return softmax_tiling<Tiling>(rows, rows, pitch, width, pass_rows);
    }
    // A shape that could be a basic block is tiled as one, whichever call is made of it.
    template <typename Tiling = ::SoftMaxTiling>
    Tiling tiled(uint32_t fitting) const {
        fitting = grouped_pass_rows(fitting, rows);
        return in_passes<Tiling>(is_basic() ? basic_pass_rows(fitting, rows, pitch) : fitting);
    }
};

}  // namespace tiletune

namespace AscendC {

// Its minimum is the scratch of one row, and its maximum that of all.
#define TILETUNE_SOFTMAX_SIZES(Name, row_bytes, ...)                                            \
    inline uint32_t Get##Name##MinTmpSize(const ge::Shape& shape, uint32_t size, __VA_ARGS__) { \
        tiletune::SoftmaxRows matrix(shape, size);                                              \
        TILETUNE_NEEDS(matrix.is_valid(), 0)                                                    \
        return matrix.row_bytes;                                                                \
    }                                                                                           \
    inline uint32_t Get##Name##MaxTmpSize(const ge::Shape& shape, uint32_t size, __VA_ARGS__) { \
        tiletune::SoftmaxRows matrix(shape, size);                                              \
        TILETUNE_NEEDS(matrix.is_valid(), 0)                                                    \
        return matrix.rows * matrix.row_bytes;                                                  \
    }

TILETUNE_SOFTMAX_SIZES(SoftMax, plain(), bool)
TILETUNE_SOFTMAX_SIZES(LogSoftMax, plain(), bool)
TILETUNE_SOFTMAX_SIZES(SoftMaxFlash, flash(updates), bool updates, bool)
TILETUNE_SOFTMAX_SIZES(SoftMaxGrad, gradient(is_front), bool is_front, bool)

inline void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t scratch_bytes,
                              TILETUNE_EITHER(SoftMaxTiling) tiling) {
    tiletune::SoftmaxRows matrix(shape, size);
    TILETUNE_NEEDS(matrix.is_valid())
    tiling.set(matrix.tiled(scratch_bytes / matrix.plain()));
}

inline void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t scratch_bytes,
                                 TILETUNE_EITHER(LogSoftMaxTiling) tiling) {
    tiletune::SoftmaxRows matrix(shape, size);
    TILETUNE_NEEDS(matrix.is_valid())
    tiling.set(matrix.tiled<::LogSoftMaxTiling>(scratch_bytes / matrix.plain()));
}

inline void SoftMaxFlashTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t scratch_bytes,
                                   TILETUNE_EITHER(SoftMaxTiling) tiling, bool updates = false) {
    tiletune::SoftmaxRows matrix(shape, size);
    TILETUNE_NEEDS(matrix.is_valid())
    tiling.set(matrix.tiled(scratch_bytes / matrix.flash(updates)));
}

inline void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t scratch_bytes,
                                  TILETUNE_EITHER(SoftMaxTiling) tiling, bool is_front = false) {
    tiletune::SoftmaxRows matrix(shape, size);
    TILETUNE_NEEDS(matrix.is_valid())
    tiling.set(matrix.tiled(scratch_bytes / matrix.gradient(is_front)));
}

inline bool IsBasicBlockInSoftMax(TILETUNE_EITHER(SoftMaxTiling) tiling, uint32_t size = 2) {
    uint32_t pitch = tiling.get().srcK;
    return size && !tiling.get().tailM && pitch >= 256 / size && pitch < 2048 && pitch % 64 == 0;
}

inline uint32_t GetSoftMaxFlashV2MaxTmpSize(const ge::Shape& shape, uint32_t size,
                                            uint32_t stat_size, bool, bool is_basic = false,
                                            bool = false) {
    tiletune::SoftmaxRows matrix(shape, stat_size);
    TILETUNE_NEEDS(matrix.is_valid() && tiletune::is_real(size), 0)
    uint32_t rows = matrix.rows;
    is_basic &= matrix.is_basic();
    while (is_basic && rows * matrix.pitch >= 16384) rows /= 2;
    return rows * matrix.flash_v2(size, is_basic);
}

inline uint32_t GetSoftMaxFlashV2MinTmpSize(const ge::Shape& shape, uint32_t size,
                                            uint32_t stat_size, bool, bool is_basic = false,
                                            bool packs_stats = false) {
    tiletune::SoftmaxRows matrix(shape, stat_size);
    TILETUNE_NEEDS(matrix.is_valid() && tiletune::is_real(size), 0)
    is_basic &= matrix.pitch % 64 == 0;
    uint32_t rows = packs_stats ? std::min(32 / size, matrix.rows) : is_basic ? 8 : 1;
    return rows * matrix.flash_v2(size, is_basic);
}

inline void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t size, uint32_t stat_size,
                                     uint32_t scratch_bytes, TILETUNE_EITHER(SoftMaxTiling) tiling,
                                     bool, bool is_basic = false, bool packs_stats = false) {
    tiletune::SoftmaxRows matrix(shape, stat_size);
    TILETUNE_NEEDS(matrix.is_valid() && tiletune::is_real(size))
    is_basic &= matrix.is_basic();
    uint32_t fitting = std::min(scratch_bytes / matrix.flash_v2(size, is_basic), matrix.rows);
    if (is_basic) fitting = tiletune::basic_pass_rows(fitting, matrix.rows, matrix.pitch);
    uint32_t group = packs_stats ? 32 / size : 8;
    tiling.set(matrix.in_passes(tiletune::grouped_pass_rows(fitting, matrix.rows, group)));
}

inline void GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape& shape, uint32_t size,
                                           uint32_t stat_size, uint32_t& most, uint32_t& least,
                                           bool, bool = false) {
    tiletune::SoftmaxRows matrix(shape, stat_size);
    TILETUNE_NEEDS(matrix.is_valid() && size == 2)
    least = matrix.flash_v3(), most = matrix.rows * least;
}

inline void SoftMaxFlashV3TilingFunc(const ge::Shape& shape, uint32_t size, uint32_t stat_size,
                                     uint32_t scratch_bytes, TILETUNE_EITHER(SoftMaxTiling) tiling,
                                     bool, bool = false) {
    tiletune::SoftmaxRows matrix(shape, stat_size);
    TILETUNE_NEEDS(matrix.is_valid() && size == 2)
    uint32_t fitting = scratch_bytes / matrix.flash_v3();
    tiling.set(matrix.in_passes(tiletune::grouped_pass_rows(fitting, matrix.rows)));
}

}  // namespace AscendC
