"""What a compiled kernel has told us: its calls, folded into loops."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tiletune.ground import dtypes
from tiletune.ground.dtypes import Array, DType

_LOOP = -1
_KINDS = {"i": "int", "u": "uint", "f": "float", "b": "bfloat"}
_TYPES = {
    ord(letter) << 8 | size: dtypes.dtype_named(f"{kind}{8 * size}")
    for letter, kind in _KINDS.items()
    for size in (1, 2, 4, 8)
}


def dtype_of(code: int) -> DType | None:
    """The type that numbers.h has encoded."""
    return _TYPES.get(code)


class Operand(NamedTuple):
    """`memory` is a buffer's number, or an argument's counted down from -1."""

    memory: int
    lease: int
    dtype: DType | None


class TracedCall(NamedTuple):
    """All of a call but its addresses: one for each operand, and perhaps one for a scalar."""

    name: str
    site: int
    operands: tuple[Operand, ...]
    numbers: tuple[int, ...]
    width: int
    steps: int = 1


class TracedLoop(NamedTuple):
    """A loop. `moves` says how far each of its body's addresses moves per pass."""

    passes: int
    body: tuple[int, ...]
    moves: tuple[int, ...]
    width: int
    steps: int


class Piece(NamedTuple):
    """Shapes by number, and the addresses of them all."""

    shapes: tuple[int, ...]
    addresses: tuple[int, ...]


class Trace:
    """`values` are scalar operands and scalar offsets, which calls name by their position."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.shapes: list[TracedCall | TracedLoop] = []
        self.cores: list[list[Piece]] = []  # a piece for each phase
        self.undefined: Array | None = None  # which of the values are
        self.undefined_read: tuple[int, int] | None = None  # the first one's site and core
        self._values, self._value_count = np.empty(1024, np.int64), 0

    @property
    def values(self) -> Array:
        return self._values[: self._value_count]

    def add_values(self, values: Array) -> None:
        end = self._value_count + values.size
        if end > self._values.size:
            self._values = np.concatenate([self.values, np.empty(end, np.int64)])
        self._values[self._value_count : end] = values
        self._value_count = end

    def add_shape(self, words: Sequence[int]) -> None:
        width, kind, *rest = words
        if kind == _LOOP:
            passes, length, *rest = rest
            body = tuple(rest[:length])
            self.shapes.append(
                TracedLoop(passes, body, tuple(rest[length:]), width, self.steps(body))
            )
            return
        site, count, *rest = rest
        operands = tuple(
            Operand(rest[n], rest[n + 1], dtype_of(rest[n + 2])) for n in range(0, 3 * count, 3)
        )
        self.shapes.append(
            TracedCall(self.names[kind], site, operands, tuple(rest[3 * count :]), width)
        )

    def steps(self, shapes: Sequence[int]) -> int:
        """How many calls there are to record, a loop's only once."""
        return sum(self.shapes[each].steps for each in shapes)

    def sites(self) -> set[int]:
        return {each.site for each in self.shapes if isinstance(each, TracedCall)}

    def same_calls(self, other: "Trace") -> bool:
        return (self.shapes, self.cores) == (other.shapes, other.cores)
