"""A small kernel with a header, a reference, a helper module and a .npy file."""

from pathlib import Path

import numpy as np

KERNEL = """\
#include "kernel_operator.h"
%s
using namespace AscendC;
extern "C" __global__ __aicore__ void k(GM_ADDR x, GM_ADDR z%s)
{
    TPipe pipe; TBuf<> buffer; pipe.InitBuffer(buffer, 256); auto a = buffer.Get<float>();
    GlobalTensor<float> xGm, zGm;
    xGm.SetGlobalBuffer((__gm__ float*)x); zGm.SetGlobalBuffer((__gm__ float*)z);
    DataCopy(a, xGm, 64); PipeBarrier<PIPE_ALL>();
    for (int i = 0; i < PASSES; ++i) { Adds(a, a, 0.f, 64); PipeBarrier<PIPE_ALL>(); }
    Muls(a, a, SCALE, 64); PipeBarrier<PIPE_ALL>(); DataCopy(zGm, a, 64);
}
"""
SPEC = """\
op: custom
name: k
source: k.cpp
entry: k
args:
  - {name: x, dtype: float32, shape: [64], values: x.npy}
  - {name: z, dtype: float32, shape: [64], output: true}
reference: ref.py:ref
include: [first, second]
"""
RIGHT = "#define SCALE 2.f\n#define PASSES 1\n"
WRONG = RIGHT.replace("2.f", "3.f")


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def project(folder=".", head='#include "scale.h"', parameters="", more=""):
    write(f"{folder}/k.cpp", KERNEL % (head, parameters))
    write(f"{folder}/second/scale.h", RIGHT)
    Path(folder, "first").mkdir(exist_ok=True)
    write(f"{folder}/spec.yaml", SPEC + more)
    write(f"{folder}/helper.py", "SCALE = 2\n")
    write(f"{folder}/ref.py", "import helper\ndef ref(x):\n    return helper.SCALE * x\n")
    np.save(f"{folder}/x.npy", np.arange(64.0))
