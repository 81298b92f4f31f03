"""Each library call against traces of the vendor's own, in tests/data/library_effects.csv."""

import re
from collections import Counter

import pytest

from tests.support import CHIP, codes, rows
from tiletune.checks import check
from tiletune.ground.dtypes import float16, float32, int16, uint8
from tiletune.program.builder import build
from tiletune.program.library.call import GivenScratch, LibraryCall
from tiletune.program.memory import Tensor
from tiletune.program.registers import FULL_MASK
from tiletune.program.steps import Barrier, EventFlag, Instruction, event_name, steps_in
from tiletune.program.tensors import Rows

TRACES = rows("library_effects.csv")
FILLS = [row for row in TRACES if row["call"] in ("Fill", "InitGlobalMemory", "InitOutput")]
CALLS = [row for row in TRACES if row not in FILLS and row["vector_instructions"]]
DTYPES = {"half": float16, "float": float32, "int16": int16}
STACK_ADDRESS = 65536  # which leaves the 130,944 B that the traces had
UNITS = {
    "copy": "vector_dup vcopy vbrcb ub2ub",
    "cast": "vconv",
    "exp": "vexp vln vsqrt",
    "div": "vdiv",
    "reduce": "vcadd vcmax",
    "reduce_block": "vcgadd vcgmax vcpadd",
}


def label(row):
    keys = "call", "form", "dtype", "count_or_shape", "scratch_given_bytes"
    return " ".join(row[key] for key in keys)


def make(core, row, dst, src, other, scratch):
    name, form, dtype = row["call"], row["form"], dst.dtype
    shape = tuple(map(int, row["count_or_shape"].split("x")))
    if name == "Broadcast":
        source = (1, shape[1]) if form == "axis0" else (shape[0], 1)
        core.Broadcast(dst, src, shape, source, axis=int(form[-1]), scratch=scratch)
    elif name in ("Sum", "Mean"):
        pitch = shape[1] + -shape[1] % (32 // dtype.size)
        getattr(core, name)(dst, Rows(src, *shape, pitch), scratch=scratch)
    elif name.startswith("Reduce"):
        axis, reuses = int("AR" in form), "isReuseSource" in form
        core.ReduceAxis(name[6:], dst, src, axis, shape, scratch=scratch, isReuseSource=reuses)
    else:
        has_two = name in ("Fmod", "Xor", "SwiGLU", "GeGLU") or form == "tensor^tensor"
        has_scalar = name in ("Swish", "SwiGLU", "ClampMin", "ClampMax") or "scalar" in form
        options = {"highPrecision": "high" in form, "taylorExpandLevel": 10 * ("Taylor" in form)}
        operands = (dst, src, other)[: 2 + has_two]
        core.Elementwise(
            name, operands, shape, 2 if has_scalar else None, scratch=scratch, **options
        )


def traced(row, in_place=False):
    """The steps of the row's call, its own findings, its scratch, and the registers after."""
    seen = {}

    def kernel(core):
        dtype, given = DTYPES[row["dtype"]], row["scratch_given_bytes"]
        count = 208 if row["count_or_shape"] == "200" else 8192
        src = core.TBuf("src", count * dtype.size).Get(dtype)
        dst = core.TBuf("dst", STACK_ADDRESS - count * dtype.size).Get(dtype)
        other = core.TBuf("other", 32768, address=1 << 20).Get(dtype)
        other.memory.generation = -1  # so that it does not move the stack
        scratch = None
        if given.isdigit():
            scratch = GivenScratch(core.TBuf("tmp", int(given)).Get(uint8), int(given))
        else:
            core.TBuf("in the stack", 32, address=STACK_ADDRESS).buffer.generation = -2
        core.SetVectorMask(3)
        make(core, row, src if in_place else dst, src, other, scratch)
        seen["registers"] = core._registers

    steps = list(steps_in(build(kernel, []).groups[0].phases[0]))
    return steps, [flaw for step in steps for flaw in step.flaws], seen["registers"]


def repeats_by_unit(row):
    repeats = Counter()
    for name, count in re.findall(r"(\w+):(\d+)", row["vector_repeats_by_unit"]):
        unit = next((unit for unit, names in UNITS.items() if name in names.split()), "add")
        repeats[unit] += int(count)
    return repeats


@pytest.mark.parametrize("row", CALLS, ids=label)
def test_a_call_does_what_its_trace_shows(row):
    steps, flaws, registers = traced(row)
    if "unsupported" in row["note"]:
        assert codes(flaws) == {"param-range"}
        return
    assert flaws == []
    (call,) = [step for step in steps if isinstance(step, LibraryCall)]
    repeats = Counter()
    for batch in call.work.batches:
        repeats[batch.unit] += batch.repeats
    wanted = repeats_by_unit(row)
    if "scalar" in row["form"]:  # it spreads the scalar over a full pass, and we over the count
        del repeats["copy"], wanted["copy"]
    if "tail compares" in row["note"]:  # over a full pass, and ours over the tail
        del repeats["add"], wanted["add"]
    assert repeats == wanted
    assert call.work.instructions == int(row["vector_instructions"])
    barriers = int(row["barriers"].removeprefix("V:") or 0)
    assert call.work.barriers == pytest.approx(barriers, abs=int(row["call"] == "Power"))
    assert isinstance(steps[0], Barrier) == ("B-first" in row["note"])
    assert isinstance(steps[-1], Barrier) == ("B-last" in row["note"])
    assert any(isinstance(step, Barrier) for step in steps) == bool(barriers)
    assert not any(isinstance(step, EventFlag) for step in steps) and not row["flags"]

    ends = Counter()
    for region in call.writes:
        ends[region.memory.name] = max(ends[region.memory.name], region.start + region.reach_bytes)
    assert ends["tmp"] + ends["the stack"] == int(row["scratch_bytes_written"])
    assert bool(ends["src"]) == (row["writes_source"] == "yes")
    left = re.search(r"count (\d+) left", row["note"])
    assert registers.mask == ((int(left[1]), 0) if left else FULL_MASK)
    assert not registers.counter_mode


@pytest.mark.parametrize("row", [row for row in CALLS if row["form"] != "axis0"], ids=label)
def test_a_call_goes_wrong_in_place_where_its_trace_does(row):
    """Not so a broadcast row: what it writes over its source, it has just read from there."""
    _, flaws, _ = traced(row, in_place=True)
    assert codes(flaws) == ({"race"} if row["reads_source_after_writing_dst"] == "yes" else set())
    assert bool(flaws) == (row["call"] not in ("Round", "Trunc", "Gelu", "FasterGelu"))


@pytest.mark.parametrize("row", [row for row in TRACES if "by zero" in row["note"]], ids=label)
def test_scratch_that_makes_the_vendor_divide_by_zero_is_a_fault(row):
    (flaw,) = traced(row)[1]
    assert f"at least {row['min_scratch_bytes']} B of scratch" in flaw.message


@pytest.mark.parametrize("row", FILLS, ids=label)
def test_a_fill_does_what_its_trace_shows(row):
    count, dtype = int(row["count_or_shape"]), DTYPES[row["dtype"]]

    def kernel(core):
        core.TBuf("taken", STACK_ADDRESS)
        fill = core.InitOutput if row["call"] == "InitOutput" else core.Fill
        fill(core.GlobalTensor("z"), count, 1)

    program = build(kernel, [Tensor("z", dtype, (count,), "output")], unroll=True)
    assert check(program, CHIP) == []
    steps = list(steps_in(program.groups[0].phases[0]))
    duplicate, *stores = [step for step in steps if isinstance(step, Instruction)]
    assert f"vector_dup:{duplicate.lanes.repeats}" == row["vector_repeats_by_unit"]
    assert duplicate.writes[0].reach_bytes == int(row["scratch_bytes_written"])
    assert f"{len(stores)} out {sum(each.writes[0].size_bytes for each in stores)}B" == row["note"]
    flags = [event_name(step.event) for step in steps if isinstance(step, EventFlag)]
    assert flags == [row["flags"]] * 2
    barriers = [f"{step.pipe.name}:1" for step in steps if isinstance(step, Barrier)]
    assert "".join(barriers) == row["barriers"]
