#include "harness.h"

void Compute(OPERANDS)
{
    CASE(Compare(bits, a, b, CMPMODE::LT, N), Select(out, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, N))  // minimum(a, b)
    CASE(CompareScalar(bits, a, 1, CMPMODE::GE, N), Select(out, bits, b, 9, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64, 4, {}))  // where(a >= 1, b, 9)
    CASE(Compare(bits, a, b, CMPMODE::GT, 64, 4, {1, 2, 3, 8, 5, 0}), Select(out, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, N))  // where(a[at(64, 4, 2, 5)] > b[at(64, 4, 3, 0)], a, b)
    CASE(CompareScalar(bits, a, 1, CMPMODE::LE, 64, 4, {1, 2, 8, 5}), Select(out, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, N))  // where(a[at(64, 4, 2, 5)] <= 1, a, b)
    CASE(Compare(bits, a, b, CMPMODE::LT, N), Select(out, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 12, 2, {3, 4, 5, 6, 7, 9}))  // put(at(12, 2, 3, 6), where((a < b)[at(12, 2, 1, 8)], a[at(12, 2, 4, 7)], b[at(12, 2, 5, 9)]))
    CASE(Compare(bits, a, b, CMPMODE::LT, N), Select<float, uint8_t, false>(out, bits, a, b, SELMODE::VSEL_CMPMASK_SPR, 12, 2, {}))  // put(at(12, 2, 1, 8), where(tile((a < b)[:12], 2), a[at(12, 2, 1, 8)], b[at(12, 2, 1, 8)]))
    CASE(Compare(a, b, CMPMODE::LT, 64, {}), Select<float, SELMODE::VSEL_CMPMASK_SPR>(out, a, b, 4, {}))  // where(tile((a < b)[:64], 4), a, b)
    CASE(Compare(a, b, CMPMODE::GE, 20, {1, 3, 4, 8, 8, 8}), Select<float, SELMODE::VSEL_CMPMASK_SPR>(out, a, b, 2, {3, 4, 5, 6, 7, 9}))  // put(at(20, 2, 3, 6), where(tile(a[at(20, 1, 3, 0)] >= b[at(20, 1, 4, 0)], 2), a[at(20, 2, 4, 7)], b[at(20, 2, 5, 9)]))
    CASE(Compare(a, b, CMPMODE::GT, 64, {}), GetCmpMask(bits[16]), SetCmpMask(bits[16]), Select<float, SELMODE::VSEL_CMPMASK_SPR>(out, a, b, 1, {}))  // maximum(a, b)[:64]
    CASE(Compare(bits, a, b, CMPMODE::LT, N), SetCmpMask(b[8]), SetVectorMask<float>(12), Select(out, bits, a, 2, {3, 4, 5, 6, 7, 9}), ResetMask())  // put(at(12, 2, 3, 6), where((a < b)[at(12, 2, 1, 8)], a[at(12, 2, 4, 7)], b[8]))
    CASE(Compare(bits[64], a, b, CMPMODE::LT, N), Duplicate(As<uint32_t>(t), bits[64].GetPhyAddr(), 8), SetCmpMask(t), Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(out, a, b, 4, {}))  // minimum(a, b)
}
