// The scratch and the tilings of the norms that take a tensor's rows in rounds.
#pragma once

#include "common.h"

namespace tiletune {

// The sides B, S and H of a shape.
struct NormRows {
    uint32_t batch, length, pitch, rows;

    explicit NormRows(const ge::Shape& shape)
        : batch(side_of(shape, 0)),
          length(side_of(shape, 1)),
          pitch(side_of(shape, 2)),
          rows(batch * length) {}

    template <typename Tiling>
    Tiling tiling(uint32_t columns) const {
        Tiling made;
        made.bLength = batch, made.sLength = length, made.hLength = pitch;
        made.originalHLength = columns;
        return made;
    }
};

// How a norm with a mean and a variance lays out its scratch: in half those two, then its tiles.
struct NormScratch {
    uint32_t tiles, stat_floats, first;

    NormScratch(uint32_t statistics, uint32_t size, bool reuses)
        : tiles(reuses && size == 4 ? 2 : 3),
          stat_floats(padded_to(statistics, 8)),
          first(size == 4 ? 0 : 2 * stat_floats) {}

    uint32_t bytes_for(uint32_t tile_floats) const {
        return 4 * (tiles * padded_to(tile_floats, 8) + 2 * stat_floats);
    }
    uint32_t tile_floats(uint32_t floats) const { return (floats - first) / tiles; }

    template <typename Tiling>
    void place(Tiling& tiling, uint32_t floats, uint32_t tile) const {
        tiling.varianceTmpTensorPos = stat_floats, tiling.tmpBufSize = floats;
        tiling.oneTmpSize = tile, tiling.firstTmpStartPos = first;
        tiling.secondTmpStartPos = first + tile, tiling.thirdTmpStartPos = first + 2 * tile;
    }
};

template <typename Tiling>
void set_rounds(Tiling& tiling, uint32_t rows, uint32_t pitch, uint32_t pass_rows) {
    uint32_t tail = rows % pass_rows;
    tiling.inputXSize = rows * pitch, tiling.meanVarSize = rows,
    tiling.loopRound = rows / pass_rows;
    tiling.inputRoundSize = pass_rows * pitch, tiling.meanVarRoundSize = pass_rows;
    tiling.inputTailSize = tail * pitch, tiling.meanVarTailSize = tail;
    tiling.inputTailPos = (rows - tail) * pitch, tiling.meanVarTailPos = rows - tail;
}

template <typename Tiling>
void set_rounds(Tiling& tiling, uint32_t rows, uint32_t pitch, uint32_t pass_rows,
                const NormScratch& scratch, uint32_t floats) {
    set_rounds(tiling, rows, pitch, pass_rows);
    scratch.place(tiling, floats, pass_rows * pitch);
    tiling.meanTmpTensorSize = tiling.varianceTmpTensorSize = scratch.stat_floats;
    tiling.numberOfTmpBuf = scratch.tiles;
    tiling.bshCurLength = pass_rows * pitch, tiling.bsCurLength = pass_rows;
}

// False if not one row fits.
template <typename Tiling, typename Result>
bool tile_layer_norm(const NormRows& matrix, uint32_t columns, const NormScratch& scratch,
                     uint32_t scratch_bytes, bool in_groups, const Result& result) {
    uint32_t pass_rows =
        std::min(scratch.tile_floats(scratch_bytes / 4) / matrix.pitch, matrix.rows);
    if (in_groups && pass_rows > 8) pass_rows -= pass_rows % 8;
    if (!pass_rows) return false;
    auto tiling = matrix.tiling<Tiling>(columns);
    set_rounds(tiling, matrix.rows, matrix.pitch, pass_rows, scratch, scratch_bytes / 4);
    tiling.lastDimValueBack = 1.0f / columns;
    result.set(tiling);
    return true;
}

}  // namespace tiletune

namespace AscendC {

inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses,
                                      uint32_t& most, uint32_t& least) {
    tiletune::NormRows matrix(shape);
    tiletune::NormScratch scratch(matrix.rows, size, reuses);
    most = scratch.bytes_for(matrix.rows * matrix.pitch), least = scratch.bytes_for(matrix.pitch);
}

// The shape's fourth side is H without its padding.
inline void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t scratch_bytes, uint32_t size,
                                     bool reuses, TILETUNE_EITHER(LayerNormTiling) tiling) {
    tiletune::NormRows matrix(shape);
    TILETUNE_NEEDS(shape.GetDimNum() >= 4 && matrix.pitch > 0)
    tiletune::tile_layer_norm<::LayerNormTiling>(matrix, tiletune::side_of(shape, 3),
                                                 {matrix.rows, size, reuses}, scratch_bytes, false,
                                                 tiling);
}
inline void GetLayerNormNDTillingInfo(const ge::Shape& shape, uint32_t scratch_bytes, uint32_t size,
                                      bool reuses, optiling::LayerNormTiling& tiling) {
    GetLayerNormNDTilingInfo(shape, scratch_bytes, size, reuses, tiling);
}

inline bool GetDeepNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses,
                                     bool is_basic, uint32_t& most, uint32_t& least) {
    tiletune::NormRows matrix(shape);
    TILETUNE_NEEDS(!is_basic || (matrix.pitch && matrix.pitch % 64 == 0 && matrix.rows % 8 == 0),
                   false)
    GetLayerNormMaxMinTmpSize(shape, size, reuses, most, least);
    return true;
}

inline bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original,
                                  uint32_t scratch_bytes, uint32_t size, bool reuses, bool is_basic,
                                  TILETUNE_EITHER(DeepNormTiling) tiling) {
    tiletune::NormRows matrix(shape), unpadded(original);
    uint32_t most, least, pitch = matrix.pitch, columns = unpadded.pitch;
    if (!GetDeepNormMaxMinTmpSize(shape, size, reuses, is_basic, most, least)) return false;
    TILETUNE_NEEDS(scratch_bytes >= least, false)
    TILETUNE_NEEDS(matrix.batch == unpadded.batch && matrix.length == unpadded.length, false)
    TILETUNE_NEEDS(columns > 0 && columns <= pitch && (!is_basic || columns == pitch), false)
    TILETUNE_NEEDS(pitch * size % 32 == 0 && pitch <= 2040, false)
    return tiletune::tile_layer_norm<::DeepNormTiling>(matrix, columns, {matrix.rows, size, reuses},
                                                       scratch_bytes, is_basic, tiling);
}

inline bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& most,
                                    uint32_t& least, bool is_basic = false) {
    auto [batch, length, pitch, rows] = tiletune::NormRows(shape);
    TILETUNE_NEEDS(size && (!is_basic || (pitch % 64 == 0 && rows % 8 == 0 && pitch < 2048)), false)
    uint32_t row_floats = size == 2 ? 2 * pitch : pitch;
    most = 4 * (rows * row_floats + tiletune::padded_to(rows, 32 / size)),
    least = 4 * (row_floats + 8);
    return true;
}

inline bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original,
                                 uint32_t scratch_bytes, uint32_t size,
                                 TILETUNE_EITHER(RmsNormTiling) result, bool is_basic = false) {
    tiletune::NormRows matrix(shape), unpadded(original);
    uint32_t most, least, pitch = matrix.pitch, rows = matrix.rows, columns = unpadded.pitch;
    TILETUNE_NEEDS(shape.GetDimNum() == 3 && original.GetDimNum() == 3 && rows > 0, false)
    TILETUNE_NEEDS(matrix.batch == unpadded.batch && matrix.length == unpadded.length, false)
    TILETUNE_NEEDS(columns > 0 && columns <= pitch && pitch * size % 32 == 0, false)
    if (!GetRmsNormMaxMinTmpSize(shape, size, most, least, is_basic)) return false;
    TILETUNE_NEEDS(scratch_bytes >= least, false)
    uint32_t row_floats = size == 4 ? pitch : 2 * pitch, floats = scratch_bytes / 4;
    uint32_t pass_rows = std::min({floats / row_floats, rows, is_basic ? rows : 255});
    while (pass_rows * row_floats + tiletune::padded_to(pass_rows, 8) > floats) --pass_rows;
    if (is_basic && pass_rows > 8) pass_rows -= pass_rows % 8;
    auto tiling = matrix.tiling<::RmsNormTiling>(columns);
    tiling.reciprocalOfHLength = 1.0 / columns, tiling.loopRound = rows / pass_rows;
    tiling.mainBsLength = pass_rows, tiling.mainBshLength = pass_rows * pitch;
    tiling.tailBsLength = rows % pass_rows, tiling.tailBshLength = rows % pass_rows * pitch;
    tiling.mainBsLengthAlign = tiletune::padded_to(pass_rows, 8);
    tiling.inputTailPos = rows * pitch - tiling.tailBshLength;
    result.set(tiling);
    return true;
}

inline bool GetBatchNormMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& original,
                                      uint32_t size, bool, uint32_t& most, uint32_t& least,
                                      bool is_basic = false) {
    uint32_t rows = tiletune::side_of(original, 0), pitch = shape.GetDim(1) * shape.GetDim(2);
    TILETUNE_NEEDS(!is_basic || (pitch % 64 == 0 && rows % 8 == 0), false)
    tiletune::NormScratch scratch(pitch, size, false);
    most = scratch.bytes_for(rows * pitch);
    least = scratch.bytes_for(rows * (is_basic ? 64 : size == 2 ? 16 : 8));
    return true;
}

inline bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& original,
                                     uint32_t scratch_bytes, uint32_t size, bool reuses,
                                     TILETUNE_EITHER(BatchNormTiling) result,
                                     bool is_basic = false) {
    uint32_t most, least, rows = tiletune::side_of(original, 0),
                          pitch = shape.GetDim(1) * shape.GetDim(2);
    TILETUNE_NEEDS(shape.GetDimNum() == 3 && original.GetDimNum() == 3, false)
    TILETUNE_NEEDS(rows > 0 && pitch > 0 && pitch * size % 32 == 0, false)
    if (!GetBatchNormMaxMinTmpSize(shape, original, size, reuses, most, least, is_basic))
        return false;
    TILETUNE_NEEDS(scratch_bytes >= least, false)
    tiletune::NormScratch scratch(pitch, size, false);
    uint32_t step = is_basic ? 64 : size == 4 ? 8 : 16;
    uint32_t width = std::min(scratch.tile_floats(scratch_bytes / 4) / (rows * step) * step, pitch);
    ::BatchNormTiling tiling;
    scratch.place(tiling, scratch_bytes / 4, rows * width);
    tiling.originalBLength = rows, tiling.firstDimValueBack = 1.0f / rows;
    tiling.meanVarSize = pitch, tiling.loopRound = pitch / width;
    tiling.meanVarTailSize = pitch % width, tiling.inputTailSize = pitch % width * rows;
    tiling.inputTailPos = tiling.meanVarTailPos = pitch - pitch % width;
    tiling.shCurLength = width, tiling.bshCurLength = rows * width;
    tiling.shCurLengthBlockNum = width / 8;
    tiling.castHalfRepStride = 4, tiling.castHalfOutRepStride = pitch / 16;
    result.set(tiling);
    return true;
}

inline void GetGroupNormMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses,
                                      uint32_t groups, uint32_t& most, uint32_t& least) {
    uint32_t samples = shape.GetDim(0), channels = shape.GetDim(1);
    most = least = 0;
    TILETUNE_NEEDS(tiletune::is_real(size) && groups > 0 && channels > 0)
    uint32_t plane = tiletune::padded_to(shape.GetDim(2) * shape.GetDim(3), 32 / size);
    tiletune::NormScratch scratch(samples * groups, size, reuses);
    most = scratch.bytes_for(samples * channels * plane);
    least = scratch.bytes_for(channels / groups * plane);
}

inline void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t scratch_bytes, uint32_t size,
                                     bool reuses, uint32_t groups,
                                     TILETUNE_EITHER(GroupNormTiling) result) {
    ::GroupNormTiling tiling;
    tiling.n = shape.GetDim(0), tiling.c = shape.GetDim(1), tiling.g = groups;
    tiling.hw = shape.GetDim(2) * shape.GetDim(3);
    TILETUNE_NEEDS(tiletune::is_real(size) && groups > 0 && tiling.c % groups == 0 &&
                   tiling.c * tiling.hw > 0)
    tiling.d = tiling.c / groups, tiling.hwAlignSize = tiletune::padded_to(tiling.hw, 32 / size);
    uint32_t pitch = tiling.dhwAlignSize = tiling.d * tiling.hwAlignSize, rows = tiling.n * groups;
    tiletune::NormScratch scratch(rows, size, reuses);
    uint32_t floats = scratch_bytes / 32 * 8, pass_rows = scratch.tile_floats(floats) / pitch;
    // A small group is summed in up to 8 like repeats, and a pass has at most 255 of those.
    uint32_t blocks = 8;
    while (pitch / 8 % blocks) --blocks;
    tiling.smallShape = tiling.hwAlignSize <= 64 && pitch <= 64 * blocks;
    if (tiling.smallShape) pass_rows = std::min(pass_rows, 255 / (pitch / 8 / blocks) / 8 * 8);
    TILETUNE_NEEDS(pass_rows > 0 && rows > 0 && (size == 4 || pass_rows * pitch >= tiling.c))
    tiletune::set_rounds(tiling, rows, pitch, std::min(pass_rows, rows), scratch, floats);
    tiling.factor = 1.0f / (tiling.d * tiling.hw);
    result.set(tiling);
}

}  // namespace AscendC
