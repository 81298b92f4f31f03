// Tells the accesses through a raw pointer from those through tensor(index), which auto-sync
// orders.
#pragma once

#include <algorithm>

#include "tiletune/runtime.h"

namespace tiletune {

inline uint64_t latest_elements[8], element_count = 0;  // one expression may hold several

uint64_t element_address(View view) {
    return latest_elements[element_count++ % std::size(latest_elements)] = address_of(view);
}

// The letter of an access's type code: unsigned, by a pointer, or by a misaligned one.
inline int32_t raw_kind(uint64_t address, size_t size_bytes) {
    if ((size_bytes == 2 || size_bytes == 4 || size_bytes == 8) && address % size_bytes) return 'm';
    return std::count(latest_elements, std::end(latest_elements), address) ? 'u' : 'p';
}

}  // namespace tiletune
