"""Each instruction's parameters, bounds and alignment, taken at the extremes of its loops."""

from dataclasses import replace

import numpy as np

from tiletune.chips import Chip
from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, align_up
from tiletune.ground.findings import Code, Finding, FindingMerger, StrayRead, finding
from tiletune.program.index import (
    Affine,
    Env,
    Index,
    depends_on_data,
    evaluate,
    extremes,
    first_above,
    first_value,
    steps,
    tabulated,
)
from tiletune.program.isa.scalar import Load, ScalarInstruction, Store
from tiletune.program.isa.trans5hd import Trans5HD
from tiletune.program.library.call import LibraryCall
from tiletune.program.memory import UB, Buffer, Region, Tensor
from tiletune.program.program import Program, Site
from tiletune.program.steps import Instruction

_EXACT_TAILS = "copy the tail with DataCopyPad, which is exact to the byte"


def check_operands(program: Program, chip: Chip) -> list[Finding]:
    merger, overflows = FindingMerger(), False
    for site in program.sites:
        step = site.step
        for flaw in step.flaws:
            placed = replace(flaw, where=(site.where(),), count=site.runs)
            merger.add(placed, flaw.message.partition(" =")[0])
        if not isinstance(step, Instruction):
            continue
        for region in step.reads + step.writes:
            for stray, passes in _strays(region):
                writes = region in step.writes
                found = _out_of_bounds(stray, writes, site, passes)
                # Once a write has left its buffer, the reads that follow are the same fault.
                if region.memory.space is not UB or not overflows:
                    found = _by_harm(found, stray, writes, step, chip)
                overflows |= region.memory.space is UB and writes
                merger.add(found, _subject(region))
            has_boundary = region.memory.space is UB or isinstance(step, Load | Store)
            if has_boundary and (fault := _misaligned(region, step, site)):
                merger.add(fault)
    return merger.findings


def _strays(region: Region) -> list[tuple[Region, Env]]:
    """The region, if it leaves its memory. Of one at irregular offsets, the passes that do most."""
    if not depends_on_data(region.start):
        low, high = extremes(region.start)
        leaves = low < 0 or high + region.reach_bytes > region.memory.size_bytes
        return [(region, {})] if leaves and region.reach_bytes else []
    if not (offset := tabulated(region.start)):
        return []
    ends = [
        (Region(region.memory, offset.at(each), *region.pattern), each)
        for each in offset.extreme_passes
    ]
    return [(end, passes) for end, passes in ends if _strays(end)][:1]


def _subject(region: Region) -> object:
    """A tile that is too large overflows every buffer, which is one fault."""
    return None if region.memory.space is UB else region.memory


def _out_of_bounds(region: Region, writes: bool, site: Site, passes: Env) -> Finding:
    memory, name = region.memory, region.memory.home.name
    verb, fix = "writes" if writes else "reads", ""
    code = Code.UB_OVERFLOW if memory.space is UB else Code.GM_OUT_OF_BOUNDS
    low, high = extremes(region.start)
    if low < 0:
        env = first_above(-region.start, 0)
        message = f"the kernel {verb} {-evaluate(region.start, env)} B before the start of {name}"
        return finding(code, message, site.where(env or passes))
    env = first_above(region.start, memory.size_bytes - region.reach_bytes)
    end_bytes = high + region.reach_bytes
    if isinstance(memory, Tensor):
        excess = f"{end_bytes - memory.size_bytes} B past the end of {name}"
        message = f"the kernel {verb} up to {excess}, which has {memory.size_bytes} B"
    else:
        holder = f"each {name} buffer" if memory.home.slots > 1 else name
        message = f"a tile needs {end_bytes} B, but {holder} holds {memory.size_bytes} B"
        if isinstance(site.step, LibraryCall) and site.step.is_scratch(region):
            scratch = "tmp" if site.step.name == "Sort" else "scratch"
            message = (
                f"{site.step.name} writes {region.reach_bytes} B of its {scratch} from byte {high} "
                f"of {holder}, which holds {memory.size_bytes} B"
            )
            fix = f"give it a {scratch} with that much room"
        elif isinstance(site.step, ScalarInstruction) and high >= memory.size_bytes:
            message = (
                f"the kernel {verb} at byte {high} of {holder}, which has {memory.size_bytes} B"
            )
            fix = "correct the index or the offset, or make the buffer larger"
    moving = steps(region.start)
    alike = site.runs // int(np.prod([index.count for index in moving], dtype=object))
    return finding(code, message, site.where(env or passes), fix=fix, count=1 if passes else alike)


def _by_harm(
    found: Finding, region: Region, writes: bool, step: Instruction, chip: Chip
) -> Finding:
    """Two kinds of stray access may be harmless: into a tensor's padding, and a read in the UB."""
    memory, (low, high) = region.memory, extremes(region.start)
    end_bytes = high + region.reach_bytes
    if isinstance(memory, Tensor):
        if low >= 0 and end_bytes <= memory.allocated_bytes:
            return replace(found, severity="warning", message=f"{found.message}, in its padding")
        if low >= 0 and end_bytes <= align_up(memory.size_bytes, BLOCK_BYTES):
            return replace(
                found, fix=f"{_EXACT_TAILS}; or if the host pads tensors, say 'padded: true'"
            )
        return found
    excess_bytes, home = end_bytes - memory.size_bytes, memory.home
    assert isinstance(home, Buffer)
    leaves_ub = home.address + low < 0 or home.end_address + excess_bytes > chip.ub_bytes
    if leaves_ub or writes:
        return found
    # A count that is rounded up to a whole repeat is a common habit. More is likelier a fault.
    is_habit = low >= 0 and excess_bytes < REPEAT_BYTES and step.kind != "store"
    return replace(StrayRead(**vars(found)), severity="warning" if is_habit else "error")


def _misaligned(region: Region, step: Instruction, site: Site) -> Finding | None:
    boundary, start = step.align_bytes, region.start
    env: dict[Index, int] | None = None
    if first_value(start) % boundary:
        env = {}
    elif isinstance(start, Affine):
        env = next(({i: 1} for i, pitch in steps(start).items() if pitch % boundary), None)
    stray = 0
    if env is None and isinstance(step, Trans5HD):
        stray = next((offset for offset in region.table if offset % boundary), 0)
    if (env is None and not stray) or region in step.unaligned:
        return None
    offset = evaluate(start, env or {}) + stray
    name = region.memory.home.name
    message = f"an operand starts {offset} B into {name}, off the {boundary} B boundary"
    found = finding(Code.MISALIGNED, message, site.where(env), count=site.runs)
    if isinstance(step, Load | Store):  # the manual has no word on these
        return replace(found, severity="warning", fix="put each element at a multiple of its size")
    return found
