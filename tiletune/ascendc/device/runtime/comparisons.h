// The hooks of -fsanitize-coverage=trace-cmp. Two runs with the same digest compared the same
// numbers throughout, so whatever differed between them has steered nothing.
#pragma once

#include "scalars.h"
#include "state.h"
#include "tiletune/numbers.h"

namespace tiletune {

constexpr size_t kMostTellingPoisons = 8;
inline Words telling_poisons;  // those under which a comparison may go the other way

// If `one` is an undefined value as it was read, notes the poisons at and just above `other`.
inline void note_rival(uint64_t one, uint64_t other) {
    if (!undefined_read_site || !one || one == other) return;
    for (int bits = 64; bits >= 8; bits /= 2) {
        uint64_t mask = ~uint64_t{0} >> (64 - bits);
        if (one != (launch.poison_bits & mask)) continue;
        for (uint64_t value : {other, other + 1}) {
            auto poison = static_cast<int64_t>((value & mask) * (~uint64_t{0} / mask));
            bool is_new = !std::count(telling_poisons.begin(), telling_poisons.end(), poison);
            if (is_new && telling_poisons.size() < kMostTellingPoisons)
                telling_poisons.push_back(poison);
        }
    }
}

// A half is compared as a float.
template <typename T>
void note_rival_as_half(T one, T other) {
    if constexpr (std::is_same_v<T, float>) {
        if (!undefined_read_site) return;
        half both[2] = {half(one), half(other)};
        uint16_t bits[2];
        memcpy(bits, both, sizeof bits);
        note_rival(bits[0], bits[1]), note_rival(bits[1], bits[0]);
    }
}

}  // namespace tiletune

#define COMPARISON(name, Type)                                                          \
    extern "C" void __sanitizer_cov_trace_##name(Type left, Type right) {               \
        uint64_t both[2] = {};                                                          \
        memcpy(both, &left, sizeof left);                                               \
        memcpy(both + 1, &right, sizeof right);                                         \
        tiletune::steered_by(both[0] + 31 * both[1]);                                   \
        tiletune::note_rival(both[0], both[1]), tiletune::note_rival(both[1], both[0]); \
        tiletune::note_rival_as_half(left, right);                                      \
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
