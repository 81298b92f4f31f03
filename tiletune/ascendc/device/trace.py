"""What a compiled kernel has told us: its calls, folded into loops."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tiletune.ascendc.calls.declaring.registry import Overload
from tiletune.ascendc.device.protocol import LOOP
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Finding


class Place(NamedTuple):
    """A memory of the child: a buffer's number and a lease, or an argument's from -1 down."""

    memory: int
    lease: int


class Operand(NamedTuple):
    """A tensor that a call is given, apart from its offset. `use` is a `Use`."""

    place: Place
    type_code: int
    use: int


class TracedCall(NamedTuple):
    """All of a call but its `width` addresses: one for each operand, then for each scalar.

    `site` is the return address of the call in the executable.
    """

    overload: Overload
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
    """A stretch of one core's calls and loops: their shapes by number, and all their addresses."""

    shapes: tuple[int, ...]
    addresses: tuple[int, ...]


class Trace:
    """All that one run of a kernel has reported.

    A shape is a call or a loop without its addresses. `values` are scalar operands, what reads
    gave, and perhaps the offsets of scalar accesses. A call has only their position, which is
    affine however they vary.
    """

    def __init__(self, offsets_are_values: bool) -> None:
        self.offsets_are_values = offsets_are_values
        self.overloads: list[Overload] = []
        self.printed: list[str] = []
        self.shapes: list[TracedCall | TracedLoop] = []
        self.cores: dict[int, list[Piece]] = {}  # a piece for each phase
        self.calls = 0
        self.undefined: Array | None = None  # which of the values are
        self.undefined_read: tuple[int, int] | None = None  # the first one's site and core
        self.steering = 0  # a digest of all that the kernel has compared, and of scalar offsets
        self.telling_poisons: list[int] = []  # under which a comparison may go the other way
        self.compares_guesses = False
        self.polls: set[tuple[int, int]] = set()  # each load's site, and its argument
        self.waits = 0
        self.flaws: list[Finding] = []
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
        if kind == LOOP:
            passes, length, *rest = rest
            body = tuple(rest[:length])
            self.shapes.append(
                TracedLoop(passes, body, tuple(rest[length:]), width, self.steps(body))
            )
            return
        site, count, *rest = rest
        words, numbers = rest[: 4 * count], tuple(rest[4 * count :])
        operands = tuple(
            Operand(Place(*words[n : n + 2]), *words[n + 2 : n + 4])
            for n in range(0, len(words), 4)
        )
        self.shapes.append(TracedCall(self.overloads[kind], site, operands, numbers, width))

    def steps(self, shapes: Sequence[int]) -> int:
        """How many calls there are to record, a loop's only once."""
        return sum(self.shapes[each].steps for each in shapes)

    def sites(self) -> set[int]:
        return {each.site for each in self.shapes if isinstance(each, TracedCall)}

    def same_calls(self, other: "Trace") -> bool:
        return (self.shapes, self.cores) == (other.shapes, other.cores)
