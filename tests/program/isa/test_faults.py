"""Faulty uses of basic calls, each beside a sound twin."""

from types import SimpleNamespace

import numpy as np
import pytest

from tests.support import run_kernel
from tiletune.emulator.batched import run_batched
from tiletune.emulator.plain import run_plain
from tiletune.ground.dtypes import float16, float32, int16, int32, int64, uint8, uint32
from tiletune.program.builder import build
from tiletune.program.isa.copies import DataCopyExtParams, DataCopyPadParams
from tiletune.program.isa.lanes import BinaryRepeatParams as Binary
from tiletune.program.isa.lanes import UnaryRepeatParams as Unary
from tiletune.program.memory import Tensor

N = 512
TENSORS = [Tensor("x", float32, (N,)), Tensor("y", float32, (N,), "output")]
TWINS = {}


def around(body, fault):
    """Loads x into `a`, runs the body, and stores `a`. `b` starts as ones."""

    def kernel(core):
        a, b, c = (core.TBuf(name, 4 * N).Get(float32) for name in "abc")
        x = core.GlobalTensor("x")
        core.DataCopy(a, x, N)
        core.Duplicate(b, 1, N)
        core.PipeBarrier("ALL")
        body(core, SimpleNamespace(a=a, b=b, c=c, x=x), fault)
        core.PipeBarrier("ALL")
        core.DataCopy(core.GlobalTensor("y"), a, N)

    return kernel


def gives(expected, **options):
    """The faulty twin has these findings, each as "severity code"."""
    return lambda body: TWINS.setdefault(body.__name__, (body, expected, options))


@gives("warning register-left-set")
def mask_left(core, t, fault):
    core.SetVectorMask(5) if fault else core.Abs(t.a, t.a, 5, 1, Unary())


@gives("warning register-left-set")
def counter_mode_left(core, t, fault):
    core.SetMaskCount()
    if not fault:
        core.Abs(t.a, t.a, 8)


@gives("error param-range")
def length_in_counter_mode(core, t, fault):
    core.SetMaskCount()
    core.Abs(t.a, t.a, 64 if fault else (64, 0), 1, Unary())
    core.SetMaskNorm()


@gives("error param-range, warning param-range")
def brcb_resets_the_count(core, t, fault):
    core.SetMaskCount()
    core.SetVectorMask(64)
    bits = t.c.ReinterpretCast(uint8)
    core.Brcb(t.c, t.b, 1) if fault else core.Compare(bits, t.b, 0, "LT", None, 1)
    core.Abs(t.a, t.a, None, 1, Unary())
    core.SetMaskNorm()
    core.ResetMask()


@gives("error uninitialized")
def gather_mask_clears_the_mask(core, t, fault):
    core.GatherMask(t.c[64], t.b, 1, 32, 64, 1)
    if not fault:
        core.ResetMask()
    core.Abs(t.c, t.b, None, 1, Unary())
    core.Abs(t.a, t.c, 64)


@gives("error uninitialized")
def work_is_left_undefined(core, t, fault):
    core.ReduceRepeats("Sum", t.c, t.a, 64, 8, work=t.a if fault else t.b)


@gives("error ub-overflow")
def an_index_needs_more_work(core, t, fault):
    core.Reduce("Max", t.c, t.a, N, index=fault, work=core.TBuf("work", 64).Get(float32))


@gives("error race")
def work_lies_in_a_later_repeat(core, t, fault):
    core.Reduce("Min", t.c, t.b, N, work=t.b[64 * fault])


@gives("error race")
def a_direct_maximum_has_no_flags(core, t, fault):
    core.Reduce("Max", t.a, t.b, 40, index=fault, work=t.c)
    core.DataCopy(core.GlobalTensor("y"), t.a, 8)


@gives("error misaligned")
def value_and_index_need_their_boundary(core, t, fault):
    core.WholeReduce("Max", t.c[1], t.b, 64, 1, order="VALUE_INDEX" if fault else "ONLY_VALUE")


@gives("error misaligned")
def pair_sums_need_a_block(core, t, fault):
    core.PairReduceSum(t.c[4 if fault else 8], t.b, 1, 64)


@gives("error misaligned")
def block_results_drift_off_their_boundary(core, t, fault):
    for n in core.loop(4):
        core.BlockReduce("Sum", t.c[n * (4 if fault else 8)], t.b, 1, 32)


@gives("warning race")
def reduction_in_place(core, t, fault):
    core.WholeReduce("Sum", t.b if fault else t.c, t.b, 64, 4)


@gives("warning race")
def widening_in_place(core, t, fault):
    halves = t.b.ReinterpretCast(float16)
    core.Cast(*((t.b, halves) if fault else (halves, t.b)), "NONE", 64)


@gives("error race")
def accumulating_by_another_call(core, t, fault):
    name = "MulAddDst" if fault else "Add"
    core.Elementwise(name, (t.b, t.a, t.a if fault else t.b), (64, 4, Binary(1, 1, 1, 0, 8, 0)))


@gives("error race")
def accumulating_through_src0(core, t, fault):
    if fault:
        core.Add(t.b, t.b, t.b[64], 64, 4, Binary(1, 1, 1, 0, 0, 8))
    else:
        core.Add(t.b, t.b[64], t.b, 64, 4, Binary(1, 1, 1, 0, 8, 0))


@gives("error race")
def repeats_in_place_that_overlap(core, t, fault):
    stride = 4 if fault else 8
    core.Abs(t.b, t.b, 64, 4, Unary(1, 1, stride, stride))


@gives("error race")
def overlap_on_a_middle_pass_only(core, t, fault):
    for n in core.loop(7):
        core.Abs(t.b[64 * n], t.b[200 if fault else 192], 64)


@gives("error race")
def transpose_half_in_place(core, t, fault):
    halves = t.b.ReinterpretCast(float16)
    core.Transpose(halves[128 * fault], halves)


@gives("error race")
def gather_reaches_its_destination(core, t, fault):
    core.CreateVecIndex(t.c.ReinterpretCast(int32), 0, 128, step=4)
    core.Gather(t.a[64 if fault else 128], t.a, t.c.ReinterpretCast(uint32), 0, 128)


@gives("error misaligned")
def gather_base_splits_an_element(core, t, fault):
    core.Duplicate(t.c, 0, 64)
    core.Gather(t.a, t.b, t.c.ReinterpretCast(uint32), 2 if fault else 4, 64)


@gives("error param-range")
def select_mode_of_another_form(core, t, fault):
    core.Select(t.a, t.b.ReinterpretCast(uint8), t.a, t.b, 1 if fault else 2, 64)


@gives("warning ub-overflow")
def select_needs_the_top_of_the_ub(core, t, fault):
    core.TBuf("rest", 188416 - 12 * N + 32)
    core.Select(t.a, t.b.ReinterpretCast(uint8), t.a, t.b, 2 * fault, 64)


@gives("error ub-overflow")
def select_overwrites_its_own_source(core, t, fault):
    high = core.TBuf("high", 512, 188416 - 256).Get(float32)
    core.Duplicate(high, 1, 128)
    core.Select(t.a, t.b.ReinterpretCast(uint8), high, 0, 1, 65 if fault else 64)


@gives("error race", auto_sync=False)
def select_reads_its_bits_before_its_barrier(core, t, fault):
    bits = t.c.ReinterpretCast(uint8)
    core.Compare(bits, t.a, t.b, "LT", 64)
    core.Select(t.a, bits, t.a, t.b, 0 if fault else 2, 64)


@gives("error race", auto_sync=False)
def no_barrier_after_a_ragged_index(core, t, fault):
    core.CreateVecIndex(t.c, 0, 100 if fault else 128)
    core.Abs(t.a, t.c, 100)


@gives("error param-range")
def index_with_a_short_mask(core, t, fault):
    core.CreateVecIndex(t.a[8], 0, 5 if fault else (0b11111, 0), 1, Unary())


@gives("error param-range")
def shift_by_a_number_from_data(core, t, fault):
    words = t.c.ReinterpretCast(int16)
    core.Duplicate(words, 17 if fault else 16, 16)
    core.Elementwise("ShiftRight", (words, words), (16,), core.GetValue(words))


@gives("error param-range")
def wide_padding(core, t, fault):
    wide, pad = [each.ReinterpretCast(int64) for each in (t.c, t.x)], (True, 0, 1, int(fault))
    core.DataCopyPad(*wide, DataCopyExtParams(1, 24), DataCopyPadParams(*pad))


@gives("warning misaligned")
def gm_address_splits_an_element(core, t, fault):
    core.DataCopy(t.c, t.x.ReinterpretCast(uint8)[2 if fault else 4].ReinterpretCast(float32), 8)


@pytest.mark.parametrize("name", TWINS)
def test_the_fault_is_found_and_its_twin_is_clean(name):
    body, expected, options = TWINS[name]
    assert run_kernel(around(body, False), TENSORS, **options)[1] == []
    _, findings = run_kernel(around(body, True), TENSORS, **options)
    assert {f"{each.severity} {each.code}" for each in findings} == {*expected.split(", ")}


def shrinking_mask(core, t):
    core.Adds(t.a, t.a, 1, None, 1, Unary())
    core.Abs(t.b, t.b, 8, 1, Unary())


def changing_scale(core, t):
    halves = t.c.ReinterpretCast(float16)
    core.Duplicate(t.b.ReinterpretCast(int32), 1, 8)
    core.Cast(halves, t.b.ReinterpretCast(int32), "NONE", 8)
    core.Elementwise("Axpy", (t.a, halves), (8,), 1)
    core.SetDeqScale(4)


def changing_padding(core, t):
    core.PipeBarrier("ALL")
    core.DataCopyPad(t.c, t.x, DataCopyExtParams(1, 4), DataCopyPadParams(False, 0, 7))
    core.PipeBarrier("ALL")
    core.Add(t.a, t.a, t.c, 8)
    core.SetPadValue(4)


@pytest.mark.parametrize("in_routine", [False, True])
@pytest.mark.parametrize(
    ("step", "position", "gain"),
    [(shrinking_mask, 8, 1), (changing_scale, 0, 1 + 5 * 4), (changing_padding, 1, 1 + 5 * 4)],
)
def test_registers_carry_from_pass_to_pass(step, position, gain, in_routine):
    def body(core, t, _):
        core.SetDeqScale(1)
        core.SetPadValue(1)
        for _ in core.loop(2):
            for _ in core.loop(3):
                core.call(lambda _: step(core, t), None) if in_routine else step(core, t)

    outputs, findings = run_kernel(around(body, False), TENSORS)
    assert findings == []
    assert outputs["y"][position] == position + gain
    unrolled, _ = run_kernel(around(body, False), TENSORS, unroll=True)
    assert np.array_equal(outputs["y"], unrolled["y"])


def test_a_loop_that_sets_its_own_registers_is_recorded_once():
    def body(core, t, _):
        for _ in core.loop(100):
            core.DataCopyPad(t.c, t.x, DataCopyExtParams(1, 4), DataCopyPadParams(True, 0, 7, 1))
            core.Abs(t.b, t.b, 8, 1, Unary())

    assert [site.runs for site in build(around(body, False), TENSORS).sites].count(100) == 2


def test_a_register_left_set_is_cited_at_the_line_that_set_it():
    (found,) = run_kernel(around(TWINS["mask_left"][0], True), TENSORS)[1]
    assert f"test_faults.py:{TWINS['mask_left'][0].__code__.co_firstlineno + 2})" in found.where[0]


def test_the_fast_emulator_serves_calls_with_work_buffers_and_flags():
    tensors = [Tensor("x", float32, (12, 200)), Tensor("y", float32, (12, 200), "output")]

    def kernel(core):
        row, work, result = (core.TBuf(name, 1024).Get(float32) for name in "abc")
        for n in core.tiles(4):
            start = (4 * core.GetBlockIdx() + n) * 200
            core.DataCopy(row, core.GlobalTensor("x")[start], 200)
            core.PipeBarrier("ALL")
            core.Reduce("Max", result, row, 200, index=True, work=work)
            core.ReduceRepeats("Sum", result[8], row, (0b101, 0), 3, work=work)
            core.Reduce("Sum", result[9], row, 200)
            for position in (0, 8, 9):
                core.Adds(row, row, core.GetValue(result, position), 200)
            core.CreateVecIndex(work, 0, 200)
            core.Select(row, work.ReinterpretCast(uint8), row, 0, 1, 200)
            core.PipeBarrier("ALL")
            core.DataCopy(core.GlobalTensor("y")[start], row, 200)
            core.PipeBarrier("ALL")

    program = build(kernel, tensors, 3)
    inputs = {"x": np.random.default_rng(0).standard_normal((12, 200), np.float32)}
    plain, findings = run_plain(program, inputs)
    assert findings == []
    assert np.array_equal(run_batched(program, inputs)[tensors[1]].values, plain[tensors[1]].values)


def test_a_multiply_add_rounds_its_product_first():
    def body(core, t, _):
        total, factor = t.b.ReinterpretCast(float16), t.c.ReinterpretCast(float16)
        core.Duplicate(total, -(1 + 2**-9), 16)
        core.Duplicate(factor, 1 + 2**-10, 16)
        core.Elementwise("Axpy", (total, factor), (16,), 1 + 2**-10)
        core.Cast(t.a, total, "NONE", 16)

    outputs, findings = run_kernel(around(body, False), TENSORS)
    assert (findings, outputs["y"][0]) == ([], 0)  # fused, it would be 2**-20


@pytest.mark.parametrize(("to", "source", "severity"), [(0, 8, "warning"), (8, 0, "error")])
def test_a_copy_within_the_ub_may_move_bytes_down_but_not_up(to, source, severity):
    def body(core, t, _):
        core.DataCopy(t.a[to], t.a[source], 64)

    _, findings = run_kernel(around(body, False), TENSORS)
    assert [(each.code, each.severity) for each in findings] == [("race", severity)]
