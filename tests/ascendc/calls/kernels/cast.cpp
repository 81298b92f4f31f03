#include "harness.h"

void Compute(OPERANDS)
{
    CASE(Cast(As<half>(t), a, RoundMode::CAST_RINT, N), Cast(out, As<half>(t), RoundMode::CAST_NONE, N))  // a.astype(float16)
    CASE(Cast(As<int32_t>(t), a, RoundMode::CAST_FLOOR, N), Cast(out, As<int32_t>(t), RoundMode::CAST_NONE, N))  // floor(a)
    CASE(Cast(As<bfloat16_t>(t), a, RoundMode::CAST_TRUNC, N), Cast(out, As<bfloat16_t>(t), RoundMode::CAST_NONE, N))  // (a.view(int32) & -65536).view(float32)
    CASE(Cast(As<int32_t>(t), a, RoundMode::CAST_CEIL, N), Cast(out, As<int32_t>(t), RoundMode::CAST_NONE, 12, 2, {3, 4, 5, 7}))  // put(at(12, 2, 3, 5), ceil(a)[at(12, 2, 4, 7)])
    CASE(CreateVecIndex(As<int32_t>(t), 0, N), SetDeqScale(half(0.25f)), Cast(As<half>(b), As<int32_t>(t), RoundMode::CAST_NONE, N), Cast(out, As<half>(b), RoundMode::CAST_NONE, N))  // i / 4
}
