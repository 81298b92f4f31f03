"""Whether an instruction overwrites its own sources before it has read them."""

from functools import lru_cache

import numpy as np

from tiletune.ground.arith import REPEAT_BYTES
from tiletune.ground.findings import Code, Finding, FindingMerger, finding
from tiletune.program.index import (
    depends_on_data,
    extremes,
)
from tiletune.program.isa.lanes import VectorInstruction
from tiletune.program.isa.trans5hd import Trans5HD
from tiletune.program.memory import Buffer, Pattern, Region, first_shared_byte
from tiletune.program.program import Program, Site
from tiletune.program.steps import Instruction

_ANYWHERE = Buffer("", 0, 0)


def check_overlap(program: Program) -> list[Finding]:
    merger = FindingMerger()
    for step, site in program.instructions:
        if step.writes and not step.may_overlap:
            for region in step.reads:
                if region.memory is step.writes[0].memory and _clobbers(step, region):
                    merger.add(_overlap(region, site), step.name)
    return merger.findings


def _clobbers(step: Instruction, source: Region) -> bool:
    """Whether the instruction overwrites source bytes that it has yet to read."""
    target = step.writes[0]
    gap = source.start - target.start
    if depends_on_data(gap):
        return False
    for gap_bytes in set(extremes(gap)):
        in_place = not gap_bytes and source.pattern == target.pattern
        if in_place and step.kind != "trans5hd" and all(pitch for _, pitch in target.dims):
            continue
        if first_shared_byte(source, gap_bytes, target, 0) is None:
            continue
        if not isinstance(step, VectorInstruction | Trans5HD):
            return True
        repeats = step.repeats if isinstance(step, Trans5HD) else step.lanes.repeats
        if _repeats_clash(repeats, source.pattern, target.pattern, gap_bytes):
            return True
    return False


@lru_cache(maxsize=1024)
def _repeats_clash(repeats: int, src: Pattern, dst: Pattern, gap_bytes: int) -> bool:
    """A repeat's operands must be the same or apart, and none may read an earlier one's result."""
    source, target = (Region(_ANYWHERE, 0, *pattern) for pattern in (src, dst))

    def bytes_by_repeat(region: Region, start: int) -> list[np.ndarray]:
        flat = (region.run_offsets()[..., None] + np.arange(region.run_bytes)).ravel() + start
        if region.dims:
            return list(flat.reshape(repeats, -1))
        width = REPEAT_BYTES * region.size_bytes // max(source.size_bytes, target.size_bytes)
        return np.split(flat, range(width, flat.size, width))

    base = max(-gap_bytes, 0)
    written = np.zeros(base + max(gap_bytes + source.reach_bytes, target.reach_bytes), bool)
    reads, writes = bytes_by_repeat(source, base + gap_bytes), bytes_by_repeat(target, base)
    for read, write in zip(reads, writes, strict=False):
        if written[read].any():
            return True
        written[write] = True
        shared = written[read]
        if shared.any() and not shared.all() and read.size == write.size:
            return True
    return False


def _overlap(region: Region, site: Site) -> Finding:
    return finding(
        Code.RACE,
        f"the source and the destination overlap in {region.memory.home.name}",
        site.where(),
        fix="give the destination its own bytes, or make the two exactly the same",
        count=site.runs,
    )
