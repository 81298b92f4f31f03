// The common library's arithmetic. Dividing by 0 gives the dividend, and aligning to 0 gives 0.
#pragma once

namespace Ops::Base {

template <typename T>
std::enable_if_t<std::is_integral_v<T>, T> FloorDiv(T value, T divisor) {
    return divisor ? value / divisor : value;
}

template <typename T>
std::enable_if_t<std::is_integral_v<T>, T> CeilDiv(T value, T divisor) {
    if (!divisor) return value;
    return value / divisor + (value % divisor && (value < 0) == (divisor < 0));
}

template <typename T>
std::enable_if_t<std::is_integral_v<T>, T> FloorAlign(T value, T unit) {
    return FloorDiv(value, unit) * unit;
}

// It saturates.
template <typename T>
std::enable_if_t<std::is_integral_v<T>, T> CeilAlign(T value, T unit) {
    T aligned;
    bool overflows = __builtin_mul_overflow(CeilDiv(value, unit), unit, &aligned);
    return overflows ? std::numeric_limits<T>::max() : aligned;
}

template <typename T>
std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T a, T b) {
    if (std::isinf(a) || std::isinf(b)) return a == b || a * b > 0;
    return std::abs(a - b) <= std::numeric_limits<T>::epsilon();
}

}  // namespace Ops::Base
