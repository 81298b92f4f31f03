#include "tilings.h"

constexpr SoftmaxConfig PACKED = {true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
constexpr SoftmaxConfig FIXED = {false, 2, 20};

SoftMaxTiling Tiled(int rows, int pitch, uint32_t bytes = 1024)
{
    SoftMaxTiling tiling;
    SoftMaxTilingFunc(ge::Shape({rows, pitch}), 4, bytes, tiling);
    return tiling;
}

// Puts a and b in one row of 512 halves, and the statistics of an earlier tile in t.
SoftMaxTiling SecondTile(const LocalTensor<half>& tile, LocalTensor<float> a, LocalTensor<float> b, LocalTensor<float> t)
{
    Cast(tile, a, RoundMode::CAST_RINT, N), Cast(tile[N], b, RoundMode::CAST_RINT, N);
    Duplicate(t, 0.25f, 8), Duplicate(t[8], 3.0f, 8), Duplicate(t[16], 9.0f, 8);
    SoftMaxTiling tiling;
    SoftMaxFlashV3TilingFunc(ge::Shape({1, 512}), 2, 4, 8192, tiling, true);
    return tiling;
}

void Compute(OPERANDS)
{
    SoftMaxShapeInfo padded = {2, 24, 2, 20}, whole = {2, 24, 2, 24}, basic = {2, 64, 2, 64}, strips = {2, 32, 2, 32};
    SoftMaxTiling none;
    LocalTensor<float> sum = out[128], max = out[192], factor = out[224], oldSum = t[192], oldMax = t[224];
    LocalTensor<half> tile = Room(16384)[8192].ReinterpretCast<half>();
    auto Old = [&] { Duplicate(oldSum, 3.0f, 16), Duplicate(oldMax, 0.5f, 16), bits.SetSize(768); };

    CASE(SoftMax(out, sum, max, a, bits, Tiled(2, 24), padded))  // lay(e := weights(a[:48].reshape(2, 24), 20), s := sums(e, 20), a[:48].reshape(2, 24)[:, :20].max(1)) / r_[repeat(s, 24), ones(208)]
    CASE(SoftMax(out, t, t[64], a, Tiled(7, 32, 1200), {7, 32, 7, 32}))  // shares(a[:224].reshape(7, 32))
    CASE(SoftMax<float, false, true>(out, t, t[64], a, Room(1024), Tiled(2, 64), basic))  // shares(a[:128].reshape(2, 64))
    CASE(SoftMax<float, false, false, true>(out, t, t[64], a, Tiled(2, 32), strips))  // nz(shares(nz(a[:64].reshape(2, 32))))
    CASE(SoftMax<float, false, false, false, FIXED>(out, t, t[64], a, Tiled(2, 24), whole))  // shares(a[:48].reshape(2, 24), 20)
    CASE(uint32_t sides[2] = {4, 16}; a.SetShapeInfo({2, sides, 2, sides, DataFormat::ND}); SoftMax(out, t, t[64], a, none))  // shares(a[:64].reshape(4, 16))
    CASE(SoftMax(As<half>(b), t[128], t[192], Narrow<half>(t, a), none, {4, 32, 4, 32}), Widen(out, As<half>(b), 128))  // shares(a[:128].astype(float16).astype(float32).reshape(4, 32)).astype(float16)
    CASE(SoftMax(a, a, none, {4, 64, 4, 64}), Adds(out, a, 0, N))  // shares(a.reshape(4, 64))
    CASE(SoftMax<float, false, true>(out, a, bits, Tiled(2, 64), basic), Adds(sum, a, 0, 128))  // r_[shares(a[:128].reshape(2, 64)).ravel(), a[:128]]
    CASE(LogSoftMaxTiling tiling; LogSoftMax(out, sum, max, a, bits, tiling, whole))  // lay(log10(shares(x := a[:48].reshape(2, 24))), sums(weights(x)), x.max(1))
    CASE(Old(), SimpleSoftMax(out, oldSum, oldMax, a, bits, Tiled(2, 32), strips))  // exp(a[:64] - 0.5) / 3
    CASE(Old(), SimpleSoftMax<float, false, false, true>(out, oldSum, oldMax, a, Tiled(2, 32), strips))  // exp(a[:64] - 0.5) / 3
    CASE(Old(), SoftmaxFlash(out, sum, max, a, factor, oldSum, oldMax, bits, none, false, whole))  // lay(shares(x := a[:48].reshape(2, 24)), sums(weights(x)), x.max(1))
    CASE(Old(), SoftmaxFlash(out, sum, max, a, factor, oldSum, oldMax, bits, none, true, whole))  // lay((e := weights(x := a[:48].reshape(2, 24))) / (s := sums(e) + 3 * (f := exp(0.5 - x.max(1)[:, None]))), s, x.max(1), 3 * f / s)
    CASE(Old(), SoftmaxFlashV2(out, sum, max, a, factor, oldSum, oldMax, none, padded))  // lay(e := weights(x := a[:48].reshape(2, 24), 20), sums(e, 20), x[:, :20].max(1))
    CASE(Old(), SoftmaxFlashV2<float, true>(out, sum, max, a, factor, oldSum, oldMax, bits, none, whole))  // lay(e := weights(x := a[:48].reshape(2, 24)), sums(e) + 3 * (f := exp(0.5 - x.max(1)[:, None])), x.max(1), f)
    CASE(Old(), SoftmaxFlashV2<float, false, false, false, true>(out, sum, max, a, factor, oldSum, oldMax, none, strips))  // lay(nz(e := weights(x := nz(a[:64].reshape(2, 32)))), sums(e), x.max(1))
    CASE(Old(), Duplicate(oldMax, 9.0f, 8), SoftmaxFlashV2<float, true, false, false, false, PACKED>(out, out[64], sum, max, a, factor, oldSum, oldMax, bits, Tiled(2, 24), whole))  // lay(r_[(e := exp((x := a[:48].reshape(2, 24)) - 9)).ravel(), zeros(16), x.max(1)], sums(e) + 3, [9, 9], [1, 1], copies=1)
    CASE(SoftmaxFlashV3<half, float, false>(tile[512], out, out[8], out[16], tile, tile[1024], t, t[8], t[16], Room(8192), SecondTile(tile, a, b, t), {1, 512, 1, 512, 2, 8, 0}))  // repeat([(x := r_[a, b].astype(float16).astype(float)).mean(), exp(x - x.max()).sum(), x.max()], 8)
    CASE(SoftmaxFlashV3<half, float, true>(tile[512], out, out[8], out[16], tile, tile[1024], t, t[8], t[16], Room(8192), SecondTile(tile, a, b, t), {1, 512, 1, 512, 2, 8, 0}), Widen(out[24], tile[1024], 8))  // repeat([((x := r_[a, b].astype(float16).astype(float)).mean() + 0.25) / 2, exp(x - 9).sum() + 3, 9, 1], 8)
    CASE(SoftmaxGrad(out, a, b, bits, none, false, padded))  // ((g := a[:48].reshape(2, 24)) - sums(g * (y := b[:48].reshape(2, 24)), 20)) * y
    CASE(SoftmaxGrad(out, a, b, none, true, whole))  // repeat(sums((a * b)[:48].reshape(2, 24)), 8)
    CASE(SoftmaxGradFront(out, a, b, bits, none, padded))  // repeat(sums((a * b)[:48].reshape(2, 24), 20), 8)
    CASE(SoftmaxGradFront<float, false, true>(out, a, b, none, strips))  // repeat(sums(nz((a * b)[:64].reshape(2, 32))), 8)
    CASE(Duplicate(t, 1.0f, 24), Duplicate(t[8], 2.0f, 8), Adds(out, a, 0, 48), AdjustSoftMaxRes(out, t, 0x40000000, 7.0f, {3, 16, 3, 16}))  // r_[a[:16], full(16, 7), a[32:48]]
}
