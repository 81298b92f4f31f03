#pragma once
#include <base/alog_pub.h>

#define OPS_LOG_E(name, format, ...)                                                            \
    AlogRecord(OP, DLOG_TYPE_DEBUG, DLOG_ERROR, "[%s:%d] OpName:[%s] " #format, __FILE__, __LINE__, \
               name, ##__VA_ARGS__)
