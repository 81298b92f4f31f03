// tiletune's own Ascend C. Each call is written down, and becomes an instruction of a Program.
// The headers in generated/ are made at each build, from the declarations in calls/.
#pragma once

#include "generated/calls.h"
#include "tiletune/allocator.h"
#include "tiletune/debug.h"
#include "tiletune/handshake.h"
#include "tiletune/language.h"
#include "tiletune/lists.h"
#include "tiletune/operators.h"
#include "tiletune/pipe.h"
#include "tiletune/pool.h"
#include "tiletune/rearrange.h"
#include "tiletune/registers.h"
#include "tiletune/results.h"
#include "tiletune/saturation.h"
#include "tiletune/scalar_unit.h"
#include "tiletune/slices.h"
#include "tiletune/sort.h"
#include "tiletune/tiling.h"
#include "tiletune/turns.h"
#include "tiletune/unsupported.h"
#include "tiletune/utils.h"
