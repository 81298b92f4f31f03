#pragma once
#include <cstdint>

struct NegateTiling {
    uint32_t length, perCore, tile;
};
