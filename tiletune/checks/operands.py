"""Each instruction's parameters, bounds and alignment, taken at the extremes of its loops."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tiletune.ground.findings import Code, Finding, FindingMerger, finding
from tiletune.program.index import (
    Affine,
    Index,
    depends_on_data,
    evaluate,
    extremes,
    first_above,
    first_value,
    steps,
)
from tiletune.program.isa.trans5hd import Trans5HD
from tiletune.program.memory import UB, Region, Tensor
from tiletune.program.program import Program, Site
from tiletune.program.steps import Instruction


def check_operands(program: Program) -> list[Finding]:
    merger = FindingMerger()
    for site in program.sites:
        step = site.step
        for flaw in step.flaws:
            placed = replace(flaw, where=(site.where(),), count=site.runs)
            merger.add(placed, flaw.message.partition(" =")[0])
        if not isinstance(step, Instruction):
            continue
        for region in step.reads + step.writes:
            low, high = extremes(region.start)
            leaves = low < 0 or high + region.reach_bytes > region.memory.size_bytes
            if leaves and region.reach_bytes and not depends_on_data(region.start):
                merger.add(_out_of_bounds(region, step, site), _subject(region))
            if region.memory.space is UB and (fault := _misaligned(region, step, site)):
                merger.add(fault)
    return merger.findings


def _subject(region: Region) -> object:
    """A tile that is too large overflows every buffer, which is one fault."""
    return None if region.memory.space is UB else region.memory


def _out_of_bounds(region: Region, step: Instruction, site: Site) -> Finding:
    memory, name = region.memory, region.memory.home.name
    verb = "writes" if region in step.writes else "reads"
    code = Code.UB_OVERFLOW if memory.space is UB else Code.GM_OUT_OF_BOUNDS
    low, high = extremes(region.start)
    if low < 0:
        env = first_above(-region.start, 0)
        message = f"the kernel {verb} {-evaluate(region.start, env)} B before the start of {name}"
        return finding(code, message, site.where(env))
    env = first_above(region.start, memory.size_bytes - region.reach_bytes)
    end_bytes = high + region.reach_bytes
    if isinstance(memory, Tensor):
        excess = f"{end_bytes - memory.size_bytes} B past the end of {name}"
        message = f"the kernel {verb} up to {excess}, which has {memory.size_bytes} B"
    else:
        holder = f"each {name} buffer" if memory.home.slots > 1 else name
        message = f"a tile needs {end_bytes} B, but {holder} holds {memory.size_bytes} B"
    moving = steps(region.start)
    alike = site.runs // int(np.prod([index.count for index in moving], dtype=object))
    return finding(code, message, site.where(env), count=alike)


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
    return finding(Code.MISALIGNED, message, site.where(env), count=site.runs)


def check_coverage(program: Program) -> Iterator[Finding]:
    """Fewer bytes stored than an output has: no need to run anything."""
    stored = {tensor: 0 for tensor in program.tensors if tensor.role == "output"}
    for instruction, site in program.instructions:
        for region in instruction.writes:
            if isinstance(region.memory, Tensor) and region.memory in stored:
                stored[region.memory] += region.size_bytes * site.runs
    for tensor, stored_bytes in stored.items():
        if stored_bytes < tensor.size_bytes:
            counts = f"{stored_bytes} B of {tensor.name}, which has {tensor.size_bytes} B"
            yield finding(Code.UNWRITTEN_OUTPUT, f"the cores together store only {counts}")
