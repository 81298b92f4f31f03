#pragma once
#include <cstdint>

uint32_t RowsPerCore(uint32_t rows, uint32_t cores);
