"""TopK beside the vendor's traces, and its faulty uses beside their sound twins."""

import re

import numpy as np
import pytest

from tests.program.isa.test_special_calls import INPUTS, TENSORS, around, findings_of
from tests.support import rows
from tiletune.emulator.batched import run_batched
from tiletune.emulator.plain import run_plain
from tiletune.ground.dtypes import bool_, float16, float32, int32, uint8
from tiletune.program.builder import Core, build
from tiletune.program.index import Index
from tiletune.program.library.call import LibraryCall
from tiletune.program.library.topk import TopKTensors
from tiletune.program.library.topk_tiling import TopKInfo, TopKOptions, TopkTiling
from tiletune.program.registers import FULL_MASK
from tiletune.program.steps import Barrier, EventFlag, event_name, steps_in

TRACES = [row for row in rows("sort_effects.csv") if row["call"] == "TopK"]
TWINS = {}


def normal_tiling(outter, inner, k, size=4):
    pair, blocks = 8 // size, inner // 4
    fields = dict.fromkeys(TopkTiling._fields, 0) | {
        "innerDataSize": pair * inner,
        "srcIndexOffset": 2 * pair * inner,
        "sortRepeat": inner // 32,
        "kAlignFourBytes": k + -k % 8,
        "kAlignTwoBytes": k + -k % 16,
        "maskOffset": outter * (k + -k % (32 // size)),
        "maskVreducev2FourBytes": 2 * k,
        "maskVreducev2TwoBytes": 4 * k,
        "mrgSortTwoQueueSrc1Offset": pair,
        **dict.fromkeys(("mrgSortRepeat", "copyUbToUbBlockCount"), blocks),
        **{f"mrgSortSrc{n}offset": n * pair for n in (1, 2, 3)},
    }
    return TopkTiling(**fields)


@pytest.mark.parametrize("row", TRACES, ids=lambda row: f"{row['dtype']} {row['count_or_shape']}")
def test_it_has_the_vendors_effects(row):
    core, dtype = Core([], 0, 1), float16 if row["dtype"] == "half" else float32
    values, indices, src, work = (core.TBuf(name, 32768).Get(dtype) for name in "abcd")
    outter, inner = map(int, row["count_or_shape"].split("x"))
    core.SetVectorMask(3)
    core.TopK(
        TopKTensors(values, indices.ReinterpretCast(int32), src),
        work.ReinterpretCast(uint8),
        16,
        normal_tiling(outter, inner, 16, dtype.size),
        TopKInfo(outter, inner, inner),
        TopKOptions(),
    )
    assert core._registers.mask == FULL_MASK
    steps = list(steps_in(core.finish(0, Index(1, 0)).phases[0]))
    calls = [each for each in steps if isinstance(each, LibraryCall)]
    batches = [each for call in calls for each in call.work.batches]
    assert sum(each.instructions for each in batches) == int(row["vector_instructions"])
    repeats = map(int, re.findall(r":(\d+)", row["vector_repeats_by_unit"]))
    assert sum(each.repeats for each in batches) == sum(repeats)
    after_indices = int(row["barriers"][2:]) - sum(each.work.barriers for each in calls)
    assert after_indices == (1 if inner == 64 else 2)  # of two in a row, one stands for both
    assert isinstance(steps[-1], Barrier)
    waits = [event_name(each.event) for each in steps if isinstance(each, EventFlag) and each.wait]
    assert waits == [row["flags"]]
    assert calls[-1].writes[-1].reach_bytes == int(row["scratch_bytes_written"])


def gives(expected):
    return lambda body: TWINS.setdefault(body.__name__, (body, expected))


def top(core, t, k=5, n=96, *, tiling=None, scratch=True, largest=True, **tensors):
    """Of four rows of 96."""
    indices = t.out[256].ReinterpretCast(int32)
    tensors = TopKTensors(**{"values": t.out, "indices": indices, "src": t.a} | tensors)
    scratch = t.work if scratch is True else scratch
    info, tiling = TopKInfo(4, 96, n), tiling or normal_tiling(4, 96, k)
    core.TopK(tensors, scratch, k, tiling, info, TopKOptions(largest))


@gives("error param-range")
def tiling_for_another_width(core, t, fault):
    top(core, t, tiling=normal_tiling(9, 64 if fault else 96, 5))


@gives("error param-range")
def tiling_for_fewer_rows(core, t, fault):
    top(core, t, tiling=normal_tiling(3 if fault else 4, 96, 5), largest=False)


@gives("error param-range")
def more_than_there_is(core, t, fault):
    top(core, t, k=9, n=8 if fault else 9, scratch=None)


@gives("error ub-overflow")
def no_room_for_indices(core, t, fault):
    given = None if fault else t.index.ReinterpretCast(int32)
    top(core, t, scratch=t.work[8192 - 16 * 96], src_indices=given)


@gives("error uninitialized")
def unset_padding_is_ranked(core, t, fault):
    core.Adds(t.spare, t.a, 0, 4 * 96 - fault)
    top(core, t, n=95, src=t.spare)


@gives("error uninitialized")
def unset_finish_flags(core, t, fault):
    core.Adds(t.spare[8 * fault], t.a, 0, 8)
    top(core, t, finish=t.spare.ReinterpretCast(bool_))


@gives("error race")
def scores_on_later_rows(core, t, fault):
    top(core, t, values=t.a[96] if fault else t.out)


@gives("error param-range")
def counter_mode_left_on(core, t, fault):
    core.SetMaskCount() if fault else None
    top(core, t)


@pytest.mark.parametrize("name", TWINS)
def test_the_fault_is_found_and_its_twin_passes_alike_in_both_emulators(name):
    body, expected = TWINS[name]
    assert (findings_of(body, True), findings_of(body, False)) == ({expected}, set())
    program, y = build(around(body, False), TENSORS, 2), TENSORS[1]
    plain = run_plain(program, INPUTS)[0][y].values
    assert plain.any() and np.array_equal(run_batched(program, INPUTS)[y].values, plain)
