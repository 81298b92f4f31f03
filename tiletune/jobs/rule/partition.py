"""Cuts sampled shapes into a few regions, each with the tiling that costs it least."""

from collections.abc import Sequence
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np

from tiletune.ground.dtypes import Array
from tiletune.jobs.check.domain import Axis, Point
from tiletune.operator.expressions import MAX_LENGTH

_MODULI = (2, 4, 8, 16, 32, 64, 128, 256)
_THRESHOLDS = 5  # that are tried for a cut across a slab
_COARSE_STEPS = 40  # of a look ahead
_DEEPEST = 5


class Measure(NamedTuple):
    """What a condition can ask: a product of sizes, or whether one is a multiple of `modulus`."""

    axes: tuple[int, ...]
    modulus: int = 0

    def of(self, point: Point) -> int:
        value = prod(point[n] for n in self.axes)
        return int(value % self.modulus != 0) if self.modulus else value


class Bound(NamedTuple):
    """A measure's least and greatest value. None is no limit."""

    measure: Measure
    low: int | None
    high: int | None


Region = tuple[Bound, ...]


class Part(NamedTuple):
    """A region, its `rows` among the samples, and the `column` of its tiling among the costs."""

    region: Region
    rows: Array
    column: int


Limits = dict[Measure, tuple[int | None, int | None]]


def _limits(region: Region, axes: Sequence[Axis]) -> Limits:
    """One pair for each measure. Those of a size are both given, and are values that it takes."""
    limits: Limits = {}
    for measure in sorted({each.measure for each in region}):
        own = [each for each in region if each.measure == measure]
        low = max((each.low for each in own if each.low is not None), default=None)
        high = min((each.high for each in own if each.high is not None), default=None)
        if len(measure.axes) == 1 and not measure.modulus:
            axis = axes[measure.axes[0]]
            low = axis.values[0] if low is None else axis.snapped(low + axis.values.step - 1)
            high = axis.values[-1] if high is None else axis.snapped(high)
        if (low, high) != (None, None):
            limits[measure] = low, high
    return limits


def _joined(one: Limits, other: Limits, axes: Sequence[Axis]) -> Limits | None:
    """Both as one, if the other goes on where the one ends."""
    differing = [each for each in one | other if one.get(each) != other.get(each)]
    if len(differing) != 1 or one.keys() != other.keys() or (measure := differing[0]).modulus:
        return None
    (low, end), (start, high) = one[measure], other[measure]
    step = axes[measure.axes[0]].values.step if len(measure.axes) == 1 else 1
    return one | {measure: (low, high)} if end is not None and end + step == start else None


def _term(measure: Measure, low: int | None, high: int | None, axes: Sequence[Axis]) -> str:
    name = " * ".join(axes[n].name for n in measure.axes)
    if measure.modulus:
        return f"{name} % {measure.modulus} {'!=' if low else '=='} 0"
    if low == high:
        return f"{name} == {low}"
    return " <= ".join(str(each) for each in (low, name, high) if each is not None)


def conditions(regions: Sequence[Region], axes: Sequence[Axis]) -> list[str]:
    """An expression that holds in any of the regions; or several, where one would be too long."""
    all_limits: list[Limits] = []
    for limits in (_limits(each, axes) for each in regions):
        joined = _joined(all_limits[-1], limits, axes) if all_limits else None
        all_limits[len(all_limits) - bool(joined) :] = [joined or limits]
    texts: list[str] = []
    for limits in all_limits:
        text = " and ".join(_term(x, *ends, axes) for x, ends in limits.items()) or "true"
        if texts and len(longer := f"{texts[-1]} or {text}") <= MAX_LENGTH:
            texts[-1] = longer
        else:
            texts.append(text)
    return texts


def is_within(region: Region, point: Point) -> bool:
    values = ((each.low, each.measure.of(point), each.high) for each in region)
    return all((low is None or low <= x) and (high is None or x <= high) for low, x, high in values)


def _between(low: int, high: int) -> int:
    """The last value of the lower side: the roundest one in the middle of the gap."""
    first, last = low + (high - low) // 4, high - 1 - (high - low) // 4
    return min(
        (x for bits in range(last.bit_length()) if (x := last >> bits << bits) >= first),
        default=last,
    )


def _cheapest_path(costs: Array, penalty: float) -> tuple[float, list[int]]:
    """A column for each row. Every run of one column costs `penalty`."""
    totals = np.full(costs.shape[1], penalty)
    switched, leaders = np.empty(costs.shape, bool), []
    for row, own in enumerate(costs):
        leaders.append(leader := int(totals.argmin()))
        anew = totals[leader] + penalty
        switched[row] = totals > anew
        totals = np.minimum(totals, anew) + own
    path = [int(totals.argmin())]
    for row in range(len(costs) - 1, 0, -1):
        path.append(leaders[row] if switched[row, path[-1]] else path[-1])
    return float(totals.min()), path[::-1]


class Partitioner:
    """First cuts the samples into slabs, and then each slab along one measure."""

    def __init__(self, points: Sequence[Point], axes: Sequence[Axis]) -> None:
        sizes = tuple(range(len(axes)))
        self._along = [Measure((n,)) for n in sizes] + [Measure(sizes)] * (len(sizes) != 1)
        self._across = self._along * (len(axes) > 1)
        self._across += [
            Measure((n,), x) for n in sizes for x in _MODULI if x > axes[n].values.step
        ]
        self._values = {
            each: np.array([each.of(point) for point in points], object)
            for each in {*self._along, *self._across}
        }
        self._ranks = {k: np.unique(v, return_inverse=True)[1] for k, v in self._values.items()}
        self._slabs: list[tuple[Region, Array]] = [((), np.arange(len(points)))]

    def _cut(
        self, measure: Measure, rows: Array, costs: Array, penalty: float, most_steps: int = 0
    ) -> tuple[float, list[Part]]:
        rows = rows[self._ranks[measure][rows].argsort(kind="stable")]
        starts = np.flatnonzero(np.diff(self._ranks[measure][rows], prepend=-1))
        starts = starts[:: len(starts) // most_steps + 1 if most_steps else 1]
        total, path = _cheapest_path(np.add.reduceat(costs[rows], starts), penalty)
        firsts = np.flatnonzero(np.diff(path, prepend=-1))
        values, cuts = self._values[measure][rows], starts[firsts[1:]]
        highs = [_between(values[each - 1], values[each]) for each in cuts]
        ends = zip([None, *(each + 1 for each in highs)], [*highs, None], strict=True)
        parts = zip(ends, np.split(rows, cuts), firsts, strict=True)
        return total, [Part((Bound(measure, *end),), own, path[n]) for end, own, n in parts]

    def _best_cut(
        self, rows: Array, costs: Array, penalty: float, most_steps: int = 0
    ) -> tuple[float, list[Part]]:
        cuts = (self._cut(each, rows, costs, penalty, most_steps) for each in self._along)
        return min(cuts, key=lambda each: each[0])

    def _halves(self, rows: Array) -> list[list[tuple[Bound, Array]]]:
        found = []
        for measure in self._across:
            values = self._values[measure][rows]
            distinct = np.unique(values)
            places = {len(distinct) * n // (_THRESHOLDS + 1) for n in range(1, _THRESHOLDS + 1)}
            for place in sorted({*places, 1} - {0}) if len(distinct) > 1 else ():
                high = _between(distinct[place - 1], distinct[place])
                lower = (Bound(measure, None, high), rows[values <= high])
                found.append([lower, (Bound(measure, high + 1, None), rows[values > high])])
        return found

    def _slabs_of(
        self, region: Region, rows: Array, costs: Array, penalty: float
    ) -> list[tuple[Region, Array]]:
        def cost(halves: list[tuple[Bound, Array]], most_steps: int = 0) -> float:
            return sum(self._best_cut(own, costs, penalty, most_steps)[0] for _, own in halves)

        roughly = partial(cost, most_steps=_COARSE_STEPS * (len(self._along) > 1))
        halves = (
            min(self._halves(rows), key=roughly, default=None) if len(region) < _DEEPEST else None
        )
        if not halves or cost(halves) + penalty >= self._best_cut(rows, costs, penalty)[0]:
            return [(region, rows)]
        inner = (self._slabs_of((*region, bound), own, costs, penalty) for bound, own in halves)
        return [slab for each in inner for slab in each]

    def choose_slabs(self, costs: Array, penalty: float) -> None:
        """This is the slow step, so `parts` keeps to these slabs until it is called again."""
        self._slabs = self._slabs_of((), np.arange(len(costs)), costs, penalty)

    def parts(self, costs: Array, penalty: float) -> list[Part]:
        """`costs` has a row for each sample. Each part costs `penalty` more."""
        return [
            part._replace(region=region + part.region)
            for region, rows in self._slabs
            for part in self._best_cut(rows, costs, penalty)[1]
        ]
