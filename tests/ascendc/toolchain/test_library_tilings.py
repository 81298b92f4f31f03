"""A user's tiling struct that holds one of the library's."""

import pytest

from tests.ascendc.support import needs_compiler, verify_source
from tiletune.ascendc.toolchain.headers import read_struct

PLAIN = "struct Outer { uint32_t rows; SoftMaxTiling inner; };"
IN_MACROS = """namespace optiling {
BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, inner);
END_TILING_DATA_DEF;
}"""
QUALIFIED = PLAIN.replace("SoftMax", "AscendC::tiling::SoftMax")
OWN = "struct SoftMaxTiling { uint8_t srcM, srcK; };" + PLAIN

KERNEL = """#include "kernel_operator.h"
extern "C" __global__ __aicore__ void k(GM_ADDR x, GM_ADDR z, GM_ADDR space, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    const SoftMaxTiling& inner = data.inner;
    AscendC::TPipe pipe;
    AscendC::GlobalTensor<float> out;
    out.SetGlobalBuffer((__gm__ float*)z);
    AscendC::Fill(out, inner.srcK, 1.0f);
}"""


@pytest.mark.parametrize(
    ("text", "offset"), [(PLAIN, 8), (QUALIFIED, 8), (IN_MACROS, 12), (OWN, 5)]
)
def test_its_fields_lie_where_the_vendors_do(tmp_path, text, offset):
    (tmp_path / "t.h").write_text(text)
    fields = {
        each.name: each.offset_bytes for each in read_struct(tmp_path / "t.h", "Outer").fields
    }
    assert fields["inner.srcK"] == offset


@needs_compiler
@pytest.mark.parametrize("text", [PLAIN, IN_MACROS])
def test_the_kernel_reads_what_the_spec_gives(tmp_path, text):
    (tmp_path / "t.h").write_text(text)
    keys = {"struct": str(tmp_path / "t.h"), "tiling": {"rows": 1, "inner.srcK": 64}}
    assert verify_source(tmp_path, KERNEL, **keys).ok


def test_the_structs_of_matmul_and_hccl_are_read(tmp_path):
    text = "struct Plan { Mc2InitTiling init; AscendC::tiling::TCubeTiling cube; int n; };"
    (tmp_path / "plan.h").write_text(text)
    offsets = {
        each.name: each.offset_bytes for each in read_struct(tmp_path / "plan.h", None).fields
    }
    assert (offsets["cube.baseM"], offsets["n"]) == (64 + 8 * 4, 64 + 200)
