#pragma once

#include <cstdint>

struct ScaledAddTilingData {
    uint64_t totalLength;
    uint64_t perCore;
    uint32_t tileLength;
    float alpha;
};
