// Leaves the entry's parameters in the executable as text: p for a pointer, and v for a value.
#pragma once

#include <type_traits>

namespace tiletune {

template <typename... Types>
const char* signature_of(void (* /*entry*/)(Types...)) {
    static constexpr char text[] = {
        '\0', '@', 'e', 'n', 't', 'r', 'y', '(', (std::is_pointer_v<Types> ? 'p' : 'v')...,
        ')',  '\0'};
    return text;
}

}  // namespace tiletune
