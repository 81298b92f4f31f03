// What a header may take for granted when its structs are read, with no system headers at hand.
#pragma once

using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using size_t = unsigned long;
using half = _Float16;
using float16_t = _Float16;

namespace std {
using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::size_t;
using ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t;
}  // namespace std

namespace AscendC::tiling {}
namespace optiling {
using namespace AscendC::tiling;
}

#define __aicore__
#define __global__
#define __gm__
#define __host_aicore__
#define _Alignas alignas

// The vendor's layout is that of C with the struct aligned to 8 B, whatever pack is in force.
// The first semicolon ends a statement before it that could not be parsed.
#define BEGIN_TILING_DATA_DEF(Name) \
    ;                               \
    _Pragma("pack(push, 8)") struct __attribute__((annotate("macro"), aligned(8))) Name {
#define TILING_DATA_FIELD_DEF(Type, name) Type name;
#define TILING_DATA_FIELD_DEF_ARR(Type, length, name) Type name[length];
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name __attribute__((aligned(8)));
#define END_TILING_DATA_DEF \
    }                       \
    ;                       \
    _Pragma("pack(pop)")
