// int4b_t. A tensor holds two in each byte, the first in the low half.
#pragma once

#include "numbers.h"

namespace AscendC {

constexpr uint8_t INT4_TWO = 2, INT4_BIT_NUM = 4;

struct int4b_t {
    uint8_t storage;

    int4b_t() = default;
    TILETUNE_CALL constexpr int4b_t(int32_t value) : storage(value & 0xF) {}
    TILETUNE_CALL constexpr operator int8_t() const { return (storage ^ 8) - 8; }
};

}  // namespace AscendC

using AscendC::int4b_t;

namespace tiletune {

template <typename T>
constexpr bool kIsInt4 = std::is_same_v<std::remove_cv_t<T>, AscendC::int4b_t>;

template <>
inline constexpr int32_t kType<AscendC::int4b_t> = 'n' << 8 | 1;

// The bytes that so many elements take, and the elements that so many bytes hold.
template <typename T>
TILETUNE_CALL constexpr int64_t bytes_of(uint64_t count) {
    return kIsInt4<T> ? static_cast<int64_t>(count) >> 1 : count * sizeof(T);
}
template <typename T>
TILETUNE_CALL constexpr uint64_t count_in(uint64_t size_bytes) {
    return kIsInt4<T> ? 2 * size_bytes : size_bytes / sizeof(T);
}

}  // namespace tiletune
