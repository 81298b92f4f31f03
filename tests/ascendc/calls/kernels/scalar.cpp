#include "harness.h"

void Compute(OPERANDS)
{
    CASE(for (int n = 0; n < N; ++n) out.SetValue(n, half(a.GetValue(n) * 2e4f)))  // (a * float32(2e4)).astype(float16)
    CASE(for (int n = 0; n < N; ++n) out.SetValue(n, 1e6f * half(a.GetValue(n) * 1e-6f)))  // float32(1e6) * (a * float32(1e-6)).astype(float16)
    CASE(for (int n = 0; n < N; ++n) out.SetValue(n, ToFloat(ToBfloat16(a.GetValue(n)))))  // a.astype(bfloat16)
    CASE(x.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE), Drain(), DataCopy(out, x, N), Drain())  // a
    CASE(Drain(), z.SetValue(3, x.GetValue(5)), DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(z), Drain())  // put([3], a[5])
    CASE(Drain(), WriteGmByPassDCache(z.GetPhyAddr(3), ReadGmByPassDCache(x.GetPhyAddr(5))), DataSyncBarrier<MemDsbT::DDR>(), Drain())  // put([3], a[5])
    CASE(for (int n = 0; n < N; ++n) out.SetValue(n, ScalarCast<float, int32_t, RoundMode::CAST_FLOOR>(9 * a.GetValue(n)) + 20 * Cast<float, int32_t, RoundMode::CAST_CEIL>(b.GetValue(n))))  // floor(9 * a) + 20 * ceil(b)
    CASE(out.SetValue(0, ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(-2.5f)), out.SetValue(1, ScalarCast<float, int32_t, RoundMode::CAST_RINT>(2.5f)), out.SetValue(2, ScalarCast<float, int32_t, RoundMode::CAST_RINT>(1e20f) == INT_MAX))  // [-3, 2, 1]
    CASE(int n = 0; for (float value : {2049.f, 2051.9f, -2048.1f, 2052.f, 1e9f}) out.SetValue(n++, ScalarCast<float, half, RoundMode::CAST_ODD>(value)))  // [2050, 2050, -2050, 2052, 65504]
    CASE(out.SetValue(0, CountBitsCntSameAsSignBit(0x0100000000000020)), out.SetValue(1, CountBitsCntSameAsSignBit(-1)), out.SetValue(2, GetBitCount<0>(7)), out.SetValue(3, GetSFFValue<1>(40)), out.SetValue(4, CountLeadingZero(40)))  // [6, -1, 61, 3, 58]
    CASE(for (int64_t end = GetSystemCycle() + 1000; GetSystemCycle() < end;) out.SetValue(0, 1))  // [1]
}
