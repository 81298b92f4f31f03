"""Lower bounds that rule a tiling out without building its Program."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from heapq import heapify, heappop, heappush

from tiletune.chips.cores import BlockKind
from tiletune.jobs.evaluate import complete
from tiletune.operator.space import Chooser, Illegal, Tiling
from tiletune.spec.case import Case
from tiletune.timing.bound import Excerpt, LeastWork, bound_us
from tiletune.timing.demand import demand_of


class Bound:
    """A lower bound on one tiling's predicted time, in two steps.

    `rough_us` leaves out the kernel's excerpts, which `least_us` has to record.
    """

    def __init__(self, case: Case, knobs: Tiling) -> None:
        self._case, self.knobs, self._work, self.rough_us = case, knobs, LeastWork(), 0.0
        self._excerpts: list[Excerpt] = []
        operator, chooser = case.operator, Chooser(lambda _, values: values[0], knobs)
        try:
            operator.space(chooser)
        except Illegal:
            return
        block_dim = knobs.get("blockDim") or complete(operator, knobs, case.tiling)["blockDim"]
        self._cores = BlockKind.of(mixed=operator.mixed).vector_cores(block_dim)
        # A derived field that the user has fixed may change the work from what the knobs imply.
        if case.tiling.keys() <= operator.knobs.keys():
            self._work, self._excerpts = chooser.work, chooser.excerpts
        self.rough_us = self._for(self._work)

    def _for(self, work: LeastWork) -> float:
        case, operator = self._case, self._case.operator
        return bound_us(
            demand_of(operator.arguments),
            operator.multiply_adds,
            case.chip,
            case.warm,
            self._cores,
            work,
            direct=case.direct,
        )

    @cached_property
    def least_us(self) -> float:
        excerpts = self._excerpts
        return self._for(self._work._replace(excerpts=excerpts)) if excerpts else self.rough_us

    def may_beat(self, time_us: float) -> bool:
        return self.rough_us < time_us and self.least_us < time_us


def lowest_first(bounds: Iterable[Bound]) -> Iterator[Tiling]:
    """The tilings in order of `least_us`, which is worked out only as far as they are taken."""
    heap = [(each.rough_us, place, each) for place, each in enumerate(bounds)]
    heapify(heap)
    while heap:
        known_us, place, bound = heappop(heap)
        if known_us < bound.least_us:
            heappush(heap, (bound.least_us, place, bound))
        else:
            yield bound.knobs
