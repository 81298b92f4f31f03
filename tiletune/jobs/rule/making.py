"""Makes one domain's rule: tunes a few shapes, fits pieces, checks them, and mends what fails."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from math import inf
from random import Random

import numpy as np

from tiletune.jobs.check.domain import Point
from tiletune.jobs.parallel import map_parallel
from tiletune.jobs.rule.checking import MOST_SHAPES, Checker, cells_of, edges_of
from tiletune.jobs.rule.file import Rule
from tiletune.jobs.rule.fitting import Fit, Regions, octaves_apart
from tiletune.jobs.rule.forms import Tuned, forms, tuned
from tiletune.jobs.rule.partition import conditions
from tiletune.jobs.rule.pieces import STOCK, Formulas, Piece, expression
from tiletune.jobs.rule.prices import Prices
from tiletune.jobs.rule.sampling import by_size, samples, some_of_all, spread
from tiletune.jobs.rule.tuning import descended, searched
from tiletune.jobs.search.builds import build_ahead
from tiletune.jobs.search.result import Settings
from tiletune.jobs.search.winner import search_case

# For each swept size.
_SEARCHES, _DESCENTS, _FIRST_SAMPLES, _MORE_SAMPLES = 6, 14, 140, 300

_WAVES = 3  # of descents. Each is as large as the one before has proved to be worth
_TELLING_GAIN = 1.02

_NEIGHBOURS = 8  # samples at which a new formula is timed first
_EDGE_ROUNDS, _VALUE_ROUNDS = 16, 3
_REFITS, _REFITS_IF_SAMPLED = 1, 6
_POOR = 1.07  # over the best known time
_COUNTEREXAMPLES = 60
_FEW_FAILURES = 0.02  # of the shapes: so many are patched, and not fitted anew
_PLANS, _ALL_PLANNED = 6, 48


class Maker:
    """Takes a rule with no pieces. `tuned_us` has the best time of each tuned shape."""

    def __init__(self, rule: Rule, settings: Settings, checker: Checker) -> None:
        self._rule, self._shapes, self._settings = rule, rule.shapes, settings
        self._checker, self._jobs = checker, checker.depth.jobs
        self._prices = Prices(rule.shapes, self._jobs, checker.seen)
        self._fit = Fit(rule.shapes, self._prices)
        self._rng = Random(settings.seed)
        self._tuned: dict[Point, list[Formulas]] = {}

    @property
    def tuned_us(self) -> dict[Point, float]:
        best = {point: self._prices.best(point)[1] for point in sorted(self._tuned)}
        return {point: time_us for point, time_us in best.items() if time_us < inf}

    def make(self, borrowed: Iterable[Formulas]) -> Rule:
        """`borrowed` are the pieces of a like domain, such as that of another dtype."""
        shapes, fit, scale = self._shapes, self._fit, max(len(self._shapes.axes), 1)
        report = self._checker.depth.on_progress
        build_ahead(shapes.some_case, self._settings)
        is_small = shapes.count <= _SEARCHES * scale
        anchors = (
            [*shapes.points()] if is_small else spread(shapes.axes, _SEARCHES * scale, self._rng)
        )
        self._sample([*anchors, *samples(shapes, _FIRST_SAMPLES * scale, self._rng)], doubts=True)
        fit.add_candidates(borrowed := list(borrowed))
        self._prices.find((point, each) for point in anchors for each in borrowed)
        self._learn(anchors, lambda point: searched(shapes, point, self._settings))
        # A host is surveyed anew for each shape, so there a descent costs as much as a search.
        count = scale * (_SEARCHES if shapes.some_case.operator.remakes_fields else _DESCENTS)
        for wave in range(1, _WAVES + 1):
            report("tuning", wave / (_WAVES + 1))
            fit.settle()
            before_us = {point: self._prices.best(point)[1] for point in self._farthest(count)}
            self._learn(list(before_us), self._descent)
            gains = (time_us / self._prices.best(x)[1] for x, time_us in before_us.items())
            count = min(count, 3 * sum(each > _TELLING_GAIN for each in gains))
        fit.settle()
        self._sample(samples(shapes, _MORE_SAMPLES * scale, self._rng), doubts=False)
        for _ in range(_VALUE_ROUNDS):
            self._fit_and_check()
            if not self._drop_wrong():
                return self._rule
        self._fit_and_check()
        return self._rule

    def _sample(self, points: Sequence[Point], *, doubts: bool) -> None:
        self._fit.add_points(points, doubts=doubts and not self._settings.nominal)

    def _descent(self, point: Point) -> list[Tuned]:
        return descended(self._shapes, point, self._prices.best(point)[0], self._settings)

    def _farthest(self, count: int) -> list[Point]:
        """Samples as far from the tuned shapes, and from one another, as can be."""
        points, chosen = self._fit.points, list[Point]()
        distances = octaves_apart(points, list(self._tuned)).min(axis=1)
        while len(chosen) < count and distances.max() > 0:
            chosen.append(points[distances.argmax()])
            distances = np.minimum(distances, octaves_apart(points, chosen[-1:])[:, 0])
        return chosen

    def _tune(self, points: Sequence[Point], job: Callable[[Point], list[Tuned]]) -> list[Formulas]:
        """Returns the formulas that it has found."""
        case = self._shapes.some_case
        for point, found in zip(points, map_parallel(job, points, self._jobs), strict=True):
            parts = self._shapes.sizes_at(point), case.tiling, case.operator.following_knobs
            self._tuned[point] = [each for one in found for each in forms(one, *parts)]
        self._prices.find((x, each) for x in points for each in (STOCK, *self._tuned[x]))
        return list(dict.fromkeys(each for point in points for each in self._tuned[point]))

    def _learn(self, points: Sequence[Point], job: Callable[[Point], list[Tuned]]) -> None:
        """Tunes some shapes, and times their formulas at the samples around them."""
        if not points:
            return
        self._fit.add_candidates(self._tune(points, job))
        known, around = list(self._tuned), self._fit.points
        distances = octaves_apart(around, known)
        is_near = distances <= np.sort(distances, axis=0)[:_NEIGHBOURS][-1]
        is_near |= distances == distances.min(axis=1, keepdims=True)
        self._prices.find(
            (around[row], formulas)
            for point in points
            for row in np.flatnonzero(is_near[:, known.index(point)])
            for formulas in self._tuned[point]
        )

    def _take(self, regions: Regions) -> None:
        """Each tiling becomes one piece, whose condition has all its regions."""
        pieces = [
            Piece(expression(text), formulas)
            for formulas in dict.fromkeys(each for _, each in regions)
            for text in conditions([x for x, own in regions if own == formulas], self._shapes.axes)
        ]
        self._rule = replace(self._rule, pieces=pieces)

    def _has_failed(self, point: Point) -> bool:
        """Whether a shape's piece is barred there, or it lacks one though a tiling is known."""
        if (place := self._rule.piece_at(point)) is None:
            return self._prices.best(point)[1] < inf
        return self._prices.times_us[point][self._rule.pieces[place].formulas] == inf

    def _is_poor(self, point: Point) -> bool:
        if (place := self._rule.piece_at(point)) is None:
            return False
        time_us = self._prices.times_us[point][self._rule.pieces[place].formulas]
        return time_us > _POOR * self._prices.best(point)[1]

    def _settle_edges(self) -> None:
        """A piece ends halfway between two samples, so adding a bad end as one bisects."""
        for _ in range(_EDGE_ROUNDS):
            self._fit.settle()
            self._take(self._fit.regions())
            ends = sorted(edges_of(self._rule, self._settings.seed))
            self._fit.time_like_neighbours(ends)
            places = ((point, self._rule.piece_at(point)) for point in ends)
            cells = [(x, self._rule.pieces[n].formulas) for x, n in places if n is not None]
            self._prices.find(cells, doubts=not self._settings.nominal)
            new = (each for each in ends if each not in self._fit.points)
            if not (failed := [x for x in new if self._has_failed(x) or self._is_poor(x)]):
                return
            self._sample(failed, doubts=True)

    def _cover(self, points: Sequence[Point]) -> None:
        """Seeks a tiling for each of these shapes: among the pieces', and then by planning some."""
        candidates = [each.formulas for each in self._rule.pieces]
        while True:
            for formulas in candidates:
                self._prices.find((point, formulas) for point in points)
                points = [point for point in points if self._prices.best(point)[1] == inf]
            untried = [each for each in points if each not in self._tuned]
            planned = untried if len(untried) <= _ALL_PLANNED else some_of_all(untried, _PLANS)
            if not (candidates := self._tune(planned, self._descent)):
                return
            self._fit.add_candidates(candidates)

    def _fit_and_check(self) -> None:
        prices, is_whole = self._prices, self._shapes.count <= MOST_SHAPES
        for refits_left in range(_REFITS if is_whole else _REFITS_IF_SAMPLED, -1, -1):
            self._settle_edges()
            by_piece = self._checker.shapes_by_piece(rule := self._rule)
            cells = cells_of(rule, by_piece)
            seen = self._checker.statically(rule, cells)
            for point, formulas in cells:
                prices.note(point, formulas, seen[point].time_us, seen[point].stock_us)
            points = by_size(point for each in by_piece.values() for point in each)
            prices.find((point, STOCK) for point in points)
            self._cover([point for point in points if prices.best(point)[1] == inf])
            if not (failed := list(filter(self._has_failed, points))):
                return
            if not refits_left or (is_whole and len(failed) <= _FEW_FAILURES * len(points)):
                break
            self._sample(some_of_all(failed, _COUNTEREXAMPLES), doubts=False)
        self._take(self._fit.patched(points, failed))

    def _drop_wrong(self) -> bool:
        """Drops each tiling that fails on values where another passes. Returns whether any did."""
        rule, has_dropped = self._rule, False
        by_piece = self._checker.shapes_by_piece(rule)
        results = {k: v.result for k, v in self._checker.on_values(rule, by_piece).items()}
        results |= self._checker.hunted(rule)
        wrong = {rule.piece_at(x): x for x in reversed(by_size(results)) if not results[x].ok}
        for place, point in wrong.items():
            assert place is not None
            case = self._shapes.case_at(point)
            if not (found := search_case(case, self._settings)).ok or not found.tiling:
                return False
            has_dropped, formulas = True, rule.pieces[place].formulas
            self._prices.rule_out(by_piece[place], formulas)
            self._fit.dropped |= {formulas} - {STOCK}
            knobs = {name: found.tiling[name] for name in case.operator.knobs}
            best = tuned(case, knobs, self._shapes.sizes_at(point))
            self._sample([point], doubts=False)
            self._learn([point], lambda _, best=best: [best])  # type: ignore[misc]
        return has_dropped
