"""Checks a rule over its domain: statically wherever it can, and on values at telling shapes."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from tiletune.ground.errors import InputError
from tiletune.ground.findings import Refusal
from tiletune.jobs.check.domain import Domain, Point, Sketch
from tiletune.jobs.check.hunt import Hunt
from tiletune.jobs.gains import Gains
from tiletune.jobs.parallel import map_parallel
from tiletune.jobs.result import Result, bare_result
from tiletune.jobs.rule.file import Rule
from tiletune.jobs.rule.pieces import STOCK, Formulas, Piece, assess
from tiletune.jobs.rule.prices import Cell, Seen, map_shapes
from tiletune.jobs.rule.sampling import by_size, corners, edges, samples, some_of_all, spread
from tiletune.jobs.verify import verify
from tiletune.spec.case import Case
from tiletune.timing.doubt import GainRange

MOST_SHAPES = 100_000  # that are all checked

_SAMPLES, _LINES, _HUNTED_SHAPES = 4000, 12, 200
_AWKWARD_PRIMES = (2, 3, 5, 7)


@dataclass(frozen=True, kw_only=True)
class Depth:
    """How a rule is checked. `on_progress` gets what is being done, and the share that is."""

    static: bool = False
    full: bool = False
    seed: int = 0
    jobs: int = 1
    on_progress: Callable[[str, float], None] = lambda doing, share: None


class Run(NamedTuple):
    """A shape's run on values, and its gain over the model's doubt."""

    result: Result
    gain_range: GainRange | None


class _Ruled(Domain):
    """A rule's shapes with their tilings, for the hunt."""

    def __init__(self, rule: Rule) -> None:
        self._rule, self.axes, self.start = rule, rule.shapes.axes, rule.shapes.start

    def case(self, point: Point) -> Case:
        try:
            return self._rule.case_at(point)
        except Refusal as refusal:  # no fault that is to be hunted: the report has the gaps
            raise InputError(refusal.finding.message) from None

    def sketch(self, point: Point) -> Sketch:
        sketch = super().sketch(point)
        branches = hash((sketch.branches, self._rule.piece_at(point) or 0))
        return sketch._replace(tiling=self.case(point).tiling, branches=branches)


def edges_of(rule: Rule, seed: int) -> set[Point]:
    """The shapes on both sides of where one piece ends."""
    nodes = (node for each in rule.pieces for node in ast.walk(each.when.tree))
    marks = {x.value for x in nodes if isinstance(x, ast.Constant) and isinstance(x.value, int)}
    axes = rule.shapes.axes
    seeds = [*spread(axes, _LINES, Random(seed)), corners(axes)[0]]  # a size of 1 is often special
    return edges(rule.shapes, seeds, marks, rule.piece_at)


def _awkward(points: Sequence[Point]) -> list[Point]:
    """Two whose sizes have the fewest small divisors, a third and two thirds of the way."""

    def divisors(point: Point) -> int:
        return sum(size % prime == 0 for size in point for prime in _AWKWARD_PRIMES)

    inner = points[1:-1] or points
    fewest = min(map(divisors, inner))
    odd = [each for each in inner if divisors(each) == fewest]
    return [odd[len(odd) // 3], odd[2 * len(odd) // 3]]


class Checker:
    """Checks one domain's rules. What a later one has in common with an earlier is not redone."""

    def __init__(self, depth: Depth) -> None:
        self.depth = depth
        self.seen: dict[Cell, Seen] = {}
        self._runs: dict[Cell, Run] = {}
        self._hunts: dict[tuple[Piece, ...], dict[Point, Result]] = {}

    def shapes_by_piece(self, rule: Rule) -> dict[int | None, list[Point]]:
        """Those to check, the smallest first. None has the shapes that no piece is for."""
        shapes, seed = rule.shapes, self.depth.seed
        if shapes.count <= MOST_SHAPES:
            points = set(shapes.points())
        else:
            points = edges_of(rule, seed) | {*samples(shapes, _SAMPLES, Random(seed))}
        found: dict[int | None, list[Point]] = {}
        for point in by_size(points):
            found.setdefault(rule.piece_at(point), []).append(point)
        return found

    def statically(self, rule: Rule, cells: Sequence[Cell]) -> dict[Point, Seen]:
        def look(cell: Cell) -> Seen:
            point, formulas = cell
            try:
                case, sizes = rule.shapes.case_at(point), rule.shapes.sizes_at(point)
            except Refusal as refusal:
                return Seen([refusal.finding], None, None)
            ours = assess(case, formulas, sizes)
            stock = ours if formulas is STOCK else assess(case, STOCK, sizes)
            return Seen.of(case, ours, stock.time_us)

        new = [each for each in cells if each not in self.seen]
        for n, seen in enumerate(map_shapes(look, new, self.depth.jobs)):
            self.seen[new[n]] = seen
            self.depth.on_progress("checking", n / len(new))
        return {cell[0]: self.seen[cell] for cell in cells}

    def _run(self, rule: Rule, point: Point, formulas: Formulas) -> Run:
        depth, sizes = self.depth, rule.shapes.sizes_at(point)
        try:
            case = rule.shapes.case_at(point)
            options = {"static": depth.static, "full": depth.full, "stock": True}
            result = verify(rule.case_at(point), seed=depth.seed, dump=None, **options)
        except Refusal as refusal:
            return Run(bare_result(rule.shapes.some_case, refusal.finding), None)
        ours, stock = (assess(case, each, sizes) for each in (formulas, STOCK))
        are_timed = ours.prediction and stock.prediction
        return Run(result, Gains(case).range_of(ours, stock) if are_timed else None)

    def on_values(self, rule: Rule, by_piece: dict[int | None, list[Point]]) -> dict[Point, Run]:
        """At each piece's ends, and at awkward sizes within."""
        cells = [
            (point, rule.pieces[place].formulas)
            for place, points in by_piece.items()
            if place is not None
            for point in dict.fromkeys([*some_of_all(points, 2), *_awkward(points)])
        ]
        new = [each for each in cells if each not in self._runs]
        for n, run in enumerate(map_parallel(lambda x: self._run(rule, *x), new, self.depth.jobs)):
            self._runs[new[n]] = run
            self.depth.on_progress("verifying", n / len(new))
        return {cell[0]: self._runs[cell] for cell in cells}

    def hunted(self, rule: Rule) -> dict[Point, Result]:
        """What `check` runs, for a domain too large to go through."""
        if rule.shapes.count <= MOST_SHAPES:
            return {}
        if (key := tuple(rule.pieces)) not in self._hunts:
            hunt = Hunt([_Ruled(rule)], _HUNTED_SHAPES, self.depth.seed, lambda: None)
            hunt.run()
            runs = [each.run for each in hunt.witnesses] + [x for x in hunt.chosen if x.passed]
            covered = (x for x in runs if rule.piece_at(x.probe.point) is not None)
            self._hunts[key] = {each.probe.point: each.result for each in covered}
        return self._hunts[key]


def cells_of(rule: Rule, by_piece: dict[int | None, list[Point]]) -> list[Cell]:
    return [
        (point, rule.pieces[place].formulas)
        for place, points in by_piece.items()
        if place is not None
        for point in points
    ]
