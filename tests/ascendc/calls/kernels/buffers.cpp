#include "harness.h"

void Compute(OPERANDS)
{
    CASE(LocalTensor<float> far(TPosition::VECCALC, 8192, 24); Abs(far, a, 24), Abs(out, far, 24))  // abs(a[:24])
    CASE(LocalTensor<float> same(TPosition::VECCALC, 0, 24); out.SetValue(0, same.GetValue(1)), Duplicate(a, 5, 8), out.SetValue(1, same.GetValue(1)))  // [a[1], 5]
    CASE(TBufPool<TPosition::VECCALC> first, second, inner; TBuf<> one, other, last; GetTPipePtr()->InitBufPool(first, 2048), GetTPipePtr()->InitBufPool(second, 1024, first), first.InitBufPool(inner, 1024), first.InitBuffer(one, 1024), second.InitBuffer(last, 1056), inner.InitBuffer(other, 1024), Duplicate(last.Get<float>(), 5, N + 8), Add(out, one.Get<float>(), other.Get<float>(), 8))  // full(8, 10)
    CASE(TPipe& pipe = *GetTPipePtr(); pipe.InitSpmBuffer(z, 4 * N), pipe.WriteSpmBuffer(b, 64, 8), pipe.ReadSpmBuffer(out, {2, 1, 1, 0}, 16), Drain())  // put(8 + i[:64], b[:64]) + put(i[:16], b[8 + bursts(2, 8, 8)])
}
