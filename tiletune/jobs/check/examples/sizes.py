"""From the shapes of one call to shapes with named sizes: [24, 64] and [64] become [a, b] and [b].

Sizes are tied wherever they may belong together. A needless tie only narrows the hunt, while a
missing one would give the operator tensors that do not agree.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from math import prod
from string import ascii_lowercase
from typing import NamedTuple

Shape = tuple[int, ...]

MOST_FACTOR = 8
_FEW_SIZES = 3  # with fewer, a leading 1 may be a size too


class Term(NamedTuple):
    """`factor` times the product of the named sizes, plus `offset`."""

    names: tuple[str, ...] = ()
    factor: int = 1
    offset: int = 0

    def at(self, sizes: Mapping[str, int]) -> int:
        return self.factor * prod(sizes[name] for name in self.names) + self.offset

    def times(self, other: "Term") -> "Term":
        return Term(self.names + other.names, self.factor * other.factor)

    def spelled(self) -> str | int:
        """As a spec would have it."""
        if not self.names:
            return self.at({})
        product = " * ".join([str(self.factor)] * (self.factor != 1) + list(self.names))
        return product + (f" {'-+'[self.offset > 0]} {abs(self.offset)}" if self.offset else "")


class Sized(NamedTuple):
    """`sizes` have the values that give the shapes back. `by_value` has each value's term."""

    sizes: dict[str, int]
    shapes: list[tuple[Term, ...]]
    by_value: dict[int, Term]


class _Sizer:
    def __init__(self, shapes: Sequence[Shape], inputs: int, fixed: Collection[int]) -> None:
        self._shapes, self._inputs, self._fixed = shapes, inputs, fixed
        self.sizes: dict[str, int] = {}
        self.by_value: dict[int, Term] = {}
        self.by_place: dict[tuple[int, int], Term] = {}  # by value and axis
        self.leading: Term | None = None

    def fresh(self, value: int) -> Term:
        if len(self.sizes) == len(ascii_lowercase):
            return Term(factor=value)
        self.sizes[name := ascii_lowercase[len(self.sizes)]] = value
        return Term((name,))

    def term(self, value: int, axis: int) -> Term:
        return self.by_place.get((value, axis)) or self.by_value.get(value) or Term(factor=value)

    def _relations(self, value: int) -> Iterator[Term]:
        """How a value follows from smaller ones, in tensors that do not have it."""
        holders = [each for each in self._shapes if value in each]
        others = [each for each in self._shapes if value not in each]
        beside = {size for each in holders for size in each} - {1}
        for shape in others:
            for first in range(len(shape)):
                product = Term()
                for axis in range(first, len(shape)):
                    if shape[axis] in beside:  # [2, 64] is not [a, a * b] for the sake of [2, 32]
                        break
                    product = product.times(term := self.term(shape[axis], axis))
                    if (
                        len(product.names) > 1
                        and not term.offset
                        and product.at(self.sizes) == value
                    ):
                        yield product
        apart = {size for each in others for size in each} - beside
        for size in sorted(apart & self.by_value.keys(), reverse=True):
            term = self.by_value[size]
            if value % size == 0 and value <= MOST_FACTOR * size and not term.offset:
                yield term.times(Term(factor=value // size))
            elif value == size + 1 and size > 2:
                yield term._replace(offset=term.offset + 1)

    def add(self, value: int) -> None:
        places = {
            tuple(axis for axis, size in enumerate(shape) if size == value)
            for shape in self._shapes
            if value in shape
        }
        axes = next(iter(places))
        if value in self._fixed:
            return
        if related := next(self._relations(value), None):
            self.by_value[value] = related
        elif len(places) == 1 and len(axes) > 1:  # equal by chance, in tensors of one shape
            self.by_place |= {(value, axis): self.fresh(value) for axis in axes}
        else:
            self.by_value[value] = self.fresh(value)

    def free_leading_one(self) -> None:
        rank = max(map(len, self._shapes), default=0)
        widest = [each for each in self._shapes if len(each) == rank]
        if rank and len(self.sizes) < _FEW_SIZES and all(each[0] == 1 for each in widest):
            self.leading = self.fresh(1)

    def shapes(self) -> list[tuple[Term, ...]]:
        rank = max(map(len, self._shapes), default=0)
        terms = [[self.term(size, n) for n, size in enumerate(each)] for each in self._shapes]
        for own in terms:
            if self.leading and len(own) == rank:
                own[0] = self.leading
        given = {name for own in terms[: self._inputs] for term in own for name in term.names}
        first = terms[0] if self._inputs else []
        for own in terms[self._inputs :]:
            for axis, term in enumerate(own):
                if not given.issuperset(term.names):  # only an output has it: a pad, perhaps
                    like = first[axis] if len(own) == len(first) else Term(factor=0)
                    lack = term.at(self.sizes) - like.at(self.sizes)
                    own[axis] = like._replace(offset=like.offset + lack)
        self.sizes = {name: value for name, value in self.sizes.items() if name in given}
        self.by_value = {v: x for v, x in self.by_value.items() if given.issuperset(x.names)}
        return [tuple(own) for own in terms]


def sized(inputs: Sequence[Shape], outputs: Sequence[Shape], fixed: Collection[int] = ()) -> Sized:
    """The terms of the inputs, and then of the outputs. Sizes of a `fixed` value stay so."""
    shapes = [*inputs, *outputs]
    sizer = _Sizer(shapes, len(inputs), fixed)
    for value in sorted({size for shape in shapes for size in shape if size > 1}):
        sizer.add(value)
    sizer.free_leading_one()
    terms = sizer.shapes()
    # They were named from the smallest up, but read better in the order of the axes.
    order = dict.fromkeys(name for shape in terms for term in shape for name in term.names)
    renamed = dict(zip(order, ascii_lowercase, strict=False))

    def new(term: Term) -> Term:
        return term._replace(names=tuple(renamed[each] for each in term.names))

    return Sized(
        {renamed[name]: sizer.sizes[name] for name in order},
        [tuple(map(new, shape)) for shape in terms],
        {value: new(term) for value, term in sizer.by_value.items()},
    )
