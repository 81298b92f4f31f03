"""An access as the race check keeps it: for one pass, or widened over many passes of its loops."""

from collections.abc import Mapping
from typing import NamedTuple

from tiletune.program.index import Affine, Index, depends_on_data, steps, tabulated
from tiletune.program.memory import Region, first_shared_byte
from tiletune.program.steps import Instruction

_MAX_WIDENED_RUNS = 100_000


class Stretch:
    """`count` passes of one run of a loop, from `first` on. A few of them stand for all."""

    __slots__ = ("count", "first", "index")

    def __init__(self, index: Index, first: int) -> None:
        self.index, self.first, self.count = index, first, index.count - first


class Access(NamedTuple):
    """`region` lies at `start` on the first pass of each stretch, and `moves` so far per pass.

    All that it may touch is between `low` and `high`.
    """

    low: int
    high: int
    start: int
    region: Region
    moves: dict[Stretch, int]
    instruction: Instruction
    env: dict[Index, int]


def access_of(
    instruction: Instruction,
    region: Region,
    base: int,
    env: dict[Index, int],
    stretches: Mapping[Index, Stretch],
) -> Access:
    """`base` is the address of the region's memory. An offset from data may reach all of that."""
    offset, moves = region.start, {}
    if irregular := tabulated(offset):
        moves = {stretches[i]: 0 for i in steps(irregular.position) if i in stretches}
        offset = offset if moves else irregular.at(env)
    if not isinstance(offset, Affine):
        start = base + offset
        return Access(start, start + region.reach_bytes, start, region, {}, instruction, env)
    if depends_on_data(offset):
        whole = Region(region.memory, 0, region.memory.size_bytes)
        return Access(base, base + whole.run_bytes, base, whole, moves, instruction, env)
    start, below, above = base + offset.first, 0, region.reach_bytes
    for index, step in offset.terms.items():
        if (stretch := stretches.get(index)) is None:
            start += step * env.get(index, 0)
            continue
        start, moves[stretch] = start + step * stretch.first, step
        below += min(step, 0) * (stretch.count - 1)
        above += max(step, 0) * (stretch.count - 1)
    return Access(start + below, start + above, start, region, moves, instruction, env)


def conflict(earlier: Access, later: Access) -> bool:
    """Whether the two share a byte. For widened ones: whether some passes in this order may."""
    if earlier.high <= later.low or later.high <= earlier.low:
        return False
    if earlier.instruction.commutes_with(later.instruction):
        return False
    if not (earlier.moves or later.moves):
        shared = first_shared_byte(earlier.region, earlier.start, later.region, later.start)
        return shared is not None
    first_moves, second_moves, second_start = [], [], later.start
    for stretch in earlier.moves | later.moves:
        before, after = earlier.moves.get(stretch, 0), later.moves.get(stretch, 0)
        if before and after and earlier.env[stretch.index] == later.env[stretch.index]:
            second_moves.append((stretch.count, after - before))
        elif before == after:  # only how many passes lie between the two matters
            second_start += after
            second_moves.append((stretch.count - 1, after))
        else:
            first_moves.append((stretch.count, before))
            second_moves.append((stretch.count, after))
    first, first_start = _widened(earlier.region, earlier.start, first_moves)
    second, second_start = _widened(later.region, second_start, second_moves)
    if first.runs + second.runs > _MAX_WIDENED_RUNS:
        return -second.reach_bytes < second_start - first_start < first.reach_bytes
    return first_shared_byte(first, first_start, second, second_start) is not None


def _widened(region: Region, start: int, moves: list[tuple[int, int]]) -> tuple[Region, int]:
    dims = tuple([(count, abs(step)) for count, step in moves if step])
    start += sum([min(step, 0) * (count - 1) for count, step in moves])
    return Region(region.memory, 0, region.run_bytes, dims + region.dims, region.table), start
