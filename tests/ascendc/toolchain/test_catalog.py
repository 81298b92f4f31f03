"""A name that is never run never breaks the build, and one that is reached is refused by name."""

import re
import shutil

import numpy as np
import pytest

import tiletune
from tests.ascendc.support import KERNELS, arg, kernel_case, run, verify_source
from tests.support import codes
from tiletune.ascendc.toolchain.catalog import entries

REACHED = {
    number: match[1]
    for number, line in enumerate((KERNELS / "unmodelled.cpp").read_text().split("\n"), 1)
    if (match := re.match(r' +REACH\("(.*?)"', line))
}


@pytest.fixture(autouse=True, params=["g++", "clang++"])
def compiler(request, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"there is no {request.param}")
    monkeypatch.setenv("CXX", request.param)


def case(key):
    args = [arg("x", "float32", 64), arg("y", "float32", 64, output=True)]
    return kernel_case("unmodelled", args, tiling={"tilingKey": key})


def test_the_rest_of_the_kernel_runs():
    inputs, outputs = run(case(0))
    np.testing.assert_array_equal(outputs["y"], 2 * inputs["x"])


@pytest.mark.parametrize("line", REACHED)
def test_what_is_reached_is_refused(line):
    (found,) = tiletune.verify(case(line)).findings
    assert (found.code, found.message) == ("unsupported-call", f"{REACHED[line]} not modelled")
    assert f"(unmodelled.cpp:{line})" in found.where[0] or "Reg::DataCopy" in found.message


def test_every_entry_compiles_beside_our_headers(tmp_path):
    names = f"#if 0\nDetail, {', '.join(entries())}\n#endif\n"
    result = verify_source(tmp_path, names + "void k(GM_ADDR x, GM_ADDR z) {}")
    assert codes(result) == {"unwritten-output"}


PLAIN_FIELDS = """
using namespace AscendC;
template <typename T> T Smaller(T a, T b) { return a < b ? a : b; }
void k(GM_ADDR x, GM_ADDR z) {
    GlobalTensor<float> out;
    out.SetGlobalBuffer((float*)z);
    LocalTensor<float> tile(TPosition::VECCALC, 0, 64);
    Duplicate(tile, 1, 64), PipeBarrier<PIPE_ALL>();
    DataCopyParams params(1, 65536 + 9, 0, 0);
    params.blockLen = x ? Smaller(params.blockLen, uint16_t{8}) : params.blockLen;
    DataCopy(out, tile, params);
}
"""


def test_a_member_of_parameters_can_be_a_plain_integer(tmp_path):
    assert codes(verify_source(tmp_path, PLAIN_FIELDS)) == set()
