"""What the scalar unit's own instructions cost."""

from tiletune.chips import Chip
from tiletune.program.index import depends_on_data, steps
from tiletune.program.isa.scalar import ScalarInstruction
from tiletune.program.memory import UB, Region
from tiletune.timing.cost import Cost

_CACHE_LINE_BYTES = 64


def _is_near(region: Region, passes: int) -> bool:
    """Whether each access to GM is likely to fall into the cache line of the one before."""
    if depends_on_data(region.start):
        return region.memory.size_bytes <= _CACHE_LINE_BYTES
    moves = steps(region.start)
    step = moves[max(moves, key=lambda index: index.depth)] if moves else 0
    return passes > 1 or abs(step) < _CACHE_LINE_BYTES


def scalar_cost(instruction: ScalarInstruction, chip: Chip) -> Cost:
    """Each pass touches one element of each operand."""
    constants, cycle_ns = chip.timing, 1000 / chip.clock_mhz
    total_ns = 0.0
    for region in instruction.reads + instruction.writes:
        if region.memory.space is UB:
            total_ns += cycle_ns * constants["ub_access_cycles"]
        else:
            near = _is_near(region, instruction.passes)
            total_ns += constants["gm_near_access_ns" if near else "gm_far_access_ns"]
    return Cost(instruction.passes * (total_ns or cycle_ns))
