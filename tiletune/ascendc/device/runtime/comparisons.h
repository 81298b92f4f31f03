// The hooks of -fsanitize-coverage=trace-cmp. Two runs with the same digest compared the same
// numbers throughout, so whatever differed between them has steered nothing.
#pragma once

#include "state.h"

#define COMPARISON(name, Type)                                       \
    extern "C" void __sanitizer_cov_trace_##name(Type left, Type right) { \
        uint64_t both[2] = {};                                       \
        memcpy(both, &left, sizeof left);                            \
        memcpy(both + 1, &right, sizeof right);                      \
        tiletune::steered_by(both[0] + 31 * both[1]);                \
    }
#define COMPARISONS(bytes, Type) \
    COMPARISON(cmp##bytes, Type) \
    COMPARISON(const_cmp##bytes, Type)

COMPARISONS(1, uint8_t)
COMPARISONS(2, uint16_t)
COMPARISONS(4, uint32_t)
COMPARISONS(8, uint64_t)
COMPARISON(cmpf, float)
COMPARISON(cmpd, double)

extern "C" void __sanitizer_cov_trace_switch(uint64_t value, void* /*cases*/) {
    tiletune::steered_by(value);
}
