"""What the cube core's instructions cost."""

from tiletune.chips import Chip
from tiletune.program.nodes import Instruction
from tiletune.timing.cost import Cost


def cube_cost(instruction: Instruction, chip: Chip) -> Cost:
    raise NotImplementedError(f"{instruction.name} has no timing")
