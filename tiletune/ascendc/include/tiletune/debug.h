// printf, DumpTensor and assert. They add no sync and take no predicted time.
#pragma once

#include <cassert>
#include <cstdio>

#include "tensors.h"

namespace tiletune {

template <typename T>
TILETUNE_CALL Printed printed(const T& value) {
    using Bare = std::decay_t<const T>;
    if constexpr (std::is_convertible_v<Bare, const char*>) {
        return {'s', 8, reinterpret_cast<uint64_t>(static_cast<const char*>(value))};
    } else if constexpr (std::is_pointer_v<Bare>) {
        return {'u', 8, (uint64_t)value};
    } else if constexpr (kType<Bare> >> 8 == 'f' || kType<Bare> >> 8 == 'b') {
        return {'f', 8, to_bits(static_cast<double>(value))};
    } else {
        char kind = std::is_unsigned_v<Bare> ? 'u' : 'i';
        return {kind, sizeof value, static_cast<uint64_t>(static_cast<int64_t>(value))};
    }
}

template <typename... Arguments>
[[noreturn]] TILETUNE_CALL void assertion_fails(const char* condition, const char* format = "",
                                                const Arguments&... arguments) {
    fail_assertion(condition, format, {printed(arguments)...});
}

}  // namespace tiletune

// Host code in the same file gets the C library's.
template <typename... Arguments>
int tiletune_printf(const char* format, Arguments... arguments) {
    if (!tiletune::is_on_a_core()) return (::printf)(format, arguments...);
    tiletune::print(format, {tiletune::printed(arguments)...});
    return 0;
}

namespace std {
using ::tiletune_printf;  // NOLINT(bugprone-std-namespace-modification): for std::printf
}

namespace AscendC {

using ::printf, ::tiletune_printf;

template <typename... Arguments>
TILETUNE_CALL void PRINTF(const char* format, Arguments... arguments) {
    tiletune_printf(format, arguments...);
}

template <typename T>
TILETUNE_CALL void DumpTensor(const BaseTensor<T>& tensor, uint32_t label, uint32_t count) {
    tiletune::dump_tensor(tensor.view, label, count, 0);
}

// It shows no more than the shape holds, with a line for each row.
template <typename T>
TILETUNE_CALL void DumpTensor(const BaseTensor<T>& tensor, uint32_t label, uint32_t count,
                              const ShapeInfo& shape) {
    uint64_t size = 1;
    for (int axis = 0; axis < shape.shapeDim; ++axis) size *= shape.shape[axis];
    uint32_t row_length = shape.shapeDim ? shape.shape[shape.shapeDim - 1] : 0;
    tiletune::dump_tensor(tensor.view, label, row_length && size < count ? size : count,
                          row_length);
}

template <typename Tensor>
TILETUNE_CALL void DumpAccChkPoint(const Tensor& tensor, uint32_t label, uint32_t offset,
                                   uint32_t count) {
    DumpTensor(tensor[offset], label, count);
}

}  // namespace AscendC

template <typename T>
TILETUNE_CALL void asc_dump(const T* start, uint32_t label, uint32_t count) {
    auto view = tiletune::view_at(reinterpret_cast<uint64_t>(start), tiletune::kType<T>);
    tiletune::dump_tensor(view, label, count, 0);
}
#define asc_dump_gm asc_dump
#define asc_dump_ubuf asc_dump

#define printf(...) tiletune_printf(__VA_ARGS__)
#define ascendc_assert(condition, ...) \
    ((condition) ? void() : tiletune::assertion_fails(#condition, ##__VA_ARGS__))
#undef assert
#define assert ascendc_assert
