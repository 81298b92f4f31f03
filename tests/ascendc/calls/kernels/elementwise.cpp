#include "harness.h"

void Compute(OPERANDS)
{
    uint64_t odd[2] = {0xAAAAAAAAAAAAAAAA, 0};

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
    CASE(Adds(out, a, 1, N), MulAddRelu(out, a, b, N))  // maximum(a * (a + 1) + b, 0)
    CASE(Duplicate(out, 7, 3, 2, 1, 1))  // r_[7, 7, 7, zeros(5), 7, 7, 7]
    CASE(CreateVecIndex(out, 3.0f, 200))  // 3 + i[:200]
    CASE(ArithProgression<float>(out, 1, -0.5f, N))  // 1 - i / 2
    CASE(ShiftLeft(As<uint32_t>(t), As<uint32_t>(a), 1, N), ShiftRight(As<uint32_t>(out), As<uint32_t>(t), 1, N))  // abs(a)
    CASE(Duplicate(As<int32_t>(t), INT32_MAX, N), And(As<int32_t>(out), As<int32_t>(a), As<int32_t>(t), N))  // abs(a[:128])
    CASE(Abs(out, a, 12, 2, {3, 4, 5, 7}))  // put(at(12, 2, 3, 5), abs(a[at(12, 2, 4, 7)]))
    CASE(Sub(out, a, b, 12, 2, {3, 4, 5, 6, 7, 9}))  // put(at(12, 2, 3, 6), a[at(12, 2, 4, 7)] - b[at(12, 2, 5, 9)])
    CASE(Sub(out, a, b, 100))  // (a - b)[:100]
    CASE(Muls(out, a, 11, 12, 2, {3, 4, 5, 7}))  // put(at(12, 2, 3, 5), 11 * a[at(12, 2, 4, 7)])
    CASE(Axpy(out, a, 11, 12, 2, {3, 4, 5, 7}))  // put(at(12, 2, 3, 5), 11 * a[at(12, 2, 4, 7)])
    CASE(MulAddDst(out, a, b, 12, 2, {3, 4, 5, 6, 7, 9}))  // put(at(12, 2, 3, 6), a[at(12, 2, 4, 7)] * b[at(12, 2, 5, 9)])
    CASE(Duplicate(out, 11, 12, 2, 3, 5))  // put(at(12, 2, 3, 5), 11)
    CASE(CreateVecIndex(out, 11, 12, 2, 3, 5))  // put(at(12, 2, 3, 5), 11 + at(12, 2, 1, 8))
    CASE(CreateVecIndex(out, 11, odd, 2, 1, 8))  // ((11 + i) * (i % 2))[:128]
    CASE(CreateVecIndex(out, 11, 5))  // 11 + i[:5]
    CASE(Duplicate(out, 7, 5, 1, 0, 0))  // full(5, 7)
    CASE(Duplicate(As<int32_t>(t), INT32_MAX, N), As<int32_t>(out) = As<int32_t>(a) & As<int32_t>(t))  // abs(a)
    CASE(ShiftLeft(As<int32_t>(t), As<int32_t>(a), 1, N), ShiftRight(As<uint32_t>(t), As<uint32_t>(t), 31, N), Cast(out, As<int32_t>(t), RoundMode::CAST_NONE, N))  // abs(a) >= 2
}

void Launch(uint32_t blockDim, void* stream, GM_ADDR x, GM_ADDR y, GM_ADDR z)
{
    calls<float><<<blockDim, nullptr, stream>>>(x, y, z);
}
