#include "tilings.h"

void Compute(OPERANDS)
{
    LocalTensor<int8_t> bytes = As<int8_t>(t[128]);
    LocalTensor<half> halves = As<half>(t), scales = As<half>(t[192]), offsets = As<half>(t[224]);
    auto Bytes = [&] { Muls(a, a, 8.0f, N), Cast(bytes, Narrow<half>(t, a), RoundMode::CAST_RINT, N), Narrow<half>(t[192], b, 128); };

    CASE(AscendQuant(bytes, a, Room(256), 64.0f, 3.0f, 200), Widen(out, bytes, 200))  // clip(rint(a.astype(float16) * 64 + 3), -128, 127)[:200]
    CASE(Muls(b, b, 8.0f, N), AscendQuant(bytes, a, Room(256), b, 3.0f, 32, 96), Widen(out, bytes, 96))  // clip(rint(a[:96].astype(float16).reshape(3, 32) * (8 * b[:32]).astype(float16) + 3), -128, 127)
    CASE(Muls(b, b, 8.0f, N), AscendQuant(bytes, a, Room(256), b, b[64], 32, 32, 96), Widen(out, bytes, 96))  // clip(rint(a[:96].astype(float16).reshape(3, 32) * (c := (8 * b).astype(float16))[:32] + c[64:96]), -128, 127)
    CASE(Muls(b, b, 8.0f, N), AscendQuant(bytes, Sized(a, 64), Sized(b, 32), Sized(b[64], 32)), Widen(out, bytes, 64))  // clip(rint(a[:64].astype(float16).reshape(2, 32) * (c := (8 * b).astype(float16))[:32] + c[64:96]), -128, 127)
    CASE(Muls(a, a, 9.0f, N), AscendDequant(out, Narrow<int32_t>(t, a), b, Room(1024), DequantParams{3, 24, 20}))  // rint(9 * a[:72]).reshape(3, 24) * r_[b[:20], ones(4)]
    CASE(Muls(a, a, 9.0f, N), AscendDequant(out, Narrow<int32_t>(t, a), 0.5f, Room(1024), DequantParams{3, 24, 24}))  // rint(9 * a[:72]) / 2
    CASE(Muls(a, a, 9.0f, N), AscendDequant(out, Sized(Narrow<int32_t>(t, a), 96), Sized(b, 24), Room(1024), 60))  // (rint(9 * a[:72]).reshape(3, 24) * b[:24]).ravel()[:60]
    CASE(Bytes(), AscendAntiQuant<int8_t, half, false>(halves, Sized(bytes, 128), Sized(offsets, 64), Sized(scales, 64), Room(256), 2), Widen(out, halves, 128))  // (rint((8 * a[:128]).astype(float16)).reshape(2, 64) + (c := b.astype(float16))[64:128]) * c[:64]
    CASE(Bytes(), AscendAntiQuant<int8_t, half, true>(halves, Sized(bytes, 256), Sized(offsets, 8), Sized(scales, 8), 32, {8, 1, 8, 1}), Widen(out, halves))  // (rint((8 * a).astype(float16)).reshape(8, 32) + (c := b.astype(float16)[:, None])[64:72]) * c[:8]
    CASE(Bytes(), AscendAntiQuant<int8_t, half, false>(halves, Sized(bytes, 256), Sized(scales, 64), Room(256), 8, {2, 32, 2, 32}), Widen(out, halves))  // rint((8 * a).astype(float16)).reshape(2, 4, 32) * b[:64].astype(float16).reshape(2, 1, 32)
    CASE(Bytes(), AscendAntiQuant<int8_t, half, false>(halves, Sized(bytes, 128), half(3), half(0.5f), Room(256), 2), Widen(out, halves, 128))  // (rint((8 * a[:128]).astype(float16)) + 3) / 2
}
