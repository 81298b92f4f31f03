// The scratch and the tilings of padding and changes of format.
#pragma once

#include "common.h"

namespace AscendC {

inline void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& most,
                                uint32_t& least) {
    TILETUNE_NEEDS(size > 0)
    least = 1024, most = tiletune::groups_of(shape.GetDim(0) * shape.GetDim(1), 16) * least;
}

inline void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t scratch_bytes,
                          uint32_t size, TILETUNE_EITHER(PadTiling) result) {
    TILETUNE_NEEDS(tiletune::is_real(size))
    uint32_t rows = shape.GetDim(0), pitch = shape.GetDim(1), per_block = 32 / size;
    ::PadTiling tiling = {rows, pitch, tiletune::side_of(original, 1), pitch - per_block,
                          pitch / per_block};
    tiling.heightTiling = 255, tiling.heightFractal = rows / 255,
    tiling.heightFractalTail = rows % 255;
    tiling.mainLoopOffset = 255 * pitch;
    tiling.tailBlockOffset = (rows - rows % 255 + 1) * pitch - per_block;
    // Each element of a chunk takes a block, in either half of the scratch.
    if (uint32_t chunk = scratch_bytes / 1024 * 16) {
        tiling.tmpBuffer1BlockNum = chunk / 16, tiling.tmpBuffer2Offset = chunk * per_block;
        tiling.tmpBuffer1RowNum = tiling.widthTiling = tiling.brcbTiling = chunk;
        tiling.widthFractal = pitch / chunk, tiling.widthFractalTail = pitch % chunk;
        tiling.widthFractalTailAlingned = tiletune::padded_to(pitch % chunk, per_block);
        tiling.brcbFractal = rows * pitch / chunk, tiling.brcbFractalTail = rows * pitch % chunk;
        tiling.maxRepeatTimes = 254;
        tiling.brcbTilingRepeatTimes = chunk / 8 / 254,
        tiling.brcbTilingRepeatTimesTail = chunk / 8 % 254;
        tiling.brcbFractalTailRepeatTimes = tiling.brcbFractalTail / 8 / 254;
        tiling.brcbFractalTailRepeatTimesTail = tiling.brcbFractalTail / 8 % 254;
    }
    result.set(tiling);
}

inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape&,
                                  uint32_t, uint32_t& most, uint32_t& least) {
    most = least = 0;
}

inline void UnPadTilingFunc(const ge::Shape& shape, uint32_t scratch_bytes, uint32_t size,
                            TILETUNE_EITHER(UnPadTiling) result) {
    TILETUNE_NEEDS(tiletune::is_real(size))
    uint32_t rows = shape.GetDim(0), pitch = shape.GetDim(1), chunk = scratch_bytes / 1024 * 16;
    if (!chunk) return result.set({rows, pitch});
    uint32_t tail = pitch % chunk ? pitch % chunk : chunk;
    result.set({rows, pitch, chunk / 16, chunk, chunk * 32 / size, chunk,
                tiletune::groups_of(pitch, chunk), tail});
}

inline void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, uint32_t, uint32_t size,
                                                TILETUNE_EITHER(ConfusionTransposeTiling) tiling) {
    TILETUNE_NEEDS(tiletune::is_real(size))
    uint32_t rows = shape.GetDim(0), columns = shape.GetDim(1), block = 32 / size;
    tiling.set({block, rows, columns, rows / 16, rows, columns / block});
}

// `kind` is a TransposeType. The shape is the batch, the heads, the rows and a head's columns.
inline void GetTransposeTilingInfo(const ge::Shape& shape, uint32_t scratch_bytes, uint32_t size,
                                   uint32_t kind,
                                   TILETUNE_EITHER(ConfusionTransposeTiling) tiling) {
    using tiletune::padded_to;
    TILETUNE_NEEDS(tiletune::is_real(size) && kind >= 1 && kind <= 7)
    if (kind == 7) return GetConfusionTransposeOnlyTilingInfo(shape, scratch_bytes, size, tiling);
    uint32_t block = 32 / size, blocks = 16 / block, batch = shape.GetDim(0),
             heads = shape.GetDim(1);
    uint32_t rows = padded_to(shape.GetDim(2), 16), strip = 16 * rows;
    uint32_t depth = shape.GetDim(3), head = padded_to(depth, 16), gap = head - depth;
    uint32_t columns = heads * depth, joined = padded_to(columns, 16),
             by_head = heads * rows * head;
    if (kind <= 2) {
        uint32_t chunk = scratch_bytes / size / 256 * 256;
        TILETUNE_NEEDS(chunk > 0)
        tiling.set({block, batch, heads, head, rows, head / 16, chunk, chunk / 16, strip,
                    strip / chunk, strip % chunk, rows * head, by_head, heads * head, heads * 16,
                    chunk / 16 * (strip / chunk) * heads * head});
    } else if (kind == 3) {
        tiling.set({block, batch, heads, depth, blocks, columns, joined / 16, rows / 16, joined,
                    rows, head / 16, head, gap, strip, heads * head / 16, by_head, joined * rows});
    } else if (kind == 4) {
        tiling.set({block, batch, heads, depth, columns, joined / 16, rows / 16, head / 16, head,
                    gap, strip, heads * head / 16, rows * head, 16 * head, block * head, by_head,
                    joined * rows, blocks});
    } else {
        tiling.set({block, batch, heads, depth, columns, joined / 16, rows / 16, head / 16, joined,
                    strip, 16 * joined, block * joined, by_head, joined * rows, blocks});
    }
}

inline void GetTransposeMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t kind,
                                      uint32_t& most, uint32_t& least) {
    TILETUNE_NEEDS(kind >= 1 && kind <= 7)
    least = size * (kind <= 2 ? 256 : kind < 7 ? 512 : 0);
    most = kind <= 2 ? tiletune::groups_of(shape.GetDim(2), 16) * least : least;
}

inline constexpr auto& GetConfusionTransposeTilingInfo = GetTransposeTilingInfo;
inline constexpr auto& GetConfusionTransposeMaxMinTmpSize = GetTransposeMaxMinTmpSize;

inline bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC&,
                                      const ge::Shape& from, const ge::Shape& to, ge::DataType type,
                                      const TransDataConfig& config, uint32_t& most,
                                      uint32_t& least) {
    using tiletune::padded_to;
    bool packs = config.srcFormat == DataFormat::NCDHW;
    const ge::Shape &plain = packs ? from : to, &packed = packs ? to : from;
    DataFormat other = packs ? config.dstFormat : config.srcFormat;
    TILETUNE_NEEDS(type == ge::DT_FLOAT16 || type == ge::DT_BF16 || type == ge::DT_INT16 ||
                       type == ge::DT_UINT16,
                   false)
    TILETUNE_NEEDS((packs || config.dstFormat == DataFormat::NCDHW) && other > DataFormat::NCDHW,
                   false)
    int64_t n = plain.GetDim(0), c = plain.GetDim(1), d = plain.GetDim(2), h = plain.GetDim(3),
            w = plain.GetDim(4);
    int64_t samples = padded_to(n, 16), channels = padded_to(c, 16),
            planes = d * padded_to(h * w, 16);
    std::vector<int64_t> sides = {d, channels / 16, h, w, samples / 16, 16, 16};
    if (other == DataFormat::NDC1HWC0) sides = {n, d, channels / 16, h, w, 16};
    TILETUNE_NEEDS(plain.GetDimNum() == 5 && packed.GetDims() == sides, false)
    int64_t elements = channels * planes, whole = samples * elements;
    if (other == DataFormat::NDC1HWC0) {
        elements += packs ? planes : 256;
    } else if (packs) {
        elements = whole + std::max(c * planes, d * h * w * samples);
    } else {
        elements = n == samples && c == channels ? whole : 2 * whole;
    }
    most = least = 2 * elements;
    return true;
}

}  // namespace AscendC
