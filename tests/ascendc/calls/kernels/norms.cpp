#include "tilings.h"

constexpr WelfordUpdateConfig KEEPS_REST = {true};

void Compute(OPERANDS)
{
    LocalTensor<float> first = out[128], second = out[192], gamma = b, beta = b[64], other = b[128];
    ge::Shape rows({1, 3, 16}), padded({1, 3, 13}), both({1, 3, 16, 16}), wide({1, 2, 64});

    CASE(LayerNormTiling tiling; GetLayerNormNDTilingInfo(both, 1024, 4, false, tiling); LayerNorm<float>(out, first, second, a, gamma, beta, bits, 0.25f, tiling))  // lay(normal(x := a[:48].reshape(3, 16)) * b[:16] + b[64:80], x.mean(1), x.var(1), copies=1)
    CASE(LayerNormTiling tiling; GetLayerNormNDTilingInfo(ge::Shape({1, 15, 16, 16}), 1024, 4, false, tiling); LayerNorm<float>(out, t, t[64], a, gamma, beta, 0.25f, tiling))  // normal(a[:240].reshape(15, 16)) * b[:16] + b[64:80]
    CASE(LayerNormSeparateTiling tiling; GetLayerNormNDTilingInfo(ge::Shape({3, 16}), 1024, 4, false, true, tiling); LayerNorm<float, float>(out, first, second, a, gamma, beta, 0.25f, bits, {3, 16, 16}, tiling))  // lay(normal(x := a[:48].reshape(3, 16)) * b[:16] + b[64:80], x.mean(1), (x.var(1) + 0.25) ** -0.5, copies=1)
    CASE(DeepNormTiling tiling; GetDeepNormTilingInfo(rows, padded, 1024, 4, false, false, tiling); DeepNorm<float>(t[128], first, second, a, other, beta, gamma, Room(1024), 2.0f, 0.25f, tiling))  // lay([], (x := (2 * a[:48] + b[128:176]).reshape(3, 16)[:, :13]).mean(1), x.var(1), copies=1)
    CASE(DeepNormTiling tiling; GetDeepNormTilingInfo(rows, rows, 1024, 4, true, false, tiling); DeepNorm<float, true>(out, first, second, a, other, beta, gamma, bits, 2.0f, 0.25f, tiling))  // lay(normal(x := (2 * a[:48] + b[128:176]).reshape(3, 16)) * b[:16] + b[64:80], x.mean(1), x.var(1), copies=1)
    CASE(RmsNormTiling tiling; GetRmsNormTilingInfo(rows, padded, 1024, 4, tiling); RmsNorm<float>(out, a, gamma, bits, 0.25f, tiling))  // (x := a[:48].reshape(3, 16)) / sqrt(sums(x * x, 13) / 13 + 0.25) * b[:16]
    CASE(RmsNormTiling tiling; GetRmsNormTilingInfo(wide, wide, 1024, 4, tiling); RmsNorm<float, true>(out, a, gamma, 0.25f, tiling))  // (x := a[:128].reshape(2, 64)) / sqrt(sums(x * x) / 64 + 0.25) * b[:64]
    CASE(BatchNormTiling tiling; ge::Shape shape({3, 2, 8}); GetBatchNormNDTilingInfo(shape, shape, 1024, 4, false, tiling); BatchNorm<float>(out, first, second, a, gamma, beta, bits, 0.25f, tiling))  // lay((normal(x := a[:48].reshape(3, 16).T) * b[:3] + b[64:67]).T, x.mean(1), x.var(1), copies=1)
    CASE(GroupNormTiling tiling; GetGroupNormNDTilingInfo(ge::Shape({2, 4, 2, 4}), 4096, 4, false, 2, tiling); GroupNorm<float>(out, first, second, a, gamma, beta, Room(4096), 0.25f, tiling))  // lay(normal(x := a[:64].reshape(4, 16)).reshape(2, 4, 8) * b[:4, None] + b[64:68, None], x.mean(1), x.var(1), copies=1)
    CASE(Abs(other, other, 8), Normalize<float, float>(out, first, a[64], other, a, gamma, beta, bits, 0.25f, {3, 16, 16}))  // lay((a[:48].reshape(3, 16) - a[64:67, None]) * (r := (abs(b[128:131, None]) + 0.25) ** -0.5) * b[:16] + b[64:80], r, copies=1)
    CASE(Normalize<float, float, false, NLCFG_NOGAMMA>(out, t, a[64], out[64], a, gamma, beta, 0.25f, {3, 16, 16}))  // (a[:48].reshape(3, 16) - a[64:67, None]) * 2 + b[64:80]
    CASE(WelfordUpdate(out, first, b, other, a, bits, {1, 24, 20, 0.25f}))  // lay(m := b[:20] + (d := (a - b)[:20]) / 4, b[128:148] + d * (a[:20] - m), copies=1)
    CASE(WelfordUpdate<float, float, false, KEEPS_REST>(out, t, b, other, a, {1, 24, 16, 0.25f}))  // (b + (a - b) / 4 * (i < 16))[:24]
    CASE(WelfordFinalize(out, first, a, b, bits, {4, 16, 4, 16, 0, 0, 1 / 16.0f, 1 / 64.0f}))  // lay([a[:16].mean()], [b[:16].sum() / 64 + a[:16].var()], copies=1)
    CASE(WelfordFinalize(out, first, a, b, {4, 16, 5, 8, 3, 8, 1 / 16.0f, 1 / 64.0f}))  // lay([(x := repeat(a[:16], [5] * 8 + [3] * 8)).mean()], [b[:16].sum() / 64 + x.var()], copies=1)
    CASE(CreateVecIndex(As<int32_t>(other), 1, 8), WelfordFinalize(out, first, a, b, As<int32_t>(other), bits, {4, 8, 4, 8, 0, 0, 1 / 8.0f, 1 / 36.0f}))  // lay([(x := repeat(a[:8], i[1:9])).mean()], [b[:8].sum() / 36 + x.var()], copies=1)
    CASE(LayerNormGradTiling tiling; GetLayerNormGradNDTilingInfo(both, 3072, 4, false, tiling); auto room = Room(3072); Abs(other, other, 8), LayerNormGrad<float>(out, first, a[64], a, other, beta, gamma, room, 0.25f, tiling))  // lay(norm_gradient(a[64:112].reshape(3, 16) * b[:16], c := a[:48].reshape(3, 16) - b[64:67, None], r := (abs(b[128:131, None]) + 0.25) ** -0.5), c * r, copies=1)
    CASE(LayerNormGradBetaTiling tiling; GetLayerNormGradBetaNDTilingInfo(both, 1024, 4, false, tiling); LayerNormGradBeta<float>(out, first, a, b, bits, tiling))  // lay((a * b)[:48].reshape(3, 16).sum(0), b[:48].reshape(3, 16).sum(0), copies=1)
}
