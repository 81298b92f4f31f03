#pragma once
#include <cstdint>

struct ShiftTilingData {
    uint32_t length, perCore;
    int32_t amount;
};
