// Leaves the entry's parameters in the executable as text, with a kind and a size for each, as in
// kType. The kind of a pointer is p.
#pragma once

#include <type_traits>

#include "numbers.h"

namespace tiletune {

template <typename T>
constexpr int32_t parameter_type() {
    if constexpr (std::is_enum_v<T>) return kType<std::underlying_type_t<T>>;
    if constexpr (std::is_pointer_v<T>) return 'p' << 8 | 8;
    return sizeof(T) <= 8 ? kType<T> : '?' << 8;
}

struct ParameterText {
    char kind, size_bytes;
};

template <typename... Types>
const void* signature_of(void (* /*entry*/)(Types...)) {
    static constexpr ParameterText text[] = {{'\0', '@'},
                                             {'i', 'n'},
                                             {' ', '('},
                                             {parameter_type<std::decay_t<Types>>() >> 8,
                                              '0' + parameter_type<std::decay_t<Types>>() % 256}...,
                                             {')', '\0'}};
    return text;
}

}  // namespace tiletune
