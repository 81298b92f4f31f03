"""Whether the buffers fit the UB, and keep clear of each other."""

from collections.abc import Iterator
from itertools import pairwise

from tiletune.chips import Chip
from tiletune.ground.arith import BLOCK_BYTES
from tiletune.ground.findings import Code, Finding, FindingMerger, finding
from tiletune.program.memory import Buffer
from tiletune.program.program import Program, cite, ub_bytes


def _sized(buffer: Buffer) -> str:
    slots = f"{buffer.slots} x " if buffer.slots > 1 else ""
    return f"{buffer.name} {slots}{buffer.size_bytes} B"


def _placed(buffer: Buffer) -> str:
    return f"{buffer.name} at {buffer.address} to {buffer.end_address}{cite(buffer.source)}"


def _is_touched(buffer: Buffer, program: Program) -> bool:
    return any(
        region.memory.home is buffer and region.reach_bytes
        for instruction, _ in program.instructions
        for region in instruction.reads + instruction.writes
    )


def _faults(buffers: list[Buffer], program: Program, chip: Chip) -> Iterator[Finding]:
    if (total := ub_bytes(buffers)) > chip.ub_bytes:
        past = [buffer for buffer in buffers if buffer.end_address > chip.ub_bytes]
        # A routine's steps name the buffers of whichever core recorded it.
        is_idle = not program.routines and not any(_is_touched(each, program) for each in past)
        message = f"the buffers need {total} B, but the UB holds {chip.ub_bytes} B"
        yield finding(
            Code.UB_OVERFLOW,
            message + "; those that do not fit are never touched" * is_idle,
            ", ".join(_sized(each) for each in buffers if each.generation == past[0].generation),
            f"the first that does not fit is {_placed(past[0])}",
            warning=is_idle,
        )
    for buffer in buffers:
        if buffer.address % BLOCK_BYTES or buffer.address < 0:
            yield finding(
                Code.MISALIGNED, f"{buffer.name} is not on a 32 B boundary", _placed(buffer)
            )
    in_use = [buffer for buffer in buffers if buffer.size_bytes]
    for low, high in pairwise(sorted(in_use, key=lambda each: (each.generation, each.address))):
        if low.generation == high.generation and high.address < low.end_address:
            yield finding(
                Code.UB_OVERFLOW,
                f"{low.name} runs {low.end_address - high.address} B into {high.name}",
                _placed(low),
                _placed(high),
                fix=f"place {high.name} at {low.end_address} or above",
            )


def check_layout(program: Program, chip: Chip) -> list[Finding]:
    merger = FindingMerger()
    for group in program.groups:
        for fault in _faults(group.buffers, program, chip):
            merger.add(fault)
    return merger.findings
