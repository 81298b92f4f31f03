// Element-wise calls. Each ends in a count, or in a mask, a repeat count and strides.
#pragma once

#include "lanes.h"

// Declares both forms. `types`, `parameters`, `views`, `modes` and `scalar` come in parentheses.
#define TILETUNE_LIST(...) __VA_ARGS__
#define TILETUNE_VECTOR(Name, Strides, STRIDES, types, parameters, views, modes, scalar)                   \
    template <TILETUNE_LIST types, bool isSetMask = true>                                                  \
    TILETUNE_CALL void Name(TILETUNE_LIST parameters, int64_t count) {                                     \
        tiletune::record(#Name, {TILETUNE_LIST views}, {TILETUNE_LIST modes count} TILETUNE_LIST scalar);  \
    }                                                                                                      \
    template <TILETUNE_LIST types, bool isSetMask = true>                                                  \
    TILETUNE_CALL void Name(TILETUNE_LIST parameters, tiletune::Mask mask, int64_t repeats, const Strides& strides) { \
        tiletune::record(#Name, {TILETUNE_LIST views},                                                     \
                         {TILETUNE_LIST modes TILETUNE_MASK(mask), repeats, STRIDES(strides)} TILETUNE_LIST scalar); \
    }
#define TILETUNE_ONE_SOURCE(Name, ...) TILETUNE_VECTOR(Name, UnaryRepeatParams, TILETUNE_UNARY_STRIDES, __VA_ARGS__)
#define TILETUNE_TWO_SOURCES(Name, ...) TILETUNE_VECTOR(Name, BinaryRepeatParams, TILETUNE_BINARY_STRIDES, __VA_ARGS__)

#define TILETUNE_UNARY(Name)                                                                      \
    TILETUNE_ONE_SOURCE(Name, (typename T), (const LocalTensor<T>& dst, const LocalTensor<T>& src), \
                        (dst.view, src.view), (), ())
#define TILETUNE_WITH_SCALAR(Name)                                                                \
    TILETUNE_ONE_SOURCE(Name, (typename T),                                                       \
                        (const LocalTensor<T>& dst, const LocalTensor<T>& src, tiletune::Given<T> scalar), \
                        (dst.view, src.view), (), (, tiletune::to_bits(scalar)))
#define TILETUNE_BINARY(Name)                                                                     \
    TILETUNE_TWO_SOURCES(Name, (typename T),                                                      \
                         (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1), \
                         (dst.view, src0.view, src1.view), (), ())

namespace AscendC {

// Numbered as in calls.py.
enum class RoundMode { CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD };
enum class CMPMODE { LT, GT, EQ, LE, GE, NE };
enum class SELMODE { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

TILETUNE_UNARY(Abs) TILETUNE_UNARY(Exp) TILETUNE_UNARY(Ln) TILETUNE_UNARY(Not)
TILETUNE_UNARY(Reciprocal) TILETUNE_UNARY(Relu) TILETUNE_UNARY(Rsqrt) TILETUNE_UNARY(Sqrt)

TILETUNE_BINARY(Add) TILETUNE_BINARY(Sub) TILETUNE_BINARY(Mul) TILETUNE_BINARY(Div)
TILETUNE_BINARY(Max) TILETUNE_BINARY(Min) TILETUNE_BINARY(And) TILETUNE_BINARY(Or)
TILETUNE_BINARY(AddRelu) TILETUNE_BINARY(SubRelu)
TILETUNE_BINARY(FusedMulAdd) TILETUNE_BINARY(FusedMulAddRelu)

TILETUNE_WITH_SCALAR(Adds) TILETUNE_WITH_SCALAR(Muls) TILETUNE_WITH_SCALAR(Maxs) TILETUNE_WITH_SCALAR(Mins)
TILETUNE_WITH_SCALAR(LeakyRelu) TILETUNE_WITH_SCALAR(ShiftLeft) TILETUNE_WITH_SCALAR(ShiftRight)

TILETUNE_ONE_SOURCE(Axpy, (typename T, typename U),
                    (const LocalTensor<T>& dst, const LocalTensor<U>& src, tiletune::Given<U> scalar),
                    (dst.view, src.view), (), (, tiletune::to_bits(scalar)))
TILETUNE_TWO_SOURCES(MulAddDst, (typename T, typename U),
                     (const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1),
                     (dst.view, src0.view, src1.view), (), ())

TILETUNE_ONE_SOURCE(Cast, (typename T, typename U),
                    (const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode),
                    (dst.view, src.view), (static_cast<int>(mode), ), ())

TILETUNE_CALL void SetDeqScale(half scale) { tiletune::record("SetDeqScale", {}, {scale.bits}); }

TILETUNE_TWO_SOURCES(Compare, (typename T, typename U),
                     (const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode),
                     (dst.view, src0.view, src1.view), (static_cast<int>(mode), ), ())
#define TILETUNE_COMPARE_SCALAR(Name)                                                                      \
    TILETUNE_ONE_SOURCE(Name, (typename T, typename U),                                                    \
                        (const LocalTensor<U>& dst, const LocalTensor<T>& src, tiletune::Given<T> scalar, CMPMODE mode), \
                        (dst.view, src.view), (static_cast<int>(mode), ), (, tiletune::to_bits(scalar)))
TILETUNE_COMPARE_SCALAR(CompareScalar) TILETUNE_COMPARE_SCALAR(Compares)

TILETUNE_TWO_SOURCES(Select, (typename T, typename U),
                     (const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
                      const LocalTensor<T>& src1, SELMODE mode),
                     (dst.view, bits.view, src0.view, src1.view), (static_cast<int>(mode), ), ())
TILETUNE_TWO_SOURCES(Select, (typename T, typename U),
                     (const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
                      tiletune::Given<T> scalar, SELMODE mode),
                     (dst.view, bits.view, src0.view), (static_cast<int>(mode), ), (, tiletune::to_bits(scalar)))

#define TILETUNE_FILL(Name)                                                                                \
    template <typename T, bool isSetMask = true>                                                           \
    TILETUNE_CALL void Name(const LocalTensor<T>& dst, tiletune::Given<T> scalar, int64_t count) {         \
        tiletune::record(#Name, {dst.view}, {count}, tiletune::to_bits(scalar));                           \
    }                                                                                                      \
    template <typename T, bool isSetMask = true>                                                           \
    TILETUNE_CALL void Name(const LocalTensor<T>& dst, tiletune::Given<T> scalar, tiletune::Mask mask,     \
                            int64_t repeats, int64_t block_stride, int64_t repeat_stride) {                \
        tiletune::record(#Name, {dst.view}, {TILETUNE_MASK(mask), repeats, block_stride, 1, repeat_stride, 8}, \
                         tiletune::to_bits(scalar));                                                       \
    }
TILETUNE_FILL(Duplicate) TILETUNE_FILL(CreateVecIndex)

template <typename T>
TILETUNE_CALL void ArithProgression(const LocalTensor<T>& dst, tiletune::Given<T> first, tiletune::Given<T> step, int64_t count) {
    tiletune::record("ArithProgression", {dst.view}, {static_cast<int64_t>(tiletune::to_bits(step)), count},
                     tiletune::to_bits(first));
}

template <typename T>
TILETUNE_CALL void Arange(const LocalTensor<T>& dst, tiletune::Given<T> first, tiletune::Given<T> step, int64_t count) {
    ArithProgression(dst, first, step, count);
}

// Puts the registers back as a kernel finds them.
TILETUNE_CALL void InitSocState() { tiletune::record("SetAtomicNone", {}, {}), SetMaskNorm(), ResetMask(); }

}  // namespace AscendC
