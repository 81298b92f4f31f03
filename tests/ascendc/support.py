"""Cases for the kernels in kernels/. Each file is compiled once, and tilingKey picks a variant."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import tiletune
from tests.support import case_of
from tiletune.jobs.evaluate import complete, judge
from tiletune.jobs.values import emulate

KERNELS = Path(__file__).with_name("kernels")

needs_compiler = pytest.mark.skipif(
    not (shutil.which("g++") or shutil.which("clang++")), reason="there is no C++ compiler"
)


def arg(name, dtype, *shape, **more):
    return {"name": name, "dtype": dtype, "shape": list(shape), **more}


def kernel_case(name, args, **keys):
    return case_of(op="custom", source=str(KERNELS / f"{name}.cpp"), entry=name, args=args, **keys)


def verify_source(folder, code, **keys):
    """A kernel `k(x, z)` of 64 floats each."""
    (folder / "k.cpp").write_text(code)
    args = [arg("x", "float32", 64), arg("z", "float32", 64, output=True)]
    keys = {"op": "custom", "source": str(folder / "k.cpp"), "entry": "k", "args": args} | keys
    return tiletune.verify(case_of(**keys))


def marked(name, mark):
    """How a finding cites the line that ends in the comment `mark`."""
    lines = (KERNELS / f"{name}.cpp").read_text().split("\n")
    (number,) = [n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}")]
    return f"({name}.cpp:{number})"


def cited(result, code):
    return " ".join(place for each in result.findings if each.code == code for place in each.where)


def program_of(case, **options):
    return case.operator.program(complete(case.operator, {}, case.tiling), **options)


def run(case):
    """The inputs, and the outputs with NaN for what is undefined, of a kernel with no fault."""
    evaluation = judge(case, case.tiling, program_of(case))
    assert evaluation.findings == []
    inputs = case.operator.inputs(0)
    outputs, findings = emulate(evaluation.program, inputs)
    assert findings == []
    values = {}
    for tensor, written in outputs.items():
        values[tensor.name] = written.values.view(tensor.dtype.numpy)
        if written.undefined is not None:
            values[tensor.name] = np.where(written.undefined, np.nan, values[tensor.name])
    return inputs, values
