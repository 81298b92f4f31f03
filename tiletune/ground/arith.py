"""The integer arithmetic of tiling."""

from dataclasses import dataclass
from functools import cached_property

BLOCK_BYTES = 32
REPEAT_BYTES = 256


def ceil_div(value: int, divisor: int) -> int:
    """`value / divisor`, rounded up."""
    return -(-value // divisor)


def align_up(value: int, multiple: int) -> int:
    """The least multiple of `multiple` that is at least `value`."""
    return -(-value // multiple) * multiple


def align_down(value: int, multiple: int) -> int:
    """The greatest multiple of `multiple` that is at most `value`."""
    return value // multiple * multiple


@dataclass(frozen=True)
class CInt:
    """A C integer type."""

    bits: int
    signed: bool = False

    @property
    def name(self) -> str:
        return f"{'' if self.signed else 'u'}int{self.bits}"

    @cached_property
    def low(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    @cached_property
    def high(self) -> int:
        return self.low + (1 << self.bits) - 1

    def wrap(self, value: int) -> int:
        """What a C cast to this type leaves of `value`."""
        return (value - self.low) % (1 << self.bits) + self.low


UINT8, UINT16, UINT32, UINT64 = (CInt(bits) for bits in (8, 16, 32, 64))
INT32 = CInt(32, signed=True)
