// ACL's types and error codes.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tiletune/host.h"

using aclError = int;
using aclFloat16 = uint16_t;
using aclrtContext = void*;
using aclrtStream = void*;
using aclrtEvent = void*;
using aclmdlRI = void*;

constexpr aclError ACL_SUCCESS = 0, ACL_ERROR_NONE = 0, ACL_ERROR_INVALID_PARAM = 100000;
constexpr aclError ACL_ERROR_REPEAT_INITIALIZE = 100002, ACL_ERROR_BAD_ALLOC = 200000;
constexpr aclError ACL_ERROR_FAILURE = 500000, ACL_ERROR_RT_VECTOR_CORE_EXCEPTION = 507035;

enum aclDataType {
    ACL_DT_UNDEFINED = -1,
    ACL_FLOAT,
    ACL_FLOAT16,
    ACL_INT8,
    ACL_INT32,
    ACL_UINT8,
    ACL_INT16 = 6,
    ACL_UINT16,
    ACL_UINT32,
    ACL_INT64,
    ACL_UINT64,
    ACL_DOUBLE,
    ACL_BOOL,
    ACL_BF16 = 27,
};
enum aclFormat { ACL_FORMAT_UNDEFINED = -1, ACL_FORMAT_NCHW, ACL_FORMAT_NHWC, ACL_FORMAT_ND };

inline size_t aclDataTypeSize(aclDataType type) {
    constexpr size_t kBytes[] = {4, 2, 1, 4, 1, 0, 2, 2, 4, 8, 8, 8, 1};
    return type == ACL_BF16 ? 2 : type >= ACL_FLOAT && type <= ACL_BOOL ? kBytes[type] : 0;
}

// A call that tiletune answers, with the method of its name. The named parameters are passed on.
#define TILETUNE_ACL(name, parameters, ...) \
    inline aclError name parameters { return tiletune::host::ask(#name, ##__VA_ARGS__); }

__attribute__((weak)) float aclFloat16ToFloat(aclFloat16 value);
__attribute__((weak)) aclFloat16 aclFloatToFloat16(float value);

TILETUNE_ACL(tiletuneSocName, (char* text, size_t size), text, size)
inline const char* aclrtGetSocName() {
    static char name[64];
    return tiletuneSocName(name, sizeof name), name;
}
inline const char* aclGetRecentErrMsg() { return "see the findings in tiletune's report"; }
