"""For each finding, a small kernel that trips it and a near twin that does not."""

import numpy as np
import pytest

from tests.support import codes, run_kernel
from tiletune.ground.dtypes import float32
from tiletune.ground.findings import Refusal
from tiletune.program.isa.copies import DataCopyExtParams, DataCopyParams
from tiletune.program.isa.lanes import UnaryRepeatParams
from tiletune.program.memory import Tensor

N = 512
X, Y = Tensor("x", float32, (N,)), Tensor("y", float32, (N,), "output")
DOUBLED = {"y": 2 * np.arange(N, dtype=np.float32)}


def doubling(
    tile=64,
    buffer=64,
    shift=0,
    loaded=None,
    stored=None,
    tiles=None,
    factor=2,
    start=0,
    leak=False,
    buffers=2,
):
    def kernel(core):
        x, y = core.GlobalTensor("x"), core.GlobalTensor("y")
        que_in = core.TQue("in", "VECIN", buffers, 4 * buffer)
        que_out = core.TQue("out", "VECOUT", buffers, 4 * buffer)
        share = N // core.GetBlockNum()
        for i in core.tiles(tiles or share // tile):
            offset = core.GetBlockIdx() * share + i * tile
            a = que_in.AllocTensor(float32)
            core.DataCopy(a[start], x[offset + shift], loaded or tile)
            que_in.EnQue(a)
            a, b = que_in.DeQue(float32), que_out.AllocTensor(float32)
            core.Muls(b, a[start], factor, tile)
            que_out.EnQue(b)
            if not leak:
                que_in.FreeTensor(a)
            b = que_out.DeQue(float32)
            core.DataCopy(y[stored(offset) if stored else offset], b, tile)
            que_out.FreeTensor(b)

    return kernel


def found(kernel, tensors=(X, Y), expected=DOUBLED, **options):
    return run_kernel(kernel, tensors, None, expected, **options)[1]


@pytest.mark.parametrize(
    ("code", "fault", "twin"),
    [
        ("ub-overflow", {"buffer": 56}, {"buffer": 64}),
        ("ub-overflow", {"buffer": 12296}, {"buffer": 12288}),
        ("gm-out-of-bounds", {"shift": 8}, {"shift": 0}),
        ("gm-out-of-bounds", {"shift": -8}, {"shift": 0}),
        ("misaligned", {"buffer": 72, "start": 4}, {"buffer": 72, "start": 8}),
        ("param-range", {"buffers": 9, "tile": 16}, {"buffers": 8, "tile": 16}),
        ("uninitialized", {"loaded": 63}, {"loaded": 64}),
        ("unwritten-output", {"tiles": 3}, {"tiles": 4}),
        ("core-overlap", {"stored": lambda at: at % 256}, {"stored": lambda at: at % 512}),
        ("wrong-result", {"factor": 2.001}, {"factor": 2}),
        ("queue-misuse", {"leak": True}, {"leak": False}),
    ],
)
def test_fault_in_a_queue_kernel(code, fault, twin):
    assert code in codes(found(doubling(**fault), block_dim=2))
    assert found(doubling(**twin), block_dim=2) == []


def flagged(omit=None, extra=None, tiles=8):
    def kernel(core):
        x, y = core.GlobalTensor("x"), core.GlobalTensor("y")
        a, b = (core.TBuf(name, 4 * N).Get(float32) for name in "ab")
        tile = N // tiles

        def order(event):
            if event != omit:
                core.SetWaitFlag(event)

        for i in core.tiles(tiles):
            core.DataCopy(a, x[i * tile], tile)
            order("MTE2_V")
            core.Adds(b, a, 0, tile)
            if omit != "V":
                core.PipeBarrier("V")
            core.Add(b, b, a, tile)
            order("V_MTE2")
            order("V_MTE3")
            core.DataCopy(y[i * tile], b, tile)
            order("MTE3_V")
        if extra:
            extra(core)

    return kernel


@pytest.mark.parametrize("event", ["MTE2_V", "V_MTE2", "V_MTE3", "MTE3_V"])
def test_missing_flag_is_a_race_though_the_values_are_right(event):
    findings = found(flagged(event))
    assert codes(findings) == {"race"}
    assert any(event in each.fix and len(each.where) == 2 for each in findings)
    assert found(flagged(), auto_sync=False) == []


def test_flag_for_reuse_matters_only_from_the_second_tile():
    assert found(flagged("MTE3_V", tiles=1)) == []
    assert codes(found(flagged("MTE3_V", tiles=2))) == {"race"}


def test_auto_sync_supplies_the_vector_barrier():
    assert codes(found(flagged("V"), auto_sync=False)) == {"race"}
    assert found(flagged("V"), auto_sync=True) == []


@pytest.mark.parametrize(
    ("chain", "expected"), [(["MTE2_V", "V_MTE3"], set()), (["V_MTE3", "MTE2_V"], {"race"})]
)
def test_order_is_transitive(chain, expected):
    def kernel(core):
        a = core.TBuf("a", 4 * N).Get(float32)
        core.DataCopy(a, core.GlobalTensor("x"), N)
        for event in chain:
            core.SetWaitFlag(event)
        core.DataCopy(core.GlobalTensor("y"), a, N)

    assert codes(found(kernel, expected={})) == expected


@pytest.mark.parametrize(
    "unpaired",
    [
        lambda core: core.WaitFlag("MTE2_V", 1),
        lambda core: core.SetFlag("MTE2_V", 1),
        lambda core: [core.SetFlag("S_V"), core.SetWaitFlag("S_V"), core.WaitFlag("S_V")],
        lambda core: [core.SetFlag("S_V", 0), core.WaitFlag("S_V", 1)],
    ],
)
def test_unpaired_flag(unpaired):
    assert codes(found(flagged(extra=unpaired))) == {"sync"}
    assert found(flagged(extra=lambda core: core.SetWaitFlag("S_V", 1))) == []


def with_scratch(call):
    return flagged(extra=lambda core: call(core, core.TBuf("big", 1 << 17).Get(float32)))


@pytest.mark.parametrize(
    ("code", "call", "bad", "good"),
    [
        ("narrowing", lambda c, t, n: c.Duplicate(t, 0, 64, n, UnaryRepeatParams()), 256, 255),
        ("param-range", lambda c, t, n: c.Duplicate(t, 0, n, 1, UnaryRepeatParams()), 65, 64),
        (
            "param-range",
            lambda c, t, n: c.DataCopyPad(t, c.GlobalTensor("x"), DataCopyExtParams(1, n)),
            6,
            8,
        ),
        ("param-range", lambda c, t, n: c.SetWaitFlag("V_S", n), 8, 5),
        ("race", lambda c, t, n: c.Abs(t[n], t, 256), 8, 256),
        ("race", lambda c, t, n: c.DataCopy(t[n], t, 256), 8, 256),
        (
            "uninitialized",
            lambda c, t, n: [c.Duplicate(t, 0, 8), c.GetValue(t, c.GetValue(t, n))],
            8,
            7,
        ),
    ],
)
def test_fault_in_one_call(code, call, bad, good):
    assert codes(found(with_scratch(lambda core, t: call(core, t, bad)))) == {code}
    assert found(with_scratch(lambda core, t: call(core, t, good))) == []


@pytest.mark.parametrize(("bursts", "severity"), [(1, "warning"), (2, "error")])
def test_narrowing_is_an_error_only_where_it_has_an_effect(bursts, severity):
    call = with_scratch(
        lambda core, t: core.DataCopy(t, t[64], DataCopyParams(bursts, 1, 65536, 0))
    )
    assert [(each.code, each.severity) for each in found(call)] == [("narrowing", severity)]


@pytest.mark.parametrize(
    "misuse",
    [
        lambda q, other, core: q.DeQue(float32),
        lambda q, other, core: [q.FreeTensor(t := q.AllocTensor(float32)), q.FreeTensor(t)],
        lambda q, other, core: other.FreeTensor(q.AllocTensor(float32)),
        lambda q, other, core: [q.EnQue(q.AllocTensor(float32)) for _ in "ab"],
    ],
)
def test_queue_call_in_the_wrong_state(misuse):
    def extra(core):
        misuse(*(core.TQue(name, "VECIN", 2, 32) for name in "qr"), core)

    assert codes(found(flagged(extra=extra))) == {"queue-misuse"}


def test_launch_limits_and_division_by_zero():
    with pytest.raises(Refusal, match="launch"):
        found(doubling(), block_dim=0)
    with pytest.raises(Refusal, match="div-by-zero"):
        found(doubling(tile=0))

    def with_barrier(core):
        doubling(tile=8)(core)
        core.SyncAll()

    assert found(doubling(tile=8), block_dim=64) == []
    assert codes(found(with_barrier, block_dim=64)) == {"launch"}
    assert found(with_barrier, block_dim=32) == []
    assert codes(
        found(lambda core: core.GetBlockIdx() < 1 and core.SyncAll(), [X], block_dim=2)
    ) == {"sync"}


@pytest.mark.parametrize(("barrier", "expected"), [("SyncAll", set()), (None, {"race"})])
def test_reading_another_cores_result_needs_a_barrier(barrier, expected):
    def kernel(core):
        x, y, scratch = map(core.GlobalTensor, ("x", "y", "scratch"))
        a, mine = core.TBuf("a", 4 * N).Get(float32), core.GetBlockIdx() * 256
        for dst, src in ((scratch[mine], x[mine]), (y[mine], scratch[256 - mine])):
            core.DataCopy(a, src, 256)
            core.PipeBarrier("ALL")
            core.DataCopy(dst, a, 256)
            core.SyncAll() if barrier else core.PipeBarrier("ALL")

    tensors = X, Y, Tensor("scratch", float32, (N,), "workspace")
    swapped = {"y": np.roll(np.arange(N, dtype=np.float32), 256)}
    assert codes(found(kernel, tensors, swapped, block_dim=2)) - {"uninitialized"} == expected


@pytest.mark.parametrize(("each", "expected"), [(8, {"core-overlap"}), (16, set())])
def test_scalar_stores_of_two_cores_into_one_cache_line(each, expected):
    def kernel(core):
        for n in core.loop(each):
            core.SetValue(core.GlobalTensor("y"), core.GetBlockIdx() * each + n, 1)

    assert (
        codes(found(kernel, [Tensor("y", float32, (2 * each,), "output")], {}, block_dim=2))
        == expected
    )


def test_a_finding_names_the_first_core_and_tile_that_trip_it():
    (fault, *_) = found(doubling(shift=8), block_dim=2)
    assert fault.message == "the kernel reads up to 32 B past the end of x, which has 2048 B"
    assert fault.where[0].startswith("core 1, tile 3, load of 1 x 256 B (test_findings.py:")
