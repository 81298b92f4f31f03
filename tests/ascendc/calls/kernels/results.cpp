#include "harness.h"

void Compute(OPERANDS)
{
    float value, index;
    uint32_t value_bits, place;

    CASE(ReduceSum(t, a, t, 100), Duplicate(t, 0, 8), out.SetValue(0, GetAccVal<float>()))  // [a[:100].sum()]
    CASE(ReduceSum(t, a, t, 9), ReduceSum(t, b, t, 70); int64_t bits = GetAccVal(); out.SetValue(0, *(float*)&bits))  // [b[:70].sum()]
    CASE(WholeReduceMax(t, a, 64, 4, 1, 1, 8), GetReduceMaxMinCount(value, index), out.SetValue(0, value), out.SetValue(1, *(uint32_t*)&index))  // [a.max(), a.argmax()]
    CASE(WholeReduceMin(t, a, 64, 3, 1, 1, 8), GetReduceMaxMinCount<float>(value_bits, place), out.SetValue(0, place))  // [a[:192].argmin()]
    CASE(ReduceMin(t, a, t, 200), GetReduceRepeatMaxMinSpr<float>(value, index), out.SetValue(0, value))  // [a[:200].min()]
}
