// The scratch of the library's element-wise functions.
#pragma once

#include "common.h"

namespace tiletune {

// So many arrays as large as the source, each of at least a repeat.
inline void arrays_of(uint32_t arrays, uint32_t array_bytes, uint32_t& most, uint32_t& least) {
    most = arrays * std::max(array_bytes, 256u), least = arrays * 256;
}

}  // namespace tiletune

namespace AscendC {

#define TILETUNE_FACTOR(Name, half_arrays, float_arrays)                                           \
    inline void Get##Name##TmpBufferFactorSize(uint32_t size, uint32_t& arrays, uint32_t& extra) { \
        arrays = size == 4 ? float_arrays : half_arrays, extra = 0;                                \
    }
#define TILETUNE_SCRATCH(Name, half_arrays, float_arrays, reusing_arrays)                    \
    inline void Get##Name##MaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses, \
                                         uint32_t& most, uint32_t& least) {                  \
        TILETUNE_NEEDS(tiletune::elements_of(shape) > 0)                                     \
        uint32_t arrays = size != 4 ? half_arrays : reuses ? reusing_arrays : float_arrays;  \
        tiletune::arrays_of(arrays, tiletune::elements_of(shape) * size, most, least);       \
    }
#define TILETUNE_PLAIN(Name, half_arrays, float_arrays)             \
    TILETUNE_SCRATCH(Name, half_arrays, float_arrays, float_arrays) \
    TILETUNE_FACTOR(Name, half_arrays, float_arrays)

// clang-format off
TILETUNE_PLAIN(Acos, 6, 2)   TILETUNE_PLAIN(Asin, 6, 2)  TILETUNE_PLAIN(Asinh, 3, 3)
TILETUNE_PLAIN(Atan, 12, 5)  TILETUNE_PLAIN(Atanh, 4, 1) TILETUNE_PLAIN(Ceil, 2, 1)
TILETUNE_PLAIN(Cosh, 6, 2)   TILETUNE_PLAIN(Erf, 8, 3)   TILETUNE_PLAIN(Erfc, 16, 7)
TILETUNE_PLAIN(Floor, 2, 0)  TILETUNE_PLAIN(Fmod, 8, 1)  TILETUNE_PLAIN(Frac, 4, 0)
TILETUNE_PLAIN(GeGLU, 4, 0)  TILETUNE_PLAIN(Log, 0, 0)   TILETUNE_PLAIN(Log10, 0, 0)
TILETUNE_PLAIN(Sign, 3, 3)   TILETUNE_PLAIN(Sinh, 4, 1)  TILETUNE_PLAIN(Tan, 10, 4)
TILETUNE_PLAIN(Tanh, 4, 1)   TILETUNE_PLAIN(Trunc, 2, 1) TILETUNE_PLAIN(Xor, 1, 1)

TILETUNE_SCRATCH(Axpy, 4, 0, 0)                TILETUNE_FACTOR(Axpy, 4, 1)
TILETUNE_SCRATCH(Cos, (reuses ? 0 : 8), 3, 2)  TILETUNE_FACTOR(Cos, 8, 3)
TILETUNE_SCRATCH(Sin, (reuses ? 0 : 8), 3, 2)  TILETUNE_FACTOR(Sin, 8, 3)
TILETUNE_SCRATCH(Digamma, 16, 7, 6)            TILETUNE_FACTOR(Digamma, 16, 7)
TILETUNE_SCRATCH(Lgamma, 26, 8, 7)             TILETUNE_FACTOR(Lgamma, 13, 8)
TILETUNE_SCRATCH(Sigmoid, 1, 1, 1)

TILETUNE_FACTOR(Acosh, 2, 1) TILETUNE_FACTOR(Clamp, 1, 1)  TILETUNE_FACTOR(Exp, 8, 3)
TILETUNE_FACTOR(Log2, 2, 0)  TILETUNE_FACTOR(SwiGLU, 6, 0) TILETUNE_FACTOR(Mean, 1, 1)
    // clang-format on

    inline void GetAcoshMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool, uint32_t& most,
                                      uint32_t& least) {
    TILETUNE_NEEDS(tiletune::elements_of(shape) > 0)
    uint32_t arrays = size == 4 ? 1 : 2;
    most = std::max(arrays * tiletune::elements_of(shape), 256u) * size, least = arrays * 256;
}

inline void GetClampMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool, uint32_t& most,
                                  uint32_t& least) {
    TILETUNE_NEEDS(tiletune::elements_of(shape) > 0)
    least = size == 4 ? 64 : 128, most = std::max(tiletune::elements_of(shape), least);
}

inline bool GetExpMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses, uint32_t& most,
                                uint32_t& least) {
    tiletune::arrays_of(size != 4 ? 4 : 3 - reuses, 4 * tiletune::elements_of(shape), most, least);
    return true;
}

inline void GetLog2MaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool, uint32_t& most,
                                 uint32_t& least) {
    TILETUNE_NEEDS(tiletune::elements_of(shape) > 0)
    tiletune::arrays_of(size == 2, 4 * tiletune::elements_of(shape), most, least);
}

inline void GetRoundMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& shape,
                                  uint32_t size, bool, uint32_t& most, uint32_t& least) {
    TILETUNE_NEEDS(tiletune::elements_of(shape) > 0)
    tiletune::arrays_of(size != 4, tiletune::elements_of(shape) * size, most, least);
}
inline void GetRoundTmpBufferFactorSize(const platform_ascendc::PlatformAscendC&, uint32_t size,
                                        uint32_t& arrays, uint32_t& extra) {
    arrays = size != 4, extra = 0;
}

inline void GetPowerTmpBufferFactorSize(bool base_is_tensor, bool exponent_is_tensor,
                                        bool is_integer, uint32_t size, uint32_t& arrays,
                                        uint32_t& extra) {
    uint32_t for_scalar = !(base_is_tensor && exponent_is_tensor);
    arrays = is_integer ? 6 + for_scalar : size == 4 ? 4 + for_scalar : 14;
    extra = is_integer ? 0 : 256;
}
inline void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool is_integer,
                                  uint32_t size, bool, uint32_t& most, uint32_t& least) {
    auto is_tensor = [](const ge::Shape& each) {
        return each.GetDims() != std::vector<int64_t>{1};
    };
    uint32_t arrays, extra, smallest = size == 4 ? 256 : 128;
    GetPowerTmpBufferFactorSize(is_tensor(base), is_tensor(exponent), is_integer, size, arrays,
                                extra);
    uint32_t count = tiletune::elements_of(is_tensor(base) ? base : exponent);
    most = arrays * std::max(count * size, smallest) + extra;
    least = arrays * (is_integer ? 256 : smallest) + extra;
}

inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& most,
                                   uint32_t& least, bool) {
    TILETUNE_NEEDS(tiletune::elements_of(shape) > 0)
    tiletune::arrays_of(size == 4 ? 0 : 6, tiletune::elements_of(shape) * size, most, least);
}

inline void GetReGluMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses,
                                  uint32_t& most, uint32_t& least) {
    TILETUNE_NEEDS(!reuses)
    uint32_t array_bytes = size == 4 ? 0 : tiletune::elements_of(shape) * size;
    tiletune::arrays_of(size == 4 ? 1 : 6, array_bytes, most, least);
}

inline uint32_t GetGeluMinTmpSize(const ge::Shape&, uint32_t) { return 768; }
inline uint32_t GetGeluMaxTmpSize(const ge::Shape& shape, uint32_t) {
    return std::max(12 * tiletune::elements_of(shape), 768u);
}
inline void GetGeluMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& most,
                                 uint32_t& least) {
    most = GetGeluMaxTmpSize(shape, size), least = GetGeluMinTmpSize(shape, size);
}

inline void GetSiluTmpSize(const ge::Shape&, uint32_t, bool, uint32_t& most, uint32_t& least) {
    most = least = 0;
}
inline void GetSwishTmpSize(const ge::Shape&, uint32_t, bool, uint32_t& most, uint32_t& least) {
    most = least = 0;
}
inline void GetArangeMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }

}  // namespace AscendC
