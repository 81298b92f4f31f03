"""The vector work of a library call: counts of instructions, repeats and barriers."""

from typing import NamedTuple

from tiletune.ground.arith import REPEAT_BYTES, ceil_div


class Batch(NamedTuple):
    """Instructions on one `unit` of a chip's timing table, and the repeats of them all."""

    unit: str
    element_bytes: int
    instructions: int
    repeats: int


def batch_over(unit: str, element_bytes: int, count: int, instructions: int = 1) -> Batch:
    """So many instructions, each over `count` elements."""
    repeats = ceil_div(count * element_bytes, REPEAT_BYTES)
    return Batch(unit, element_bytes, instructions if count else 0, instructions * repeats)


class Work(NamedTuple):
    """`barriers` counts all vector barriers, with any that open and close the call."""

    batches: tuple[Batch, ...]
    barriers: int = 0
    opens_with_barrier: bool = False
    closes_with_barrier: bool = False
    scalar_reads: int = 0  # of the UB, which the vector work waits for

    @property
    def instructions(self) -> int:
        return sum([each.instructions for each in self.batches])

    @property
    def inner_barriers(self) -> int:
        """Those between two instructions. Of several in a row, only the first has to wait."""
        inner = self.barriers - self.opens_with_barrier - self.closes_with_barrier
        return max(min(inner, self.instructions - 1), 0)
