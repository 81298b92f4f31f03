#include "harness.h"
#include "tiletune/topk_tiling.h"

constexpr TopKMode kNormal = TopKMode::TOPK_NORMAL, kSmall = TopKMode::TOPK_NSMALL;

// The scores go to the start of out, and their indices, as floats, to its second half.
void Compute(OPERANDS)
{
    using tiletune::topk_tiling;
    TBuf<> large;
    GetTPipePtr()->InitBuffer(large, 8192);
    LocalTensor<uint8_t> work = large.Get<uint8_t>();
    LocalTensor<int32_t> chosen = As<int32_t>(t), given = As<int32_t>(b), none;
    LocalTensor<half> halves = As<half>(b), best = As<half>(t[128]);
    LocalTensor<bool> finish = As<bool>(t[248]), unused;
    Duplicate(t, 0, N), Arange(given, 1000, -1, N), finish.SetValue(1, true);

    CASE(TopK(out, chosen, a, none, unused, 5, topk_tiling(64, 3, 5, 4, false, kNormal, true), {3, 64, 60}))  // tops(a[:192], 64, 5, 8)
    CASE(TopK<float, true, true>(out, chosen, a, given, finish, work, 9, topk_tiling(96, 2, 9, 4, true, kNormal, false), {2, 96, 90}, false))  // tops(-a[:192], 96, 9, 16, -1, lambda n: r_[1000 - n[:1], full((1, 9), 90)])
    CASE(TopK<float, true, false>(out, chosen, a, given, unused, work, 3, topk_tiling(128, 2, 3, 4, true, kNormal, true), {2, 128, 100}))  // tops(a, 128, 3, 8, 1, lambda n: 1000 - n)
    CASE(TopK<float, true, false, false, kSmall>(out, chosen, a, given, unused, work, 19, topk_tiling(32, 5, 19, 4, true, kSmall, true), {5, 32, 30}))  // tops(a[:160], 32, 19, 19, 1, lambda n: 1000 - n - 32 * i[:5, None])
    CASE(Cast(halves, a, RoundMode::CAST_RINT, N), TopK<half, false, false, false, kSmall>(best, chosen, halves, none, unused, 30, topk_tiling(32, 4, 30, 2, false, kSmall, false), {4, 32, 31}, false), Cast(out, best, RoundMode::CAST_NONE, 128))  // tops(-a[:128].astype(float16), 32, 30, 30, -1)
    CASE(Cast(halves, a, RoundMode::CAST_RINT, N), TopK(best, chosen, halves, none, unused, work, 11, topk_tiling(128, 2, 11, 2, false, kNormal, true), {2, 128, 120}), Cast(out, best, RoundMode::CAST_NONE, 128))  // tops(a.astype(float16), 128, 11, 16)
    Cast(out[128], chosen, RoundMode::CAST_NONE, 128);
}
