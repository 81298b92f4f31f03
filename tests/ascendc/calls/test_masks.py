"""Uses of the mask that only C++ can spell."""

import pytest

from tests.ascendc.support import needs_compiler, verify_source
from tests.support import codes

pytestmark = needs_compiler

KERNEL = """
#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void k(GM_ADDR x, GM_ADDR z) {
    GlobalTensor<float> out;
    out.SetGlobalBuffer((__gm__ float*)z);
    LocalTensor<float> a(TPosition::VECCALC, 0, 64), b(TPosition::VECCALC, 256, 64);
    LocalTensor<float> across(TPosition::VECCALC, 32, 64), same(TPosition::VECCALC, 0, 64);
    LocalTensor<uint8_t> bits(TPosition::VECCALC, 512, 32);
    Duplicate(a, 1.0f, 64);
    Compare(bits, a, a, CMPMODE::EQ, 64);
    constexpr auto mode = SELMODE::VSEL_TENSOR_TENSOR_MODE;
    %s
    SetMaskNorm(), ResetMask(), PipeBarrier<PIPE_ALL>();
    DataCopy(out, b, 64);
}
"""
COUNTED = "SetMaskCount(), SetVectorMask<float, MaskMode::%s>(64), Adds<float, false>(b, a, 1, 1)"
SELECTED = "Select<float, uint8_t, false>(b, bits, a, a, mode, %s, 1, {})"
VARIANTS = [
    (COUNTED % "COUNTER", set()),
    (COUNTED % "NORMAL", {"param-range"}),
    (SELECTED % 64, set()),
    (SELECTED % "MASK_PLACEHOLDER", {"uninitialized"}),
    ("Abs(same, a, 64), Abs(b, a, 64)", set()),
    ("Abs(across, a, 64), Abs(b, a, 64)", {"race"}),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("masks")


@pytest.mark.parametrize("key", range(len(VARIANTS)))
def test_each_fault_and_its_twin(folder, key):
    lines = [f"if (TILING_KEY_IS({n})) {code};" for n, (code, _) in enumerate(VARIANTS)]
    result = verify_source(folder, KERNEL % "\n".join(lines), tiling={"tilingKey": key})
    assert codes(result) == VARIANTS[key][1]
