"""The bytes that a case has to move, whatever its tiling."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import prod
from typing import NamedTuple

from tiletune.program.index import depends_on_data, extremes, steps
from tiletune.program.memory import Region, Tensor
from tiletune.program.program import Program


class Demand(NamedTuple):
    """`cached_bytes` pass through the L2. What does not fit there pushes stores out to HBM."""

    read_bytes: int
    written_bytes: int
    cached_bytes: int


def demand_of(tensors: Sequence[Tensor]) -> Demand:
    """Each input is read and each output written, once. Loads may bypass the L2."""
    read = sum(each.size_bytes for each in tensors if each.role == "input" and not each.sparse)
    written = sum(each.size_bytes for each in tensors if each.role == "output")
    return Demand(read, written, written)


def _covered_bytes(regions: Iterable[Region]) -> int:
    """About how many different bytes they touch. An address that comes from data counts once."""
    pieces = set()
    for region in regions:
        low, high = extremes(region.start)
        moves = {} if depends_on_data(region.start) else steps(region.start)
        size_bytes = region.size_bytes * prod(index.count for index in moves)
        pieces.add((low, high + region.reach_bytes, size_bytes))
    total = end = start = within = 0
    for low, high, size_bytes in sorted(pieces):
        if low >= end:
            total, start, within = total + min(within, end - start), low, 0
        end, within = max(end, high), within + size_bytes
    return total + min(within, end - start)


def demand_shown(program: Program) -> Demand:
    """For a user's kernel, of which only a run tells how much of each tensor it needs."""
    reads, writes = defaultdict[object, list[Region]](list), defaultdict[object, list[Region]](list)
    for instruction, _ in program.instructions:
        for regions, by_memory in ((instruction.reads, reads), (instruction.writes, writes)):
            for region in regions:
                by_memory[region.memory].append(region)
    read = written = cached = 0
    for tensor in program.tensors:
        is_given, is_result = tensor.role in ("input", "inout"), tensor.is_result
        own_read = min(_covered_bytes(reads[tensor]), tensor.size_bytes) if is_given else 0
        own_written = min(_covered_bytes(writes[tensor]), tensor.size_bytes) if is_result else 0
        read, written = read + own_read, written + own_written
        cached += max(own_read, own_written)
    bypasses = any(each.bypasses_l2 for each, _ in program.instructions)
    return Demand(read, written, written if bypasses else cached)
