// The vendor's library functions. Each is modelled by its result: its scratch space is not.
#pragma once

#include "copies.h"
#include "pipe.h"
#include "vector.h"

// With or without scratch space, and with or without a count.
#define TILETUNE_LIBRARY(Name, parameters, sized, views, scalar)                                        \
    template <typename T, bool = false>                                                                 \
    TILETUNE_CALL void Name(const LocalTensor<T>& dst, TILETUNE_LIST parameters, int64_t count = -1) {  \
        tiletune::record(#Name, {dst.view, TILETUNE_LIST views},                                        \
                         {count == -1 ? sized.GetSize() : count} TILETUNE_LIST scalar);                 \
    }                                                                                                   \
    template <typename T, bool = false>                                                                 \
    TILETUNE_CALL void Name(const LocalTensor<T>& dst, TILETUNE_LIST parameters, const LocalTensor<uint8_t>&, \
                            int64_t count = -1) {                                                       \
        tiletune::record(#Name, {dst.view, TILETUNE_LIST views},                                        \
                         {count == -1 ? sized.GetSize() : count} TILETUNE_LIST scalar);                 \
    }
#define TILETUNE_MATH(Name) TILETUNE_LIBRARY(Name, (const LocalTensor<T>& src), src, (src.view), ())
#define TILETUNE_MATH_OF_TWO(Name) \
    TILETUNE_LIBRARY(Name, (const LocalTensor<T>& src0, const LocalTensor<T>& src1), src0, (src0.view, src1.view), ())
#define TILETUNE_MATH_WITH_SCALAR(Name) \
    TILETUNE_LIBRARY(Name, (const LocalTensor<T>& src, tiletune::Given<T> scalar), src, (src.view), (, tiletune::to_bits(scalar)))

namespace AscendC {

TILETUNE_MATH(Floor) TILETUNE_MATH(Ceil) TILETUNE_MATH(Round) TILETUNE_MATH(Trunc) TILETUNE_MATH(Frac)
TILETUNE_MATH(Sign) TILETUNE_MATH(Log) TILETUNE_MATH(Log2) TILETUNE_MATH(Log10)
TILETUNE_MATH(Sin) TILETUNE_MATH(Cos) TILETUNE_MATH(Tan) TILETUNE_MATH(Asin) TILETUNE_MATH(Acos) TILETUNE_MATH(Atan)
TILETUNE_MATH(Sinh) TILETUNE_MATH(Cosh) TILETUNE_MATH(Tanh) TILETUNE_MATH(Asinh) TILETUNE_MATH(Acosh) TILETUNE_MATH(Atanh)
TILETUNE_MATH(Erf) TILETUNE_MATH(Erfc) TILETUNE_MATH(Lgamma) TILETUNE_MATH(Digamma)
TILETUNE_MATH(Sigmoid) TILETUNE_MATH(Silu) TILETUNE_MATH(Gelu)
TILETUNE_MATH_OF_TWO(Power) TILETUNE_MATH_OF_TWO(Fmod) TILETUNE_MATH_OF_TWO(Xor)
TILETUNE_MATH_WITH_SCALAR(Power)

template <typename T, bool = false>
TILETUNE_CALL void Power(const LocalTensor<T>& dst, tiletune::Given<T> base, const LocalTensor<T>& src, int64_t count) {
    tiletune::record("PowerOfScalar", {dst.view, src.view}, {count}, tiletune::to_bits(base));
}

template <typename T, bool = false>
TILETUNE_CALL void Power(const LocalTensor<T>& dst, tiletune::Given<T> base, const LocalTensor<T>& src,
                         const LocalTensor<uint8_t>&, int64_t count) {
    Power(dst, base, src, count);
}

// Fills GM from the free end of the UB, and returns when that is done.
template <typename T>
TILETUNE_CALL void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, tiletune::Given<T> value) {
    if (!count) return;
    LocalTensor<T> source;
    PopStackBuffer<T, TPosition::LCM>(source);
    uint64_t chunk = min(source.GetSize(), count);
    PipeBarrier<PIPE_ALL>();
    Duplicate(source, value, chunk);
    PipeBarrier<PIPE_ALL>();
    for (uint64_t done = 0; done < count; done += chunk) {
        DataCopyPad(dst[done], source, DataCopyExtParams(1, min(chunk, count - done) * sizeof(T), 0, 0, 0));
    }
    PipeBarrier<PIPE_ALL>();
}

template <typename T>
TILETUNE_CALL void Fill(const GlobalTensor<T>& dst, uint64_t count, tiletune::Given<T> value) {
    InitGlobalMemory(dst, count, value);
}

template <typename T>
TILETUNE_CALL void InitOutput(const GlobalTensor<T>& dst, uint32_t count, tiletune::Given<T> value = 0) {
    InitGlobalMemory(dst, count, value);
}

}  // namespace AscendC
