// The macros of a tiling struct, on the host: it has setters and getters, and copies itself out.
//
// Here the class is laid out as the kernel reads it. So its fields are public too, as the kernel's
// are, and one definition serves a file that holds both kinds of code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tiletune/bounded.h"

namespace optiling {}

#undef BEGIN_TILING_DATA_DEF
#undef TILING_DATA_FIELD_DEF
#undef TILING_DATA_FIELD_DEF_ARR
#undef TILING_DATA_FIELD_DEF_STRUCT
#undef END_TILING_DATA_DEF
#undef REGISTER_TILING_DATA_CLASS

#define BEGIN_TILING_DATA_DEF(Name)                                                        \
    struct alignas(8) Name {                                                               \
        Name() { memset(static_cast<void*>(this), 0, sizeof *this); }                      \
        void* tiletune_bytes() { return this; }                                            \
        size_t GetDataSize() const { return sizeof *this; }                                \
        void SaveToBuffer(void* buffer, size_t capacity) const {                           \
            if (capacity >= sizeof *this) memcpy(buffer, (const void*)this, sizeof *this); \
        }
#define TILING_DATA_FIELD_DEF(Type, name)           \
    Type name;                                      \
    void set_##name(Type value_) { name = value_; } \
    Type get_##name() const { return name; }
#define TILING_DATA_FIELD_DEF_ARR(Type, length, name)                             \
    Type name[length];                                                            \
    void set_##name(const Type* values_) { memmove(name, values_, sizeof name); } \
    Type* get_##name() { return name; }
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) alignas(8) Type name;
#define END_TILING_DATA_DEF \
    }                       \
    ;
#define REGISTER_TILING_DATA_CLASS(...)
