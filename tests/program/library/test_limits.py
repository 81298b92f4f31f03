"""Where the vendor's library leaves its formula, and the nearest calls at which it does not."""

import numpy as np
import pytest

from tests.program.library.test_faults import N, outcome
from tests.support import codes
from tiletune.ground.dtypes import float16, float32, uint8, uint32
from tiletune.program.builder import build
from tiletune.program.library.accuracy import exact_functions
from tiletune.program.steps import steps_in


def flaws_of(reducer, dtype, shape, reuses, axis=1):
    def kernel(core):
        src, dst, scratch = [core.TBuf(name, 1 << 18).Get(dtype) for name in "abc"]
        core.ReduceAxis(reducer, dst, src, axis, shape, scratch=scratch, isReuseSource=reuses)

    return [flaw for step in steps_in(build(kernel, []).groups[0].phases[0]) for flaw in step.flaws]


@pytest.mark.parametrize(
    ("reducers", "dtype", "reuses", "wrong", "sound"),
    [
        ("Sum Mean", float32, False, [(4080, 1), (4080, 8)], [(4079, 8), (4080, 9), (249, 65)]),
        ("Sum Mean", float32, True, [(249, 65)], [(248, 65), (249, 64)]),
        ("Sum Mean", float32, True, [(17, 2041), (17, 2048)], [(16, 2048), (17, 2040), (17, 2049)]),
        ("Any All", uint8, False, [(1, 17), (3, 31), (4080, 3)], [(3, 16), (3, 32), (4079, 3)]),
        ("Max Min Prod Any All", float32, True, [], [(4080, 8), (249, 65), (17, 2048), (3, 17)]),
    ],
)
def test_a_shape_that_the_vendor_gets_wrong_is_an_error(reducers, dtype, reuses, wrong, sound):
    for reducer in reducers.split():
        for rows, columns in wrong:
            (flaw,) = flaws_of(reducer, dtype, (rows, columns), reuses)
            assert (flaw.code, flaw.severity) == ("param-range", "error")
            assert f"Reduce{reducer} of {rows} x {columns}" in flaw.message
            assert flaws_of(reducer, dtype, (rows, columns), reuses, axis=0) == []
        for shape in sound:
            assert flaws_of(reducer, dtype, shape, reuses) == []


@pytest.mark.parametrize(("reducer", "result"), [("Any", 7), ("All", 2)])
def test_columns_of_bytes_are_reduced_bit_by_bit_and_in_pairs(reducer, result):
    def body(core, out, a, t):
        core.Duplicate(t.ReinterpretCast(uint32), 0x03030303, 8)
        core.Duplicate(t.ReinterpretCast(uint32)[8], 0x06060606, 8)
        core.ReduceAxis(reducer, out.ReinterpretCast(uint8), t.ReinterpretCast(uint8), 0, (2, 3))

    z, findings = outcome(body)
    assert findings == []
    assert z.view(np.uint8)[:5].tolist() == [result] * 4 + [0]


def counted(dtype, first, step):
    def body(core, out, a, t):
        core.Arange(out.ReinterpretCast(dtype), first, step, 4 * N // dtype.size)

    return outcome(body)[0].view(dtype.numpy)


def test_arange_loses_steps_that_are_small_beside_its_values():
    assert set(counted(float32, 1e8, 0.05).tolist()) == {1e8}
    assert counted(float16, 2048, 2**-8)[-1] == 2048
    with exact_functions():
        assert counted(float32, 1e8, 0.05)[-1] == 1e8 + 16
        assert counted(float16, 2048, 2**-8)[-1] == 2050


@pytest.mark.parametrize("dtype", [float16, float32])
def test_arange_is_exact_where_each_sum_is(dtype):
    values = counted(dtype, -3, 0.5)
    np.testing.assert_array_equal(values, np.arange(values.size) / 2 - 3)


def test_a_short_tmp_of_sort_is_named_with_its_size():
    def body(core, out, a, t):
        core.Sort(out, a, a.ReinterpretCast(uint32), t[N - 64], 2)

    (found,) = [each for each in outcome(body)[1] if each.code == "ub-overflow"]
    assert found.message == "Sort writes 512 B of its tmp from byte 768 of t, which holds 1024 B"


@pytest.mark.parametrize("restore", [None, "SetMaskCount", "SetMaskNorm"])
def test_a_call_that_ends_counter_mode_is_named_where_the_mask_is_next_used(restore):
    def body(core, out, a, t):
        core.SetMaskCount()
        core.Elementwise("Tanh", (t, a), (64,))
        if restore:
            getattr(core, restore)()
        core.SetVectorMask(64)
        core.Elementwise("Abs", (out, a), (None, 1))
        core.SetMaskNorm()
        core.ResetMask()

    _, findings = outcome(body)
    assert codes(findings) == set()
    assert ["counter mode is off" in each.message for each in findings] == [True] * (not restore)
