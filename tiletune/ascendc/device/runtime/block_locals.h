// The kernel's __BLOCK_LOCAL__ variables, of which each core has its own.
#pragma once

#include "state.h"

// The linker names the ends of the section that they lie in.
extern "C" __attribute__((weak)) char __start_tiletune_block_local[], __stop_tiletune_block_local[];

namespace tiletune {

inline void save_block_locals(std::vector<char>& copy) {
    copy.assign(+__start_tiletune_block_local, +__stop_tiletune_block_local);
}

inline void restore_block_locals(Core& own) {
    static std::vector<char> initial;
    if (initial.empty()) save_block_locals(initial);
    const std::vector<char>& values = own.block_locals.empty() ? initial : own.block_locals;
    std::copy(values.begin(), values.end(), +__start_tiletune_block_local);
}

}  // namespace tiletune
