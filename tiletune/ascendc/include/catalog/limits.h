// NumericLimits.
#pragma once

namespace AscendC {

template <typename T>
struct NumericLimits {
// Each gives the value, or fills a tensor with it.
#define TILETUNE_LIMIT(Name, half_bits, otherwise)                              \
    static constexpr T Name() {                                                 \
        if constexpr (std::is_same_v<T, half>) {                                \
            return __builtin_bit_cast(half, uint16_t{half_bits});               \
        } else {                                                                \
            static_assert(std::is_arithmetic_v<T>, "this type has no limits");  \
            return otherwise;                                                   \
        }                                                                       \
    }                                                                           \
    TILETUNE_CALL static void Name(const LocalTensor<T>& dst, uint32_t count) { \
        Duplicate(dst, Name(), count);                                          \
    }

    TILETUNE_LIMIT(Max, 0x7BFF, std::numeric_limits<T>::max())
    TILETUNE_LIMIT(Lowest, 0xFBFF, std::numeric_limits<T>::lowest())
    TILETUNE_LIMIT(Min, 0x0400, std::numeric_limits<T>::min())
    TILETUNE_LIMIT(Infinity, 0x7C00, std::numeric_limits<T>::infinity())
    TILETUNE_LIMIT(NegativeInfinity, 0xFC00, -std::numeric_limits<T>::infinity())
    TILETUNE_LIMIT(QuietNaN, 0x7E00, std::numeric_limits<T>::quiet_NaN())
    TILETUNE_LIMIT(SignalingNaN, 0x7D00, std::numeric_limits<T>::signaling_NaN())
    TILETUNE_LIMIT(DeNormMin, 0x0001, std::numeric_limits<T>::denorm_min())
};

}  // namespace AscendC
