"""Sorts, fused casts, int4, block gathers, layouts and the compare register.

Each has faulty uses beside a sound twin, and runs in the fast emulator as in the plain one.
"""

from types import SimpleNamespace

import numpy as np
import pytest

from tests.support import CHIP, run_kernel
from tiletune.checks import check
from tiletune.emulator.batched import run_batched
from tiletune.emulator.plain import run_plain
from tiletune.ground.dtypes import float16, float32, int4, int8, int16, int32, uint8, uint32, uint64
from tiletune.ground.findings import Refusal
from tiletune.program.builder import build
from tiletune.program.isa.lanes import BinaryRepeatParams as Binary
from tiletune.program.isa.lanes import UnaryRepeatParams as Unary
from tiletune.program.isa.sort import MrgSort4Info
from tiletune.program.library.bilinear import BilinearParams
from tiletune.program.library.nz_copies import Nd2NzParams
from tiletune.program.memory import Tensor
from tiletune.program.registers import DeqWord
from tiletune.timing.model import predict

N, ROWS = 512, 6
TENSORS = [Tensor("x", float32, (ROWS, N)), Tensor("y", float32, (ROWS, N), "output")]
INPUTS = {"x": np.random.default_rng(0).integers(-40, 40, (ROWS, N)).astype(np.float32)}
TWINS = {}


def around(body, fault):
    """For each row: loads it into `a`, runs the body, and stores `out`, which starts as zeros."""

    def kernel(core):
        names = "a", "out", "spare", "more"
        a, out, spare, more = (core.TBuf(name, 4 * N).Get(float32) for name in names)
        t = SimpleNamespace(a=a, out=out, spare=spare, more=more, x=core.GlobalTensor("x"))
        t.index, t.half = core.TBuf("index", 4 * N).Get(uint32), core.TBuf("h", 2 * N).Get(float16)
        t.work = core.TBuf("work", 8192).Get(uint8)
        for n in core.tiles(ROWS // 2):
            start = (ROWS // 2 * core.GetBlockIdx() + n) * N
            core.DataCopy(a, t.x[start], N)
            core.Duplicate(out, 0, N)
            core.PipeBarrier("ALL")
            core.Arange(t.index.ReinterpretCast(int32), 0, 32, N)
            core.Cast(t.half, a, "NONE", N)
            body(core, t, fault)
            core.PipeBarrier("ALL")
            core.DataCopy(core.GlobalTensor("y")[start], out, N)
            core.PipeBarrier("ALL")

    return kernel


def gives(*expected):
    """The faulty twin has these findings, each as "severity code"."""
    return lambda body: TWINS.setdefault(body.__name__, (body, set(expected)))


def lists_in(core, t):
    core.Sort32(t.spare, t.a, t.index, 8)
    return [t.spare[64 * n] for n in range(4)]


@gives("error uninitialized")
def sort_of_unset_padding(core, t, fault):
    core.Adds(t.spare, t.a, 0, 31 if fault else 32)
    core.Sort32(t.more, t.spare, t.index, 1)
    core.Adds(t.out, t.more, 0, 1)


@gives("error uninitialized")
def unset_index_reaches_the_output(core, t, fault):
    core.Sort32(t.more, t.a, t.spare.ReinterpretCast(uint32), 1)
    core.GatherMask(t.out, t.more, 2 if fault else 1, 32, 64, 1)
    core.ResetMask()


@gives("error uninitialized")
def bytes_above_a_half_score(core, t, fault):
    core.Sort32(t.more.ReinterpretCast(float16), t.half, t.index, 2)
    if fault:
        core.DataCopy(t.out, t.more, 64)
    else:
        halves = t.out.ReinterpretCast(float16), t.more.ReinterpretCast(float16)
        core.Extract(halves[0], t.spare.ReinterpretCast(uint32), halves[1], 2)


@gives("error race")
def sort_in_place(core, t, fault):
    core.Sort32(t.a if fault else t.out, t.a, t.index, 4)


@gives("error param-range")
def sort_of_integers(core, t, fault):
    dtype = int32 if fault else float32
    core.Sort(t.out.ReinterpretCast(dtype), t.a.ReinterpretCast(dtype), t.index, t.spare, 4)


@gives("error ub-overflow")
def result_sized_for_scores_alone(core, t, fault):
    core.Sort32(t.out, t.a, t.index, 16 if fault else 8)


@gives("error ub-overflow")
def work_too_small_for_a_sort(core, t, fault):
    core.Sort(t.out, t.a, t.index, t.spare[8 * fault], 8)


@gives("error race")
def work_on_the_result(core, t, fault):
    core.Sort(t.out, t.a, t.index, t.out[64] if fault else t.a, 7)


@gives("error uninitialized")
def live_data_in_the_work_of_a_sort(core, t, fault):
    core.Sort(t.more, t.a, t.index, t.a if fault else t.spare, 3)
    core.Adds(t.out, t.a, 0, 8)


@gives("error ub-overflow")
def extract_of_half_writes_twice_the_indices(core, t, fault):
    pairs = t.work.ReinterpretCast(float16)
    core.Sort32(pairs, t.half, t.index, 16)
    core.Extract(t.out.ReinterpretCast(float16), t.index, pairs, 16 if fault else 8)


@gives("warning param-range", "error uninitialized")
def merge_of_an_unsorted_list(core, t, fault):
    core.MrgSort(t.out, lists_in(core, t), MrgSort4Info([32, 40 if fault else 32], False, 3))


@gives("error uninitialized")
def reading_past_where_a_merge_suspends(core, t, fault):
    core.MrgSort(t.more, lists_in(core, t), MrgSort4Info([32] * 4, True, 15))
    core.DataCopy(t.out, t.more, 2 * (128 if fault else 32))


@gives("error race")
def merge_onto_its_own_list(core, t, fault):
    lists = lists_in(core, t)
    core.MrgSort(t.spare if fault else t.out, lists, MrgSort4Info([32] * 4, False, 15, 2))


@gives("error param-range")
def one_valid_list(core, t, fault):
    core.MrgSort(t.out, lists_in(core, t), MrgSort4Info([32, 0], False, 1 if fault else 3))


@gives("warning param-range")
def repeats_of_lists_with_gaps(core, t, fault):
    core.MrgSort(t.out, lists_in(core, t), MrgSort4Info([32 - fault] * 4, False, 15, 2))


@gives("error misaligned")
def list_that_starts_within_a_pair(core, t, fault):
    first, second, *_ = lists_in(core, t)
    core.MrgSort(t.out, [first[1 if fault else 2], second], MrgSort4Info([5, 9], False, 3))


@gives("error param-range")
def odd_count_of_int4(core, t, fault):
    core.Cast(t.out.ReinterpretCast(int4), t.half, "RINT", 200 + fault)


@gives("error param-range")
def mask_that_splits_a_byte(core, t, fault):
    mask = (0b0110 if fault else 0b1100, 3)
    core.Cast(t.out.ReinterpretCast(int4), t.half, "RINT", mask, 2, Unary(1, 1, 2, 8))


@gives("error param-range")
def int4_from_float(core, t, fault):
    core.Cast(t.spare.ReinterpretCast(int4), t.a if fault else t.half, "RINT", N)
    core.Cast(t.out.ReinterpretCast(float16), t.spare.ReinterpretCast(int4), "NONE", N)


@gives("error uninitialized")
def unset_half_of_a_byte(core, t, fault):
    halves, nibbles = t.spare.ReinterpretCast(float16), t.more.ReinterpretCast(int4)
    core.Adds(halves, t.half, 0, 9)
    core.Cast(nibbles, halves, "RINT", 10)
    core.Cast(halves, nibbles, "NONE", 10)
    core.Adds(t.out.ReinterpretCast(float16), halves, 0, 9 + fault)


@gives("error param-range")
def fused_cast_of_other_types(core, t, fault):
    dst = t.out.ReinterpretCast(uint8 if fault else int8)
    core.FusedCast("AddReluCast", dst, t.half, t.half[256], 200)


@gives("error uninitialized")
def scalar_scale_for_a_vector_dequant(core, t, fault):
    core.Cast(shorts := t.spare.ReinterpretCast(int16), t.a, "RINT", N)
    core.SetDeqScale(DeqWord(0x4000_3F80_0000))
    core.CastDequant(t.out.ReinterpretCast(int8), shorts, 100, isVecDeq=fault, halfBlock=True)


@gives("error uninitialized")
def dequant_fills_half_of_each_block(core, t, fault):
    core.Cast(shorts := t.spare.ReinterpretCast(int16), t.a, "RINT", N)
    core.SetDeqScale(t.a.ReinterpretCast(uint64))
    for half in (True,) if fault else (True, False):
        core.CastDequant(t.more.ReinterpretCast(int8), shorts, 64, isVecDeq=True, halfBlock=half)
    core.DataCopy(t.out, t.more, 32)


@gives("error uninitialized")
def add_deq_relu_spoils_its_sources(core, t, fault):
    core.Cast(words := t.spare.ReinterpretCast(int32), t.a, "RINT", N)
    core.SetDeqScale(0.5)
    core.AddDeqRelu(t.out.ReinterpretCast(float16), words, words[256], 200)
    core.DataCopy(t.out[256], t.spare[0 if fault else 200], 8)


@gives("error bad-index")
def block_past_the_source(core, t, fault):
    core.Gatherb(t.out, t.a[8 * fault], t.index, 8)


@gives("error misaligned")
def offset_within_a_block(core, t, fault):
    core.Adds(offsets := t.index.ReinterpretCast(int32), offsets, 16 if fault else 32, 8)
    core.Gatherb(t.out, t.a, t.index, 1, 2, 8)


@gives("error ub-overflow")
def interpolation_with_little_scratch(core, t, fault):
    params, scratch = BilinearParams(2, True, 1, 128, 2), t.work[8192 - 2048 + 32 * fault]
    dst = t.out.ReinterpretCast(float16)
    core.BilinearInterpolation(dst, t.half, t.index, t.half, 100, params, scratch, 32)


@gives("error param-range")
def images_of_ragged_size(core, t, fault):
    core.TransposeImages(t.out, t.a, t.work, (2, 3, 4, 5 if fault else 6), to_nhwc=True)


@gives("error race")
def images_transposed_in_place(core, t, fault):
    core.TransposeImages(t.a if fault else t.out, t.a, t.work, (2, 3, 4, 6), to_nhwc=False)


@gives("error uninitialized")
def select_overwrites_the_compare_register(core, t, fault):
    core.CompareIntoRegister(t.a, t.a[64], "LT", 64, Binary())
    if fault:
        core.Select(t.spare, t.index, t.a, t.a, 2, 64)
    core.SelectWithRegister(t.out, None, t.a, t.a[64], 2, Binary())


@gives("error uninitialized")
def lanes_that_were_not_compared(core, t, fault):
    core.CompareIntoRegister(t.half, t.half[128], "GE", 120 if fault else 128, Binary())
    core.GetCmpMask(t.out)


@gives("error uninitialized")
def scalar_in_the_compare_register(core, t, fault):
    core.SetCmpMask(t.spare if fault else t.a[4])
    core.SelectWithRegister(t.out, t.index, t.a, None, 3, Binary())


def findings_of(body, fault):
    found = run_kernel(around(body, fault), TENSORS, INPUTS, block_dim=2)[1]
    return {f"{each.severity} {each.code}" for each in found}


@pytest.mark.parametrize("name", TWINS)
def test_the_faulty_twin_is_found(name):
    body, expected = TWINS[name]
    assert findings_of(body, True) == expected


@pytest.mark.parametrize("name", TWINS)
def test_the_sound_twin_passes_alike_in_both_emulators_and_is_timed(name):
    body, y = TWINS[name][0], TENSORS[1]
    assert findings_of(body, False) == set()
    program = build(around(body, False), TENSORS, 2)
    assert [each.index.count for each in program.groups] == [2]
    plain = run_plain(program, INPUTS)[0][y].values
    assert plain.any() and np.array_equal(run_batched(program, INPUTS)[y].values, plain)
    idle = build(around(lambda *_: None, False), TENSORS, 2)
    assert predict(program, CHIP).time_us > predict(idle, CHIP).time_us


def test_add_deq_relu_overwrites_the_top_of_the_ub():
    def kernel(core):
        words, top = core.TBuf("low", 184 << 10).Get(int32), core.TBuf("top", 64).Get(int32)
        core.SetDeqScale(1)
        core.AddDeqRelu(words.ReinterpretCast(float16), words[64], top, 8)

    assert "AddDeqRelu overwrites 32 B at 188416" in check(build(kernel, []), CHIP)[0].message


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (lambda core, t, _: core.LoadAsNz(t.a, t.x, Nd2NzParams(2, 1, 16, 0, 16, 2, 2)), "ndNum"),
        (
            lambda core, t, _: (
                core.SetSaturationFlag("FLOAT", True),
                core.WholeReduce("Sum", t.half, t.half, 128, 1),
            ),
            "a reduction of float16 in saturation mode",
        ),
    ],
)
def test_what_is_not_known_is_refused_by_name(body, cause):
    with pytest.raises(Refusal) as raised:
        build(around(body, False), TENSORS, 2)
    assert cause in raised.value.finding.message
