"""What the scalar unit's own instructions cost."""

from tiletune.chips import Chip
from tiletune.program.isa.scalar import Load, ScalarInstruction, Store
from tiletune.program.memory import UB
from tiletune.timing.cost import Cost
from tiletune.timing.traffic import Traffic


def _ub_share(instruction: ScalarInstruction, next_share: float, follows_its_like: bool) -> float:
    """Of `ub_access_cycles`, the mean of a load and a store. Only a load is waited for."""
    if follows_its_like or isinstance(instruction, Store):
        return next_share
    return max(2 - next_share, 1) if isinstance(instruction, Load) else 1


def scalar_cost(
    instruction: ScalarInstruction, chip: Chip, traffic: Traffic, follows_its_like: bool
) -> Cost:
    """Each pass touches one element of each operand.

    An access that `follows_its_like`, a load after a load or a store after a store, overlaps it
    in part. In GM, a near access is one that the core's own cache serves.
    """
    constants, cycle_ns, total_ns = chip.timing, 1000 / chip.clock_mhz, 0.0
    for region in instruction.reads + instruction.writes:
        if region.memory.space is UB:
            share = _ub_share(instruction, constants["next_access_share"], follows_its_like)
            total_ns += share * cycle_ns * constants["ub_access_cycles"]
        else:
            miss = traffic.scalar_miss_share[region]
            hidden = 1 - constants["next_access_share"] if follows_its_like else 0
            total_ns += (1 - miss) * (1 - hidden) * constants["gm_near_access_ns"]
            # A miss hides only behind another miss.
            total_ns += miss * (1 - miss * hidden) * constants["gm_far_access_ns"]
    return Cost(instruction.passes * (total_ns or cycle_ns))
