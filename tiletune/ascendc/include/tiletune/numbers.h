// half and bfloat16_t, and how element types and parameters reach the runtime.
#pragma once

#include <limits>
#include <type_traits>

#include "runtime.h"

namespace tiletune {

// A 16-bit float. Arithmetic on it is done in float.
template <int kExponentBits>
struct Float16 {
    uint16_t bits;

    Float16() = default;
    template <typename T, typename = decltype(static_cast<float>(std::declval<T>()))>
    TILETUNE_CALL constexpr Float16(T value) : bits(rounded(static_cast<float>(value))) {}
    TILETUNE_CALL constexpr operator float() const { return widened(bits); }
    // As templates these leave the type trivial.
    template <typename = void>
    TILETUNE_CALL Float16(const volatile Float16& other) : bits(other.bits) {}
    template <typename = void>
    TILETUNE_CALL void operator=(const Float16& other) volatile {
        bits = other.bits;
    }
    TILETUNE_CALL operator float() const volatile { return widened(bits); }
    TILETUNE_CALL constexpr Float16 operator-() const { return Float16(-widened(bits)); }
    TILETUNE_CALL constexpr Float16& operator+=(float other) { return *this = *this + other; }
    TILETUNE_CALL constexpr Float16& operator-=(float other) { return *this = *this - other; }
    TILETUNE_CALL constexpr Float16& operator*=(float other) { return *this = *this * other; }
    TILETUNE_CALL constexpr Float16& operator/=(float other) { return *this = *this / other; }

private:
    static constexpr int kFractionBits = 15 - kExponentBits, kDropped = 23 - kFractionBits;
    static constexpr int kBiasGap = 128 - (1 << (kExponentBits - 1));
    static constexpr uint32_t kInfinity = 0x7FFF >> kFractionBits << kFractionBits;

    // Their comparisons are not the kernel's, and steer nothing.
    TILETUNE_UNWATCHED static constexpr uint16_t rounded(float value) {
        uint32_t wide = __builtin_bit_cast(uint32_t, value), sign = wide >> 16 & 0x8000;
        wide &= 0x7FFFFFFF;
        if (wide > 0x7F800000) return sign | kInfinity | 1 << (kFractionBits - 1);
        int exponent = static_cast<int>(wide >> 23) - kBiasGap, shift = kDropped;
        if (exponent > 0 || !kBiasGap) {
            wide -= kBiasGap << 23;
        } else {
            wide = (wide & 0x7FFFFF) | 0x800000, shift += exponent < -15 ? 16 : 1 - exponent;
        }
        uint32_t nearest_even = (wide + (1u << (shift - 1)) - 1 + (wide >> shift & 1)) >> shift;
        return sign | (nearest_even < kInfinity ? nearest_even : kInfinity);
    }

    TILETUNE_UNWATCHED static constexpr float widened(uint32_t narrow) {
        uint32_t sign = (narrow & 0x8000) << 16, wide = (narrow & 0x7FFF) << kDropped;
        if ((narrow & kInfinity) == kInfinity)
            return __builtin_bit_cast(float, sign | wide | 0x7F800000);
        constexpr float kScale = __builtin_bit_cast(float, (127 + kBiasGap) << 23);
        return __builtin_bit_cast(float, sign | wide) * kScale;
    }
};

template <typename T>
struct Identity {
    using type = T;
};
template <typename T>
using Given = typename Identity<T>::type;  // a parameter that takes its type from the others

// Enables a function of the type `Taken`, if `Ours` is another type that can take its arguments.
template <typename Taken, typename Ours>
struct Convertible {};
template <typename... Types, typename Ours>
struct Convertible<void(Types...), Ours>
    : std::enable_if<std::is_invocable_v<Ours, Types...> && !std::is_same_v<Ours, void(Types...)>,
                     int> {};
template <typename Taken, typename Ours>
using IfConvertible = typename Convertible<Taken, Ours>::type;

// A letter for the kind, above the size in bytes.
template <typename T, typename Bare = std::remove_cv_t<T>>
constexpr int32_t kType = sizeof(T) | (std::is_same_v<Bare, Float16<8>>   ? 'b'
                                       : std::is_same_v<Bare, Float16<5>> ? 'f'
                                       : std::is_floating_point_v<Bare>   ? 'f'
                                       : std::is_signed_v<Bare>           ? 'i'
                                       : std::is_unsigned_v<Bare>         ? 'u'
                                                                          : '?')
                                          << 8;

template <typename T>
TILETUNE_CALL uint64_t to_bits(T value) {
    union {
        uint64_t bits;
        T value;
    } both = {0};
    both.value = value;
    return both.bits;
}

template <typename T>
TILETUNE_CALL T from_bits(uint64_t bits) {
    union {
        uint64_t bits;
        std::conditional_t<std::is_same_v<T, bool>, uint8_t, std::remove_cv_t<T>> value;
    } both = {bits};
    return both.value;
}

// A parameter of type T that remembers what it was given, so that a wrap can be reported.
template <typename T>
struct WideField {
    int64_t given;

    template <typename U, typename = decltype(static_cast<int64_t>(std::declval<U>()))>
    TILETUNE_CALL constexpr WideField(U value) : given(static_cast<int64_t>(value)) {}
    TILETUNE_CALL constexpr operator T() const { return static_cast<T>(given); }
    TILETUNE_CALL WideField& operator+=(int64_t other) { return given += other, *this; }
    TILETUNE_CALL WideField& operator-=(int64_t other) { return given -= other, *this; }
    TILETUNE_CALL WideField& operator*=(int64_t other) { return given *= other, *this; }
    TILETUNE_CALL WideField& operator/=(int64_t other) { return given = T(given) / other, *this; }
    TILETUNE_CALL WideField& operator%=(int64_t other) { return given = T(given) % other, *this; }
    TILETUNE_CALL WideField& operator<<=(int other) { return given <<= other, *this; }
    TILETUNE_CALL WideField& operator>>=(int other) { return given = T(given) >> other, *this; }
    TILETUNE_CALL WideField& operator&=(int64_t other) { return given &= other, *this; }
    TILETUNE_CALL WideField& operator|=(int64_t other) { return given |= other, *this; }
    TILETUNE_CALL WideField& operator++() { return *this += 1; }
    TILETUNE_CALL WideField& operator--() { return *this -= 1; }
    TILETUNE_CALL T operator++(int) { return given++; }
    TILETUNE_CALL T operator--(int) { return given--; }
};

// A member of a struct of parameters. It is plain for a kernel that needs it to be a real integer.
#ifdef TILETUNE_PLAIN_FIELDS
template <typename T>
using Field = T;
TILETUNE_CALL constexpr int64_t given(int64_t field) { return field; }
#else
template <typename T>
using Field = WideField<T>;
template <typename T>
TILETUNE_CALL constexpr int64_t given(const Field<T>& field) {
    return field.given;
}
#endif

// A mask argument: a count of lanes, or two words of bits.
struct Mask {
    bool is_bits;
    int64_t low;
    uint64_t high;

    template <typename T, typename = decltype(static_cast<int64_t>(std::declval<T>()))>
    TILETUNE_CALL Mask(T count) : is_bits(false), low(count), high(0) {}
    TILETUNE_CALL Mask(const uint64_t* bits)
        : is_bits(true), low(static_cast<int64_t>(bits[0])), high(bits[1]) {}
};

}  // namespace tiletune

using half = tiletune::Float16<5>;
using float16_t = half;
using bfloat16_t = tiletune::Float16<8>;
using float32_t = float;
using float_t = float;
using uint = unsigned int;
