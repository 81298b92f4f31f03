// A call that compiles with any arguments, and ends the run by name if it is reached.
#pragma once

#include "runtime.h"

// `...` loses to any overload that the kernel has of its own.
#define TILETUNE_UNSUPPORTED(Name)                 \
    template <auto...>                             \
    int Name(...) {                                \
        tiletune::fail("unsupported-call", #Name); \
    }                                              \
    template <typename, auto...>                   \
    int Name(...) {                                \
        tiletune::fail("unsupported-call", #Name); \
    }                                              \
    template <typename, typename, auto...>         \
    int Name(...) {                                \
        tiletune::fail("unsupported-call", #Name); \
    }
