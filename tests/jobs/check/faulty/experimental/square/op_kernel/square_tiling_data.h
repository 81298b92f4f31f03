#pragma once
#include <cstdint>

struct SquareTilingData {
    uint32_t length, perCore, tile;
};
