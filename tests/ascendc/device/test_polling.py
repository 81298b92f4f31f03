"""Cores that wait for one another through GM."""

import pytest

import tiletune
from tests.ascendc.support import KERNELS, arg, cited, kernel_case, marked, needs_compiler
from tests.support import codes

pytestmark = needs_compiler

WAYS = "scalar", "copy", "raw", "handshake", "counter", "tally"
FAULTS = (
    "none",
    "early flag",
    "no wait",
    "no flush",
    "no signal",
    "early load",
    "shared line",
    "one short",
)


def relay(way, fault="none", backwards=False, cores=3, **keys):
    case = kernel_case(
        "polling",
        [
            arg("x", "float32", 3 * 64),
            arg("zeros", "int32", 16 * cores, values=[0], inout=True),
            arg("z", "float32", 3 * 64, output=True),
        ],
        struct={"file": str(KERNELS / "polling.cpp"), "name": "Tiling"},
        reference=f"{KERNELS}/reference.py:relayed",
        vars={"cores": cores, "rounds": 3, "way": WAYS.index(way), "fault": FAULTS.index(fault)},
        workspace_bytes=3 * 256 * cores,
        tiling={"blockDim": cores, "backwards": int(backwards)},
        **keys,
    )
    return tiletune.verify(case)


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_a_sound_relay_passes(way, backwards):
    result = relay(way, backwards=backwards)
    assert {each.code for each in result.findings} <= {"weak-check"}  # the flags are masked
    assert result.checked == "full"
    assert any("the time that they wait is not predicted" in each for each in result.notes)


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize(
    ("way", "fault"),
    [
        *[(way, "early flag") for way in ("scalar", "copy", "counter")],
        *[(way, "early load") for way in ("scalar", "handshake")],
        ("copy", "no wait"),
        ("tally", "one short"),
        ("scalar", "no flush"),
    ],
)
def test_what_a_poll_does_not_order_is_a_race(way, fault, backwards):
    assert "race" in codes(relay(way, fault, backwards))


def test_flags_of_two_cores_may_not_share_a_cache_line():
    assert "core-overlap" in codes(relay("scalar", "shared line"))


def test_a_poll_that_nobody_answers_hangs():
    result = relay("scalar", "no signal")
    assert codes(result) == {"sync"}
    assert marked("polling", "poll") in cited(result, "sync")
    assert codes(relay("handshake", "no signal", time_limit=2)) == {"sync"}


def test_a_block_can_wait_for_a_later_one_only_while_a_core_is_free():
    assert relay("scalar", backwards=True, cores=48).ok
    assert codes(relay("scalar", backwards=True, cores=49)) == {"sync"}
