"""Fits pieces to sampled shapes, and times a formula at a shape only where it may win."""

from collections.abc import Iterable, Sequence
from math import inf

import numpy as np

from tiletune.ground.dtypes import Array
from tiletune.jobs.check.domain import Point
from tiletune.jobs.rule.domain import Shapes
from tiletune.jobs.rule.partition import Part, Partitioner, Region, is_within
from tiletune.jobs.rule.pieces import STOCK, Formulas
from tiletune.jobs.rule.prices import Prices

Regions = list[tuple[Region, Formulas]]

_NO_TILING, _OF_STOCK = 0, 1  # the columns that come before the candidates'

# A cost is the log of a time over the best one that is known for its shape.
_UNCOVERED, _BARRED = 1e3, 1e9
_STOCK_BONUS, _COST_OF_A_FORMULA = 0.004, 0.0005  # so that the plainer of two like ones wins
_STEEPER_FROM, _STEEPER_BY = 0.04, 20
_GUESS_AN_OCTAVE = 0.01  # how much worse a formula is taken to get, away from where it was timed

_PIECE_PENALTY = 0.0004  # in the mean cost
_MOST_PARTS = 24  # for each swept size
_PATCH_PENALTY, _MOST_PATCHES = 0.001, 12  # within one part
_GUESSING_ROUNDS = 16
_NEAREST = 3


def octaves_apart(points: Sequence[Point], others: Sequence[Point]) -> Array:
    ours, theirs = (
        np.log2(np.maximum(np.array(each, float).reshape(len(each), -1), 0.5))
        for each in (points, others)
    )
    return np.abs(ours[:, None] - theirs[None]).sum(axis=2)  # type: ignore[no-any-return]


def _known_us(prices: Prices, points: Sequence[Point], columns: Sequence[Formulas]) -> Array:
    """Times, with NaN where they are not known."""
    places = {formulas: n for n, formulas in enumerate(columns)}
    times_us = np.full((len(points), len(columns)), np.nan)
    for row, point in enumerate(points):
        for formulas, time_us in prices.times_us[point].items():
            if formulas in places:
                times_us[row, places[formulas]] = time_us
    return times_us


def _costs(times_us: Array, octaves: Array | None = None) -> Array:
    """With the distances between the rows, an unknown cost is guessed from the nearest one."""
    is_known = ~np.isnan(times_us)
    times_us = np.where(is_known, times_us, inf)
    best_us = times_us.min(axis=1, keepdims=True)
    excess = np.log(times_us / np.where(best_us < inf, best_us, 1))
    costs: Array = np.minimum(excess + _STEEPER_BY * np.maximum(excess - _STEEPER_FROM, 0), _BARRED)
    for column, known in enumerate(is_known.T):
        if octaves is not None and known.any() and not known.all():
            distances = octaves[np.ix_(~known, known)]
            guesses = costs[known, column][distances.argmin(axis=1)]
            costs[~known, column] = guesses + _GUESS_AN_OCTAVE * distances.min(axis=1)
    costs[:, _OF_STOCK] -= _STOCK_BONUS
    costs[:, _NO_TILING] = _UNCOVERED
    return costs


def _fewest(partitioner: Partitioner, costs: Array, penalty: float, most: int) -> list[Part]:
    """Raises the penalty until there are at most so many parts, unless that would leave gaps."""
    while len(parts := partitioner.parts(costs, penalty)) > most and 4 * penalty < _UNCOVERED:
        penalty *= 2
    return parts


class Fit:
    """The samples, the candidates, and the best cut of the first among the second."""

    def __init__(self, shapes: Shapes, prices: Prices) -> None:
        self._shapes, self._prices = shapes, prices
        self.points: list[Point] = []
        self.dropped: set[Formulas] = set()
        self._columns: list[Formulas] = [STOCK, STOCK]
        self._doubted: set[Point] = set()
        self._parts: list[Part] = []
        self._chosen: dict[Point, Formulas] = {}

    def time_like_neighbours(self, points: Sequence[Point]) -> None:
        """Times at each shape what the nearest samples have chosen."""
        self._prices.find((point, STOCK) for point in points)
        if points and self._chosen:
            chosen = list(self._chosen.values())
            nearest = octaves_apart(points, list(self._chosen)).argsort(axis=1, kind="stable")
            pairs = zip(points, nearest[:, :_NEAREST], strict=True)
            self._prices.find((point, chosen[n]) for point, own in pairs for n in own)

    def add_points(self, points: Sequence[Point], *, doubts: bool) -> None:
        """With `doubts`, what is chosen there has to hold up under the model's doubt."""
        self.time_like_neighbours(points)
        self.points = sorted({*self.points, *points})
        self._doubted |= {*points} if doubts else set()

    def add_candidates(self, candidates: Iterable[Formulas]) -> None:
        self._columns += [each for each in dict.fromkeys(candidates) if each not in self._columns]

    def _costs(self, octaves: Array | None) -> Array:
        times_us = _known_us(self._prices, self.points, self._columns)
        times_us[:, [each in self.dropped for each in self._columns]] = inf
        costs = _costs(times_us, octaves)
        growing = [
            sum(bool(getattr(x, "names", ())) for _, x in each or ()) for each in self._columns
        ]
        return costs + _COST_OF_A_FORMULA * np.array(growing)  # type: ignore[no-any-return]

    def _cut(self, partitioner: Partitioner, octaves: Array | None) -> bool:
        """Cuts, and times what was chosen. Returns whether that has taught anything."""
        most = _MOST_PARTS * max(len(self._shapes.axes), 1)
        penalty = _PIECE_PENALTY * len(self.points)
        self._parts = _fewest(partitioner, self._costs(octaves), penalty, most)
        self._chosen = {
            self.points[row]: self._columns[part.column]
            for part in self._parts
            for row in part.rows
        }
        doubted = (cell for cell in self._chosen.items() if cell[0] in self._doubted)
        return self._prices.find(doubted, doubts=True) | self._prices.find(self._chosen.items())

    def settle(self) -> None:
        """Cuts by guessed costs, times what was chosen, and cuts again, until none is a guess."""
        partitioner = Partitioner(self.points, self._shapes.axes)
        octaves = octaves_apart(self.points, self.points)
        partitioner.choose_slabs(self._costs(octaves), _PIECE_PENALTY * len(self.points))
        if all(self._cut(partitioner, octaves) for _ in range(_GUESSING_ROUNDS)):
            while self._cut(partitioner, None):
                pass

    def regions(self) -> Regions:
        return _regions(self._parts, self._columns)

    def patched(self, points: Sequence[Point], failed: Sequence[Point]) -> Regions:
        """The regions, with each that has failed cut anew on all its `points`, by known times."""
        parts = []
        for part in self._parts:
            if not any(is_within(part.region, each) for each in failed):
                parts.append(part)
                continue
            own = [each for each in points if is_within(part.region, each)]
            best = (self._prices.best(each)[0] for each in failed if is_within(part.region, each))
            some = [_NO_TILING, _OF_STOCK, part.column, *map(self._columns.index, best)]
            some[2:] = dict.fromkeys(each for each in some if each > _OF_STOCK)
            costs = _costs(_known_us(self._prices, own, [self._columns[each] for each in some]))
            partitioner, penalty = Partitioner(own, self._shapes.axes), _PATCH_PENALTY * len(own)
            partitioner.choose_slabs(costs, penalty)
            parts += [
                Part(part.region + each.region, each.rows, some[each.column])
                for each in _fewest(partitioner, costs, penalty, _MOST_PATCHES)
            ]
        return _regions(parts, self._columns)


def _regions(parts: Sequence[Part], columns: Sequence[Formulas]) -> Regions:
    return [(each.region, columns[each.column]) for each in parts if each.column != _NO_TILING]
