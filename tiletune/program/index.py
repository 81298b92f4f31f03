"""Loop indices that stand for many passes at once.

A loop's body is recorded once, with its index as an `Affine`. Sums and multiples stay affine.
Anything else (a comparison, a division, `int()`) is answered for the first pass, and the loop is
cut where that answer would change. The builder then records the remaining passes as another loop.
So `min(tile, total - i * tile)` yields one loop of full tiles and one pass for the tail.
"""

from collections.abc import Mapping, Sequence
from typing import Any

Env = Mapping["Index", Any]


class Index:
    """A variable that runs from 0 to `count` - 1. Inner loops have the greater `depth`."""

    __slots__ = ("count", "depth")

    def __init__(self, count: int, depth: int) -> None:
        self.count, self.depth = count, depth

    def relied_on(self, value: "Affine") -> None:
        """Told that the kernel's course depends on `value` not being negative."""


class Parameter(Index):
    """A routine's argument, as its distance from the value that it was recorded with.

    `conditions` must not be negative, or the recording does not hold.
    """

    __slots__ = ("conditions", "position")

    def __init__(self, position: int, conditions: "list[Affine]") -> None:
        super().__init__(1, 0)
        self.position, self.conditions = position, conditions

    def relied_on(self, value: "Affine") -> None:
        self.conditions.append(value)


class Variable(Index):
    """A number below `count` that the kernel assigns as it runs."""

    __slots__ = ()

    def relied_on(self, value: "Affine") -> None:
        raise TypeError("a variable can only be part of an address, never of a size or a branch")


class CoreNumber(Variable):
    """The variable that gives a routine its core's number."""

    __slots__ = ()


class Loaded(Index):
    """A part of an address that comes from data. Only the emulator knows its value."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(1, -1)


class Tabulated(Loaded):
    """An irregular offset whose values are known: `table[position]`.

    `extreme_passes` has the loops' passes at which it is least and greatest.
    """

    __slots__ = ("extreme_passes", "position", "table")

    def __init__(self, table: Any, position: "Int", extreme_passes: Sequence[Env]) -> None:
        super().__init__()
        self.table, self.position, self.extreme_passes = table, position, extreme_passes

    def at(self, env: Env) -> int:
        return int(self.table[evaluate(self.position, env)])


class RunTime:
    """Base of values that the kernel reads from memory. They do their own arithmetic."""

    __slots__ = ()

    def as_offset(self) -> "Affine":
        raise NotImplementedError


class Affine:
    """`first`, plus a multiple of each index in `terms`."""

    __slots__ = ("first", "terms")

    def __init__(self, first: int, terms: dict[Index, int]) -> None:
        self.first, self.terms = first, terms

    def __add__(self, other: "Int") -> "Affine":
        if isinstance(other, RunTime):
            return NotImplemented
        if not isinstance(other, Affine):
            return Affine(self.first + other, self.terms)
        terms = dict(self.terms)
        for index, step in other.terms.items():
            if total := terms.pop(index, 0) + step:
                terms[index] = total
        return Affine(self.first + other.first, terms)

    __radd__ = __add__

    def __mul__(self, other: "Int") -> "Affine":
        if isinstance(other, RunTime):
            return NotImplemented
        factor = int(other) if isinstance(other, Affine) else other
        terms = {index: step * factor for index, step in self.terms.items()} if factor else {}
        return Affine(self.first * factor, terms)

    __rmul__ = __mul__

    def __neg__(self) -> "Affine":
        return self * -1

    def __sub__(self, other: "Int") -> "Affine":
        return self + -other

    def __rsub__(self, other: int) -> "Affine":
        return -self + other

    def __divmod__(self, other: "Int") -> tuple["Int", "Int"]:
        divisor = int(other)
        quotient, remainder = divmod(self.first, divisor)
        if divisor < 0:
            return divmod(int(self), divisor)
        whole = {index: step // divisor for index, step in self.terms.items() if not step % divisor}
        rest = Affine(remainder, {i: step for i, step in self.terms.items() if i not in whole})
        rest._keep_nonnegative()
        (divisor - 1 - rest)._keep_nonnegative()
        return Affine(quotient, whole) if whole else quotient, rest if rest.terms else remainder

    def __floordiv__(self, other: "Int") -> "Int":
        return divmod(self, other)[0]

    def __mod__(self, other: "Int") -> "Int":
        return divmod(self, other)[1]

    def __rfloordiv__(self, other: int) -> int:
        return other // int(self)

    def __rmod__(self, other: int) -> int:
        return other % int(self)

    def __and__(self, mask: int) -> "Int":
        return int(self) & mask if mask < 0 or mask & mask + 1 else self % (mask + 1)

    def _keep_nonnegative(self) -> None:
        slack = self.first
        # Inner loops take the slack first: they may have been recorded already.
        for index in sorted(self.terms, key=lambda each: -each.depth):
            index.relied_on(self)
            if (step := self.terms[index]) < 0:
                index.count = min(index.count, slack // -step + 1)
                slack += step * (index.count - 1)

    def __ge__(self, other: "Int") -> bool:
        difference = self - other
        holds = difference.first >= 0
        (difference if holds else -1 - difference)._keep_nonnegative()
        return holds

    def __lt__(self, other: "Int") -> bool:
        return not self >= other

    def __gt__(self, other: "Int") -> bool:
        return self >= other + 1

    def __le__(self, other: "Int") -> bool:
        return not self > other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, int | Affine) and self >= other and self <= other

    def __bool__(self) -> bool:
        return self != 0

    def __index__(self) -> int:
        for index in self.terms:
            if type(index) is not Index:
                index.relied_on(self - self.first)
                index.relied_on(self.first - self)
            index.count = 1
        return self.first

    def __float__(self) -> float:
        return float(int(self))

    def __hash__(self) -> int:
        return hash(int(self))

    def __repr__(self) -> str:
        return f"Affine({self.first}, steps {list(self.terms.values())})"


Int = int | Affine


def evaluate(value: Int, env: Env) -> Any:
    """The value at the given indices, which may be arrays. An absent index is 0."""
    if not isinstance(value, Affine):
        return value
    total = value.first
    for index, step in value.terms.items():
        total = total + step * env.get(index, 0)
    return total


def substitute(form: "Form", values: "Sequence[Int]") -> Int:
    """The sum of each factor times the value at its position."""
    if len(form) == 1 and form[0][1] == 1:
        return values[form[0][0]]
    total: Int = 0
    for position, factor in form:
        total += values[position] * factor
    return total


Form = tuple[tuple[int, int], ...]
"""A sum of multiples of a routine's arguments: the position of each, and its factor."""


def form_of(value: Affine) -> Form:
    terms = value.terms.items()
    return tuple(sorted([(i.position, step) for i, step in terms if type(i) is Parameter]))


def first_value(value: Int) -> int:
    return value.first if isinstance(value, Affine) else value


def depends_on_data(value: Int) -> bool:
    return isinstance(value, Affine) and any(isinstance(each, Loaded) for each in value.terms)


def tabulated(value: Int) -> Tabulated | None:
    """The index that is the whole of the value, if that has a table."""
    terms = value.terms if isinstance(value, Affine) else ()
    return next((each for each in terms if isinstance(each, Tabulated)), None)


def steps(value: Int) -> dict[Index, int]:
    """How far the value moves per pass of each loop that has more than one."""
    if not isinstance(value, Affine):
        return {}
    return {index: step for index, step in value.terms.items() if index.count > 1}


def extremes(value: Int) -> tuple[int, int]:
    """The least and the greatest value."""
    if not isinstance(value, Affine):
        return value, value
    low = high = value.first
    for index, step in value.terms.items():
        if step < 0:
            low += step * (index.count - 1)
        else:
            high += step * (index.count - 1)
    return low, high


def first_above(value: Int, limit: int) -> dict[Index, int]:
    """The earliest indices, in program order, at which `value` exceeds `limit`."""
    env = {}
    surplus = extremes(value)[1] - limit - 1
    for index, step in sorted(steps(value).items(), key=lambda term: term[0].depth):
        if step > 0:
            passes_back = min(index.count - 1, surplus // step)
            env[index] = index.count - 1 - passes_back
            surplus -= passes_back * step
    return env
