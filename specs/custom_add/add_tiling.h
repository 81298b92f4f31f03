#pragma once

#include <cstdint>

struct AddTilingData {
    uint64_t totalLength;
    uint64_t perCore;
    uint32_t tileLength;
    uint8_t bufferNum;
};
