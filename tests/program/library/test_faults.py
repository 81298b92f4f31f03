"""Faults in the use of library calls. Each kernel is run with its fault, and without."""

import numpy as np
import pytest

from tests.support import CHIP, codes, run_kernel
from tiletune.emulator.batched import run_batched
from tiletune.ground.dtypes import float16, float32, int8, int16, int32, uint8
from tiletune.program.builder import build
from tiletune.program.isa.copies import DataCopyExtParams
from tiletune.program.library.call import GivenScratch
from tiletune.program.library.stack import STACK_END_ADDRESS
from tiletune.program.memory import Tensor
from tiletune.program.steps import steps_in
from tiletune.program.tensors import Rows
from tiletune.timing.costs import Costs

N = 256
X = np.linspace(-0.9, 0.9, N, dtype=np.float32)
TENSORS = [Tensor("x", float32, (N,)), Tensor("z", float32, (N,), "output")]
FAULTS = []


def outcome(body, **options):
    """`body` goes from a, which is x, to out, which is z and starts as 0. t is spare."""

    def kernel(core):
        a, out, t = [core.TBuf(name, 4 * N).Get(float32) for name in ("a", "out", "t")]
        core.DataCopy(a, core.GlobalTensor("x"), N)
        core.Duplicate(out, 0, N)
        core.PipeBarrier("ALL")
        body(core, out, a, t)
        core.PipeBarrier("ALL")
        core.DataCopy(core.GlobalTensor("z"), out, N)

    values, findings = run_kernel(kernel, TENSORS, {"x": X}, **options)
    return values.get("z"), findings


def fault(code, **options):
    def register(body):
        FAULTS.append(pytest.param(body, code, options, id=body.__name__))

    return register


@fault("uninitialized")
def data_kept_in_scratch(core, out, a, t, faulty):
    core.Adds(t, a, 0, N)
    core.Elementwise("Sigmoid", (out, a), (64,), scratch=t)
    core.Add(out, out, t[0 if faulty else 64], 64)


@fault("uninitialized")
def data_kept_in_a_later_slice(core, out, a, t, faulty):
    core.Adds(t, a, 0, N)
    core.Elementwise("Cosh", (out, a), (8,), scratch=t)
    core.Add(out, out, t[N // 2 if faulty else 8], 8)


@fault("uninitialized")
def data_kept_in_the_stack(core, out, a, t, faulty):
    placed = core.TBuf("placed", 4 * N, address=12 * N if faulty else 100_000).Get(float32)
    placed.memory.generation = -1
    core.Adds(placed, a, 0, N)
    core.Elementwise("Tanh", (out, a), (N,))
    core.Add(out, out, placed, N)


@fault("ub-overflow")
def scratch_too_small(core, out, a, t, faulty):
    core.Elementwise("Erf", (out, a), (N,), scratch=GivenScratch(t, 352 if faulty else 384))


@fault("misaligned")
def scratch_of_no_whole_blocks(core, out, a, t, faulty):
    core.Elementwise("Sigmoid", (out, a), (N,), scratch=GivenScratch(t, 100 if faulty else 96))


@fault("ub-overflow")
def stack_too_small(core, out, a, t, faulty):
    core.TBuf("rest", STACK_END_ADDRESS - 12 * N - (96 if faulty else 128))
    core.Elementwise("Tanh", (out, a), (N,))


@fault("ub-overflow")
def no_stack_for_a_call_that_needs_one(core, out, a, t, faulty):
    core.TBuf("rest", CHIP.ub_bytes - 12 * N)
    core.Elementwise("Sigmoid" if faulty else "Silu", (out, a), (N,))


@fault("race")
def scratch_on_the_destination(core, out, a, t, faulty):
    core.Elementwise("Sigmoid", (out, a), (N,), scratch=out if faulty else a)


@fault("race")
def second_source_in_place(core, out, a, t, faulty):
    core.Adds(out, a, 2, N)
    core.Elementwise("Fmod", (out if faulty else t, a, out), (N,))


@fault("race")
def destination_ahead_of_its_source(core, out, a, t, faulty):
    core.Elementwise("Tanh", (a[64], a) if faulty else (a, a[64]), (128,))


@fault("uninitialized")
def source_read_after_its_reuse(core, out, a, t, faulty):
    core.Elementwise("Sin", (t, a), (N,), isReuseSource=faulty)
    core.Add(out, t, a, N)


@fault("uninitialized")
def sine_beyond_its_range(core, out, a, t, faulty):
    core.Muls(t, a, 1e5 if faulty else 6e4, N)
    core.Elementwise("Sin", (out, t), (N,))


@fault("param-range")
def unsupported_type(core, out, a, t, faulty):
    operands = [each.ReinterpretCast(int32 if faulty else float32) for each in (out, a)]
    core.Elementwise("Sign", operands, (N,))


@fault("race", auto_sync=False)
def no_barrier_after_a_call_that_ends_without(core, out, a, t, faulty):
    core.Elementwise("Acos" if faulty else "Asin", (t, a), (N,))
    core.Adds(out, t, 1, N)


@fault("race", auto_sync=False)
def no_barrier_before_a_call_that_starts_without(core, out, a, t, faulty):
    core.Adds(t, a, 1, N)
    core.Elementwise("Tanh" if faulty else "Sigmoid", (out, t), (N,))


@fault("race", auto_sync=False)
def no_barrier_inside_a_call(core, out, a, t, faulty):
    core.Adds(t, a, 1, N)
    core.Elementwise("Log" if faulty else "Log10", (out[128], a[128]), (128,))
    core.Adds(out, t, 1, 128)


@fault("race")
def load_into_a_later_buffer_where_the_stack_was(core, out, a, t, faulty):
    core.Elementwise("Tanh" if faulty else "Silu", (out, a), (N,))
    core.DataCopy(core.TBuf("later", 4 * N).Get(float32), core.GlobalTensor("x"), N)


@fault("race")
def stack_used_while_a_fill_is_stored(core, out, a, t, faulty):
    core.InitOutput(core.GlobalTensor("z"), N)
    core.Elementwise("Tanh", (out, a), (N,), scratch=None if faulty else t)


@fault("race")
def fills_of_two_values(core, out, a, t, faulty):
    z = core.GlobalTensor("z")
    for part in core.loop(3):
        core.InitOutput(z[64 * part], 64, 0)
    core.Fill(z[192], 64, int(faulty))


@fault("race")
def store_right_after_a_fill(core, out, a, t, faulty):
    (core.InitOutput if faulty else core.Fill)(core.GlobalTensor("z"), N, 1)
    core.DataCopy(core.GlobalTensor("z"), a, N)


@fault("ub-overflow")
def fill_with_no_stack(core, out, a, t, faulty):
    core.TBuf("rest", STACK_END_ADDRESS - 12 * N - (0 if faulty else 32))
    core.Fill(core.GlobalTensor("z"), N, 1)


@fault("param-range")
def broadcast_along_the_wrong_axis(core, out, a, t, faulty):
    core.Broadcast(out, a, (8, 8), (8, 1), axis=0 if faulty else 1)


@fault("param-range")
def broadcast_of_a_ragged_row(core, out, a, t, faulty):
    core.Broadcast(out, a, (4, 10), (1, 10) if faulty else (4, 1))


@fault("ub-overflow")
def broadcast_of_bytes_with_no_room_to_widen(core, out, a, t, faulty):
    dst, src = out.ReinterpretCast(int8), a.ReinterpretCast(int8)
    core.Broadcast(dst, src, (4, 32), (1, 32), scratch=GivenScratch(t, 320 if faulty else 352))


@fault("ub-overflow")
def reduction_with_too_little_scratch(core, out, a, t, faulty):
    core.ReduceAxis("Max", out, a, 0, (4, 64), scratch=GivenScratch(t, 480 if faulty else 512))


@fault("uninitialized")
def matrix_read_after_its_reuse(core, out, a, t, faulty):
    core.ReduceAxis("Sum", t, a, 1, (2, 128) if faulty else (4, 64), isReuseSource=True)
    core.Adds(out, a, 0, N)


@fault("misaligned")
def sum_of_unpadded_rows(core, out, a, t, faulty):
    core.Sum(out, Rows(a, 4, 10, 10 if faulty else 16))


@fault("uninitialized")
def mask_left_by_a_long_sum(core, out, a, t, faulty):
    core.Sum(out, Rows(a, 2, 128 if faulty else 64, 128))
    core.Adds(t, a, 1, None, 1)
    core.Adds(out, t, 0, 64)


@fault("param-range")
def progression_in_counter_mode(core, out, a, t, faulty):
    core.SetMaskCount()
    core.Arange(out, 0, 1, 100 if faulty else 8)
    core.SetMaskNorm()


@fault("param-range")
def reduction_of_short_rows_in_counter_mode(core, out, a, t, faulty):
    core.SetMaskCount()
    core.ReduceAxis("Max", out, a, 1, (8, 7 if faulty else 8))


@fault("uninitialized")
def xor_of_an_odd_number_of_bytes(core, out, a, t, faulty):
    loaded, x = t.ReinterpretCast(uint8), core.GlobalTensor("x").ReinterpretCast(uint8)
    core.DataCopyPad(loaded, x, DataCopyExtParams(1, 3, 0, 0))
    core.PipeBarrier("ALL")
    core.Elementwise("Xor", [each.ReinterpretCast(int16) for each in (t[8], t, a)], (2,))
    core.Cast(out.ReinterpretCast(float16), loaded[32], "CAST_NONE", 4 if faulty else 3)


@pytest.mark.parametrize(("body", "code", "options"), FAULTS)
@pytest.mark.parametrize("faulty", [True, False])
def test_a_fault_is_found_and_its_twin_passes(body, code, options, faulty):
    _, findings = outcome(lambda *operands: body(*operands, faulty), **options)
    assert codes(findings) == ({code} if faulty else set())


def test_an_overlap_that_only_the_manual_forbids_is_a_warning():
    def body(core, out, a, t):
        core.Elementwise("Tanh", (a, a), (N,))
        core.Adds(out, a, 0, N)

    z, (warning,) = outcome(body)
    assert warning.severity == "warning" and "the manual forbids" in warning.message
    np.testing.assert_allclose(z, np.tanh(X), atol=1e-7)


def test_a_reduction_may_leave_its_result_in_the_source_that_it_reuses():
    def body(core, out, a, t):
        core.ReduceAxis("Sum", a, a, 0, (4, 64), isReuseSource=True)
        core.Adds(out, a, 0, 64)

    z, findings = outcome(body)
    assert codes(findings) == set()
    np.testing.assert_allclose(z[:64], X.reshape(4, 64).sum(0), atol=1e-6)


def test_powers_of_integers_wrap_and_truncate():
    def body(core, out, a, t):
        exponents = t.ReinterpretCast(int32)
        core.Arange(exponents, -2, 1, 40)
        core.Elementwise("PowerOfScalar", (out.ReinterpretCast(int32), exponents), (40,), 3)

    z, findings = outcome(body)
    assert findings == []
    assert z.view(np.uint32)[:40].tolist() == [0, 0, *[3**n % 2**32 for n in range(38)]]


def test_halves_are_averaged_as_floats_on_request():
    def body(core, out, a, t, accType):
        core.Duplicate(t.ReinterpretCast(float16), 1000, N)
        core.Mean(
            out.ReinterpretCast(float16), Rows(t.ReinterpretCast(float16), 1, N, N), accType=accType
        )

    means = [outcome(lambda *each, kind=kind: body(*each, kind))[0] for kind in (float16, float32)]
    assert [each.view(np.float16)[0] for each in means] == [np.inf, 1000]


def tiled_tanh(scratch_bytes):
    def kernel(core):
        a, out = [core.TBuf(name, 4 * 64).Get(float32) for name in ("a", "out")]
        scratch = core.TBuf("t", scratch_bytes).Get(uint8) if scratch_bytes else None
        for tile in core.tiles(N // 64):
            core.DataCopy(a, core.GlobalTensor("x")[64 * tile], 64)
            core.PipeBarrier("ALL")
            core.Elementwise("Tanh", (out, a), (64,), scratch=scratch)
            core.PipeBarrier("ALL")
            core.DataCopy(core.GlobalTensor("z")[64 * tile], out, 64)

    return build(kernel, TENSORS)


@pytest.mark.parametrize("scratch_bytes", [0, 128])
def test_the_batched_emulator_runs_library_calls(scratch_bytes):
    (written,) = run_batched(tiled_tanh(scratch_bytes), {"x": X}).values()
    np.testing.assert_allclose(written.values.view(np.float32), np.tanh(X), atol=1e-7)


def test_more_passes_take_more_time_but_no_more_steps():
    two, one = [list(steps_in(tiled_tanh(size).groups[0].phases[0])) for size in (128, 256)]
    assert len(two) == len(one)
    costs = Costs(CHIP, None)
    two_ns, one_ns = [
        sum(costs.of(step).busy_ns for step in steps if step.name == "Tanh") for steps in (two, one)
    ]
    # Six of a pass's 7 instructions take the least time, and all but the last a barrier.
    least, startup = CHIP.timing["vector_least_cycles"], CHIP.timing["vector_startup_cycles"]
    work = 6 * least + 2 * CHIP.timing["div_32bit_cycles"]  # the Div's sources share banks
    assert one_ns == pytest.approx((work + 6 * startup) * costs.cycle_ns)
    assert two_ns == pytest.approx((2 * work + 13 * startup) * costs.cycle_ns)
