// One call for each tilingKey, from a and b into out, which starts as 0. Each has N floats.
#include "kernel_operator.h"

using namespace AscendC;

constexpr int N = 256;

// The comment after each is the same in NumPy, and gives the start of out.
#define CASE(...) if (TILING_KEY_IS(__LINE__)) { __VA_ARGS__; }

template <typename T>
LocalTensor<T> As(const LocalTensor<float>& tensor) { return tensor.ReinterpretCast<T>(); }

void Compute(LocalTensor<float> out, LocalTensor<float> a, LocalTensor<float> b, LocalTensor<float> t)
{
    LocalTensor<uint8_t> bits = As<uint8_t>(t);
    uint64_t odd[2] = {0xAAAAAAAAAAAAAAAA, 0}, kept, to[16], from[16];
    uint32_t matrix[2] = {16, 16}, row[2] = {1, 16}, column[2] = {16, 1};

    CASE(Add(out, a, b, 100))  // (a + b)[:100]
    CASE(Sub(out, a, b, 64, 4, {1, 1, 1, 8, 8, 0}))  // a - tile(b[:64], 4)
    CASE(Mul(out, a, b, odd, 4, {}))  // a * b * (i % 2)
    CASE(Div(out, a, b, 8, 2, {1, 1, 1, 1, 8, 8}))  // r_[(a / b)[:8], (a / b)[64:72]]
    CASE(Max(out, a, b, N), Min(out, out, b, 7))  // r_[b[:7], maximum(a, b)[7:]]
    CASE(out = a * b)  // a * b
    CASE(Adds(t, a, 1.5f, N), Muls(out, t, -2, N))  // (a + 1.5) * -2
    CASE(Maxs(t, a, -1, N), Mins(out, t, 2, N))  // clip(a, -1, 2)
    CASE(Abs(t, a, N), Sqrt(t, t, N), Ln(out, t, N))  // log(sqrt(abs(a)))
    CASE(Exp(t, a, N), Rsqrt(t, t, N), Reciprocal(out, t, N))  // exp(a / 2)
    CASE(Relu(out, a, N), LeakyRelu(out, a, 0.5f, 64))  // where(a > 0, a, a / 2 * (i < 64))
    CASE(AddRelu(t, a, b, N), SubRelu(out, t, b, N))  // maximum(maximum(a + b, 0) - b, 0)
    CASE(DataCopy(out, b, N), Axpy(out, a, 3.0f, N))  // 3 * a + b
    CASE(DataCopy(out, b, N), MulAddDst(out, a, a, N))  // a * a + b
    CASE(DataCopy(out, b, N), FusedMulAdd(out, a, a, N))  // a * b + a
    CASE(Duplicate(out, 7, 3, 2, 1, 1))  // r_[7, 7, 7, zeros(5), 7, 7, 7]
    CASE(SetMaskCount(), SetVectorMask<float>(0, 70), Abs<float, false>(out, a, MASK_PLACEHOLDER, 1, {}), SetMaskNorm())  // abs(a[:70])
    CASE(SetVectorMask<float>(5), Abs<float, false>(out, a, MASK_PLACEHOLDER, 1, {}), ResetMask())  // abs(a[:5])
    CASE(CreateVecIndex(out, 3.0f, 200))  // 3 + i[:200]
    CASE(ArithProgression<float>(out, 1, -0.5f, N))  // 1 - i / 2
    CASE(Cast(As<half>(t), a, RoundMode::CAST_RINT, N), Cast(out, As<half>(t), RoundMode::CAST_NONE, N))  // a.astype(float16)
    CASE(Cast(As<int32_t>(t), a, RoundMode::CAST_FLOOR, N), Cast(out, As<int32_t>(t), RoundMode::CAST_NONE, N))  // floor(a)
    CASE(Cast(As<bfloat16_t>(t), a, RoundMode::CAST_TRUNC, N), Cast(out, As<bfloat16_t>(t), RoundMode::CAST_NONE, N))  // (a.view(int32) & -65536).view(float32)
    CASE(for (int n = 0; n < N; ++n) out.SetValue(n, half(a.GetValue(n) * 2e4f)))  // (a * float32(2e4)).astype(float16)
    CASE(for (int n = 0; n < N; ++n) out.SetValue(n, 1e6f * half(a.GetValue(n) * 1e-6f)))  // float32(1e6) * (a * float32(1e-6)).astype(float16)
    CASE(for (int n = 0; n < N; ++n) out.SetValue(n, ToFloat(ToBfloat16(a.GetValue(n)))))  // a.astype(bfloat16)
    CASE(Compare(bits, a, b, CMPMODE::LT, N), Select(out, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, N))  // minimum(a, b)
    CASE(CompareScalar(bits, a, 1, CMPMODE::GE, N), Select(out, bits, b, 9, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64, 4, {}))  // where(a >= 1, b, 9)
    CASE(ShiftLeft(As<uint32_t>(t), As<uint32_t>(a), 1, N), ShiftRight(As<uint32_t>(out), As<uint32_t>(t), 1, N))  // abs(a)
    CASE(Duplicate(As<int32_t>(t), INT32_MAX, N), And(As<int32_t>(out), As<int32_t>(a), As<int32_t>(t), N))  // abs(a[:128])
    CASE(Not(As<int16_t>(t), As<int16_t>(out), 2 * N), Xor(As<int16_t>(t), As<int16_t>(t), As<int16_t>(a), 2 * N), Not(As<int16_t>(t), As<int16_t>(t), 2 * N), Or(As<int16_t>(out), As<int16_t>(t), As<int16_t>(a), 2 * N))  // a
    CASE(ReduceSum(out, a, t, 200))  // [a[:200].sum()]
    CASE(ReduceMax(t, a, t, N, true), out.SetValue(0, t.GetValue(0)), out.SetValue(1, As<int32_t>(t).GetValue(1)))  // [a.max(), a.argmax()]
    CASE(ReduceMin(out, a, t, 10, 3, 8))  // [a.reshape(4, 64)[:3, :10].min()]
    CASE(WholeReduceSum(out, a, 50, 4, 1, 1, 8))  // a.reshape(4, 64)[:, :50].sum(1)
    CASE(WholeReduceMax(out, a, 64, 4, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE))  // a.reshape(4, 64).max(1)
    CASE(SetMaskCount(), SetVectorMask<float>(150), WholeReduceSum<float, false>(out, a, 0, 1, 1, 1, 8), SetMaskNorm())  // add.reduceat(a[:150], [0, 64, 128])
    CASE(BlockReduceMin(out, a, 4, 64, 1, 1, 8))  // a.reshape(32, 8).min(1)
    CASE(PairReduceSum(out, a, 4, 64, 1, 1, 8))  // a[::2] + a[1::2]
    CASE(ReduceSum<float, Pattern::Reduce::AR>(out, a, matrix, true))  // a.reshape(16, 16).sum(1)
    CASE(ReduceMax<float, Pattern::Reduce::RA>(out, a, matrix, true))  // a.reshape(16, 16).max(0)
    CASE(Sum(out, a, SumParams{4, 64, 60}))  // a.reshape(4, 64)[:, :60].sum(1)
    CASE(Copy(out, a, 64, 4, {1, 1, 8, 0}))  // tile(a[:64], 4)
    CASE(DataCopy(out, a, DataCopyParams(4, 1, 1, 0)))  // a.reshape(16, 16)[:4, :8].ravel()
    CASE(Brcb(out, a, 4, {1, 8}))  // repeat(a[:32], 8)
    CASE(Broadcast<float, 2, 0>(out, a, matrix, row))  // tile(a[:16], 16)
    CASE(BroadCast<float, 2, 1>(out, a, matrix, column, bits))  // repeat(a[:16], 16)
    CASE(ArithProgression<int32_t>(As<int32_t>(t), 4 * N - 4, -4, N), Gather(out, a, As<uint32_t>(t), 0, N))  // a[::-1]
    CASE(GatherMask(out, a, 2, false, 0, {1, 4, 8, 0}, kept), out.SetValue(kept, 5))  // r_[a[1::2], 5]
    CASE(GatherMask(out, a, 5, true, 99, {1, 1, 8, 0}, kept), out.SetValue(kept, 5))  // r_[a[2:99:4], 5]
    CASE(bits = a > b, GatherMask(out, a, As<uint32_t>(t), true, 250, {1, 1, 0, 0}, kept), out.SetValue(kept, 5))  // r_[a[:250][(a > b)[:250]], 5]
    CASE(for (int n = 0; n < 16; ++n) to[n] = (uint64_t)out[8 * n].GetPhyAddr(), from[n] = (uint64_t)a[8 * n].GetPhyAddr(); TransDataTo5HD<float>(to, from, {}))  // a[:128].reshape(16, 8).T.ravel()
    CASE(Floor(t, a, N), Sign(out, t, bits, 0), Ceil(out, b, 8), Add(out, out, t, N))  // floor(a) + ceil(b) * (i < 8)
    CASE(Sin(t, a, N), Atan(out, t))  // arctan(sin(a))
    CASE(Abs(t, a, N), Power(out, t, b, N), Power(out, out, 0.5f, N))  // abs(a) ** (b / 2)
    CASE(Power(t, 2.0f, a, N), Log2(out, t, N), Tanh(out, out, N))  // tanh(a)
}

template <typename T>
__global__ __aicore__ void calls(GM_ADDR x, GM_ADDR y, GM_ADDR z)
{
    TPipe pipe;
    GlobalTensor<T> xGm, yGm, zGm;
    xGm.SetGlobalBuffer((__gm__ T*)x), yGm.SetGlobalBuffer((__gm__ T*)y), zGm.SetGlobalBuffer((__gm__ T*)z);
    InitGlobalMemory(zGm, N, 0);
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
    Compute(out, a, b, spare.Get<T>());
    inQue.FreeTensor(a), inQue.FreeTensor(b), outQue.EnQue(out);
    out = outQue.DeQue<T>();
    SetAtomicAdd<T>();
    DataCopy(zGm, out, N);
    SetAtomicNone();
    outQue.FreeTensor(out);
}

void Launch(uint32_t blockDim, void* stream, GM_ADDR x, GM_ADDR y, GM_ADDR z)
{
    calls<float><<<blockDim, nullptr, stream>>>(x, y, z);
}
