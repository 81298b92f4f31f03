// The helpers that the vendor's operator repositories share.
#pragma once

#include "kernel_operator.h"

namespace Ops::Base {

template <typename T>
constexpr T FloorDiv(T a, T b) {
    return a / b;
}
// In a wider unsigned type, so that the sum cannot wrap.
template <typename T>
constexpr T CeilDiv(T a, T b) {
    using Wide = std::conditional_t<sizeof(T) <= 2, uint32_t, uint64_t>;
    return (Wide(a) + Wide(b) - 1) / Wide(b);
}
template <typename T>
constexpr T FloorAlign(T a, T b) {
    return FloorDiv(a, b) * b;
}
template <typename T>
constexpr T CeilAlign(T a, T b) {
    return CeilDiv(a, b) * b;
}

constexpr uint32_t GetUbBlockSize() { return AscendC::ONE_BLK_SIZE; }
constexpr uint32_t GetVRegSize() { return AscendC::ONE_REPEAT_BYTE_SIZE; }

}  // namespace Ops::Base
