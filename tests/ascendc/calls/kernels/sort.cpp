#include "harness.h"

#define LISTS MrgSortSrcList<float>{t, t[64], t[128], t[192]}

void Compute(OPERANDS)
{
    uint16_t lengths[] = {5, 9, 12, 20}, equal[] = {8, 8, 8, 8}, counts[4];
    uint32_t taken[4];
    LocalTensor<float> concat;

    CASE(Sort32(out, a, As<uint32_t>(b), 3))  // r_[*[pairs(a[n : n + 32], b[n : n + 32]) for n in (0, 32, 64)]]
    CASE(Concat(concat, a, t, 6), Sort<float, true>(out, concat, As<uint32_t>(b), t, 3))  // pairs(a[:96], b[:96])
    CASE(Sort<float, false>(out, a, As<uint32_t>(b), concat, 2))  // r_[pairs(a[:32], b[:32]), pairs(a[32:64], b[32:64])]
    CASE(Extract(out, As<uint32_t>(out)[128], a, 3))  // r_[a[:192:2], zeros(32), a[1:192:2]]
    CASE(Sort32(t, a, As<uint32_t>(b), 4), MrgSort(out, LISTS, {lengths, false, 15, 1}))  // merged(a, b, [5, 9, 12, 20])
    CASE(Sort32(t, a, As<uint32_t>(b), 4), MrgSort(out, {t, t[64], concat, concat}, {lengths, false, 3, 1}))  // merged(a, b, [5, 9])
    CASE(Sort32(t, a, As<uint32_t>(b), 4), MrgSort(out, {t, t[16], t[32], t[48]}, {equal, false, 15, 2}))  // r_[pairs(a[:32], b[:32]), pairs(a[32:64], b[32:64])]
    CASE(Sort32(t, a, As<uint32_t>(b), 4), MrgSort(out, LISTS, {lengths, true, 7, 1}))  // merged(a, b, [5, 9, 12])[: 2 * sum(taken(a, [5, 9, 12]))]
    CASE(Sort32(t, a, As<uint32_t>(b), 4), MrgSort(b, LISTS, {lengths, true, 15, 1}), GetMrgSortResult(counts[0], counts[1], counts[2], counts[3]); for (int n = 0; n < 4; ++n) out.SetValue(n, counts[n]))  // taken(a, [5, 9, 12, 20])
    CASE(Sort32(t, a, As<uint32_t>(b), 4), MrgSort<float, true>(b, LISTS, lengths, taken, 7, 1); for (int n = 0; n < 4; ++n) out.SetValue(n, taken[n]))  // taken(a, [5, 9, 12])
    CASE(out.SetValue(0, GetSortLen<float>(3)), out.SetValue(1, GetSortOffset<half>(5)))  // [6, 20]
}
