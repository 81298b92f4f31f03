#include "harness.h"

void Compute(OPERANDS)
{
    CASE(DataCopy(out, a, DataCopyParams(4, 1, 1, 0)))  // a.reshape(16, 16)[:4, :8].ravel()
    CASE(DataCopy(out, a, DataCopyParams(2, 3, 4, 5)))  // put(bursts(2, 24, 40), a[bursts(2, 24, 32)])
    CASE(Drain(), DataCopy(out, x, DataCopyParams(2, 3, 4, 5)), Drain())  // put(bursts(2, 24, 40), a[bursts(2, 24, 32)])
    CASE(Drain(), DataCopy(z, b, DataCopyParams(2, 3, 4, 5)), Drain())  // put(bursts(2, 24, 40), b[bursts(2, 24, 32)])
    CASE(Drain(), DataCopyPad(out, x, DataCopyExtParams{3, 40, 28, 5, 0}, {true, 2, 4, 9}), Drain())  // put(bursts(3, 16, 40), pad(a[bursts(3, 10, 7)].reshape(3, 10), [(0, 0), (2, 4)], constant_values=9).ravel())
    CASE(Drain(), DataCopyPad(out, x, DataCopyParams{3, 40, 28, 5}, {true, 2, 4, 0x41100000}), Drain())  // put(bursts(3, 16, 40), pad(a[bursts(3, 10, 7)].reshape(3, 10), [(0, 0), (2, 4)], constant_values=9).ravel())
    CASE(Drain(), SetPadValue(9.0f), DataCopyPad(out, x, DataCopyExtParams{1, 20, 0, 0, 0}, {false, 1, 2, 0}), Drain())  // r_[9, a[:5], 9, 9]
    CASE(Drain(), DataCopyPad(t, x, DataCopyExtParams{1, 32, 0, 0, 0}, {true, 0, 0, 9}), DataCopyPad(out, x, DataCopyExtParams{1, 20, 0, 0, 0}, {false, 1, 2, 0}), Drain())  // r_[9, a[:5], 9, 9]
    CASE(Drain(), DataCopyPad(z, b, DataCopyExtParams{3, 40, 2, 28, 0}), Drain())  // put(bursts(3, 10, 7), b[bursts(3, 10, 22)])
    CASE(Drain(), DataCopyPad(z, b, DataCopyParams{3, 40, 2, 28}), Drain())  // put(bursts(3, 10, 7), b[bursts(3, 10, 22)])
    CASE(Drain(), SetAtomicMax<float>(), DataCopy(z, b, N), SetAtomicNone(), Drain())  // maximum(b, 0)
    CASE(Drain(), SetAtomicMin<float>(), DataCopy(z, b, N), DisableDmaAtomic(), Drain())  // minimum(b, 0)
    CASE(Drain(), SetAtomicMax<half>(), SetAtomicType<float>(), DataCopy(z, b, N), SetAtomicNone(), Drain())  // maximum(b, 0)
}
