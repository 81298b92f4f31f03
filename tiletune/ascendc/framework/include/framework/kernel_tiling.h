// The library's tiling structs, as a plain struct of the user's holds them.
#pragma once

#include "tiling/tiling_api.h"

using AscendC::tiling::TCubeTiling;
