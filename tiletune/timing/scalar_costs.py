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

    An access that `follows_its_like`, a load after a load or a store after a store, overlaps it
    in part. In GM, a near access is one that the core's own cache serves.
    """
    constants, cycle_ns = chip.timing, 1000 / chip.clock_mhz
    total_ns, unhidden = 0.0, constants["next_access_share"] if follows_its_like else 1
    for region in instruction.reads + instruction.writes:
        if region.memory.space is UB:
            total_ns += unhidden * cycle_ns * constants["ub_access_cycles"]
        else:
            miss = traffic.scalar_miss_share[region]
            total_ns += (1 - miss) * unhidden * constants["gm_near_access_ns"]
            total_ns += miss * constants["gm_far_access_ns"]
    return Cost(instruction.passes * (total_ns or cycle_ns))
