"""What a core remembers from one call to the next."""

from typing import Literal, NamedTuple

from tiletune.ground.arith import UINT64
from tiletune.ground.dtypes import DType

Atomic = Literal["add", "max", "min"]

MaskValue = int | tuple[int, int]
"""A count of leading lanes, or the low and the high word of a bit for each lane."""

FULL_MASK = (UINT64.high, UINT64.high)


class Registers(NamedTuple):
    """The defaults are what a kernel starts with. None is a register that it has not set."""

    mask: MaskValue = FULL_MASK
    counter_mode: bool = False  # the mask is a count of elements, over all repeats
    atomic: tuple[Atomic, DType] | None = None
    pad_value: float | None = None
    deq_scale: float | None = None
    uncached: frozenset[object] = frozenset()  # tensors whose copies bypass the L2 cache
