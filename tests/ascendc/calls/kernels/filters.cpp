#include "tilings.h"

constexpr CumSumConfig DOWN = {false, false, true};
constexpr TransDataConfig TO_BLOCKS = {DataFormat::NCDHW, DataFormat::NDC1HWC0};

void Compute(OPERANDS)
{
    LocalTensor<uint8_t> mask = As<uint8_t>(t[128]);
    auto Positive = [&] { Muls(b, b, 1e9f, N), Relu(b, b, N), Mins(b, b, 1.0f, N), Cast(mask, Narrow<half>(t, b), RoundMode::CAST_RINT, N); };
    uint32_t matrix[2] = {5, 20};

    CASE(Positive(), DropOut(out, a, mask, Room(512), 0.5f, {3, 32, 32}))  // (2 * a * (b > 0))[:96]
    CASE(Positive(), DropOut(out, a, mask, 0.5f, {3, 24, 32}))  // 2 * a[:72].reshape(3, 24) * (b[:96] > 0).reshape(3, 32)[:, :24]
    CASE(CompareScalar(mask, b, 0.0f, CMPMODE::GT, N), DropOutBitModeInit(Sized(t, 64)), DropOut<float, true, DROPOUT_MODE_BIT_ALIGN>(out, a, mask, 0.5f, {2, 64, 8}))  // (2 * a * (b > 0))[:128]
    CASE(Positive(), SelectWithBytesMask(out, Sized(a, 96), 7.0f, mask, Room(1024), {3, 32, 32}))  // where(b > 0, 7, a)[:96]
    CASE(Positive(), SelectWithBytesMask<float, uint8_t, false>(out, 7.0f, Sized(a, 48), mask, Room(1024), {3, 16, 32}))  // where((b[:96] > 0).reshape(3, 32)[:, :16], a[:48].reshape(3, 16), 7)
    CASE(CumSum(out, out[128], a, Room(4096), {3, 16}))  // lay(c := a[:48].reshape(3, 16).cumsum(1), c[-1], copies=1)
    CASE(CumSum<float, DOWN>(out, out[128], a, {3, 16}))  // lay(c := a[:48].reshape(3, 16).cumsum(0), c[-1], copies=1)
    CASE(CreateVecIndex(As<int16_t>(a), 0, 64), Duplicate(As<int16_t>(b), 5, 64), ReduceXorSum(As<int16_t>(t), As<int16_t>(a), As<int16_t>(b), Room(1024), 50), Widen(out, As<int16_t>(t), 1))  // [(i[:50] ^ 5).sum()]
    CASE(ReduceMean<float, Pattern::Reduce::AR>(out, a, bits, matrix, true))  // a[:120].reshape(5, 24)[:, :20].mean(1)
    CASE(ReduceProd<float, Pattern::Reduce::RA>(out, a, matrix, true))  // a[:120].reshape(5, 24)[:, :20].prod(0)
    CASE(Positive(), matrix[0] = 16, matrix[1] = 2, ReduceAny<float, Pattern::Reduce::AR>(out, b, matrix, true), ReduceAll<float, Pattern::Reduce::AR>(out[16], b, matrix, true))  // r_[(p := (b > 0)[:128].reshape(16, 8)[:, :2]).any(1), p.all(1)]
    CASE(PadTiling tiling; PadTilingFunc(ge::Shape({3, 16}), ge::Shape({3, 13}), 1024, 4, tiling); PadParams params(0, 3, 7); Pad(out, a, params, bits, tiling))  // where(i % 16 < 13, a, 7)[:48]
    CASE(PadTiling tiling; PadTilingFunc(ge::Shape({8, 13}), ge::Shape({8, 13}), 4096, 4, tiling); PadParams params(1, 2, 7); Pad(out, a, params, Room(4096), tiling))  // pad(a[:104].reshape(8, 13), [(0, 0), (1, 2)], constant_values=7)
    CASE(UnPadTiling tiling; UnPadTilingFunc(ge::Shape({3, 16}), 1024, 4, tiling); UnPadParams params(0, 3); UnPad(out, a, params, bits, tiling))  // a[:48].reshape(3, 16)[:, :13]
    CASE(ConfusionTransposeTiling tiling; GetTransposeTilingInfo(ge::Shape({16, 16}), 1024, 4, 7, tiling); Transpose(out, a, bits, TransposeType::TRANSPOSE_ND2ND_ONLY, tiling))  // a.reshape(16, 16).T
    CASE(auto from = MakeLayout(MakeShape(1, 16, 1, 4, 4), MakeStride()); auto to = MakeLayout(MakeShape(1, 1, 1, 4, 4, 16), MakeStride()); TransData<TO_BLOCKS>(As<half>(b), Narrow<half>(t, a), Room(4096), TransDataParams<decltype(from), decltype(to)>{from, to}), Widen(out, As<half>(b)))  // a.astype(float16).reshape(16, 16).T
    CASE(auto from = MakeLayout(MakeShape(2, 3, 1, 4, 4), MakeStride()); auto to = MakeLayout(MakeShape(2, 1, 1, 4, 4, 16), MakeStride()); TransData<TO_BLOCKS>(As<half>(b), Narrow<half>(t, a), TransDataParams<decltype(from), decltype(to)>{from, to}), Widen(out, As<half>(b)[N]))  // pad(a[48:96].astype(float16).reshape(3, 16).T, [(0, 0), (0, 13)])
}
