#include "harness.h"

void Compute(OPERANDS)
{
    CASE(LocalTensor<float> far(TPosition::VECCALC, 8192, 24); Abs(far, a, 24), Abs(out, far, 24))  // abs(a[:24])
    CASE(LocalTensor<float> same(TPosition::VECCALC, 0, 24); out.SetValue(0, same.GetValue(1)), Duplicate(a, 5, 8), out.SetValue(1, same.GetValue(1)))  // [a[1], 5]
}
