// From the addresses that a kernel handles itself to the buffers that they lie in.
#pragma once

#include "positions.h"

namespace tiletune {

// The low bits of an address in the UB are the chip's own, and the next eight name its buffer.
constexpr int kUbAddressBits = 24;

// Also takes an address that was cut to 32 bits, or a plain offset into the UB.
TILETUNE_CALL View ub_view_at(uint64_t address, int32_t type) {
    if (address >> kUbAddressBits == 0) {
        View whole = placed_buffer(0, ub_bytes(), type);
        return {whole.memory, type, static_cast<int64_t>(address)};
    }
    if (address >> 32 == 0) address |= address_of({1, type, 0}) >> 32 << 32;
    View view = view_at(address, type);
    if (view.memory <= 0) fail("crash", "a call is given an address outside the UB");
    return view;
}

// What a kernel sets as a tensor's position. Only the UB's positions are modelled.
struct UbPosition {
    template <typename Position>
    TILETUNE_CALL void operator=(Position position) const {
        require_ub(AscendC::is_in_ub(static_cast<AscendC::TPosition>(position)));
    }
};

}  // namespace tiletune

namespace AscendC {

using TBufHandle = uint8_t*;

struct TBuffAddr {
    uint32_t dataLen = 0, bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    uint8_t logicPos = static_cast<uint8_t>(TPosition::VECCALC);
};

}  // namespace AscendC

TILETUNE_CALL uint64_t get_imm(uint64_t offset_bytes) {
    return tiletune::address_of(tiletune::ub_view_at(0, 0)) + offset_bytes;
}
