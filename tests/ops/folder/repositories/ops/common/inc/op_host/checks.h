#pragma once
#include "log/log.h"

#define REQUIRE(condition, ...) \
    OP_CHECK_IF(!(condition), OP_LOGE(context, __VA_ARGS__), return ge::GRAPH_FAILED)
