// tiletune's own PTO. Each tile operation is written down, and lowered in program/pto.
// Its C++ is made at each build from the declarations in calls/pto. Any other name is in the
// catalog.
#pragma once

#ifdef __PTO_AUTO__
#error \
    "tiletune refuses PTO's auto mode, in which the compiler places the tiles and sets the flags,"
#endif

#include "parts/types.h"

// Host code gets only the names above, as it does from the vendor.
#ifdef __CCE_AICORE__
#include "generated/pto_calls.h"
#endif
