"""Tiles that are placed by hand are buffers, and the example is searched."""

import pytest

import tiletune
from tests.ascendc.support import KERNELS, arg, kernel_case, needs_compiler
from tests.support import ROOT

pytestmark = needs_compiler

SOUND = {"twiceAt": 512, "sumAt": 1024, "rows": 2, "waits": 1, "multiplies": 0}


def errors_with(**changes):
    tiling = SOUND | changes
    args = [arg(name, "float32", tiling["rows"], 64, output=name == "z") for name in "xz"]
    case = kernel_case("placed", args, tiling=tiling, reference=f"{KERNELS}/reference.py:thrice")
    found = [each for each in tiletune.verify(case).findings if each.severity == "error"]
    return [f"{each.code}: {each.message} {each.where}" for each in found]


@pytest.mark.parametrize("changes", [{}, {"sumAt": 512}, {"sumAt": 0}, {"sumAt": 196096}], ids=str)
def test_a_tile_may_take_the_bytes_of_a_dead_one_and_end_with_the_ub(changes):
    assert errors_with(**changes) == []


@pytest.mark.parametrize(
    ("changes", "start", "line"),
    [
        ({"twiceAt": 0}, "wrong-result", 19),  # it may be meant as a view
        ({"twiceAt": 256}, "ub-overflow: twice overwrites bytes of in, which is still live", 12),
        ({"sumAt": 196128}, "ub-overflow", 13),
        ({"rows": 3}, "ub-overflow: a tile needs 768 B, but in holds 512 B", 15),
        ({"sumAt": 1040}, "misaligned", 13),
        ({"waits": 0}, "race: V may read in before MTE2 has written it", 17),
        ({"multiplies": 1}, "unsupported-call: TMATMUL", 24),
    ],
    ids=str,
)
def test_a_fault_is_shown_at_the_users_line(changes, start, line):
    found = errors_with(**changes)
    assert any(x.startswith(start) and f"placed.cpp:{line})" in x for x in found), found


def test_the_example_is_searched_over_its_template_argument():
    (case,) = tiletune.load(ROOT / "specs" / "softmax_pto.yaml")
    result = tiletune.search(case, trials=12)
    assert (result.ok, result.checked) == (True, "full")
    assert result.tiling["tileRows"] > 8
    assert result.time_us < result.stock_time_us
