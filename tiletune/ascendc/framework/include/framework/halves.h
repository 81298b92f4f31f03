// The common library's 16-bit floats, as far as a host converts them.
#pragma once

namespace tiletune::framework {

// Rounds to nearest even. `Fraction` is the number of its bits.
template <int Fraction>
struct Half {
    static constexpr int kBias = (1 << (14 - Fraction)) - 1,
                         kInfinity = 0x7FFF >> Fraction << Fraction;

    Half(float number = 0) {
        int exponent = number && std::isfinite(number) ? std::ilogb(number) : -kBias;
        exponent = std::max(exponent, 1 - kBias);
        double bits = std::nearbyint(std::ldexp(std::fabs(number), Fraction - exponent)) +
                      ((exponent + kBias - 1) << Fraction);
        val = std::isnan(number)
                  ? 0x7FFF
                  : int(std::min<double>(bits, kInfinity)) | std::signbit(number) << 15;
    }
    float toFloat() const {
        int size = val & 0x7FFF, exponent = std::max(size >> Fraction, 1);
        float number = std::ldexp(size - ((exponent - 1) << Fraction), exponent - kBias - Fraction);
        if (size >= kInfinity) number = size == kInfinity ? INFINITY : NAN;
        return val >> 15 ? -number : number;
    }
    operator float() const { return toFloat(); }

    union {
        uint16_t val, value;
    };
};

}  // namespace tiletune::framework

namespace Ops::Base {

// From a uint16_t, it takes the bits.
struct fp16_t : tiletune::framework::Half<10> {
    using Half::Half;
    template <typename T, typename = std::enable_if_t<std::is_same_v<T, uint16_t>>>
    fp16_t(T bits) {
        val = bits;
    }
};
using bfloat16 = tiletune::framework::Half<7>;

}  // namespace Ops::Base
