"""What is known of each formula's time at each shape. Nothing is worked out twice."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from math import inf
from typing import NamedTuple, TypeVar

from tiletune.ground.findings import Finding, Refusal
from tiletune.jobs.check.domain import Point
from tiletune.jobs.evaluate import Evaluation
from tiletune.jobs.gains import Gains, is_safe
from tiletune.jobs.parallel import map_parallel
from tiletune.jobs.rule.domain import Shapes
from tiletune.jobs.rule.pieces import STOCK, Formulas, assess
from tiletune.spec.case import Case

T = TypeVar("T")
Item = TypeVar("Item")
Cell = tuple[Point, Formulas]

_WORTH_A_PROCESS = 24  # shapes


def map_shapes(job: Callable[[Item], T], items: Sequence[Item], jobs: int) -> Iterable[T]:
    """For a job that takes about as long as to time a tiling."""
    processes = min(jobs, len(items) // _WORTH_A_PROCESS + 1)
    return map_parallel(job, items, processes, min(len(items) // (8 * processes) + 1, 256))


class Seen(NamedTuple):
    """A shape's static findings and times."""

    findings: Sequence[Finding]
    time_us: float | None
    stock_us: float | None

    @classmethod
    def of(cls, case: Case, ours: Evaluation, stock_us: float | None) -> "Seen":
        warnings = case.operator.warnings() if ours.tiling else ()
        return cls([*ours.findings, *warnings], ours.time_us, stock_us)


class Prices:
    """A tiling that is faulty, or that could lose to stock, takes infinitely long.

    What is found on the way goes into `seen`, so that the rule's check need not find it again.
    """

    def __init__(self, shapes: Shapes, jobs: int, seen: dict[Cell, Seen]) -> None:
        self._shapes, self._jobs, self._seen = shapes, jobs, seen
        self.times_us: dict[Point, dict[Formulas, float]] = defaultdict(dict)
        self._doubted: set[Cell] = set()

    def _times_us(
        self, point: Point, wanted: Sequence[Formulas], doubts: bool
    ) -> tuple[list[float], dict[Cell, Seen]]:
        """For stock, and then for each that is wanted."""
        known, sizes = self.times_us[point], self._shapes.sizes_at(point)
        with suppress(Refusal):
            case = self._shapes.case_at(point)
            is_new = (point, STOCK) not in self._seen
            stock = assess(case, STOCK, sizes) if doubts or is_new else None
            plain = Seen.of(case, stock, stock.time_us) if stock else self._seen[point, STOCK]
            seen: dict[Cell, Seen] = {(point, STOCK): plain}
            times_us = [known.get(STOCK, plain.time_us or inf)]
            for formulas in wanted:
                tried = assess(case, formulas, sizes)
                seen[point, formulas] = Seen.of(case, tried, plain.time_us)
                time_us = tried.time_us or inf
                if doubts and stock and time_us <= times_us[0] < inf:
                    time_us = time_us if is_safe(Gains(case).range_of(tried, stock).lowest) else inf
                times_us.append(time_us if time_us <= times_us[0] else inf)
            return times_us, seen
        return [inf] * (1 + len(wanted)), {}

    def find(self, cells: Iterable[Cell], *, doubts: bool = False) -> bool:
        """Returns whether any was new. With `doubts`, each is also timed over the model's doubt."""
        wanted: dict[Point, list[Formulas]] = {}
        for point, formulas in dict.fromkeys(cells):
            known = self.times_us[point]
            is_new = formulas not in known
            if doubts and formulas is not STOCK and (point, formulas) not in self._doubted:
                self._doubted.add((point, formulas))
                is_new = is_new or max(known[formulas], known[STOCK]) < inf
            if is_new:
                wanted.setdefault(point, []).extend([formulas] * (formulas is not STOCK))
        asked = list(wanted.items())
        found = map_shapes(lambda each: self._times_us(*each, doubts), asked, self._jobs)
        for (point, some), (times_us, seen) in zip(asked, found, strict=True):
            self._seen |= seen
            self.times_us[point] |= zip([STOCK, *some], times_us, strict=True)
        return bool(asked)

    def note(
        self, point: Point, formulas: Formulas, time_us: float | None, stock_us: float | None
    ) -> None:
        """Times that were worked out elsewhere."""
        known = self.times_us[point]
        limit_us = known.setdefault(STOCK, stock_us or inf)
        known.setdefault(formulas, time_us if time_us and time_us <= limit_us else inf)

    def rule_out(self, points: Iterable[Point], formulas: Formulas) -> None:
        """Where that is stock, the others need no longer beat it."""
        for point in points:
            kept = {} if formulas is STOCK else self.times_us[point]
            self.times_us[point] = kept | {formulas: inf}

    def best(self, point: Point) -> tuple[Formulas, float]:
        return min(self.times_us[point].items(), key=lambda each: each[1])
