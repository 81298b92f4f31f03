#include "harness.h"

// The first half of t gets 4 a as whole numbers of a type, and the second half 4 b.
template <typename T>
void Whole(LocalTensor<float> t, LocalTensor<float> a, LocalTensor<float> b)
{
    for (int n = 0; n < 512 / sizeof(T); ++n) {
        As<T>(t).SetValue(n, T(int(4 * a.GetValue(n)))), As<T>(t[128]).SetValue(n, T(int(4 * b.GetValue(n))));
    }
}

template <typename T>
void Show(LocalTensor<float> out, LocalTensor<float> result, int count)
{
    for (int n = 0; n < count; ++n) out.SetValue(n, As<T>(result).GetValue(n));
}

void Compute(OPERANDS)
{
    LocalTensor<half> h = As<half>(t), second = As<half>(t[128]);
    LocalTensor<int4b_t> nibbles = As<int4b_t>(b);
    VdeqInfo words;
    for (int n = 0; n < 16; ++n) words.vdeqScale[n] = n, words.vdeqOffset[n] = -n, words.vdeqSignMode[n] = true;

    CASE(Muls(a, a, 5, N), Cast(h, a, RoundMode::CAST_RINT, N), Cast(nibbles, h, RoundMode::CAST_FLOOR, N), Show<int4b_t>(out, b, N))  // clip(floor((5 * a).astype(float16)), -8, 7)
    CASE(for (int n = 0; n < N; ++n) nibbles.SetValue(n, n); Cast(h, nibbles[64], RoundMode::CAST_NONE, 100), Show<half>(out, t, 100))  // (i[:100] + 8) % 16 - 8
    CASE(Whole<half>(t, a, b), Duplicate(b, 0, N), Cast(nibbles, h, RoundMode::CAST_NONE, 70, 2, {2, 1, 1, 8}), Show<int4b_t>(out, b, 198))  // clip(trunc(4 * r_[a[:64], a[128:192], a[64:70], zeros(58), a[192:198]]), -8, 7)
    CASE(out.SetValue(0, nibbles.GetSize()), out.SetValue(1, nibbles[64].GetSize()), out.SetValue(2, nibbles[64].GetPhyAddr() - b.GetPhyAddr()))  // [2048, 1984, 32]
    CASE(Whole<half>(t, a, b), Muls(h, h, 3, N), MulCast(As<int8_t>(b), h, second, N), Show<int8_t>(out, b, N))  // clip(3 * trunc(4 * a) * trunc(4 * b), -128, 127)
    CASE(Whole<half>(t, a, b), MulCast(As<uint8_t>(b), h, second, N), Show<uint8_t>(out, b, N))  // clip(trunc(4 * a) * trunc(4 * b), 0, 255)
    CASE(Whole<int16_t>(t, a, b), AddReluCast(As<int8_t>(b), As<int16_t>(t), As<int16_t>(t[128]), N), Show<int8_t>(out, b, N))  // maximum(trunc(4 * a) + trunc(4 * b), 0)
    CASE(Duplicate(t, 0, N), SubReluCast(h, a, b, 20, 2, {3, 4, 5, 6, 7, 9}), Show<half>(out, t, N))  // put(r_[i[:16], 48 + i[:4], 96 + i[:16], 144 + i[:4]], maximum(a[at(20, 2, 4, 7)] - b[at(20, 2, 5, 9)], 0).astype(float16))
    CASE(Whole<int32_t>(t, a, b), SetDeqScale(half(0.25f)), AddDeqRelu(As<half>(b), As<int32_t>(t), As<int32_t>(t[128]), 128), Show<half>(out, b, 128))  // maximum(trunc(4 * a) + trunc(4 * b), 0)[:128] / 4
    CASE(CreateVecIndex(As<int32_t>(t), 0, N), Arange<int32_t>(As<int32_t>(a), -30, 2, N), Duplicate(b, 0, N), SetDeqScale(half(2)), AddDeqRelu(As<half>(b), As<int32_t>(t), As<int32_t>(a), 20, 2, {3, 4, 5, 6, 7, 9}), Show<half>(out, b, N))  // put(r_[i[:16], 48 + i[:4], 96 + i[:16], 144 + i[:4]], 2 * maximum(at(20, 2, 4, 7) + 2 * at(20, 2, 5, 9) - 30, 0))
    CASE(Whole<int16_t>(t, a, b), Duplicate(b, 0, N), SetDeqScale(20.f, 100, false), CastDeq<uint8_t, int16_t, false, true>(As<uint8_t>(b), As<int16_t>(t), 40), Show<uint8_t>(out, b, 96))  // put(16 + bursts(3, 16, 16)[:40], clip(20 * trunc(4 * a[:40]) + 100, 0, 255))
    CASE(CreateVecIndex(As<int16_t>(t), -9, 512), Duplicate(b, 0, N), SetDeqScale(As<uint64_t>(a), words), CastDequant<int8_t, int16_t, true, true, false>(As<int8_t>(b), As<int16_t>(t), 20, 2, {3, 1, 4, 5}), Show<int8_t>(out, b, N))  // put(r_[i[:16], 96 + i[:4], 128 + i[:16], 224 + i[:4]], clip((r_[i[:20], 80 + i[:20]] - 10) * tile(i[:20] % 16, 2), -128, 127))
    CASE(Whole<int16_t>(t, a, b), SetDeqScale(2.f, -3, true), CastDeq<int8_t, int16_t, true, false, false>(As<int8_t>(b), As<int16_t>(t), 9, 1, {}), Show<int8_t>(out, b, 9))  // 2 * trunc(4 * a[:9]) - 3
    CASE(Whole<int32_t>(t, a, b), SetDeqScale(half(0.5f)), CastDequant(As<half>(b), As<int32_t>(t), 128), Show<half>(out, b, 128))  // trunc(4 * a[:128]) / 2
    CASE(Muls(a, a, 1e5f, N), SetSaturationFlag<SaturationMode::FLOAT>(true), Cast(h, a, RoundMode::CAST_RINT, N), Add(h, h, h, N), Show<half>(out, t, N))  // clip(2 * (a * float32(1e5)).astype(float16), -65504, 65504)
    CASE(Duplicate(h, -1, 16), SetCtrlSpr<48, 48>(0), Sqrt(h, h, 16), Show<half>(out, t, 1), out.SetValue(1, GetCtrlSpr<48, 48>()), SetCtrlSpr<48, 48>(1), Ln(h, h, 16), out.SetValue(2, h.GetValue(0)), out.SetValue(3, GetCtrlSpr<48, 48>()))  // [0, 0, -inf, 1]
    CASE(Whole<half>(t, a, b), Muls(h, h, 50, N), SetSaturationFlag<SaturationMode::CAST>(false), Cast(As<int8_t>(b), h, RoundMode::CAST_RINT, N), Show<int8_t>(out, b, N))  // (50 * trunc(4 * a) + 128) % 256 - 128
}
