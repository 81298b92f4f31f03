"""Values that a compiled kernel reads back: GetValue, raw pointers, SyncAll and the data cache."""

import pytest

import tiletune
from tests.ascendc.support import (
    KERNELS,
    arg,
    cited,
    kernel_case,
    marked,
    needs_compiler,
    program_of,
)
from tests.support import codes
from tiletune.ascendc.device.budget import TooCostly
from tiletune.ascendc.device.record import Recording

pytestmark = needs_compiler


def scalar_case(key, function, highest_index=767, **keys):
    return kernel_case(
        "scalars",
        [
            arg("x", "float32", 12, 64, values={"min": 1, "max": 2}),
            arg("index", "int32", 12, 64, values={"min": 0, "max": highest_index}),
            arg("z", "float32", 12, 64, output=True),
        ],
        reference=f"{KERNELS}/reference.py:{function}",
        workspace_bytes="64 * blockDim",
        tiling={"tilingKey": key, "blockDim": 3},
        **keys,
    )


@pytest.mark.parametrize("seed", [0, 5])
@pytest.mark.parametrize(
    ("key", "function"),
    [
        (1, "normalise"),
        (2, "take"),
        (3, "double"),
        (5, "copy"),
        (6, "double"),
        (10, "plus_total"),
        (20, "copy"),
    ],
)
def test_values_are_those_of_the_inputs(key, function, seed):
    result = tiletune.verify(scalar_case(key, function), seed=seed)
    assert (result.findings, result.checked) == ([], "full")


def test_a_run_on_guesses_beside_one_on_real_values_shows_no_unset_variable(monkeypatch):
    real, runs = Recording._real, []

    def slow_at_first(self, *arguments, **changes):
        runs.append(changes)
        if len(runs) == 1:
            raise TooCostly
        return real(self, *arguments, **changes)

    monkeypatch.setattr(Recording, "_real", slow_at_first)
    assert tiletune.verify(scalar_case(1, "normalise")).findings == []
    assert len(runs) > 1


@pytest.mark.parametrize(
    ("key", "function", "code", "mark"),
    [
        (1, "copy", "wrong-result", None),
        (4, "double", "gm-out-of-bounds", "raw"),
        (7, "copy", "core-overlap", None),
        (11, "plus_total", "race", "total"),
        (12, "plus_total", "race", None),
        (13, "plus_total", "race", "total"),
        (21, "copy", "uninitialized", None),
        (22, "copy", "uninitialized", "undefined"),
        (23, "copy", "uninitialized", None),
        (24, "copy", "uninitialized", None),
    ],
)
def test_a_fault_of_scalar_code_is_named(key, function, code, mark):
    result = tiletune.verify(scalar_case(key, function))
    assert code in codes(result)
    assert mark is None or marked("scalars", mark) in cited(result, code)


def test_an_index_from_data_is_held_to_its_tensor():
    result = tiletune.verify(scalar_case(2, "copy", highest_index=800))
    assert marked("scalars", "take") in cited(result, "gm-out-of-bounds")


def test_without_auto_sync_a_read_back_needs_a_flag():
    assert codes(tiletune.verify(scalar_case(1, "normalise", auto_sync=False))) == {"race"}


def test_a_scalar_loop_stays_a_loop_whatever_its_data():
    program = program_of(scalar_case(2, "take"))
    assert len(program.groups) == 1 and len(program.sites) < 12
