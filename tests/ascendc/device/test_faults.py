"""Each kind of fault, planted in a compiled kernel, is named at its line."""

import re
from dataclasses import replace

import pytest

import tiletune
from tests.ascendc.support import KERNELS, arg, cited, kernel_case, marked, needs_compiler
from tests.support import ROOT, codes
from tiletune.ascendc.device import child

pytestmark = needs_compiler

_ENUM = re.search(r"enum Fault \{(.*?)\}", (KERNELS / "faults.cpp").read_text(), re.S)[1]
FAULTS = re.findall(r"\w+", _ENUM)


def verify(fault, n=3001, cores=3, tile=256, time_limit=20, **fields):
    tiling = {"blockDim": cores, "perCore": -(-n // max(cores, 1)), "tile": tile, "length": n}
    case = kernel_case(
        "faults",
        [arg("x", "float16", n), arg("z", "float16", n, output=True)],
        struct=str(KERNELS / "faults.cpp"),
        reference=f"{KERNELS}/reference.py:double",
        time_limit=time_limit,
        tiling=tiling | {"fault": FAULTS.index(fault)} | fields,
    )
    return tiletune.verify(case, static=n > 1 << 30)


ONE_TILE = {"n": 256, "cores": 1}
LONG_TILE = {"n": 300 * 128, "cores": 1, "tile": 300 * 128}
HUGE = {"cores": 48, "tile": 48000}


@pytest.mark.parametrize(
    ("fault", "options", "code", "mark"),
    [
        ("SMALL_BUFFER", {}, "ub-overflow", "load"),
        ("TAIL_READ", {}, "gm-out-of-bounds", "padded load"),
        ("TAIL_DROPPED", {}, "unwritten-output", None),
        ("TAIL_STORE", {}, "core-overlap", "padded store"),
        ("REPEAT_WRAPS", LONG_TILE, "narrowing", "repeats"),
        ("REPEAT_CAST", LONG_TILE, "uninitialized", "store"),
        ("STRIDE_WRAPS", LONG_TILE, "narrowing", "stride"),
        ("OFFSET_WRAPS", {"n": 4_400_000_000, **HUGE}, "narrowing", "store"),
        ("SIGNED_OFFSET_WRAPS", {"n": 2_200_000_000, **HUGE}, "narrowing", "load"),
        ("NONE", {"cores": 0}, "launch", None),
        ("NONE", {"tilingKey": 3}, "launch", None),
        ("NONE", {"tile": 0}, "div-by-zero", "division"),
        ("NONE", {"tile": (1 << 32) + 256}, "narrowing", None),
        ("NO_MTE3_V", {}, "race", "multiply"),
        ("NO_MTE3_MTE2", {}, "race", "load"),
        ("LONE_WAIT", {}, "sync", "lone wait"),
        ("EMPTY_DEQUE", {}, "queue-misuse", "empty queue"),
        ("NO_INIT_BUFFER", {}, "crash", "no buffer"),
        ("STRAY_POINTER", {}, "crash", "stray pointer"),
        ("ENDLESS_RECURSION", {}, "crash", "recursion"),
        ("FAILED_ASSERT", {}, "crash", "assertion"),
        ("ENDLESS_LOOP", {"time_limit": 0.1}, "timeout", "endless"),
        ("UNSUPPORTED", {}, "unsupported-call", "unsupported"),
    ],
)
def test_a_planted_fault_is_named(fault, options, code, mark):
    result = verify(fault, **options)
    assert code in codes(result)
    assert mark is None or marked("faults", mark) in cited(result, code)


@pytest.mark.parametrize(("fault", "mark"), [("LEAK", "leak"), ("USE_AFTER_FREE", "after free")])
def test_a_queue_fault_with_no_effect_is_a_warning(fault, mark):
    result = verify(fault)
    assert (result.ok, result.checked) == (True, "full")
    assert marked("faults", mark) in cited(result, "queue-misuse")


@pytest.mark.parametrize(
    ("fault", "options"),
    [
        ("NONE", {}),
        ("NONE", {"tilingKey": 7}),
        ("NONE", {"n": 2_200_000_000, **HUGE}),
        ("TAIL_READ", {"n": 3072}),
        ("TAIL_DROPPED", {"n": 3072}),
        ("TAIL_STORE", {"n": 3072}),
        ("REPEAT_WRAPS", {"n": 255 * 128, "cores": 1, "tile": 255 * 128}),
        ("REPEAT_CAST", {"n": 255 * 128, "cores": 1, "tile": 255 * 128}),
        ("NO_MTE3_V", ONE_TILE),
        ("NO_MTE3_MTE2", ONE_TILE),
    ],
)
def test_its_near_twin_passes(fault, options):
    result = verify(fault, **options)
    assert (result.findings, result.kernel) == ([], "source")


@pytest.mark.parametrize("repeats", [256, 300])
def test_a_repeat_count_that_the_kernel_itself_cuts_is_pointed_at(repeats):
    result = verify("REPEAT_CAST", n=repeats * 128, cores=1, tile=repeats * 128)
    (hint,) = (each for each in result.findings if each.code == "narrowing")
    assert f"makes {repeats - 256} repeats, but {repeats} would" in hint.message
    assert marked("faults", "cast") in hint.where[0]


def test_no_cores_is_a_fault_of_the_launch_though_derive_divides_by_them():
    case = tiletune.load(ROOT / "specs" / "custom_add.yaml")[0]
    tiling = {"blockDim": 0, "tileLength": 256, "bufferNum": 2}
    assert codes(tiletune.plan(replace(case, tiling=tiling))) == {"launch"}


def test_a_missing_flag_shows_from_the_second_tile_on():
    (race,) = verify("NO_MTE3_V").findings
    assert "tile 0" in race.where[0] and "tile 1" in race.where[1]
    assert "outBuf" in race.message and "MTE3_V" in race.fix


def test_endless_calls_are_a_timeout_and_take_no_memory(monkeypatch):
    monkeypatch.setattr(child, "MAX_CALLS", 10_000)
    result = verify("ENDLESS_CALLS", time_limit=0.2)
    assert marked("faults", "endless calls") in cited(result, "timeout")
