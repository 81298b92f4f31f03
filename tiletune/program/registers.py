"""A core's registers, such as the mask, which last from one call to the next."""

from typing import Literal, NamedTuple

from tiletune.ground.arith import UINT64
from tiletune.ground.dtypes import DType
from tiletune.program.tensors import LocalTensor

Atomic = Literal["add", "max", "min"]

MaskValue = int | tuple[int, int]
"""A count of leading lanes, or the low and the high word of a bit for each lane."""

FULL_MASK = (UINT64.high, UINT64.high)


class DeqWord(NamedTuple):
    """A scale, an offset and a sign mode for CastDequant, in the bits that the chip gives them."""

    bits: int


class Registers(NamedTuple):
    """The defaults are what a kernel starts with. None is a register that it has not set."""

    mask: MaskValue = FULL_MASK
    pad_value: float | bytes | None = None  # a number, or the bytes of an element
    deq_scale: float | DeqWord | LocalTensor | None = None  # a tensor holds 16 words
    counter_mode: bool = False  # the mask is a count of elements, over all repeats
    atomic: tuple[Atomic, DType] | None = None
    uncached: frozenset[object] = frozenset()  # tensors whose copies bypass the L2 cache
    floats_saturate: bool = False  # half and bfloat16 results are never infinite or NaN
    casts_wrap: bool = False  # casts to integers keep the low bits of what does not fit
    compare: object = None  # the instruction whose bits the compare register holds
    counter_mode_lost_at: tuple[str, int] | None = None  # the call that ended it in passing

    @property
    def modes(self) -> tuple[object, ...]:
        """Those that bear on every call. Most calls set the others, or have no use for them."""
        return self.counter_mode, self.atomic, self.uncached, self.floats_saturate, self.casts_wrap
