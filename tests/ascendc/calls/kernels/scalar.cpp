#include "harness.h"

void Compute(OPERANDS)
{
    CASE(for (int n = 0; n < N; ++n) out.SetValue(n, half(a.GetValue(n) * 2e4f)))  // (a * float32(2e4)).astype(float16)
    CASE(for (int n = 0; n < N; ++n) out.SetValue(n, 1e6f * half(a.GetValue(n) * 1e-6f)))  // float32(1e6) * (a * float32(1e-6)).astype(float16)
    CASE(for (int n = 0; n < N; ++n) out.SetValue(n, ToFloat(ToBfloat16(a.GetValue(n)))))  // a.astype(bfloat16)
    CASE(x.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE), Drain(), DataCopy(out, x, N), Drain())  // a
    CASE(Drain(), z.SetValue(3, x.GetValue(5)), DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(z), Drain())  // put([3], a[5])
}
