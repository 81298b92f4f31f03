// Reductions.
#pragma once

#include "lanes.h"

namespace AscendC {

// Numbered as in program/isa/reduce.py.
enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

namespace Pattern::Reduce {
struct AR {};  // each row of a matrix
struct RA {};  // each column
}  // namespace Pattern::Reduce

#define TILETUNE_REDUCTIONS(Kind)                                                                          \
    template <typename T, bool isSetMask = true>                                                           \
    TILETUNE_CALL void WholeReduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, tiletune::Mask mask, \
                                         int64_t repeats, int64_t dst_repeat, int64_t src_block, int64_t src_repeat, \
                                         ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {             \
        tiletune::record("WholeReduce" #Kind, {dst.view, src.view},                                        \
                         {TILETUNE_MASK(mask), repeats, dst_repeat, src_block, src_repeat, static_cast<int>(order)}); \
    }                                                                                                      \
    template <typename T, bool isSetMask = true>                                                           \
    TILETUNE_CALL void BlockReduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeats, \
                                         tiletune::Mask mask, int64_t dst_repeat, int64_t src_block, int64_t src_repeat) { \
        tiletune::record("BlockReduce" #Kind, {dst.view, src.view},                                        \
                         {TILETUNE_MASK(mask), repeats, dst_repeat, src_block, src_repeat});               \
    }                                                                                                      \
    template <typename T, bool isSetMask = true>                                                           \
    TILETUNE_CALL void Reduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>&, \
                                    int64_t count, bool with_index = false) {                              \
        tiletune::record("Reduce" #Kind, {dst.view, src.view}, {with_index, count});                       \
    }                                                                                                      \
    template <typename T, bool isSetMask = true>                                                           \
    TILETUNE_CALL void Reduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>&, \
                                    tiletune::Mask mask, int64_t repeats, int64_t src_repeat, bool with_index = false) { \
        tiletune::record("Reduce" #Kind, {dst.view, src.view}, {with_index, TILETUNE_MASK(mask), repeats, src_repeat}); \
    }                                                                                                      \
    template <typename T, typename Axis, bool = false>                                                     \
    TILETUNE_CALL void Reduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* shape, bool padded) { \
        uint32_t pitch = padded ? AlignUp(shape[1], ONE_BLK_SIZE / sizeof(T)) : shape[1];                  \
        tiletune::record("ReduceAxis" #Kind, {dst.view, src.view},                                         \
                         {std::is_same_v<Axis, Pattern::Reduce::AR>, shape[0], shape[1], pitch});          \
    }                                                                                                      \
    template <typename T, typename Axis, bool = false>                                                     \
    TILETUNE_CALL void Reduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>&, \
                                    const uint32_t* shape, bool padded) {                                  \
        Reduce##Kind<T, Axis>(dst, src, shape, padded);                                                    \
    }
TILETUNE_REDUCTIONS(Sum) TILETUNE_REDUCTIONS(Max) TILETUNE_REDUCTIONS(Min)

template <typename T, bool isSetMask = true>
TILETUNE_CALL void PairReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeats,
                                 tiletune::Mask mask, int64_t dst_repeat, int64_t src_block, int64_t src_repeat) {
    tiletune::record("PairReduceSum", {dst.view, src.view}, {TILETUNE_MASK(mask), repeats, dst_repeat, src_block, src_repeat});
}

struct SumParams {
    uint32_t outter = 1, inner, n;  // rows, their pitch and their length
};

template <typename T>
TILETUNE_CALL void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& shape) {
    tiletune::record("ReduceAxisSum", {dst.view, src.view}, {true, shape.outter, shape.n, shape.inner});
}

template <typename T>
TILETUNE_CALL void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>&, const SumParams& shape) {
    Sum(dst, src, shape);
}

}  // namespace AscendC
