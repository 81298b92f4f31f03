// The memories of a core, and which of them each TPosition lies in.
#pragma once

#include "runtime.h"

namespace AscendC {

using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

constexpr Hardware GetPhyType(TPosition position) {
    using P = TPosition;
    if (position == P::GM || position == P::CO2) return Hardware::GM;
    if (position == P::A2) return Hardware::L0A;
    if (position == P::B2) return Hardware::L0B;
    if (position == P::CO1) return Hardware::L0C;
    if (position == P::C2) return Hardware::BIAS;
    if (position == P::C2PIPE2GM) return Hardware::FIXBUF;
    bool in_l1 = position < P::VECIN || position == P::SPM || position == P::TSCM;
    return in_l1 ? Hardware::L1 : Hardware::UB;
}

constexpr TPosition GetDefaultPosition(Hardware memory) {
    using P = TPosition;
    for (P position : {P::VECCALC, P::A1, P::A2, P::B2, P::CO1, P::C2, P::C2PIPE2GM}) {
        if (GetPhyType(position) == memory) return position;
    }
    return P::MAX;
}

constexpr bool is_in_ub(TPosition position) {
    return position >= TPosition::VECIN && position <= TPosition::VECCALC;
}

}  // namespace AscendC

namespace tiletune {

TILETUNE_CALL void require_ub(bool in_ub) {
    if (!in_ub) fail("unsupported-call", "a buffer of the cube core");
}

}  // namespace tiletune
