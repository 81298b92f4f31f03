"""Whether an instruction's destination overlaps its own sources."""

from enum import Enum
from functools import lru_cache

import numpy as np

from tiletune.ground.arith import REPEAT_BYTES
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Finding, FindingMerger, finding
from tiletune.program.index import Int, depends_on_data, extremes, steps
from tiletune.program.isa.elementwise import Map
from tiletune.program.isa.lanes import VectorInstruction
from tiletune.program.isa.rearrange import VectorGather
from tiletune.program.isa.sort import Merge
from tiletune.program.isa.trans5hd import Trans5HD
from tiletune.program.memory import Buffer, Pattern, Region, first_shared_byte
from tiletune.program.program import Program, Site
from tiletune.program.steps import Instruction

_ANYWHERE = Buffer("", 0, 0)
_CHAINING = (
    "make one call for each repeat. A repeat may feed the next only as src1 of Add, Sub, Mul, Max, "
    "Min, AddRelu or SubRelu, in half, float or int32"
)


class _Overlap(Enum):
    PARTIAL = "a repeat's destination covers part of its source"
    FED_ON = "a repeat reads what an earlier one wrote"
    UNLIKE = "a repeat's destination and source share bytes, but differ in size"
    MOVED_DOWN = "bytes move down onto some that it has read already"


def check_overlap(program: Program) -> list[Finding]:
    merger = FindingMerger()
    for step, site in program.instructions:
        if step.writes and not step.may_overlap:
            for source in step.reads:
                for gap_bytes in _gaps(source, step.writes[0]):
                    if found := _fault(step, source, gap_bytes, site):
                        merger.add(found, (step.name, found.severity))
                        break
    return merger.findings


def _gaps(source: Region, target: Region) -> list[int]:
    """How far the source starts after the target, on each pass on which they come close."""
    if source.memory is target.memory:
        gap = source.start - target.start
    elif (
        isinstance(source.memory, Buffer)
        and isinstance(target.memory, Buffer)
        and source.memory.generation != target.memory.generation  # placed by hand
    ):
        gap = source.start - target.start + source.memory.address - target.memory.address
    else:
        return []
    if depends_on_data(gap) or not (source.reach_bytes and target.reach_bytes):
        return []
    return _values_between(gap, -source.reach_bytes, target.reach_bytes)


def _values_between(value: Int, above: int, below: int) -> list[int]:
    low, high = extremes(value)
    if high <= above or low >= below:
        return []
    values = {low}
    for index, step in steps(value).items():
        pitch = abs(step)
        values = {
            n for at in values for n in range(at, min(at + pitch * index.count, below), pitch)
        }
    return sorted(each for each in values if each > above)


def _fault(step: Instruction, source: Region, gap_bytes: int, site: Site) -> Finding | None:
    target = step.writes[0]
    is_same = not gap_bytes and source.pattern == target.pattern
    if is_same and not (source.dims or source.table):
        return None
    if not isinstance(step, VectorInstruction | Trans5HD):
        is_apart = is_same or first_shared_byte(source, gap_bytes, target, 0) is None
        if is_apart:
            return None
        reads_ahead = step.kind == "ub_copy" and gap_bytes > 0 and source.runs == target.runs == 1
        return _warning(_Overlap.MOVED_DOWN, step, site) if reads_ahead else _error(source, site)
    if isinstance(step, VectorGather) and source is step.reads[1]:
        return None  # its offsets decide, so the emulator does
    if isinstance(step, Merge):
        if first_shared_byte(source, gap_bytes, target, 0) is None:
            return None
        stays_ahead = target.runs == 1 and gap_bytes + source.run_bytes >= target.run_bytes
        return _warning(_Overlap.UNLIKE, step, site) if stays_ahead else _error(source, site)
    repeats = step.repeats if isinstance(step, Trans5HD) else step.lanes.repeats
    overlaps = _overlaps(repeats, source.pattern, target.pattern, gap_bytes)
    is_chained = isinstance(step, Map) and step.chained is source and step.may_chain
    if overlaps and isinstance(step, VectorGather) and overlaps != {_Overlap.UNLIKE}:
        return _error(source, site, "give the destination bytes apart from the offsets")
    if _Overlap.PARTIAL in overlaps:
        return _error(source, site)
    if _Overlap.FED_ON in overlaps and not is_chained:
        return _error(source, site, _CHAINING if is_same else "")
    compacts = isinstance(step, VectorInstruction) and step.compacts_in_place and not gap_bytes
    if _Overlap.UNLIKE in overlaps and not compacts:
        return _warning(_Overlap.UNLIKE, step, site)
    return None


@lru_cache(maxsize=1024)
def _overlaps(repeats: int, src: Pattern, dst: Pattern, gap_bytes: int) -> frozenset[_Overlap]:
    """A repeat's operands should be the same or apart, and none read an earlier one's result."""
    source, target = (Region(_ANYWHERE, 0, *pattern) for pattern in (src, dst))
    if first_shared_byte(source, gap_bytes, target, 0) is None:
        return frozenset()

    def bytes_by_repeat(region: Region, start: int) -> list[Array]:
        flat = (region.run_offsets()[..., None] + np.arange(region.run_bytes)).ravel() + start
        if repeats == 1 or (region.dims and region.dims[0][0] == repeats):
            return list(flat.reshape(repeats, -1))
        widest = max(source, target, key=lambda each: each.size_bytes)
        if widest.dims:
            return np.array_split(flat, repeats)
        width = max(REPEAT_BYTES * region.size_bytes // widest.size_bytes, 1)
        return np.split(flat, range(width, flat.size, width))

    base, found = max(-gap_bytes, 0), set()
    reads, writes = bytes_by_repeat(source, base + gap_bytes), bytes_by_repeat(target, base)
    writer = np.full(base + max(gap_bytes + source.reach_bytes, target.reach_bytes), -1)
    for number, (read, write) in enumerate(zip(reads, writes, strict=False)):
        if (writer[read] >= 0).any():
            found.add(_Overlap.FED_ON)
        writer[write] = number
        shared = writer[read] == number
        if shared.any() and read.size != write.size:
            found.add(_Overlap.UNLIKE)
        elif shared.any() and not shared.all():
            found.add(_Overlap.PARTIAL)
    return frozenset(found)


def _error(source: Region, site: Site, fix: str = "") -> Finding:
    return finding(
        Code.RACE,
        f"the source and the destination overlap in {source.memory.home.name}",
        site.where(),
        fix=fix or "give the destination its own bytes",
        count=site.runs,
    )


def _warning(overlap: _Overlap, step: Instruction, site: Site) -> Finding:
    return finding(
        Code.RACE,
        f"the vendor's manual does not allow this overlap for {step.name}: {overlap.value}",
        site.where(),
        fix="give the destination its own bytes",
        warning=True,
        count=site.runs,
    )
