// The library's host functions, and by name only, those that are not modelled.
#pragma once

#include "framework/matmul.h"
#include_next "tiling/tiling_api.h"
