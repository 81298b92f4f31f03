// All that a host's tiling code is given.
#pragma once

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <memory>
#include <string>

#include "graph/tensor.h"
#include "register/tilingdata_base.h"
#include "tiling/library/formats.h"
#include "tiling/library/functions.h"
#include "tiling/library/norm_parts.h"
#include "tiling/library/quant.h"
#include "tiling/library/reduce.h"
#include "tiling/library/refused.h"
#include "tiling/library/softmax.h"
#include "tiling/library/sort.h"
#include "tiling/platform/platform_ascendc.h"
