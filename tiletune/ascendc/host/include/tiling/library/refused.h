// The host functions of the calls that only later chips have. Each ends the run, by its name.
#pragma once

#include "tiletune/host.h"

#define TILETUNE_REFUSED_ON_HOST(Name)             \
    template <typename... Arguments>               \
    void Name(Arguments&&...) {                    \
        tiletune::host::ask("unsupported", #Name); \
    }
#define TILETUNE_LATER(Call)                           \
    TILETUNE_REFUSED_ON_HOST(Get##Call##MaxMinTmpSize) \
    TILETUNE_REFUSED_ON_HOST(Get##Call##TmpBufferFactorSize)

namespace AscendC {

// clang-format off
TILETUNE_LATER(BitwiseAnd) TILETUNE_LATER(BitwiseNot) TILETUNE_LATER(BitwiseOr)
TILETUNE_LATER(BitwiseXor) TILETUNE_LATER(Fma) TILETUNE_LATER(Hypot)
TILETUNE_LATER(IsInf) TILETUNE_LATER(IsNan) TILETUNE_LATER(LogicalAnd)
TILETUNE_LATER(LogicalAnds) TILETUNE_LATER(LogicalNot) TILETUNE_LATER(LogicalOr)
TILETUNE_LATER(LogicalOrs) TILETUNE_LATER(LogicalXor) TILETUNE_LATER(Rint)
TILETUNE_LATER(SinCos) TILETUNE_LATER(Where) TILETUNE_LATER(Quantize)
TILETUNE_LATER(Dequantize) TILETUNE_LATER(AntiQuantize)
// clang-format on

}  // namespace AscendC
