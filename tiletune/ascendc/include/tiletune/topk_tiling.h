// The TopkTiling that fits a call, as the vendor's host function gives it for this chip.
#pragma once

#include "library_enums.h"
#include "library_tilings.h"

namespace tiletune {

// A word of the pattern that picks one lane from each of the first k pairs.
inline uint32_t pair_pattern(int k, int lanes_per_pair, int lane, int word_bits, int word) {
    uint32_t bits = 0;
    for (int n = 0; n < word_bits; ++n) {
        int place = word * word_bits + n;
        bits |= uint32_t{place % lanes_per_pair == lane && place / lanes_per_pair < k} << n;
    }
    return bits;
}

// `size` is that of an element.
inline AscendC::tiling::TopkTiling topk_tiling(int inner, int outter, int k, int size,
                                               bool has_indices, AscendC::TopKMode mode,
                                               bool is_largest) {
    AscendC::tiling::TopkTiling t;
    int per_pair = 8 / size, index_size = has_indices ? 0 : 4 / size;
    t.allDataSize = inner * outter, t.kAlignFourBytes = (k + 7) / 8 * 8;
    if (mode == AscendC::TopKMode::TOPK_NORMAL) {
        t.innerDataSize = inner * per_pair;
        t.srcIndexOffset = has_indices ? 0 : 2 * t.innerDataSize;
        t.tmpLocalSize = 2 * t.innerDataSize + inner * index_size;
        t.sortRepeat = inner / 32, t.copyUbToUbBlockCount = t.mrgSortRepeat = inner / 4;
        t.kAlignTwoBytes = (k + 15) / 16 * 16;
        t.maskOffset = outter * (size == 2 ? t.kAlignTwoBytes : t.kAlignFourBytes);
        t.maskVreducev2FourBytes = 2 * k, t.maskVreducev2TwoBytes = 4 * k;
        t.mrgSortTwoQueueSrc1Offset = t.mrgSortSrc1offset = per_pair;
        t.mrgSortSrc2offset = 2 * per_pair, t.mrgSortSrc3offset = 3 * per_pair;
        t.mrgFourQueueTailPara1 = 2 * inner, t.mrgFourQueueTailPara2 = 4 / size;
        return t;
    }
    t.innerDataSize = t.allDataSize * per_pair, t.maskOffset = outter * k;
    t.topkMrgSrc1MaskSizeOffset = t.innerDataSize + (is_largest ? 0 : t.allDataSize);
    int patterns_end = t.topkMrgSrc1MaskSizeOffset + 64 / size;
    t.topkNSmallSrcIndexOffset = has_indices ? 0 : patterns_end;
    t.tmpLocalSize = patterns_end + t.allDataSize * index_size;
    t.vreduceIdxMask0 = pair_pattern(k, 2, 1, 32, 0);
    t.vreduceIdxMask1 = pair_pattern(k, 2, 1, 32, 1);
    if (size == 4) {
        t.vreduceValMask0 = t.vreduceIdxMask0 >> 1, t.vreduceValMask1 = t.vreduceIdxMask1 >> 1;
        return t;
    }
    uint16_t* words[] = {&t.vreducehalfValMask0, &t.vreducehalfValMask1, &t.vreducehalfValMask2,
                         &t.vreducehalfValMask3, &t.vreducehalfValMask4, &t.vreducehalfValMask5,
                         &t.vreducehalfValMask6, &t.vreducehalfValMask7};
    for (int n = 0; n < 8; ++n) *words[n] = pair_pattern(k, 4, 0, 16, n);
    return t;
}

}  // namespace tiletune
