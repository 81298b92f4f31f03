#include "harness.h"

void Compute(OPERANDS)
{
    uint32_t matrix[2] = {16, 16}, row[2] = {1, 16}, column[2] = {16, 1};

    CASE(Xor(As<int16_t>(t), As<int16_t>(a), As<int16_t>(b), 2 * N), Xor(As<int16_t>(out), As<int16_t>(t), As<int16_t>(b), 2 * N))  // a
    CASE(ReduceSum<float, Pattern::Reduce::AR>(out, a, matrix, true))  // a.reshape(16, 16).sum(1)
    CASE(ReduceMax<float, Pattern::Reduce::RA>(out, a, matrix, true))  // a.reshape(16, 16).max(0)
    CASE(Sum(out, a, SumParams{4, 64, 60}))  // a.reshape(4, 64)[:, :60].sum(1)
    CASE(Broadcast<float, 2, 0>(out, a, matrix, row))  // tile(a[:16], 16)
    CASE(BroadCast<float, 2, 1>(out, a, matrix, column, bits))  // repeat(a[:16], 16)
    CASE(Floor(t, a, N), Sign(out, t, bits, 0), Ceil(out, b, 8), Add(out, out, t, N))  // floor(a) + ceil(b) * (i < 8)
    CASE(Sin(t, a, N), Atan(out, t))  // arctan(sin(a))
    CASE(Abs(a, a, N), Power(t, a, b, N), Power(out, t, 0.5f, N))  // abs(a) ** (b / 2)
    CASE(Power(t, 2.0f, a, N), Log2(b, t, N), Tanh(out, b, N))  // tanh(a)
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
    CASE(ReduceMax<float, Pattern::Reduce::RA, true>(out, a, bits, matrix, true))  // a.reshape(16, 16).max(0)
    CASE(uint32_t from[1] = {1}, to[1] = {20}; Broadcast<float, 1, 0>(out, a, to, from))  // repeat(a[0], 20)
    CASE(Tanh(out, a, bits, 100))  // tanh(a[:100])
    CASE(Cos<float, true>(out, a, bits, 100))  // cos(a[:100])
    CASE(Round(out, a, bits, 100))  // rint(a[:100])
    CASE(Exp(t, a, N), Log(out, t, 100))  // a[:100]
    CASE(Exp(t, a, N), Log10(out, t))  // a / log(10)
    CASE(Exp<float, 12>(out, a, bits, 100))  // exp(a[:100])
    CASE(Exp<float, 1>(out, a, 100))  // (exp(floor(a)) * (1 + a % 1))[:100]
    CASE(Exp<float, 0>(out, a, 100))  // exp(a[:100])
    CASE(Silu(out, a, 100))  // (a / (1 + exp(-a)))[:100]
    CASE(Swish(out, a, 100, 0.5f))  // (a / (1 + exp(-a / 2)))[:100]
    CASE(Gelu(out, a, bits, 100))  // (a / 2 * (1 + tanh(sqrt(2 / pi) * (a + 0.044715 * a**3))))[:100]
    CASE(FasterGelu<float, true, false>(out, a, 100))  // (a / (1 + exp(-1.702 * a)))[:100]
    CASE(Duplicate(As<half>(b), 9, 32), bits.SetSize(64), FasterGelu<half, false, true>(As<half>(a), As<half>(b), bits, 32), Cast(out, As<half>(a), RoundMode::CAST_NONE, 32))  // full(32, 9)
    CASE(FasterGeluV2(out, a, 100))  // (a * (sign(a) * (0.5 - 0.1444 * (minimum(abs(0.7071 * a), 1.769) - 1.769) ** 2) + 0.5))[:100]
    CASE(ClampMin(out, a, bits, 0.25f, 100))  // maximum(a[:100], 0.25)
    CASE(ClampMax(out, a, 0.25f, 100))  // minimum(a[:100], 0.25)
    CASE(Adds(out, b, 0, N), Axpy(out, a, 3.0f, bits, 100))  // b + 3 * a * (i < 100)
    CASE(Cast(As<half>(b), a, RoundMode::CAST_NONE, N), Adds(out, a, 0, N), Axpy(out, As<half>(b), half(3), bits, 100))  // a + 3 * a.astype(float16).astype(float) * (i < 100)
    CASE(SwiGLU(out, a, b, 0.5f, bits, 100))  // (a * b / (1 + exp(-b / 2)))[:100]
    CASE(GeGLU(out, a, b))  // a * b / 2 * (1 + tanh(sqrt(2 / pi) * (b + 0.044715 * b**3)))
    CASE(Mean(out, a, bits, MeanParams{3, 80, 70}))  // a[:240].reshape(3, 80)[:, :70].mean(1)
    CASE(Arange<float>(out, 2, 3, 5))  // 2 + 3 * i[:5]
    CASE(Arange<float>(out, 2, 3, 100))  // 2 + 3 * i[:104]
    CASE(Fill(z, 100, 3.0f))  // full(100, 3)
    CASE(InitOutput(z[8], 20, 3.0f), Drain(), InitOutput(z, 10), Drain())  // 3 * (i >= 10) * (i < 28)
    CASE(ReGlu(out, a, b, bits, 100))  // (a * maximum(b, 0))[:100]
}
