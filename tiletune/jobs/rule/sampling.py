"""Which shapes of a domain to look at, where all would be too many."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice, pairwise, product
from math import prod
from random import Random

from tiletune.jobs.check.domain import Axis, Domain, Point, moved

_EVEN_SHARE = 0.25  # of the samples; the others lie evenly on a log scale
_ROUND_SHARE = 0.2
_MOST_CORNERS = 64


def _at(axis: Axis, share: float, *, is_even: bool = False) -> int:
    """The value that lies so far along the axis."""
    first, last = axis.values[0], axis.values[-1] + axis.values.step
    if is_even:
        return axis.snapped(int(first + share * (last - first)))
    offset = max(1 - first, 0)
    low, high = first + offset, last + offset
    return axis.snapped(int(low * (high / low) ** share) - offset)


def corners(axes: Sequence[Axis]) -> list[Point]:
    ends = product(*(dict.fromkeys((each.values[0], each.values[-1])) for each in axes))
    return list(islice(ends, _MOST_CORNERS))


def spread(axes: Sequence[Axis], count: int, rng: Random, *, is_even: bool = False) -> list[Point]:
    """About `count` points. Along each axis, each of that many stretches gets one."""
    columns = [
        [_at(axis, (n + rng.random()) / count, is_even=is_even) for n in range(count)]
        for axis in axes
    ]
    for column in columns[1:]:
        rng.shuffle(column)
    return list(dict.fromkeys(zip(*columns, strict=True))) or [()]


def samples(domain: Domain, count: int, rng: Random) -> list[Point]:
    """The corners, and sizes of every scale. Some are round, as real models' are."""
    axes = domain.axes
    if domain.count <= count:
        return list(product(*(axis.values for axis in axes)))
    rounded = [
        tuple(
            a.snapped(x & -(1 << max(x.bit_length() - 2, 0)))
            for a, x in zip(axes, each, strict=True)
        )
        for each in spread(axes, round(_ROUND_SHARE * count), rng)
    ]
    even = spread(axes, round(_EVEN_SHARE * count), rng, is_even=True)
    rest = spread(axes, count - len(rounded) - len(even), rng)
    return sorted({*corners(axes), *rounded, *even, *rest})


def edges(
    domain: Domain, seeds: Iterable[Point], marks: Iterable[int], kind: Callable[[Point], Hashable]
) -> set[Point]:
    """Both sides of each place where `kind` changes, on the lines through the `seeds`.

    `marks` are sizes at which it is likely to.
    """
    found: set[Point] = set()
    marks = sorted(marks)
    for n, axis in enumerate(domain.axes):
        near = (x + step for x in marks for step in (-1, 0, axis.values.step))
        stops = {*map(axis.snapped, near), *(_at(axis, k / 32) for k in range(33))}
        for line in {moved(seed, n, axis.values[0]) for seed in seeds}:
            stretches = list(pairwise(moved(line, n, x) for x in sorted(stops)))
            for low, high in stretches:
                if kind(low) != kind(high):
                    while (middle := axis.middle(low[n], high[n])) is not None:
                        point = moved(line, n, middle)
                        low, high = (point, high) if kind(point) == kind(low) else (low, point)
                    found |= {low, high}
    return found


def by_size(points: Iterable[Point]) -> list[Point]:
    return sorted(points, key=lambda point: (prod(point), point))


def some_of_all(points: Sequence[Point], count: int) -> list[Point]:
    """Up to `count` of the points, evenly from the first to the last."""
    places = (round(n * (len(points) - 1) / max(count - 1, 1)) for n in range(count))
    return [points[each] for each in dict.fromkeys(places)] if points else []


def runs(domain: Domain, points: Iterable[Point]) -> list[tuple[Point, Point]]:
    """The first and the last of each run of neighbours along the last axis."""
    found: list[tuple[Point, Point]] = []
    for point in sorted(points):
        before = found[-1][1] if found else None
        if before and point == (*before[:-1], before[-1] + domain.axes[-1].values.step):
            found[-1] = found[-1][0], point
        else:
            found.append((point, point))
    return found
