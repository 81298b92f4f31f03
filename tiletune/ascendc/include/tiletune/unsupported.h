// Calls that are not modelled. They compile, so that other branches of a kernel can still be run.
#pragma once

#include "runtime.h"

// `...` loses to any overload that the kernel has of its own.
#define TILETUNE_UNSUPPORTED(Name)                                   \
    template <auto...>                                               \
    int Name(...) { tiletune::fail("unsupported-call", #Name); }     \
    template <typename, auto...>                                     \
    int Name(...) { tiletune::fail("unsupported-call", #Name); }     \
    template <typename, typename, auto...>                           \
    int Name(...) { tiletune::fail("unsupported-call", #Name); }

namespace AscendC {

TILETUNE_UNSUPPORTED(Sort) TILETUNE_UNSUPPORTED(Sort32) TILETUNE_UNSUPPORTED(MrgSort)
TILETUNE_UNSUPPORTED(Concat) TILETUNE_UNSUPPORTED(Extract) TILETUNE_UNSUPPORTED(TopK)
TILETUNE_UNSUPPORTED(Scatter) TILETUNE_UNSUPPORTED(Gatherb) TILETUNE_UNSUPPORTED(CumSum)
TILETUNE_UNSUPPORTED(GetCmpMask) TILETUNE_UNSUPPORTED(SetCmpMask) TILETUNE_UNSUPPORTED(GetAccVal)
TILETUNE_UNSUPPORTED(CastDeq) TILETUNE_UNSUPPORTED(MulCast) TILETUNE_UNSUPPORTED(AddReluCast)
TILETUNE_UNSUPPORTED(SoftMax) TILETUNE_UNSUPPORTED(LayerNorm) TILETUNE_UNSUPPORTED(RmsNorm)
TILETUNE_UNSUPPORTED(Mmad) TILETUNE_UNSUPPORTED(LoadData) TILETUNE_UNSUPPORTED(Fixpipe)
TILETUNE_UNSUPPORTED(CrossCoreSetFlag) TILETUNE_UNSUPPORTED(CrossCoreWaitFlag)
TILETUNE_UNSUPPORTED(IBSet) TILETUNE_UNSUPPORTED(IBWait) TILETUNE_UNSUPPORTED(GetSystemCycle)
TILETUNE_UNSUPPORTED(SetSaturationFlag) TILETUNE_UNSUPPORTED(SetCtrlSpr) TILETUNE_UNSUPPORTED(GetCtrlSpr)

}  // namespace AscendC
