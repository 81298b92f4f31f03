"""Pools, result registers and cores that take turns: each fault beside its sound twin."""

import pytest

import tiletune
from tests.ascendc.support import KERNELS, arg, kernel_case, needs_compiler
from tests.support import codes

pytestmark = needs_compiler

FAULTS = {
    "a pool is overfilled": "ub-overflow",
    "a shared pool is not reset": "race",
    "GetAccVal follows no ReduceSum": "uninitialized",
    "GetMrgSortResult follows a merge that does not suspend": "uninitialized",
    "a core stores before its turn": "core-overlap",
}


def verify(key):
    zeros = arg("zeros", "int32", 24, inout=True, values=0)
    args = [arg("x", "float32", 192), zeros, arg("y", "float32", 192, output=True)]
    keys = {"tiling": {"blockDim": 3, "tilingKey": key}}
    keys["reference"] = f"{KERNELS}/reference.py:double_beside_zeros"
    return tiletune.verify(kernel_case("special", args, **keys))


@pytest.mark.parametrize(("number", "fault"), [*enumerate(FAULTS)], ids=list(FAULTS))
def test_the_fault_is_found_and_its_twin_passes(number, fault):
    sound = verify(2 * number)
    assert (codes(sound), sound.checked) == (set(), "full")
    assert codes(verify(2 * number + 1)) - {"wrong-result"} == {FAULTS[fault]}
