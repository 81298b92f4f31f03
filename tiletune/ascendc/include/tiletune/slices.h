// DataCopy of slices, and with enhanced parameters.
#pragma once

#include "generated/calls.h"

enum pad_t {
    PAD_NONE,
    PAD_MODE1,
    PAD_MODE2,
    PAD_MODE3,
    PAD_MODE4,
    PAD_MODE5,
    PAD_MODE6,
    PAD_MODE7
};

namespace AscendC {

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL,
    BLOCK_MODE_MATRIX,
    BLOCK_MODE_VECTOR,
    BLOCK_MODE_SMALL_CHANNEL,
    BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0, deqTensorAddr = 0;
};

// Only the cube core's copies look at the enhanced parameters.
template <typename T, template <typename> class Dst, template <typename> class Src>
TILETUNE_CALL void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& params,
                            const DataCopyEnhancedParams&) {
    DataCopy(dst, src, params);
}

// One axis, the innermost first. There a piece is `burstLen` blocks, and on the others one index.
struct SliceInfo {
    uint32_t startIndex = 0, endIndex = ONE_BLK_SIZE - 1, stride = 0, burstLen = ONE_BLK_SIZE;
    uint32_t shapeValue = 0;

    SliceInfo() = default;
    TILETUNE_CALL SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t blocks,
                            uint32_t length = 0)
        : startIndex(start), endIndex(end), stride(gap), burstLen(blocks), shapeValue(length) {}
};

}  // namespace AscendC

namespace tiletune {

TILETUNE_CALL int64_t pieces_of(const AscendC::SliceInfo& axis, int64_t piece) {
    int64_t span = int64_t{axis.endIndex} - axis.startIndex + 1 + axis.stride;
    if (!piece || span <= 0) fail("param-range", "a SliceInfo has no elements");
    return span / (piece + axis.stride);
}

// The element at which a slice's row of this number starts.
template <typename Tensor>
TILETUNE_CALL int64_t row_start(const Tensor& tensor, const AscendC::SliceInfo* axes, uint32_t rank,
                                bool has_lengths, int64_t row) {
    int64_t start = axes[0].startIndex, pitch = 1;
    for (uint32_t n = 1; n < rank; ++n) {
        pitch *= has_lengths ? axes[n - 1].shapeValue : tensor.GetShapeInfo().shape[n - 1];
        int64_t pieces = pieces_of(axes[n], 1);
        start += (axes[n].startIndex + row % pieces * (axes[n].stride + 1)) * pitch;
        row /= pieces;
    }
    return start;
}

}  // namespace tiletune

namespace AscendC {

template <typename T, template <typename> class Dst, template <typename> class Src>
TILETUNE_CALL void DataCopy(const Dst<T>& dst, const Src<T>& src, const SliceInfo* dst_axes,
                            const SliceInfo* src_axes, uint32_t rank = 1) {
    constexpr bool kLoads = std::is_same_v<Src<T>, GlobalTensor<T>>;
    int64_t rows = 1, dst_rows = 1, burst_bytes = src_axes[0].burstLen * int64_t{ONE_BLK_SIZE};
    for (uint32_t n = 1; n < rank; ++n) {
        rows *= tiletune::pieces_of(src_axes[n], 1);
        dst_rows *= tiletune::pieces_of(dst_axes[n], 1);
    }
    if (dst_rows < rows) tiletune::fail("param-range", "the source's slice has the more rows");
    DataCopyExtParams bursts(tiletune::pieces_of(src_axes[0], burst_bytes / sizeof(T)), burst_bytes,
                             src_axes[0].stride * sizeof(T) / (kLoads ? 1 : ONE_BLK_SIZE),
                             dst_axes[0].stride * sizeof(T) / (kLoads ? ONE_BLK_SIZE : 1), 0);
    for (int64_t row = 0; row < rows; ++row) {
        bool has_lengths = src_axes[0].shapeValue;
        Dst<T> to = dst[tiletune::row_start(dst, dst_axes, rank, has_lengths, row)];
        Src<T> from = src[tiletune::row_start(src, src_axes, rank, has_lengths, row)];
        if constexpr (kLoads) {
            DataCopyPad(to, from, bursts, DataCopyPadExtParams<T>());
        } else {
            DataCopyPad(to, from, bursts);
        }
    }
}

}  // namespace AscendC
