// The shape that a kernel may attach to a tensor.
#pragma once

#include "language.h"
#include "library_enums.h"

#define K_MAX_SHAPE_DIM 8
#define ASCENDC_SHAPE(rank, ...) rank, std::initializer_list<uint32_t>{__VA_ARGS__}.begin()

namespace AscendC {

struct ShapeInfo {
    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[K_MAX_SHAPE_DIM] = {}, originalShape[K_MAX_SHAPE_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;

    ShapeInfo() = default;
    ShapeInfo(uint8_t rank, const uint32_t* sizes, DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, sizes, rank, sizes, format) {}
    ShapeInfo(uint8_t rank, const uint32_t* sizes, uint8_t first_rank, const uint32_t* first_sizes,
              DataFormat format)
        : shapeDim(rank), originalShapeDim(first_rank), dataFormat(format) {
        if (max(rank, first_rank) > K_MAX_SHAPE_DIM)
            tiletune::fail("crash", "a ShapeInfo has more than 8 dimensions");
        for (int n = 0; n < rank; ++n) shape[n] = sizes[n];
        for (int n = 0; n < first_rank; ++n) originalShape[n] = first_sizes[n];
    }
};

inline uint64_t GetShapeSize(const ShapeInfo& info) {
    uint64_t count = 1;
    for (int n = 0; n < info.shapeDim; ++n) count *= info.shape[n];
    return count;
}

}  // namespace AscendC

namespace tiletune {

// A lasting copy, shared by equal shapes. Tensors are copied all the time, so they only point at
// it.
inline const AscendC::ShapeInfo* kept_shape(const AscendC::ShapeInfo& info) {
    struct Kept {
        AscendC::ShapeInfo info;
        Kept* earlier;
    };
    static Kept* latest = nullptr;
    for (Kept* each = latest; each; each = each->earlier) {
        const AscendC::ShapeInfo& known = each->info;
        bool same = known.shapeDim == info.shapeDim && known.dataFormat == info.dataFormat &&
                    known.originalShapeDim == info.originalShapeDim;
        for (int n = 0; same && n < K_MAX_SHAPE_DIM; ++n)
            same =
                known.shape[n] == info.shape[n] && known.originalShape[n] == info.originalShape[n];
        if (same) return &known;
    }
    latest = new Kept{info, latest};
    return &latest->info;
}

}  // namespace tiletune
