// DataCopy, DataCopyPad and atomic stores.
#pragma once

#include "tensors.h"

namespace AscendC {

struct DataCopyParams {
    tiletune::U16 blockCount, blockLen;
    union { tiletune::U16 srcStride, srcGap; };
    union { tiletune::U16 dstStride, dstGap; };

    TILETUNE_CALL constexpr DataCopyParams() : DataCopyParams(1, 0, 0, 0) {}
    TILETUNE_CALL constexpr DataCopyParams(tiletune::U16 count, tiletune::U16 length, tiletune::U16 src_gap, tiletune::U16 dst_gap)
        : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap) {}
};

struct DataCopyExtParams {
    tiletune::U16 blockCount;
    tiletune::U32 blockLen, srcStride, dstStride;
    uint32_t rsv;

    TILETUNE_CALL constexpr DataCopyExtParams() : DataCopyExtParams(1, 0, 0, 0, 0) {}
    TILETUNE_CALL constexpr DataCopyExtParams(tiletune::U16 count, tiletune::U32 length, tiletune::U32 src_gap, tiletune::U32 dst_gap, uint32_t reserved)
        : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap), rsv(reserved) {}
};

template <typename T>
struct DataCopyPadExtParams {
    bool isPad;
    tiletune::U8 leftPadding, rightPadding;
    T paddingValue;

    TILETUNE_CALL constexpr DataCopyPadExtParams() : DataCopyPadExtParams(false, 0, 0, T()) {}
    TILETUNE_CALL constexpr DataCopyPadExtParams(bool pads, tiletune::U8 left, tiletune::U8 right, T value)
        : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}
};

// Its value is raw bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

#define TILETUNE_BURSTS(params) \
    params.blockCount.given, params.blockLen.given, params.srcStride.given, params.dstStride.given
#define TILETUNE_PADDING(pad) \
    pad.isPad, pad.leftPadding.given, pad.rightPadding.given, static_cast<int64_t>(tiletune::to_bits(pad.paddingValue))

#define TILETUNE_DATA_COPY(To, From)                                                                    \
    template <typename T>                                                                               \
    TILETUNE_CALL void DataCopy(const To<T>& dst, const From<T>& src, int64_t count) {                  \
        tiletune::record("DataCopy", {dst.view, src.view}, {count});                                    \
    }                                                                                                   \
    template <typename T>                                                                               \
    TILETUNE_CALL void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& params) {   \
        tiletune::record("DataCopy", {dst.view, src.view}, {TILETUNE_BURSTS(params)});                  \
    }
TILETUNE_DATA_COPY(LocalTensor, GlobalTensor)
TILETUNE_DATA_COPY(GlobalTensor, LocalTensor)
TILETUNE_DATA_COPY(LocalTensor, LocalTensor)

#define TILETUNE_DATA_COPY_PAD(Params, Padding, is_wide)                                                \
    template <typename T>                                                                               \
    TILETUNE_CALL void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,               \
                                   const Params& params, const Padding& pad) {                          \
        tiletune::record("DataCopyPad", {dst.view, src.view},                                           \
                         {is_wide, TILETUNE_BURSTS(params), TILETUNE_PADDING(pad)});                    \
    }                                                                                                   \
    template <typename T>                                                                               \
    TILETUNE_CALL void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params) { \
        tiletune::record("DataCopyPad", {dst.view, src.view}, {is_wide, TILETUNE_BURSTS(params)});      \
    }
TILETUNE_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams, false)
TILETUNE_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<T>, true)

template <typename T, TPosition = TPosition::MAX>
TILETUNE_CALL void SetPadValue(T value) {
    tiletune::record("SetPadValue", {}, {tiletune::kType<T>, static_cast<int64_t>(tiletune::to_bits(value))});
}

template <typename T>
TILETUNE_CALL void SetAtomicAdd() { tiletune::record("SetAtomicAdd", {}, {tiletune::kType<T>}); }
template <typename T>
TILETUNE_CALL void SetAtomicMax() { tiletune::record("SetAtomicMax", {}, {tiletune::kType<T>}); }
template <typename T>
TILETUNE_CALL void SetAtomicMin() { tiletune::record("SetAtomicMin", {}, {tiletune::kType<T>}); }
TILETUNE_CALL void SetAtomicNone() { tiletune::record("SetAtomicNone", {}, {}); }
TILETUNE_CALL void DisableDmaAtomic() { SetAtomicNone(); }

}  // namespace AscendC
