// Runs one case for each tilingKey, from a and b into out, which starts as 0. Each has N floats.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int N = 256;

// The comment after each is the same in NumPy, and gives the start of out.
#define CASE(...) if (TILING_KEY_IS(__LINE__)) { __VA_ARGS__; }

template <typename T>
LocalTensor<T> As(const LocalTensor<float>& tensor) { return tensor.ReinterpretCast<T>(); }

#define Drain() PipeBarrier<PIPE_ALL>()

// a is x, b is y, t and bits are one spare buffer, and out is added to z at the end.
#define OPERANDS                                                                              \
    LocalTensor<float> out, LocalTensor<float> a, LocalTensor<float> b, LocalTensor<float> t, \
        LocalTensor<uint8_t> bits, GlobalTensor<float> x, GlobalTensor<float> z
void Compute(OPERANDS);

template <typename T>
__global__ __aicore__ void calls(GM_ADDR x, GM_ADDR y, GM_ADDR z)
{
    TPipe pipe;
    GlobalTensor<T> xGm, yGm, zGm;
    xGm.SetGlobalBuffer((__gm__ T*)x), yGm.SetGlobalBuffer((__gm__ T*)y), zGm.SetGlobalBuffer((__gm__ T*)z);
    InitGlobalMemory(zGm, N, 0), Drain();
    TQue<TPosition::VECIN, 2> inQue;
    TQue<TPosition::VECOUT, 1> outQue;
    TBuf<> spare;
    pipe.InitBuffer(inQue, 2, N * 4), pipe.InitBuffer(outQue, 1, N * 4), pipe.InitBuffer(spare, N * 4);
    for (const GlobalTensor<T>& source : {xGm, yGm}) {
        LocalTensor<T> local = inQue.AllocTensor<T>();
        DataCopy(local, source, N);
        inQue.EnQue(local);
    }
    LocalTensor<T> a = inQue.DeQue<T>(), b = inQue.DeQue<T>(), out = outQue.AllocTensor<T>();
    Duplicate(out, 0, N);
    Compute(out, a, b, spare.Get<T>(), spare.Get<uint8_t>(), xGm, zGm);
    inQue.FreeTensor(a), inQue.FreeTensor(b), outQue.EnQue(out);
    out = outQue.DeQue<T>();
    SetAtomicAdd<T>();
    DataCopy(zGm, out, N);
    SetAtomicNone();
    outQue.FreeTensor(out);
}
