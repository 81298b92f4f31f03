"""What the scalar unit's own instructions cost."""

from tiletune.chips import Chip
from tiletune.program.isa.scalar import ScalarInstruction
from tiletune.program.memory import UB
from tiletune.timing.cost import Cost
from tiletune.timing.traffic import Traffic


def scalar_cost(
    instruction: ScalarInstruction, chip: Chip, traffic: Traffic, follows_its_like: bool
) -> Cost:
    """Each pass touches one element of each operand.

    An access that `follows_its_like`, a load after a load or a store after a store, overlaps it.
    """
    constants, cycle_ns = chip.timing, 1000 / chip.clock_mhz
    total_ns = 0.0
    for region in instruction.reads + instruction.writes:
        if region.memory.space is UB:
            name = "ub_next_access_cycles" if follows_its_like else "ub_access_cycles"
            total_ns += cycle_ns * constants[name]
        else:
            miss = traffic.scalar_miss_share[region]
            total_ns += (1 - miss) * constants["gm_near_access_ns"]
            total_ns += miss * constants["gm_far_access_ns"]
    return Cost(instruction.passes * (total_ns or cycle_ns))
