"""Each Ascend C call, from C++ to its values, against NumPy."""

import re

import numpy as np
import pytest
from ml_dtypes import bfloat16

from tests.ascendc.support import KERNELS, arg, needs_compiler, run
from tests.support import DATA, ROOT, case_of

pytestmark = needs_compiler

SOURCE = KERNELS / "calls.cpp"
CASES = {
    number: line.rpartition("// ")[2]
    for number, line in enumerate(SOURCE.read_text().split("\n"), 1)
    if line.startswith("    CASE(")
}


def call_case(line):
    args = [
        arg("x", "float32", 256),
        arg("y", "float32", 256),
        arg("z", "float32", 256, output=True),
    ]
    keys = {"source": str(SOURCE), "entry": "calls<float>", "tiling": {"tilingKey": line}}
    return case_of(op="custom", args=args, **keys)


@pytest.mark.parametrize("line", CASES, ids=lambda line: f"{line}: {CASES[line]}")
def test_call(line):
    inputs, outputs = run(call_case(line))
    names = {"a": inputs["x"], "b": inputs["y"], "i": np.arange(256), "bfloat16": bfloat16}
    with np.errstate(over="ignore"):
        start = np.asarray(eval(CASES[line], vars(np) | names), np.float64)
    np.testing.assert_allclose(outputs["z"], np.pad(start, (0, 256 - start.size)), 1e-5, 1e-5)


def test_the_most_used_calls_are_declared_and_documented():
    headers = sorted((ROOT / "tiletune/ascendc/include/tiletune").glob("*.h"))
    declared = " ".join(each.read_text() for each in headers if each.name != "unsupported.h")
    documented = (ROOT / "docs" / "own-kernels.md").read_text()
    names = [row.split(",")[0] for row in (DATA / "api_census.csv").read_text().split()[1:49]]
    for text in (declared, documented):
        assert [each for each in names if not re.search(rf"\b{each}\b", text)] == []
