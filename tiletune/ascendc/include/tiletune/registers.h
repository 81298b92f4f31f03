// Calls that set several of a core's registers.
#pragma once

#include "generated/calls.h"

namespace AscendC {

// Puts the registers back as a kernel finds them.
TILETUNE_CALL void InitSocState() {
    SetAtomicNone();
    SetMaskNorm();
    ResetMask();
}

}  // namespace AscendC
