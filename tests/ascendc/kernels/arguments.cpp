// Kernels with absent inputs, lists, in-place outputs and parameters by value.
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
using namespace AscendC;

// y = factor * x + offset, on `count` floats.
template <typename Out = float>
__aicore__ void affine(float* x, Out* y, int count, float factor, float offset = 0) {
    GlobalTensor<float> in;
    GlobalTensor<Out> out;
    in.SetGlobalBuffer(x), out.SetGlobalBuffer(y);
    LocalTensor<float> tile(TPosition::VECIN, 0, 256);
    LocalTensor<Out> result(TPosition::VECOUT, 1024, 256);
    DataCopyPad(tile, in, {1, uint32_t(4 * count), 0, 0, 0}, {false, 0, 0, 0});
    PipeBarrier<PIPE_ALL>();
    Muls(tile, tile, factor, count);
    if constexpr (sizeof(Out) == 4) {
        Adds(result, tile, offset, count);
    } else {
        Cast(result, tile, RoundMode::CAST_RINT, count);
    }
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(out, result, {1, uint32_t(sizeof(Out) * count), 0, 0, 0});
    PipeBarrier<PIPE_ALL>();
}

__aicore__ float* member(GM_ADDR list, int index) {
    auto words = reinterpret_cast<__gm__ uint64_t*>(list);
    return reinterpret_cast<__gm__ float*>(words[*words / 8 + index]);
}

extern "C" __global__ __aicore__ void arguments(GM_ADDR x, GM_ADDR bias, GM_ADDR y) {
    auto in = reinterpret_cast<float*>(x), out = reinterpret_cast<float*>(y);
    GlobalTensor<float> biases;
    biases.SetGlobalBuffer(reinterpret_cast<float*>(bias));
    biases.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    if (TILING_KEY_IS(0)) affine(in, out, 64, 2, bias ? biases.GetValue(0) : 0);
    if (TILING_KEY_IS(1)) affine(in, out, 64, 2, biases.GetValue(0));  // unasked
    if (TILING_KEY_IS(2)) {  // it writes y before it has read all of x
        affine(in, out + 32, 32, 2), affine(in + 32, out, 32, 2);
    }
    if (TILING_KEY_IS(3)) affine(in, reinterpret_cast<half*>(y), 64, 2);
    if (TILING_KEY_IS(4)) {
        affine(member(x, 0), member(y, 0), 64, 2), affine(member(x, 1), member(y, 1), 15, 2);
    }
    if (TILING_KEY_IS(5) || TILING_KEY_IS(6)) {
        ListTensorDesc sources(x), targets(y);
        for (uint32_t n = 0; n < sources.GetSize() + TILING_KEY_IS(6); ++n) {
            uint64_t shape[8], count = 1;
            TensorDesc<float> source;
            source.SetShapeAddr(shape);
            sources.GetDesc(source, n);
            for (int axis = 0; axis < source.GetDim(); ++axis) count *= source.GetShape(axis);
            affine(source.GetDataPtr(), targets.GetDataPtr<float>(n), count, 2);
        }
    }
}

enum class Way : int8_t { MINUS = -1, PLUS = 1 };

#define BY_VALUE(Type)                                                                     \
    __global__ __aicore__ void by_##Type(float* x, uint8_t count, float* y, const Type factor, \
                                         int /*unused*/, Way sign, double offset) {       \
        affine(x, y, count, factor * int(sign), offset);                                   \
    }
BY_VALUE(bfloat16_t)

struct Pair {
    int first, second;
};
__global__ __aicore__ void by_struct(GM_ADDR x, GM_ADDR y, Pair pair) {}
