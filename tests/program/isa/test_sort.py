"""The sorts: their order, what they leave undefined, and their effects beside the vendor's."""

import re

import numpy as np
import pytest

from tests.support import CHIP, rows, run_kernel
from tiletune.emulator.plain import CoreMachine, GlobalMemory
from tiletune.ground.dtypes import float16, float32, uint32
from tiletune.program.builder import Core, build
from tiletune.program.index import Index
from tiletune.program.isa.lanes import VectorInstruction
from tiletune.program.isa.results import ResultRegister, result_bytes
from tiletune.program.isa.sort import MrgSort4Info
from tiletune.program.library.call import LibraryCall
from tiletune.program.memory import Tensor
from tiletune.program.steps import Barrier, Data, Instruction, steps_in
from tiletune.timing.model import predict

TRACES = [row for row in rows("sort_effects.csv") if row["call"] != "TopK"]
CALLERS_MASK = (0b1010, 0)


@pytest.mark.parametrize("dtype", [float16, float32])
def test_nan_comes_first_and_equal_scores_keep_their_order(dtype):
    start = [1, -np.inf, 0.0, np.nan, 1, np.inf, -0.0, -np.nan, 0.0, -1e-7, 1e-7]
    scores = np.array(start + [-5] * 21, dtype.numpy)
    tensors = [Tensor("x", dtype, (32,)), Tensor("y", uint32, (32,), "output")]

    def kernel(core):
        x, pairs, index = (core.TBuf(name, 512).Get(dtype) for name in "abc")
        core.DataCopy(x, core.GlobalTensor("x"), 32)
        core.PipeBarrier("ALL")
        for n in core.loop(32):
            core.SetValue(index.ReinterpretCast(uint32), n, 100 - n)
        core.Sort32(pairs, x, index.ReinterpretCast(uint32), 1)
        core.Extract(x, index.ReinterpretCast(uint32), pairs, 1)
        core.PipeBarrier("ALL")
        core.DataCopy(core.GlobalTensor("y"), index.ReinterpretCast(uint32), 32)

    outputs, findings = run_kernel(kernel, tensors, {"x": scores})
    assert findings == []
    assert (100 - outputs["y"]).tolist() == [3, 7, 5, 0, 4, 10, 2, 6, 8, 9, *range(11, 32), 1]


def merged_by_heads(lists, suspends):
    """The definition. It stops before it has to look at a score that is None or out of order."""
    heads, merged = [0] * len(lists), []
    while live := [n for n, each in enumerate(lists) if heads[n] < len(each)]:
        if suspends and len(live) < len(lists):
            break
        for each, head in ((lists[n], heads[n]) for n in live):
            if each[head] is None or (head and each[head] > each[head - 1]):
                return merged, None
        best = max(live, key=lambda n: lists[n][heads[n]])
        merged.append(100 * best + heads[best])
        heads[best] += 1
    return merged, heads


@pytest.mark.parametrize("seed", range(60))
def test_a_merge_takes_the_highest_head_for_as_long_as_the_heads_are_sound(seed):
    rng = np.random.default_rng(seed)
    lengths, suspends = rng.integers(1, 12, 2 + seed % 3).tolist(), bool(seed % 2)
    lists = [sorted(rng.integers(-4, 4, each).tolist(), reverse=True) for each in lengths]
    if seed % 5 < 2:
        lists[-1][rng.integers(lengths[-1])] = None if seed % 5 else 9
    core, machine = Core([], 0, 1), CoreMachine(GlobalMemory([], {}), 0, 4096)
    dst, *sources = [core.TBuf(name, 512).Get(float32) for name in "dabce"]
    for n, scores in enumerate(lists):
        words = np.c_[np.float32([each or 0 for each in scores]).view("u4"), range(len(scores))]
        unknown = np.c_[[each is None for each in scores], [False] * len(scores)]
        pairs = Data(np.uint32(words + np.array([0, 100 * n])).ravel(), unknown.ravel())
        machine.write(sources[n].region(8 * len(scores)), pairs)
    core.MrgSort(dst, sources, MrgSort4Info([*lengths, 0, 0], suspends, (1 << len(lists)) - 1))
    machine.run(core.finish(0, Index(1, 0)).phases[0])

    expected, heads = merged_by_heads(lists, suspends)
    words, undefined = machine.read(dst.region(512), np.dtype(np.uint32))
    assert words[1::2][undefined[1::2] == 0].tolist() == expected
    counts, unknown = np.frombuffer(result_bytes(machine, ResultRegister.MERGED), "u2").reshape(
        2, 4
    )
    if suspends and heads:
        assert (counts[: len(lists)].tolist(), unknown.any()) == (heads, False)
    else:
        assert unknown.all()
    assert bool(machine.faults) == (heads is None and None not in lists[-1])


def make_call(core, row):
    dtype = float16 if row["dtype"] == "half" else float32
    dst, src, index, work = (core.TBuf(n, 65536).Get(dtype) for n in ("dst", "a", "b", "work"))
    index, count = index.ReinterpretCast(uint32), int(re.findall(r"\d+", row["count_or_shape"])[-1])
    match row["call"]:
        case "Sort32":
            core.Sort32(dst, src, index, count // 32)
        case "Sort":
            core.Sort(dst, src, index, work if row["form"] == "full" else None, count // 32)
        case "Extract":
            core.Extract(dst, index, src, count // 32)
        case "MrgSort":
            lists = [src[n * count * 8 // dtype.size] for n in range(4)]
            core.MrgSort(dst, lists, MrgSort4Info([count] * 4, "exhausted" in row["form"], 15))
        case "Gatherb":
            core.Gatherb(dst, src, index, count)


@pytest.mark.parametrize("row", TRACES, ids=lambda row: " ".join(list(row.values())[:4]))
def test_a_call_has_the_vendors_effects(row):
    core = Core([], 0, 1)
    core._set_mask(CALLERS_MASK)
    make_call(core, row)
    steps = list(steps_in(core.finish(0, Index(1, 0)).phases[0]))
    assert not [flaw for step in steps for flaw in step.flaws]

    works = [step.work for step in steps if isinstance(step, LibraryCall)]
    plain = [s for s in steps if isinstance(s, VectorInstruction) and type(s) is not LibraryCall]
    assert len(plain) + sum(each.instructions for each in works) == int(row["vector_instructions"])
    repeats = [each.lanes.repeats for each in plain] + [b.repeats for w in works for b in w.batches]
    assert sum(repeats) == sum(map(int, re.findall(r":(\d+)", row["vector_repeats_by_unit"])))
    barriers = works[0].barriers if works else sum(isinstance(each, Barrier) for each in steps)
    assert barriers == int(row["barriers"].removeprefix("V:") or 0)
    assert isinstance(steps[-1], Barrier) == ("B-last" in row["note"])

    written = [region for s in steps if isinstance(s, Instruction) for region in s.writes]
    ends = {region.memory.name: region.reach_bytes for region in written}
    assert ends.get("work", 0) == int(row["scratch_bytes_written"])
    if extent := re.search(r"dst (\d+)B", row["note"]):  # a merge that suspends leaves 3 pairs
        assert ends["dst"] == int(extent[1]) - 24 * ("exhausted" in row["form"])
    known = {CALLERS_MASK: "unchanged", (2**64 - 1,) * 2: "full", (0, 0): "zero"}
    assert known[core._registers.mask] == row["mask_on_exit"].partition(";")[0]


def test_a_sort_takes_a_cycle_for_every_two_pairs():
    def time_us(repeats):
        def kernel(core):
            dst, src = (core.TBuf(name, 65536).Get(float32) for name in "ab")
            core.Sort32(dst, src, src.ReinterpretCast(uint32), repeats)

        return predict(build(kernel, []), CHIP).time_us

    assert time_us(200) - time_us(100) == pytest.approx(100 * 32 / 2 / CHIP.clock_mhz)
