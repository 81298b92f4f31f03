// The host's logs. Errors are kept with their lines, as they say why a shape is refused. The other
// levels are dropped with their arguments.
#pragma once

#include <string>
#include <vector>

#include "framework/tensors.h"

namespace tiletune::framework {

void log_error(const char* file, int line, const char* format, ...);

template <typename T>
std::string as_text(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
        return std::to_string(value);
    } else {
        return value;
    }
}

template <typename... Parts>
void log_parts(const char* file, int line, const char* format, const Parts&... parts) {
    log_error(file, line, format, as_text(parts).c_str()...);
}

}  // namespace tiletune::framework

namespace Ops::Base {

std::string ToString(ge::DataType type);
std::string ToString(ge::Format format);
std::string ToString(const gert::Shape& shape);
std::string ToString(const std::vector<const gert::Shape*>& shapes);

inline uint64_t GetTid() { return 0; }
template <typename T>
const char* GetOpInfo(const T&) {
    return "";
}
template <typename T>
const char* GetSafeStr(const T&) {
    return "";
}

}  // namespace Ops::Base

constexpr int32_t OP_MODULE_ID = 63;

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define TILETUNE_DROP(...) static_cast<void>(0)
#define TILETUNE_ERROR(...) ::tiletune::framework::log_error(__FILE__, __LINE__, __VA_ARGS__)
#define TILETUNE_AT_LEVEL(level, ...) ((level) == DLOG_ERROR ? TILETUNE_ERROR(__VA_ARGS__) : void())

#define OP_LOGD TILETUNE_DROP
#define OP_LOGI TILETUNE_DROP
#define OP_LOGW TILETUNE_DROP
#define OP_EVENT TILETUNE_DROP
#define D_OP_LOGD TILETUNE_DROP
#define D_OP_LOGI TILETUNE_DROP
#define D_OP_LOGW TILETUNE_DROP
#define REPORT_PREDEFINED_ERR_MSG TILETUNE_DROP
#define TILETUNE_ERROR_OF(subject, ...) TILETUNE_ERROR(__VA_ARGS__)
#define OP_LOGE TILETUNE_ERROR_OF
#define D_OP_LOGE TILETUNE_ERROR_OF
#define OP_LOGE_WITHOUT_REPORT TILETUNE_ERROR_OF
#define OP_LOGE_LIBOPAPI_REPORT TILETUNE_ERROR_OF
#define REPORT_INNER_ERR_MSG TILETUNE_ERROR_OF
#define REPORT_INNER_ERROR TILETUNE_ERROR_OF
#define REPORT_CALL_ERROR TILETUNE_ERROR_OF
#define OpLogSub(module, level, subject, ...) TILETUNE_AT_LEVEL(level, __VA_ARGS__)
#define OpLogErrSub(module, level, subject, ...) TILETUNE_AT_LEVEL(level, __VA_ARGS__)
#define CheckLogLevel(module, level) ((level) == DLOG_ERROR)
#define AlogCheckDebugLevel(module, level) ((level) == DLOG_ERROR)
#define DlogRecord(module, level, ...) TILETUNE_AT_LEVEL(level, __VA_ARGS__)
#define DlogSub(module, part, level, ...) TILETUNE_AT_LEVEL(level, __VA_ARGS__)
#define AlogRecord(module, type, level, ...) TILETUNE_AT_LEVEL(level, __VA_ARGS__)

#define OP_CHECK_IF(condition, log, leave) \
    do {                                   \
        if (condition) {                   \
            log;                           \
            leave;                         \
        }                                  \
    } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer)                          \
    OP_CHECK_IF((pointer) == nullptr, TILETUNE_ERROR("%s is null", #pointer), \
                return ge::GRAPH_FAILED)

// These take the operator, a parameter, what it has, and what it should have or why.
#define TILETUNE_PARTS(format, subject, ...) \
    ::tiletune::framework::log_parts(__FILE__, __LINE__, format, __VA_ARGS__)
#define TILETUNE_SHOULD(what, ...) TILETUNE_PARTS("%s has the " what " %s, not %s", __VA_ARGS__)
#define TILETUNE_BECAUSE(what, ...) TILETUNE_PARTS("%s has the " what " %s: %s", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(...) TILETUNE_SHOULD("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) TILETUNE_SHOULD("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) TILETUNE_SHOULD("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) TILETUNE_SHOULD("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) TILETUNE_SHOULD("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) TILETUNE_SHOULD("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) TILETUNE_SHOULD("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) TILETUNE_SHOULD("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) TILETUNE_SHOULD("stride", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) TILETUNE_BECAUSE("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) TILETUNE_BECAUSE("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) TILETUNE_BECAUSE("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) TILETUNE_BECAUSE("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) TILETUNE_BECAUSE("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON
#define OP_LOGE_FOR_INVALID_TENSORNUM_WITH_REASON(...) TILETUNE_BECAUSE("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON OP_LOGE_FOR_INVALID_TENSORNUM_WITH_REASON
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) TILETUNE_BECAUSE("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON OP_LOGE_FOR_INVALID_VALUE_WITH_REASON
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) TILETUNE_BECAUSE("length", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_WITH_INVALID_ATTR_SIZE OP_LOGE_FOR_INVALID_LISTSIZE
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE OP_LOGE_FOR_INVALID_SHAPESIZE
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT OP_LOGE_FOR_INVALID_FORMAT
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE OP_LOGE_FOR_INVALID_DTYPE
#define OP_LOGE_WITH_INVALID_INPUT(...) TILETUNE_PARTS("%s is missing", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(...) TILETUNE_PARTS("%s: %s", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(...) TILETUNE_PARTS("%s", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG(...) TILETUNE_PARTS("%s: %s is %s (%s)", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON OP_LOGE_FOR_INVALID_CONFIG
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON OP_LOGE_FOR_INVALID_CONFIG
