#include "harness.h"

void Compute(OPERANDS)
{
    CASE(Compare(bits, a, b, CMPMODE::LT, N), Select(out, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, N))  // minimum(a, b)
    CASE(CompareScalar(bits, a, 1, CMPMODE::GE, N), Select(out, bits, b, 9, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64, 4, {}))  // where(a >= 1, b, 9)
    CASE(Compare(bits, a, b, CMPMODE::GT, 64, 4, {1, 2, 3, 8, 5, 0}), Select(out, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, N))  // where(a[at(64, 4, 2, 5)] > b[at(64, 4, 3, 0)], a, b)
    CASE(CompareScalar(bits, a, 1, CMPMODE::LE, 64, 4, {1, 2, 8, 5}), Select(out, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, N))  // where(a[at(64, 4, 2, 5)] <= 1, a, b)
    CASE(Compare(bits, a, b, CMPMODE::LT, N), Select(out, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 12, 2, {3, 4, 5, 6, 7, 9}))  // put(at(12, 2, 3, 6), where((a < b)[at(12, 2, 1, 8)], a[at(12, 2, 4, 7)], b[at(12, 2, 5, 9)]))
    CASE(Compare(bits, a, b, CMPMODE::LT, N), Select<float, uint8_t, false>(out, bits, a, b, SELMODE::VSEL_CMPMASK_SPR, 12, 2, {}))  // put(at(12, 2, 1, 8), where(tile((a < b)[:12], 2), a[at(12, 2, 1, 8)], b[at(12, 2, 1, 8)]))
}
