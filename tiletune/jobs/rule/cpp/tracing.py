"""Reads formulas off Python code, by running it on numbers that remember how they were made.

Each run takes one way through the code's branches. The ways of many shapes are joined in a tree.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import groupby, islice, product
from math import inf
from typing import Any, NamedTuple, cast

from tiletune.jobs.check.domain import Point
from tiletune.jobs.rule.cpp.terms import (
    COMPARISONS,
    Inexpressible,
    Name,
    Op,
    Term,
    applied,
    is_constant,
    op,
    parts,
)

_MOST_PARTS = 400  # of one formula
_MOST_BRANCHES = 60  # within one another

_tests: ContextVar[dict[Term, bool] | None] = ContextVar("tests", default=None)


def term_of(number: Any) -> Term:
    return number.term if isinstance(number, Traced) else cast(Term, number)


def plain(number: Any) -> Any:
    return int.__add__(number, 0) if isinstance(number, Traced) else number


def _arithmetic(symbol: str, *, swapped: bool = False) -> Callable[..., Any]:
    def method(self: "Traced", other: Any) -> Any:
        if not isinstance(other, int):
            return NotImplemented
        pair = (other, self) if swapped else (self, other)
        result = applied(symbol, *map(plain, pair))
        length = 1 + self.length + getattr(other, "length", 1)
        if length > _MOST_PARTS:  # as in a bisection, where it would double on each pass
            return result
        term = op(symbol, *map(term_of, pair))
        if symbol not in COMPARISONS:
            return Traced(result, term, length)
        if (tests := _tests.get()) is not None and not is_constant(term):
            tests[term] = result
        return result

    return method


class Traced(int):
    """A whole number with its formula. `range`, `int` and floats get the number alone."""

    term: Term
    length: int  # of the term, at most

    def __new__(cls, number: int, term: Term, length: int = 1) -> "Traced":
        traced = super().__new__(cls, number)
        traced.term, traced.length = term, length
        return traced

    __add__, __radd__ = _arithmetic("+"), _arithmetic("+", swapped=True)
    __sub__, __rsub__ = _arithmetic("-"), _arithmetic("-", swapped=True)
    __mul__, __rmul__ = _arithmetic("*"), _arithmetic("*", swapped=True)
    __mod__, __rmod__ = _arithmetic("Mod"), _arithmetic("Mod", swapped=True)
    __floordiv__, __rfloordiv__ = _arithmetic("Div"), _arithmetic("Div", swapped=True)
    __and__ = __rand__ = _arithmetic("&")
    __or__ = __ror__ = _arithmetic("|")
    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = map(_arithmetic, COMPARISONS)
    __hash__ = int.__hash__

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __neg__(self) -> "Traced":
        return Traced(-plain(self), op("Neg", self.term), self.length + 1)

    def __abs__(self) -> int:
        return -self if self < 0 else self

    def __lshift__(self, bits: int) -> Any:
        return self * (1 << bits)

    def __rshift__(self, bits: int) -> Any:
        return self // (1 << bits)

    def __divmod__(self, other: int) -> tuple[int, int]:
        return self // other, self % other

    def __rdivmod__(self, other: int) -> tuple[int, int]:
        return other // self, other % self

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (plain(self),)


@contextmanager
def tracing() -> Iterator[dict[Term, bool]]:
    """Yields the comparisons that are made meanwhile, in order, and their outcomes."""
    token = _tests.set(tests := dict[Term, bool]())
    try:
        yield tests
    finally:
        _tests.reset(token)


def span(term: Term, spans: Mapping[str, tuple[float, float]]) -> tuple[float, float]:
    """Bounds of a term's value, which may be wider than they need be."""
    if not isinstance(term, Op):
        return spans.get(term.text, (-inf, inf)) if isinstance(term, Name) else (term, term)  # type: ignore[return-value]
    ends = [span(each, spans) for each in term.args]
    is_bounded = all(abs(x) < inf for each in ends for x in each)
    if term.symbol in ("==", "!="):
        (low, high), (other_low, other_high) = ends
        return (term.symbol == "!=",) * 2 if high < other_low or other_high < low else (0, 1)
    if is_bounded and term.symbol == "Mod" and ends[1][0] > 0:
        return 0, ends[1][1] - 1
    is_monotone = term.symbol in ("+", "-", "*", "Neg", "Min", "Max", *COMPARISONS)
    if is_bounded and (is_monotone or (term.symbol in ("Div", "CeilDiv") and ends[1][0] > 0)):
        values = [applied(term.symbol, *x) for x in product(*ends)]
        return min(values), max(values)
    return -inf, inf


class Way(NamedTuple):
    """The tests that one shape's run has made, and what it came to."""

    point: Point
    tests: tuple[tuple[Term, bool], ...]
    outcome: Term


class Joiner:
    """Joins ways into one term. With `is_whole`, they are all the ways that there are."""

    def __init__(self, sizes: Sequence[Name], is_whole: bool) -> None:
        self._sizes, self._is_whole = sizes, is_whole

    def joined(self, ways: Sequence[Way], at: int = 0, depth: int = 0) -> Term:
        if all(each.outcome == ways[0].outcome for each in ways):
            return ways[0].outcome
        distinct = list({id(each.tests): each.tests for each in ways}.values())
        while len(tests := {each[at : at + 1] for each in distinct}) == 1 and tests != {()}:
            at += 1
        if () in tests or len({each[0][0] for each in tests}) > 1:
            return self.by_size(ways)
        if depth > _MOST_BRANCHES:
            raise Inexpressible("it takes too many branches")
        sides = ([x for x in ways if x.tests[at][1] == side] for side in (True, False))
        branches = (self.joined(each, at + 1, depth + 1) for each in sides)
        return _short(op("?", distinct[0][at][0], *branches))

    def by_size(self, ways: Sequence[Way], axis: int = 0) -> Term:
        """For ways that part where no test was seen: a formula for each stretch of the sizes."""
        if all(each.outcome == ways[0].outcome for each in ways):
            return ways[0].outcome
        if not self._is_whole:
            raise Inexpressible("it goes through range(), int() or floats, in too large a domain")
        stretches: dict[int, Term] = {}
        ordered = sorted(ways, key=lambda each: -each.point[axis])
        for size, own in groupby(ordered, lambda each: each.point[axis]):
            term = self.by_size(list(own), axis + 1)
            if not stretches or term != stretches[next(reversed(stretches))]:
                stretches[size] = term
            if len(stretches) > _MOST_BRANCHES:
                raise Inexpressible("it goes through range(), int() or floats, to many values")
        (_, joined), *lower = stretches.items()
        for size, term in lower:
            joined = op("?", op("<=", self._sizes[axis], size), term, joined)
        return _short(joined)


def _short(term: Term) -> Term:
    if any(True for _ in islice(parts(term), _MOST_PARTS, None)):
        raise Inexpressible("its formula is too long")
    return term


def known_ways(paths: Sequence[tuple[tuple[Term, bool], ...]], at: int = 0) -> Term:
    """Whether a shape takes one of these ways, so that their formulas hold for it."""
    if all(len(each) == at for each in paths):
        return bool(paths)
    if len({each[at][0] if len(each) > at else None for each in paths}) > 1:
        raise Inexpressible("it goes through range(), int() or floats, in too large a domain")
    if at > 4 * _MOST_BRANCHES:
        raise Inexpressible("it takes too many branches")
    sides = ([each for each in paths if each[at][1] == side] for side in (True, False))
    return op("?", paths[0][at][0], *(known_ways(each, at + 1) for each in sides))
