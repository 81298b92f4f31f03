#pragma once
#include "kernel_operator.h"

__aicore__ inline void Order() { AscendC::PipeBarrier<PIPE_ALL>(); }
