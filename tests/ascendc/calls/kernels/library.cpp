#include "harness.h"

void Compute(OPERANDS)
{
    uint32_t matrix[2] = {16, 16}, row[2] = {1, 16}, column[2] = {16, 1};

    CASE(Not(As<int16_t>(t), As<int16_t>(out), 2 * N), Xor(As<int16_t>(t), As<int16_t>(t), As<int16_t>(a), 2 * N), Not(As<int16_t>(t), As<int16_t>(t), 2 * N), Or(As<int16_t>(out), As<int16_t>(t), As<int16_t>(a), 2 * N))  // a
    CASE(ReduceSum<float, Pattern::Reduce::AR>(out, a, matrix, true))  // a.reshape(16, 16).sum(1)
    CASE(ReduceMax<float, Pattern::Reduce::RA>(out, a, matrix, true))  // a.reshape(16, 16).max(0)
    CASE(Sum(out, a, SumParams{4, 64, 60}))  // a.reshape(4, 64)[:, :60].sum(1)
    CASE(Broadcast<float, 2, 0>(out, a, matrix, row))  // tile(a[:16], 16)
    CASE(BroadCast<float, 2, 1>(out, a, matrix, column, bits))  // repeat(a[:16], 16)
    CASE(Floor(t, a, N), Sign(out, t, bits, 0), Ceil(out, b, 8), Add(out, out, t, N))  // floor(a) + ceil(b) * (i < 8)
    CASE(Sin(t, a, N), Atan(out, t))  // arctan(sin(a))
    CASE(Abs(t, a, N), Power(out, t, b, N), Power(out, out, 0.5f, N))  // abs(a) ** (b / 2)
    CASE(Power(t, 2.0f, a, N), Log2(out, t, N), Tanh(out, out, N))  // tanh(a)
    CASE(Fmod(out, a, b, 100))  // fmod(a, b)[:100]
    CASE(Abs(t, a, N), Power(out, t, 3.0f, 100))  // abs(a[:100]) ** 3
    CASE(uint32_t shape[2] = {5, 20}; ReduceSum<float, Pattern::Reduce::AR>(out, a, shape, true))  // a[:120].reshape(5, 24)[:, :20].sum(1)
    CASE(uint32_t from[2] = {1, 24}, to[2] = {5, 24}; Broadcast<float, 2, 0>(out, a, to, from))  // tile(a[:24], 5)
    CASE(uint32_t from[2] = {5, 1}, to[2] = {5, 24}; Broadcast<float, 2, 1>(out, a, to, from))  // repeat(a[:5], 24)
    CASE(Fmod(out, a, b, bits, 100))  // fmod(a, b)[:100]
    CASE(Abs(b, a, N), Power(out, b, 3.0f, bits, 8))  // abs(a[:8]) ** 3
    CASE(Power(out, 2.0f, a, bits, 8))  // 2 ** a[:8]
    CASE(ReduceMin<float, Pattern::Reduce::AR>(out, a, bits, matrix, true))  // a.reshape(16, 16).min(1)
    CASE(Sum(out, a, bits, SumParams{3, 64, 60}))  // a.reshape(4, 64)[:3, :60].sum(1)
}
