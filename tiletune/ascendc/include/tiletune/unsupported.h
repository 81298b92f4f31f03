// Calls that compile with any arguments, and end the run by name if they are reached.
#pragma once

#include "numbers.h"

namespace tiletune {

// Takes any argument, in braces too. As that is a conversion, every other overload is preferred.
struct AnyArgument {
    constexpr AnyArgument() = default;
    template <typename T>
    constexpr AnyArgument(const T&) {}
    constexpr AnyArgument(std::initializer_list<AnyArgument>) {}
};

// Stands for a result of any type.
struct AnyResult {
    operator int64_t() const;
    template <typename T, typename = std::enable_if_t<!std::is_constructible_v<T, int64_t>>>
    operator T() const {
        __builtin_unreachable();
    }
};
inline AnyResult::operator int64_t() const { __builtin_unreachable(); }

// What a tile operation of PTO gives.
struct TileEvent {};

}  // namespace tiletune

#define TILETUNE_ANY_FOUR                                                               \
    tiletune::AnyArgument = {}, tiletune::AnyArgument = {}, tiletune::AnyArgument = {}, \
    tiletune::AnyArgument = {}
#define TILETUNE_ANY_ARGUMENTS TILETUNE_ANY_FOUR, TILETUNE_ANY_FOUR, TILETUNE_ANY_FOUR, ...

// One overload, whose template parameters come last.
#define TILETUNE_REFUSED_AS(Result, Name, what, ...) \
    template <__VA_ARGS__>                           \
    static Result Name(TILETUNE_ANY_ARGUMENTS) {     \
        tiletune::fail("unsupported-call", what);    \
    }

// A function or a method, whose template arguments are up to three types and then any values.
#define TILETUNE_REFUSED(Result, Name, what)                             \
    TILETUNE_REFUSED_AS(Result, Name, what, auto...)                     \
    TILETUNE_REFUSED_AS(Result, Name, what, typename, auto...)           \
    TILETUNE_REFUSED_AS(Result, Name, what, typename, typename, auto...) \
    TILETUNE_REFUSED_AS(Result, Name, what, typename, typename, typename, auto...)

#define TILETUNE_UNSUPPORTED(Name) TILETUNE_REFUSED(tiletune::AnyResult, Name, #Name)
