#include "harness.h"

void Compute(OPERANDS)
{
    TBuf<> large;
    GetTPipePtr()->InitBuffer(large, 16384);
    LocalTensor<half> values = large.Get<half>(), weights = values[1024], sums = values[2048];
    LocalTensor<uint8_t> work = large.Get<uint8_t>()[8192];
    LocalTensor<uint32_t> offsets = As<uint32_t>(t);
    // Block n of the values has n in every lane, and the offsets go down from block 47.
    for (int n = 0; n < 48; ++n) Duplicate(values[16 * n], n, 16), offsets.SetValue(n, 32 * (47 - n));
    for (int n = 0; n < 48; ++n) weights.SetValue(n, n % 5);
    weights.SetSize(48), Duplicate(sums, 0, N);

    CASE(BilinearInterpolation(sums, values, offsets, weights, 128, 3, false, 1, 128, 2, work))  // repeat(((47 - i[:48]).reshape(6, 8) * (i[:6, None] % 5)).reshape(2, 3, 8).sum(1), 16)
    CASE(BilinearInterpolation(sums, values, offsets, weights, 20, 3, true, 4, 160, 2, work))  // put(r_[i[:16], 64 + i[:4], 160 + i[:16], 224 + i[:4]], repeat(((47 - i[:48]) * (i[:48] % 5)).reshape(2, 3, 8).sum(1), 16, 1)[:, :20].ravel())
    Cast(out, sums, RoundMode::CAST_NONE, N);
}
