"""Each basic call against what the vendor's own code was seen to do. See tests/data/README.md."""

import re

import pytest

from tests.support import rows
from tiletune.ground.dtypes import dtype_named, uint8, uint32
from tiletune.ground.findings import errors
from tiletune.program.builder import Core
from tiletune.program.index import Index
from tiletune.program.isa.copies import DataCopyExtParams, DataCopyPadParams, DataCopyParams
from tiletune.program.isa.lanes import BinaryRepeatParams, CopyRepeatParams, UnaryRepeatParams
from tiletune.program.memory import Tensor
from tiletune.program.registers import FULL_MASK
from tiletune.program.steps import Barrier, EventFlag, Instruction, Pipe, event_name, steps_in

ROWS = rows("basic_call_effects.csv")
CALLERS_MASK = (0b1010, 0)
RESERVED = 188416


def dtypes_of(row):
    names = row["dtype"].replace("half", "float16").split("->")
    return [dtype_named("float32" if name == "float" else name) for name in names]


def make_copy(core, row, dst, src, numbers):
    gm = core.GlobalTensor("gm").ReinterpretCast(src.dtype)
    dst, src = gm if "->GM" in row["form"] else dst, gm if "GM->" in row["form"] else src
    if row["call"] == "DataCopy":
        core.DataCopy(dst, src, DataCopyParams(*numbers, 1, 1) if numbers[1:] else numbers[0])
    else:
        pad = DataCopyPadParams(True, 0, 2, 1) if "right" in row["form"] else None
        core.DataCopyPad(dst, src, DataCopyExtParams(*numbers), pad)


def make_call(core, row, dst, src, work):
    name, form = row["call"], row["form"]
    numbers = [int(each) for each in re.findall(r"\d+", row["count_or_shape"])]
    if "isSetMask" in form:
        numbers = [None, numbers[1] if numbers[1:] else 1]
    strides = [UnaryRepeatParams()] * (len(numbers) - 1)
    reducer, bits = name[-3:], core.TBuf("bits", 32768).Get(uint8)
    match name:
        case "Add":
            core.Add(dst, src, src, *numbers)
        case "Adds" | "Exp" | "Axpy":
            core.Elementwise(name, (dst, src), (*numbers, *strides), None if name == "Exp" else 1)
        case "Duplicate" | "CreateVecIndex":
            getattr(core, name)(dst, 1, *numbers, *strides)
        case "Cast":
            widest = max(dst.dtype.size, src.dtype.size)
            pitches = [8 * each.dtype.size // widest for each in (dst, src)]
            mode = "RINT" if dst.dtype.name == "int32" else "NONE"
            core.SetDeqScale(1)
            core.Cast(dst, src, mode, *numbers, *[UnaryRepeatParams(1, 1, *pitches)] * len(strides))
        case "Compare" | "CompareScalar":
            core.Compare(dst, src, src if name == "Compare" else 1, "LT", *numbers)
        case "Select":
            mode, params = int(form[-1]), [BinaryRepeatParams()] * len(strides)
            core.Select(dst, bits, src, 1 if mode == 1 else src, mode, *numbers, *params)
        case "GatherMask":
            pattern = bits.ReinterpretCast(src.dtype) if "tensor" in form else 1
            if "counter" in form:
                core.GatherMask(dst, src, pattern, 1, numbers[0], 1, mask=numbers[0])
            else:
                core.GatherMask(dst, src, pattern, 1, 256 // src.dtype.size, numbers[0])
        case "Gather":
            core.Gather(dst, src, bits.ReinterpretCast(uint32), 0, *numbers, *[8] * len(strides))
        case "ReduceSum" | "ReduceMax" | "ReduceMin":
            reduce = core.ReduceRepeats if strides else core.Reduce
            reduce(reducer, dst, src, *numbers, index="index" in form, work=work)
        case "WholeReduceSum" | "WholeReduceMax":
            core.WholeReduce(reducer, dst, src, *numbers)
        case "BlockReduceSum" | "BlockReduceMax":
            core.BlockReduce(reducer, dst, src, *reversed(numbers))
        case "Brcb":
            core.Brcb(dst, src, *numbers)
        case "Copy":
            core.Copy(dst, src, *numbers, CopyRepeatParams())
        case "Transpose":
            core.Transpose(dst, src)
        case _:
            make_copy(core, row, dst, src, numbers)


def recorded(row, counter_mode=False):
    """The steps of a row's call, and the registers after it."""
    core = Core([Tensor("gm", uint8, (1 << 16,), "inout")], 0, 1)
    core.TBuf("top", 8192, RESERVED)
    source, target = dtypes_of(row)[0], dtypes_of(row)[-1]
    dst, src = core.TBuf("dst", 32768).Get(target), core.TBuf("src", 32768).Get(source)
    core._set_mask(CALLERS_MASK)
    core._set_counter_mode(counter_mode)
    make_call(core, row, dst, src, core.TBuf("work", 8192).Get(source))
    return list(steps_in(core.finish(0, Index(1, 0)).phases[0])), core._registers


def bytes_written(steps, name):
    regions = [each for step in steps if isinstance(step, Instruction) for each in step.writes]
    ends = [each.start + each.reach_bytes for each in regions if each.memory.name == name]
    return max(ends, default=0)


def expanded(flags):
    written_out = re.sub(r"\((.*?)\)x(\d)", lambda m: ";".join([m[1]] * int(m[2])), flags)
    return written_out.split(";") if flags else []


def label(row):
    return " ".join(row[key] for key in ("call", "form", "dtype", "count_or_shape"))


@pytest.mark.parametrize("row", ROWS, ids=label)
def test_a_call_has_the_vendors_effects(row):
    steps, registers = recorded(row)
    notes = row["note"]
    assert not errors([flaw for step in steps for flaw in step.flaws])

    waits = [step for step in steps if isinstance(step, EventFlag) and step.wait]
    assert [event_name(each.event) for each in waits] == expanded(row["flags"])
    assert bytes_written(steps, "work") == int(row["scratch_bytes_written"])
    assert bytes_written(steps, "top") == int(row["fixed_ub_writes"].partition(":")[2] or 0)
    if extent := re.search(r"dst (\d+)B", notes):
        assert bytes_written(steps, "dst") == int(extent[1])

    # Fewer instructions stand for the vendor's, so there may be fewer barriers, but never more.
    barriers = [step for step in steps if isinstance(step, Barrier)]
    assert bool(barriers) == bool(row["barriers"])
    assert len(barriers) <= int(row["barriers"].removeprefix("V:") or 0)
    if not row["flags"].endswith("S_MTE3"):  # that drains the vector pipe anyway
        vector = [step for step in steps if getattr(step, "pipe", None) is Pipe.V]
        assert (bool(vector) and vector[-1] in barriers) == ("B-last" in notes)

    known = {CALLERS_MASK: "unchanged", FULL_MASK: "full", (0, 0): "zero"}
    assert known.get(registers.mask, "partial") == row["mask_on_exit"].partition(";")[0]
    if count := re.search(r"count (\d+) left in mask", notes):
        assert registers.mask == (int(count[1]), 0)
    assert (registers.pad_value is not None) == ("sets pad value" in notes)


@pytest.mark.parametrize("row", ROWS, ids=label)
def test_a_call_in_counter_mode_leaves_or_refuses_it_as_the_vendors_does(row):
    steps, registers = recorded(row, counter_mode=True)
    has_length = row["form"].startswith("mask") and "isSetMask" not in row["form"]
    sets_bits = "needs normal" in row["note"] or (has_length and "Compare" not in row["call"])
    assert bool(errors([flaw for step in steps for flaw in step.flaws])) == sets_bits
    if not sets_bits:
        assert registers.counter_mode == row["mask_on_exit"].endswith("unchanged")
