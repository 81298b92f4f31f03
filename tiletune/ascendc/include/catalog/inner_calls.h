// The layer under the toolkit's calls, which takes raw pointers: AddImpl for Add, and
// AddIntrinsicsImpl for an Add under the caller's mask.
#pragma once

#include "pointers.h"

namespace AscendC {

// The three forms of a call. `...` are the parameters before its extent.
#define TILETUNE_INNER(Call, Params, arguments, ...)                                              \
    template <TILETUNE_TYPENAMES>                                                                 \
    TILETUNE_CALL void Call##Impl(__VA_ARGS__, int64_t count) {                                   \
        Call(arguments, count);                                                                   \
    }                                                                                             \
    template <TILETUNE_TYPENAMES, bool kSetsMask = true>                                          \
    TILETUNE_CALL void Call##Impl(__VA_ARGS__, tiletune::Mask mask, int64_t repeats,              \
                                  const Params& params) {                                         \
        Call<TILETUNE_TYPES, kSetsMask>(arguments, mask, repeats, params);                        \
    }                                                                                             \
    template <TILETUNE_TYPENAMES>                                                                 \
    TILETUNE_CALL void Call##IntrinsicsImpl(__VA_ARGS__, int64_t repeats, const Params& params) { \
        Call<TILETUNE_TYPES, false>(arguments, 0, repeats, params);                               \
    }
#define TILETUNE_ONE_SOURCE tiletune::local(dst), tiletune::local(src)
#define TILETUNE_TWO_SOURCES TILETUNE_ONE_SOURCE, tiletune::local(src1)
#define TILETUNE_AND(last) TILETUNE_ONE_SOURCE, last

#define TILETUNE_TYPENAMES typename T
#define TILETUNE_TYPES T
#define TILETUNE_INNER_UNARY(Call) \
    TILETUNE_INNER(Call, UnaryRepeatParams, TILETUNE_ONE_SOURCE, T* dst, T* src)
#define TILETUNE_INNER_BINARY(Call) \
    TILETUNE_INNER(Call, BinaryRepeatParams, TILETUNE_TWO_SOURCES, T* dst, T* src, T* src1)
#define TILETUNE_INNER_WITH_SCALAR(Call)                                          \
    TILETUNE_INNER(Call, UnaryRepeatParams, TILETUNE_AND(scalar), T* dst, T* src, \
                   tiletune::Given<T> scalar)
TILETUNE_INNER_UNARY(Abs)
TILETUNE_INNER_UNARY(Exp)
TILETUNE_INNER_UNARY(Ln)
TILETUNE_INNER_UNARY(Not)
TILETUNE_INNER_UNARY(Reciprocal)
TILETUNE_INNER_UNARY(Relu)
TILETUNE_INNER_UNARY(Rsqrt)
TILETUNE_INNER_UNARY(Sqrt)
TILETUNE_INNER_BINARY(Add)
TILETUNE_INNER_BINARY(AddRelu)
TILETUNE_INNER_BINARY(And)
TILETUNE_INNER_BINARY(Div)
TILETUNE_INNER_BINARY(FusedMulAdd)
TILETUNE_INNER_BINARY(FusedMulAddRelu)
TILETUNE_INNER_BINARY(Max)
TILETUNE_INNER_BINARY(Min)
TILETUNE_INNER_BINARY(Mul)
TILETUNE_INNER_BINARY(Or)
TILETUNE_INNER_BINARY(Sub)
TILETUNE_INNER_BINARY(SubRelu)
TILETUNE_INNER_WITH_SCALAR(Adds)
TILETUNE_INNER_WITH_SCALAR(LeakyRelu)
TILETUNE_INNER_WITH_SCALAR(Maxs)
TILETUNE_INNER_WITH_SCALAR(Mins)
TILETUNE_INNER_WITH_SCALAR(Muls)
TILETUNE_INNER_WITH_SCALAR(ShiftLeft)
TILETUNE_INNER_WITH_SCALAR(ShiftRight)
TILETUNE_INNER(Copy, CopyRepeatParams, TILETUNE_ONE_SOURCE, T* dst, T* src)

#undef TILETUNE_TYPENAMES
#undef TILETUNE_TYPES
#define TILETUNE_TYPENAMES typename T, typename U
#define TILETUNE_TYPES T, U
TILETUNE_INNER(Axpy, UnaryRepeatParams, TILETUNE_AND(scalar), T* dst, U* src,
               tiletune::Given<U> scalar)
TILETUNE_INNER(Cast, UnaryRepeatParams, TILETUNE_AND(mode), T* dst, U* src, RoundMode mode)
TILETUNE_INNER(MulAddDst, BinaryRepeatParams, TILETUNE_TWO_SOURCES, T* dst, U* src, U* src1)

template <typename T>
TILETUNE_CALL void DuplicateImpl(T* dst, tiletune::Given<T> scalar, int64_t count) {
    Duplicate(tiletune::local(dst), scalar, count);
}
template <typename T, bool kSetsMask = true>
TILETUNE_CALL void DuplicateImpl(T* dst, tiletune::Given<T> scalar, tiletune::Mask mask,
                                 int64_t repeats, int64_t dst_block, int64_t dst_repeat) {
    Duplicate<T, kSetsMask>(tiletune::local(dst), scalar, mask, repeats, dst_block, dst_repeat);
}
template <typename T>
TILETUNE_CALL void DuplicateIntrinsicsImpl(T* dst, tiletune::Given<T> scalar, int64_t repeats,
                                           int64_t dst_block, int64_t dst_repeat) {
    DuplicateImpl<T, false>(dst, scalar, 0, repeats, dst_block, dst_repeat);
}

#define TILETUNE_INNER_REDUCE(Call)                                \
    template <typename T, bool kSetsMask = true, typename... Rest> \
    TILETUNE_CALL void Call##Impl(T* dst, T* src, Rest... rest) {  \
        Call<T, kSetsMask>(TILETUNE_ONE_SOURCE, rest...);          \
    }
#define TILETUNE_INNER_BLOCK_REDUCE(Call)                                                        \
    TILETUNE_INNER_REDUCE(Call)                                                                  \
    template <typename T>                                                                        \
    TILETUNE_CALL void Call##IntrinsicsImpl(T* dst, T* src, int64_t repeats, int64_t dst_repeat, \
                                            int64_t src_block, int64_t src_repeat) {             \
        Call<T, false>(TILETUNE_ONE_SOURCE, repeats, 0, dst_repeat, src_block, src_repeat);      \
    }
TILETUNE_INNER_BLOCK_REDUCE(BlockReduceMax)
TILETUNE_INNER_BLOCK_REDUCE(BlockReduceMin)
TILETUNE_INNER_BLOCK_REDUCE(BlockReduceSum)
TILETUNE_INNER_BLOCK_REDUCE(PairReduceSum)
TILETUNE_INNER_REDUCE(WholeReduceMax)
TILETUNE_INNER_REDUCE(WholeReduceMin)
TILETUNE_INNER_REDUCE(WholeReduceSum)

template <typename T>
TILETUNE_CALL void BrcbImpl(T* dst, T* src, int64_t repeats, const BrcbRepeatParams& params) {
    Brcb(TILETUNE_ONE_SOURCE, repeats, params);
}
template <typename T>
TILETUNE_CALL void TransposeImpl(T* dst, T* src) {
    Transpose(TILETUNE_ONE_SOURCE);
}
template <typename T>
TILETUNE_CALL void TransDataTo5HDImpl(T* const* dst, T* const* src,
                                      const TransDataTo5HDParams& params) {
    TransDataTo5HD<T>(reinterpret_cast<const uint64_t*>(dst),
                      reinterpret_cast<const uint64_t*>(src), params);
}
template <typename T>
TILETUNE_CALL void TransDataTo5HDImpl(const uint64_t* dst, const uint64_t* src,
                                      const TransDataTo5HDParams& params) {
    TransDataTo5HD<T>(dst, src, params);
}

#define TILETUNE_INNER_COPY(Name, Call, to, from, Params)                 \
    template <typename T>                                                 \
    TILETUNE_CALL void Name(T* dst, const T* src, const Params& params) { \
        Call(tiletune::to(dst), tiletune::from(src), params);             \
    }
TILETUNE_INNER_COPY(DataCopyGM2UBImpl, DataCopy, local, global, DataCopyParams)
TILETUNE_INNER_COPY(DataCopyUB2GMImpl, DataCopy, global, local, DataCopyParams)
TILETUNE_INNER_COPY(DataCopyUB2UBImpl, DataCopy, local, local, DataCopyParams)
TILETUNE_INNER_COPY(DataCopyPadUB2GMImpl, DataCopyPad, global, local, DataCopyParams)
TILETUNE_INNER_COPY(DataCopyPadUB2GMImpl, DataCopyPad, global, local, DataCopyExtParams)

template <typename T>
TILETUNE_CALL void DataCopyPadGm2UBImpl(T* dst, const T* src, const DataCopyParams& params,
                                        const DataCopyPadParams& padding) {
    DataCopyPad(tiletune::local(dst), tiletune::global(src), params, padding);
}
template <typename T>
TILETUNE_CALL void DataCopyPadGm2UBImpl(T* dst, const T* src, const DataCopyExtParams& params,
                                        const DataCopyPadExtParams<T>& padding) {
    DataCopyPad(tiletune::local(dst), tiletune::global(src), params, padding);
}

TILETUNE_CALL int64_t GetBlockIdxImpl() { return GetBlockIdx(); }
TILETUNE_CALL int64_t GetSubBlockIdxImpl() { return GetSubBlockIdx(); }
TILETUNE_CALL int64_t GetSubBlockNumImpl() { return GetSubBlockNum(); }
TILETUNE_CALL int64_t GetTaskRationImpl() { return GetTaskRation(); }

}  // namespace AscendC
