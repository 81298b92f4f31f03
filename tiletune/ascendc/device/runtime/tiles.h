// PTO's tiles, which a kernel places by plain numbers.
#pragma once

#include "queues.h"
#include "scalars.h"

namespace tiletune {

// The buffer that a pointer into the UB names, which may have been cut to 32 bits. Or none.
inline View pointed_at(uint64_t address) {
    if (address >> kUbWindowBits == 0) return {};
    View view = view_at(address >> 32 ? address : address | kUbBase, 0);
    return view.memory > 0 ? view : View{};
}

// A tile is a buffer of its own, unless its address comes from one that holds it whole.
int32_t place_tile(uint64_t& address, int64_t size_bytes) {
    View view = pointed_at(address);
    int64_t plain = address, new_bytes = 0;
    if (view.memory) plain = core->slots[view.memory - 1].address + view.offset_bytes;
    if (plain < 0 || plain >> (kUbWindowBits - 2)) {
        std::string message = "a tile is placed at " + std::to_string(plain) + ", outside the UB";
        fail("ub-overflow", message.c_str());
    }
    if (!view.memory || view.offset_bytes < 0 ||
        view.offset_bytes + size_bytes > memory_of(view).size_bytes) {
        int& buffer = core->placed[{plain, size_bytes}];
        if (!buffer) buffer = add_buffer(plain, 1, whole_blocks(new_bytes = size_bytes));
        view = plain_buffer(buffer, 0);
    }
    auto [entry, is_new] =
        core->placements.try_emplace({CALLER, view.memory}, core->placements.size());
    if (is_new) note::PlaceTile(CALLER, entry->second, plain, new_bytes);
    address = address_of(view);
    return entry->second;
}

}  // namespace tiletune
