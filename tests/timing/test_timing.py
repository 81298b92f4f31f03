"""The cost model: its accuracy, and that each effect pulls the right way."""

import pytest

import tiletune
from benchmarks.measured import measurements, predicted_us
from benchmarks.scores import scores
from tests.support import CHIP, case_of
from tiletune.ground.dtypes import float16
from tiletune.jobs.plan import make_plan
from tiletune.program.builder import build
from tiletune.program.isa.copies import DataCopyExtParams
from tiletune.program.isa.lanes import UnaryRepeatParams
from tiletune.program.memory import Tensor
from tiletune.timing import bound_us, predict
from tiletune.timing.demand import demand_shown


def test_accuracy_on_published_measurements():
    rows, timed = zip(*measurements(), strict=True)
    result = scores(rows, list(map(predicted_us, rows, timed)))
    assert (len(rows), result.groups) == (308, 53)
    assert result.median_error <= 0.10
    assert result.mean_error <= 0.15
    assert result.pairs_right >= 0.88 * result.pairs
    assert result.picks_right >= 48
    for row, (program, chip, warm, time_us, direct) in zip(rows, timed, strict=True):
        least_us = bound_us(demand_shown(program), {}, chip, warm, direct=direct)
        assert least_us < 1.05 * time_us, row.id


def add_us(length=1 << 24, cache="cold", **knobs):
    tiling = {"blockDim": 48, "tileLength": 8192, "bufferNum": 2} | knobs
    case = case_of(
        op="elementwise", function="add", dtype="fp16", shape=[length], cache=cache, tiling=tiling
    )
    return tiletune.plan(case).time_us


def test_memory_bound_tilings_do_not_tie():
    assert add_us(tileLength=4096, bufferNum=1) > 1.05 * add_us(tileLength=16384, bufferNum=1)
    assert add_us(tileLength=16384, bufferNum=1) > add_us(tileLength=16384)


def test_cache_launch_and_waves():
    assert add_us(cache="warm") < 0.8 * add_us()
    assert add_us(1 << 28, "warm") == add_us(1 << 28)  # too large to be in the L2
    assert add_us(4096, blockDim=2) < add_us(4096, blockDim=32)
    assert add_us(cache="warm", blockDim=49) > 1.15 * add_us(cache="warm")


def one_core_us(body):
    def kernel(core):
        local = core.TBuf("local", 1 << 17).Get(float16)
        for _ in core.loop(100):
            body(core, local, core.GlobalTensor("x"))

    return predict(build(kernel, [Tensor("x", float16, (1 << 20,))], auto_sync=False), CHIP).core_us


def test_latency_is_paid_only_by_whoever_waits():
    def load(core, local, x):
        core.DataCopy(local, x, 256)

    assert one_core_us(lambda *each: [load(*each), each[0].PipeBarrier("MTE2")]) > 4 * one_core_us(
        load
    )


def test_short_and_unaligned_bursts_cost_more():
    def loads_us(bursts, burst_bytes, gap_bytes):
        params = DataCopyExtParams(bursts, burst_bytes, gap_bytes)
        return one_core_us(lambda core, local, x: core.DataCopyPad(local, x, params))

    assert loads_us(16, 512, 32) < loads_us(16, 512, 2) < loads_us(2048, 4, 28)
    assert loads_us(16, 512, 32) < loads_us(256, 32, 32)


def test_bank_conflicts():
    def strided_us(stride):
        return one_core_us(
            lambda core, t, x: core.Abs(t[8192], t, 128, 64, UnaryRepeatParams(stride, 1, 1, 8))
        )

    def add_from_us(second):
        return one_core_us(lambda core, t, x: core.Add(t[32768], t, t[second], 8192))

    assert strided_us(144) == pytest.approx(8 * strided_us(145), rel=0.05)
    assert add_from_us(8192) == pytest.approx(2 * add_from_us(8192 + 128), rel=0.05)


def test_a_destination_that_accumulates_conflicts_as_a_source_does():
    def axpy_us(source):
        return one_core_us(
            lambda core, t, x: core.Elementwise("Axpy", [t, t[source]], (8192,), 2.0)
        )

    assert axpy_us(8192) > 1.3 * axpy_us(8192 + 128)


@pytest.mark.parametrize("shape", ["40000x33x40", "33x40000x7", "2000x2000x128"])
def test_extrapolation_over_thousands_of_tiles(shape):
    case = case_of(op="transpose", shape=shape, perm="102", dtype="fp32", tiling={"blockDim": 3})
    chosen = make_plan(case).chosen
    every_pass = predict(chosen.program, CHIP, extrapolate=False)
    assert chosen.time_us == pytest.approx(every_pass.time_us, rel=0.01)
