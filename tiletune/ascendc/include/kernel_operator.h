// tiletune's own Ascend C. Each call is written down, and becomes an instruction of a Program.
#pragma once

#include "tiletune/copies.h"
#include "tiletune/language.h"
#include "tiletune/library.h"
#include "tiletune/operators.h"
#include "tiletune/pipe.h"
#include "tiletune/rearrange.h"
#include "tiletune/reduce.h"
#include "tiletune/tiling.h"
#include "tiletune/unsupported.h"
#include "tiletune/vector.h"
