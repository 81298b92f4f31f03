// The library's host functions, and by name only, those that are not modelled.
#pragma once

#include_next "tiling/tiling_api.h"

#include "framework/matmul.h"
