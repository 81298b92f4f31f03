// The scratch and the tilings of the norms in parts, and of LayerNorm's gradients.
#pragma once

#include "norms.h"

namespace AscendC {

inline void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t gamma_size, uint32_t size,
                                      bool, bool computes_rstd, bool only_output, uint32_t& most,
                                      uint32_t& least) {
    TILETUNE_NEEDS(computes_rstd && !only_output && gamma_size > 0 && tiletune::is_real(size))
    uint32_t rows = tiletune::padded_to(shape.GetDim(0), 8);
    uint32_t pitch = tiletune::padded_to(shape.GetDim(1), 32 / size);
    most = 8 * pitch * (rows + 1), least = 4 * std::max(rows, (gamma_size == 4 ? 2 : 4) * pitch);
}

inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses,
                                      bool computes_rstd, bool only_output, uint32_t& most,
                                      uint32_t& least) {
    TILETUNE_NEEDS(computes_rstd && !only_output && tiletune::is_real(size))
    GetNormalizeMaxMinTmpSize(shape, size, size, reuses, computes_rstd, only_output, most, least);
    uint32_t variance_bytes = 4 * tiletune::padded_to(shape.GetDim(0), 8);
    most += variance_bytes, least += variance_bytes;
}

inline void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t scratch_bytes, uint32_t size,
                                     bool, bool, TILETUNE_EITHER(LayerNormSeparateTiling) result) {
    uint32_t rows = shape.GetDim(0), columns = shape.GetDim(1), floats = scratch_bytes / 4;
    TILETUNE_NEEDS(tiletune::is_real(size) && columns > 0)
    uint32_t pitch = tiletune::padded_to(columns, 32 / size), first = tiletune::padded_to(rows, 8);
    uint32_t pass_rows = std::min((floats - first) / 2 / pitch, rows), tile = pass_rows * pitch;
    TILETUNE_NEEDS(pass_rows > 0)
    ::LayerNormSeparateTiling tiling;
    tiletune::set_rounds(tiling, rows, pitch, pass_rows);
    tiling.aLength = rows, tiling.rLength = columns, tiling.rValueBack = 1.0f / columns;
    tiling.numberOfTmpBuf = 2, tiling.tmpBufSize = floats, tiling.oneTmpSize = tile;
    tiling.varianceTmpTensorSize = tiling.firstTmpStartPos = first;
    tiling.secondTmpStartPos = first + tile;
    tiling.arCurLength = tile, tiling.aCurLength = pass_rows;
    result.set(tiling);
}

inline void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t,
                                          bool reuses, bool, uint32_t& most, uint32_t& least) {
    TILETUNE_NEEDS(shape.GetDimNum() == 2)
    least = 256 * (size == 2 ? 3 : 2 - reuses);
    most = tiletune::groups_of(tiletune::elements_of(shape), 64) * least;
}

inline void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t, bool, uint32_t& most,
                                            uint32_t& least) {
    uint32_t count = tiletune::elements_of(shape);
    TILETUNE_NEEDS(shape.GetDimNum() == 1 && count > 0 && count % 8 == 0)
    least = 1024, most = 512 + 8 * std::max(count, 64u);
}

}  // namespace AscendC

namespace tiletune {

constexpr uint32_t gradient_tiles(uint32_t size, bool reuses) {
    return size == 2 ? 9 : reuses ? 4 : 6;
}

inline uint32_t bits_of_float(float value) { return __builtin_bit_cast(uint32_t, value); }

}  // namespace tiletune

namespace AscendC {

inline void GetLayerNormGradMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses,
                                          uint32_t& most, uint32_t& least) {
    auto [batch, length, pitch, rows] = tiletune::NormRows(shape);
    uint32_t row_bytes = tiletune::gradient_tiles(size, reuses) * pitch * size;
    most = std::max(rows, pitch) * row_bytes, least = std::min(rows, pitch) * row_bytes;
}

// A pass is rounded up to a block of rows, so that it may need more scratch than it is told of.
inline void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t scratch_bytes,
                                         uint32_t size, bool reuses,
                                         TILETUNE_EITHER(LayerNormGradTiling) result) {
    tiletune::NormRows matrix(shape);
    uint32_t pitch = matrix.pitch, columns = shape.GetDim(3);
    TILETUNE_NEEDS(tiletune::is_real(size) && pitch > 0 && columns > 0)
    uint32_t fitting = scratch_bytes / 4 / tiletune::gradient_tiles(size, reuses) / pitch;
    TILETUNE_NEEDS(fitting > 0)
    uint32_t pass_rows = tiletune::padded_to(fitting, 32 / size), tile = pass_rows * pitch, end = 0;
    auto tiling = matrix.tiling<::LayerNormGradTiling>(columns);
    auto place = [&](uint32_t& position, uint32_t& floats, bool is_used = true) {
        position = is_used ? end : 0, floats = tile, end += is_used ? tile : 0;
    };
    place(tiling.tmpTensorBSHPos, tiling.tmpTensorBSHSize);
    place(tiling.pdVarTensorPos, tiling.pdVarTensorSize);
    place(tiling.pdMeanTensorPos, tiling.pdMeanTensorSize);
    place(tiling.x1TensorPos, tiling.x1TensorSize, size == 2 || !reuses);
    place(tiling.x2TensorPos, tiling.x2TensorSize, size == 2 || !reuses);
    place(tiling.x3TensorPos, tiling.x3TensorSize);
    place(tiling.tmpTensorPos, tiling.tmpTensorSize, size == 2);
    place(tiling.tmpTensor1Pos, tiling.tmpTensor1Size, size == 2);
    place(tiling.tmpTensor2Pos, tiling.tmpTensor2Size, size == 2);
    tiling.stackBufferSize = scratch_bytes, tiling.loopNum = matrix.rows / pass_rows;
    tiling.nohCalSize = pass_rows, tiling.oneCalSize = tile;
    tiling.nohTailSize = matrix.rows % pass_rows, tiling.tailSize = matrix.rows % pass_rows * pitch;
    tiling.lastDimValueBack = tiletune::bits_of_float(1.0f / columns);
    tiling.lastDimValueBackMulTwo = tiletune::bits_of_float(2.0f / columns);
    result.set(tiling);
}

inline void GetLayerNormGradBetaMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool,
                                              uint32_t& most, uint32_t& least) {
    tiletune::NormRows matrix(shape);
    least = (size == 2 ? 16 : 8) * matrix.pitch;
    most = shape.GetDimNum() < 4 ? 0 : matrix.rows * least;
}

inline void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t scratch_bytes,
                                             uint32_t size, bool,
                                             TILETUNE_EITHER(LayerNormGradBetaTiling) result) {
    tiletune::NormRows matrix(shape);
    uint32_t pitch = matrix.pitch, rows = matrix.rows, floats = scratch_bytes / 4;
    TILETUNE_NEEDS(shape.GetDimNum() >= 4 && pitch > 0 && floats >= 2 * pitch)
    uint32_t pass_rows = std::min(size == 2 ? floats / pitch / 2 - 1 : floats / pitch, rows);
    TILETUNE_NEEDS(pass_rows > 0)
    auto tiling = matrix.tiling<::LayerNormGradBetaTiling>(shape.GetDim(3));
    tiling.stackBufferSize = floats, tiling.numberOfTmpBuf = size == 2 ? 2 : 1;
    tiling.bsLength = rows, tiling.bshLength = rows * pitch, tiling.loopRound = rows / pass_rows;
    tiling.bsCurLength = pass_rows, tiling.bshCurLength = tiling.oneCalSize = pass_rows * pitch;
    tiling.bsTailSize = rows % pass_rows, tiling.inputTailSize = rows % pass_rows * pitch;
    tiling.inputTailPos = tiling.bshLength - tiling.inputTailSize;
    if (size == 2) {
        tiling.betaTempTensorPos = pitch, tiling.inputDyTmpTensorPos = 2 * pitch;
        tiling.resForGammaTmpTensorPos = (2 + pass_rows) * pitch;
    }
    result.set(tiling);
}

}  // namespace AscendC
