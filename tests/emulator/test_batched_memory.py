"""The fast emulator equals the plain one, or else doubts."""

import random

import numpy as np
import pytest

from tests.support import CHIP, codes, run_kernel
from tiletune.checks import check
from tiletune.emulator import batched
from tiletune.emulator.independence import Doubt
from tiletune.emulator.plain import run_plain
from tiletune.ground.dtypes import bfloat16, float16, float32, int32
from tiletune.program.builder import build
from tiletune.program.isa.lanes import UnaryRepeatParams
from tiletune.program.isa.scalar_loops import Rounding, turns
from tiletune.program.memory import Tensor
from tiletune.program.tensors import Rows

CORES, PLANES, COUNT, ROWS, WIDTH = 3, 3, 12, 6, 32


def both(kernel, tensors, inputs, cores=CORES):
    """The fast emulator's bits, or None if it doubts; the plain one's, and its findings."""
    program = build(kernel, tensors, cores)
    assert check(program, CHIP) == []
    outputs, findings = run_plain(program, inputs)
    (plain,) = outputs.values()
    try:
        (fast,) = batched.run_batched(program, inputs).values()
    except Doubt:
        return None, plain, findings
    return fast.values.tobytes(), plain, findings


def scatter_inputs(seed, *, shared, highest):
    rng = np.random.default_rng(seed)
    index = rng.integers(0, highest, (1 if shared else CORES, COUNT), np.int32, endpoint=True)
    x, y = (rng.normal(size=(CORES, PLANES, n, WIDTH)).astype("f2") for n in (COUNT, ROWS))
    inputs = {"x": x, "index": np.resize(index, (CORES, COUNT)), "y": y}
    return inputs, [
        Tensor("x", float16, x.shape),
        Tensor("index", int32, (CORES, COUNT)),
        Tensor("y", float16, y.shape, "inout"),
    ]


def load(core, name, dtype, length, missing=0):
    local = core.TBuf(name, length * dtype.size).Get(dtype)
    core.DataCopy(local, core.GlobalTensor(name)[core.GetBlockIdx() * length], length - missing)
    return local


@pytest.mark.parametrize("seed", range(60))
def test_ub_writes_at_offsets_from_data(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(batched, "BATCH_BYTES", rng.choice([200, 10_000, 1 << 21]))
    step, plane_rows = rng.choice([WIDTH, WIDTH // 2]), rng.choice([ROWS, 1, 0])
    adds, missing = rng.random() < 0.6, rng.choice([0, 0, 0, WIDTH])
    inputs, tensors = scatter_inputs(seed, shared=rng.random() < 0.6, highest=ROWS - 1)
    inputs["index"], tensors[1] = (
        np.pad(inputs["index"], ((0, 0), (0, 4))),
        Tensor("index", int32, (CORES, 16)),
    )

    def kernel(core):
        x = load(core, "x", float16, PLANES * COUNT * WIDTH, missing)
        index, y = load(core, "index", int32, 16), load(core, "y", float16, PLANES * ROWS * WIDTH)
        core.PipeBarrier("ALL")
        for plane in core.loop(PLANES):
            for j in core.loop(COUNT):
                row = y[plane * plane_rows * WIDTH][core.GetValue(index, j) * step]
                addend = x[(plane * COUNT + j) * WIDTH]
                core.Add(row, row, addend, WIDTH) if adds else core.Abs(row, addend, WIDTH)
        core.PipeBarrier("ALL")
        length = PLANES * ROWS * WIDTH
        core.DataCopy(core.GlobalTensor("y")[core.GetBlockIdx() * length], y, length)

    fast, plain, findings = both(kernel, tensors, inputs)
    assert findings == []
    assert (plain.undefined is not None) == bool(missing)
    assert fast == (None if missing else plain.values.tobytes())


@pytest.mark.parametrize("seed", range(60))
def test_atomic_float_additions_keep_each_cores_order(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(batched, "BATCH_BYTES", rng.choice([200, 3000, 10_000, 1 << 21]))
    monkeypatch.setattr("tiletune.emulator.scatter._TURN_ELEMENTS", rng.choice([1, 1024]))
    periods, step = [rng.choice([1, 1, 2]) for _ in "ab"], rng.choice([WIDTH, 5])
    inputs, tensors = scatter_inputs(seed, shared=rng.random() < 0.5, highest=2)

    def kernel(core):
        number, x = core.GetBlockIdx(), load(core, "x", float16, PLANES * COUNT * WIDTH)
        y = core.GlobalTensor("y")[number * PLANES * ROWS * WIDTH]
        core.PipeBarrier("ALL")
        core.SetAtomicAdd(float16)
        for plane in core.loop(PLANES, period=periods[0]):
            for j in core.loop(COUNT, period=periods[1]):
                index = core.GetValue(core.GlobalTensor("index"), number * COUNT + j)
                core.DataCopy(y[index * step], x[(plane * COUNT + j) * WIDTH], WIDTH)
        core.SetAtomicNone()

    fast, plain, findings = both(kernel, tensors, inputs)
    assert (findings, fast) == ([], plain.values.tobytes())


@pytest.mark.parametrize(
    ("load_step", "store_step", "is_batched"), [(8, 8, True), (0, 0, False), (8, 0, False)]
)
def test_an_update_in_place_is_batched_only_tile_by_tile(load_step, store_step, is_batched):
    def kernel(core):
        y, tile = core.GlobalTensor("y"), core.TBuf("tile", 32).Get(float32)
        for i in core.tiles(4):
            core.DataCopy(tile, y[i * load_step], 8)
            core.PipeBarrier("ALL")
            core.Adds(tile, tile, 1, 8)
            core.PipeBarrier("ALL")
            core.DataCopy(y[i * store_step], tile, 8)
            core.PipeBarrier("ALL")

    tensors, inputs = [Tensor("y", float32, (32,), "inout")], {"y": np.arange(32, dtype="f4")}
    fast, plain, _ = both(kernel, tensors, inputs, 1)
    assert fast == (plain.values.tobytes() if is_batched else None)


def test_a_store_that_may_overtake_the_load_of_its_bytes_is_a_race():
    def kernel(core):
        y, queue = core.GlobalTensor("y"), core.TQue("queue", "VECIN", 2, 32)
        loaded, filled = queue.AllocTensor(float32), queue.AllocTensor(float32)
        core.Duplicate(filled, 1, 8)
        core.SetWaitFlag("V_MTE3")
        core.DataCopy(loaded, y, 8)
        core.DataCopy(y, filled, 8)
        queue.FreeTensor(loaded)
        queue.FreeTensor(filled)

    assert codes(run_kernel(kernel, [Tensor("y", float32, (8,), "inout")])[1]) == {"race"}


@pytest.mark.parametrize("scale", [1, 1e-38])
@pytest.mark.parametrize("rounding", [None, Rounding(bfloat16), Rounding(bfloat16, flushes=True)])
@pytest.mark.parametrize("given_as", ["f4", bfloat16.numpy])
def test_a_scalar_scatter_add_equals_a_loop_over_its_elements(scale, rounding, given_as):
    rng = np.random.default_rng(0)
    x, y = ((scale * rng.normal(size=(2, n))).astype(given_as).astype("f4") for n in (40, 8))
    index, expected = rng.integers(0, 8, 40, np.int32), y.copy()
    for j, place in enumerate(index):
        sums = expected[:, place] + x[:, j]
        expected[:, place] = rounding(sums) if rounding else sums

    def kernel(core):
        rows = [
            Rows(load(core, name, float32, 2 * n), 2, n, n) for name, n in (("y", 8), ("x", 40))
        ]
        core.ScalarScatterAdd(*rows, load(core, "index", int32, 40), rounding)
        core.DataCopy(core.GlobalTensor("y"), rows[0].start, 16)

    tensors = [Tensor("x", float32, x.shape), Tensor("index", int32, index.shape)]
    tensors.append(Tensor("y", float32, y.shape, "inout"))
    assert run_kernel(kernel, tensors, {"x": x, "y": y, "index": index}, {"y": expected})[1] == []


def test_turns_visit_no_place_twice_and_keep_the_order():
    assert [each.tolist() for each in turns(np.array([7, 3, 7, 7, 3, 1]))] == [
        [0, 1, 5],
        [2, 4],
        [3],
    ]


@pytest.mark.parametrize("seed", range(150))
def test_runs_that_overwrite_each_other_in_part(seed, monkeypatch):
    """Whole runs are only noted at first, so this mixes them with every other kind of access."""
    rng = random.Random(seed)
    monkeypatch.setattr(batched, "BATCH_BYTES", rng.choice([200, 3000, 1 << 21]))
    script = [
        (rng.choice("lsacdgr"), *(8 * rng.randrange(4) for _ in "ab"), 8 * rng.randint(1, 4))
        for _ in range(8)
    ]

    def step(core, ub, x, kind, to, source, length):
        dst, src = ub[to], ub[64 + source]
        if kind in "ls":  # a load of this tile's own, or one that all tiles share
            core.DataCopy(src, (x if kind == "l" else core.GlobalTensor("x"))[to], length)
        elif kind == "a":
            core.Add(dst, dst, src, length)
        elif kind == "c":
            core.DataCopy(src, dst, length)
        elif kind == "d":
            core.Duplicate(dst, core.GetValue(src, 3), length)
        elif kind == "g":
            core.Adds(src, dst, 1, 4, 2, UnaryRepeatParams(1, 1, 1, 2))
        else:
            for i in core.loop(3):
                core.Adds(dst[8 * i], src[8 * i], i, 8)
        core.PipeBarrier("ALL")

    def kernel(core):
        ub = core.TBuf("ub", 512).Get(int32)
        for i in core.tiles(4):
            first = (4 * core.GetBlockIdx() + i) * 128
            core.DataCopy(ub, core.GlobalTensor("x")[first], 128)
            core.PipeBarrier("ALL")
            for line in script:
                step(core, ub, core.GlobalTensor("x")[first], *line)
            core.DataCopy(core.GlobalTensor("y")[first], ub, 128)
            core.PipeBarrier("ALL")

    x = np.random.default_rng(seed).integers(0, 1000, CORES * 512, np.int32)
    tensors = [Tensor("x", int32, x.shape), Tensor("y", int32, x.shape, "output")]
    fast, plain, findings = both(kernel, tensors, {"x": x})
    assert (findings, fast) == ([], plain.values.tobytes())
