// Each line is run with its fault and without. Its comment is the finding's code and some words.
#include "tilings.h"

#define FAULT(...) \
    for (bool faulty : {false, true}) \
        if (TILING_KEY_IS(__LINE__ + 1000 * faulty)) { __VA_ARGS__; }

constexpr SoftmaxConfig PACKED = {true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
constexpr CumSumConfig DOWN = {false, false, true};

SoftMaxTiling Tiled(int rows, int pitch, uint32_t bytes, uint32_t size = 4)
{
    SoftMaxTiling tiling;
    SoftMaxTilingFunc(ge::Shape({rows, pitch}), size, bytes, tiling);
    return tiling;
}

LayerNormTiling NormTiled(int rows, int pitch, int columns, uint32_t bytes, bool reuses = false)
{
    LayerNormTiling tiling;
    GetLayerNormNDTilingInfo(ge::Shape({1, rows, pitch, columns}), bytes, 4, reuses, tiling);
    return tiling;
}

void Compute(OPERANDS)
{
    SoftMaxShapeInfo shape = {2, 32, 2, 32}, basic = {2, 64, 2, 64};
    SoftMaxTiling none;
    LocalTensor<float> sum = t, max = t[64], factor = t[128], room = Room(131072)[98304].ReinterpretCast<float>();  // past what the harness fills
    LocalTensor<uint8_t> mask = As<uint8_t>(t);
    LocalTensor<int8_t> bytes = As<int8_t>(t);
    auto Keep = [&](const LocalTensor<float>& kept) { Add(out, out, kept, 8); };
    auto Old = [&] { Duplicate(t, 1.0f, N); };

    FAULT(SoftMax(out, sum, max, a, Room(faulty ? 128 : 576), Tiled(2, 32, 576), shape))  // ub-overflow: 256 B of scratch
    FAULT(SoftMax(out, sum, max, a, Room(faulty ? 256 : 288), none, shape))  // ub-overflow: 288 B of scratch
    FAULT(Old(), SoftMax(out, a, bits, none, shape), Keep(t[faulty ? 0 : 248]))  // uninitialized
    FAULT(SoftMax(out, sum, max, a, faulty ? As<uint8_t>(out) : As<uint8_t>(b), none, shape))  // race: scratch
    FAULT(SoftMax(out, sum, faulty ? sum : max, a, none, shape))  // race: sum and max
    FAULT(SoftMax(a[faulty ? 32 : 0], sum, max, a, none, shape))  // race: dst and src
    FAULT(SoftMax(out, sum, max, a, Tiled(faulty ? 4 : 2, 32, 4096), shape))  // param-range: a tiling for 4 x 32
    FAULT(SoftMax(out, sum, max, a, Tiled(2, 32, 4096, faulty ? 2 : 4), shape))  // param-range: a tiling for another type
    FAULT(auto tiling = Tiled(2, 32, 4096); tiling.splitSize += 8 * faulty; SoftMax(out, sum, max, a, tiling, shape))  // param-range: splitSize = 72, not 64
    FAULT(SoftMax(out, sum, max, a, none, {2, faulty ? 20u : 24u, 2, 20}))  // param-range: rows of 20
    FAULT(SoftMax(out, sum, max, a, none, {2, 32, 2, faulty ? 40u : 30u}))  // param-range: oriSrcK = 40
    FAULT(SoftMax(out, sum, max, a, none, faulty ? SoftMaxShapeInfo{} : shape))  // param-range: empty shape
    FAULT(SoftMax<float, false, true>(out, sum, max, a, none, faulty ? shape : basic))  // param-range: in 64s
    FAULT(SoftMax<float, false, true>(out, sum, max, a, none, {2, 64, 2, faulty ? 60u : 64u}))  // param-range: counts the padding
    FAULT(Old(), SoftMax<float, false, true>(out, max, sum, a, none, basic), Keep(faulty ? t[16] : t[8]))  // uninitialized
    FAULT(SoftMax<float, true>(out, a, none, shape), Keep(faulty ? a : b))  // uninitialized
    FAULT(Adds(room, a, 0, faulty ? 56 : 64), SoftMax(out, room, none, shape))  // uninitialized
    FAULT(Adds(room, a, 0, 24), SoftMax(t, room, none, {1, 32, 1, faulty ? 25u : 24u}), Keep(t))  // uninitialized
    FAULT(Old(), SoftmaxFlash<float, false, true>(faulty ? out : a, sum, max, a, factor, sum, max, none, true, basic))  // param-range: in src, not dst
    FAULT(Old(), SoftmaxFlashV2<float, true>(out, sum, max, a, factor, sum, faulty ? room : max, none, shape))  // uninitialized
    FAULT(Old(), SoftmaxFlashV2<float, false, false, true>(out, sum, max, a, factor, sum, max, none, basic), Keep(faulty ? a : b))  // uninitialized
    FAULT(auto h = Narrow<half>(b, a); if (faulty) SoftmaxFlashV2<half, false, false, false, false, PACKED>(h, sum, max, h, As<half>(factor), sum, max, none, shape); else SoftmaxFlashV2<half>(h, sum, max, h, As<half>(factor), sum, max, none, shape))  // param-range: overwrites its own scratch
    FAULT(SoftmaxGradFront(a[faulty ? 32 : 0], a, b, none, shape))  // race: sum and grad
    FAULT(SoftMaxTiling tiling; SoftMaxFlashV3TilingFunc(ge::Shape({1, 512}), 2, 4, 8192, tiling, true); Old(), SoftmaxFlashV3<half, float, true>(As<half>(a), out, sum, faulty ? max : out[8], As<half>(a), As<half>(b), factor, sum, max, tiling, {1, 512, 1, 512, 2}))  // race: the manual allows

    FAULT(LayerNorm<float>(out, sum, max, a, b, b[64], Room(faulty ? 512 : 1024), 0.25f, NormTiled(4, 16, 16, 1024)))  // ub-overflow: of scratch
    FAULT(LayerNorm<float>(out, sum, max, a, b, b[64], 0.25f, NormTiled(4, 16, 16, faulty ? 64 : 1024)))  // param-range: empty tiling
    FAULT(auto tiling = NormTiled(11, 16, 16, 1664), copy = tiling; for (auto* each : {&tiling, faulty ? &tiling : &copy}) LayerNorm<float>(out, sum, max, a, b, b[64], 0.25f, *each))  // param-range: does not fit 11 x 16
    FAULT(auto tiling = NormTiled(4, 16, 16, 1024); tiling.sLength += faulty; LayerNorm<float>(out, sum, max, a, b, b[64], 0.25f, tiling))  // param-range: a tiling for 5 rows
    FAULT(auto tiling = NormTiled(4, 16, 16, 1024); tiling.lastDimValueBack *= 1 + faulty; LayerNorm<float>(out, sum, max, a, b, b[64], 0.25f, tiling))  // param-range: not 1 / 16
    FAULT(auto tiling = NormTiled(4, 16, 16, 1024); tiling.secondTmpStartPos -= 8 * faulty; LayerNorm<float>(out, sum, max, a, b, b[64], 0.25f, tiling))  // param-range: pieces of scratch overlap
    FAULT(LayerNorm<float, true>(out, sum, max, a, b, b[64], 0.25f, NormTiled(4, 16, 16, 1024, true)), Keep(faulty ? a : b))  // uninitialized
    FAULT(Adds(room, a, 0, faulty ? 13 : 16), LayerNorm<float>(t[128], out, max, room, b, b[64], Room(1024), 0.25f, NormTiled(1, 16, 13, 1024)))  // uninitialized
    FAULT(LayerNorm<float>(out, sum, max, a, b, b[64], 0.25f, NormTiled(faulty ? 17 : 16, 16, 16, 8192)))  // ub-overflow: 1088 B
    FAULT(RmsNormTiling tiling; ge::Shape rows({1, 2, faulty ? 32 : 64}); GetRmsNormTilingInfo(rows, rows, 1024, 4, tiling); RmsNorm<float, true>(out, a, b, 0.25f, tiling))  // param-range: in 64s
    FAULT(RmsNormTiling tiling; ge::Shape rows({1, 2, 32}); GetRmsNormTilingInfo(rows, rows, 1024, 4, tiling); RmsNorm<float>(faulty ? b : a, a, b, 0.25f, tiling))  // race: dst and gamma
    FAULT(LayerNormGradBetaTiling tiling; GetLayerNormGradBetaNDTilingInfo(ge::Shape({1, 3, 16, faulty ? 13 : 16}), 1024, 4, false, tiling); LayerNormGradBeta<float>(out, sum, a, b, tiling))  // param-range: 13 apart
    FAULT(LayerNormGradTiling tiling; auto scratch = Room(faulty ? 4096 : 3072); GetLayerNormGradNDTilingInfo(ge::Shape({1, 3, 16, 16}), scratch.GetSize(), 4, false, tiling); Old(), LayerNormGrad<float>(out, out[64], a, b, sum, max, factor, scratch, 0.25f, tiling))  // ub-overflow: 5312 B of scratch
    FAULT(WelfordUpdate(out, sum, b, b[64], a, Room(faulty ? 256 : 512), {1, 16, 16, 0.5f}))  // ub-overflow: 512 B of scratch
    FAULT(WelfordFinalize(out, sum, a, b, {4, 16, 4, faulty ? 8u : 16u, 0, 0, 0.0625f, 0.015625f}))  // param-range: a head and a tail

    FAULT(AscendQuant(bytes, a, Room(faulty ? 32 : 64), 2.0f, 0.0f, 64))  // ub-overflow: 64 B of scratch
    FAULT(AscendQuant(bytes, a, b, 0.0f, 32, 64), Keep(b[faulty ? 0 : 16]))  // uninitialized
    FAULT(AscendQuant(bytes, a, b, 0.0f, 32, faulty ? 72 : 64))  // param-range: leaves out the last 8
    FAULT(AscendQuant(bytes, a, b, 0.0f, faulty ? 16 : 32, 64))  // misaligned: not whole 32 B blocks
    FAULT(AscendDequant(out, Narrow<int32_t>(t, a), b, DequantParams{2, 16, faulty ? 24u : 16u}))  // param-range: with 24 scales
    FAULT(AscendDequant(out, Narrow<int32_t>(t, a), b, Room(faulty ? 96 : 128), DequantParams{2, 16, 16}))  // ub-overflow: 128 B of scratch
    FAULT(Old(), AscendAntiQuant<int8_t, half, false>(As<half>(b), faulty ? bytes : Sized(bytes, 512), half(1), half(2), 2))  // ub-overflow: 2048 B

    FAULT(Old(); if (!faulty) DropOutBitModeInit(Sized(room, 64)); DropOut<float, true, DROPOUT_MODE_BIT_ALIGN>(out, a, mask, 0.5f, {2, 64, 8}))  // param-range: compare register
    FAULT(Old(), DropOut(out, a, mask, 0.5f, {3, 24, 32}), Keep(t[faulty ? 0 : 64]))  // uninitialized
    FAULT(Old(), SelectWithBytesMask(out, Sized(a, faulty ? 128 : 96), 7.0f, mask, Room(1024), {3, 32, 32}))  // param-range: all 128 elements
    FAULT(CumSum(out, t, a, Room(faulty ? 1024 : 2048), {3, 16}))  // ub-overflow: 2048 B of scratch
    FAULT(CumSum<float, DOWN>(out, t, a, {3, faulty ? 12u : 16u}))  // misaligned: 12 elements
    FAULT(PadTiling tiling; PadTilingFunc(ge::Shape({3, 16}), ge::Shape({3, 13}), 1024, 4, tiling); PadParams params(0, faulty ? 4 : 3, 7); Pad(out, a, params, tiling))  // param-range: not 4 after 13
    FAULT(ConfusionTransposeTiling tiling; GetTransposeTilingInfo(ge::Shape({16, 16}), 1024, faulty ? 2 : 4, 7, tiling); Transpose(out, a, TransposeType::TRANSPOSE_ND2ND_ONLY, tiling))  // param-range: does not fit
}
