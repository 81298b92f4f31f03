// How host code asks tiletune for something. What each request means is decided in host/acl.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

namespace tiletune::host {

// Weak, since a kernel that is checked on its own may share a file with host code that never runs.
__attribute__((weak)) int64_t request(const char* name, std::initializer_list<uint64_t> words);

template <typename... Arguments>
int64_t ask(const char* name, Arguments... arguments) {
    return request ? request(name, {(uint64_t)arguments...}) : 0;
}

}  // namespace tiletune::host
