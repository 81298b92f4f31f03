"""Routines: shared when calls do the same, recorded anew when not, and checked over all calls."""

import numpy as np
import pytest

from tests.support import CHIP, codes, run_kernel
from tiletune.checks import check
from tiletune.ground.dtypes import float32
from tiletune.program.builder import build
from tiletune.program.isa.copies import DataCopyExtParams
from tiletune.program.memory import Tensor
from tiletune.timing import predict

TENSORS = [Tensor("x", float32, (100,)), Tensor("y", float32, (100,), "output")]


def copier(starts_by_core, last=100, drain=True):
    """Copies tiles of 16 elements, the last one cut short, through two slots in turn."""

    def kernel(core):
        buffer, slot = core.TBuf("tiles", 128).Get(float32), core.variable("slot", 2)

        def copy(_, start):
            burst = DataCopyExtParams(1, 4 * min(16, last - start))
            with core.tile(start):
                core.DataCopyPad(buffer[slot * 16], core.GlobalTensor("x")[start], burst)
                core.SetWaitFlag("MTE2_MTE3")
                core.DataCopyPad(core.GlobalTensor("y")[start], buffer[slot * 16], burst)
            if drain:
                core.SetWaitFlag("MTE3_MTE2")
            core.assign(slot, slot + 1)

        starts = starts_by_core[int(core.GetBlockIdx())]
        if isinstance(starts, range):
            for n in core.loop(len(starts)):
                core.call(copy, None, starts.start + n * starts.step)
        else:
            for start in starts:
                core.call(copy, None, start)

    return kernel


@pytest.mark.parametrize(
    "starts", [[[32, 96, 0], [80, 16, 64, 48]], [range(0, 48, 16), range(48, 100, 16)]]
)
def test_calls_share_a_routine_until_a_comparison_differs(starts):
    assert len(build(copier(starts), TENSORS, 2).routines) == 2
    outputs, findings = run_kernel(copier(starts), TENSORS, block_dim=2)
    assert findings == []
    assert np.array_equal(outputs["y"], np.arange(100))


def test_bounds_hold_for_the_farthest_call_and_name_it():
    program = build(copier([[0, 16], [96, 32]], last=200), TENSORS, 2)
    fault = check(program, CHIP)[0]
    assert (len(program.routines), fault.code) == (1, "gm-out-of-bounds")
    assert "48 B past the end of x" in fault.message
    assert fault.where[0].startswith("core 1, tile 96,")


def test_a_race_shows_on_the_second_use_of_a_slot():
    tensors = [TENSORS[0], Tensor("y", float32, (32,), "output")]
    assert run_kernel(copier([[0, 16]], drain=False), tensors)[1] == []
    (race, *_) = run_kernel(copier([range(0, 100, 16)], drain=False), TENSORS)[1]
    assert race.code == "race"
    assert [place.split(",")[1] for place in race.where] == [" tile 0", " tile 32"]


def test_two_cores_that_store_one_tile_are_named():
    _, findings = run_kernel(copier([range(0, 100, 16), [48]]), TENSORS, block_dim=2)
    assert [(each.code, each.severity) for each in findings] == [("core-overlap", "warning")]
    assert findings[0].where[0].startswith("core 1, tile 48,")


@pytest.mark.parametrize(("calls", "expected"), [(1, set()), (2, {"sync"})])
def test_a_flag_is_followed_across_calls(calls, expected):
    def kernel(core):
        for _ in range(calls):
            core.call(lambda _: core.SetFlag("V_S"), None)
        core.call(lambda _: core.WaitFlag("V_S"), None)

    assert codes(check(build(kernel, []), CHIP)) == expected


def test_the_matrix_of_a_routine_gives_the_time_of_following_it():
    program = build(copier([range(0, 100, 16)]), TENSORS)
    exact = predict(program, CHIP, extrapolate=False).time_us
    assert predict(program, CHIP).time_us == pytest.approx(exact, rel=1e-9)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda core: core.call(lambda _: core.SyncAll(), None),
        lambda core: core.call(lambda _: core.TBuf("late", 32), None),
        lambda core: core.variable("slot", 2) == 0,
    ],
)
def test_what_a_routine_or_variable_cannot_do_is_an_error(misuse):
    with pytest.raises(TypeError):
        build(misuse, [])
