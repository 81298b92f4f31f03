"""A tiling's gain over another, with its doubt."""

from math import ceil, floor

from tiletune.jobs.evaluate import Evaluation
from tiletune.spec.case import Case
from tiletune.timing import doubt
from tiletune.timing.doubt import Changes, GainRange, Retimer

NOISE = 0.02  # a gain or a loss that is smaller than this counts as none


class Gains:
    """Gains among one case's timed tilings. What it works out for each, it keeps."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._retimers: dict[str, Retimer] = {}

    def _retimer(self, evaluation: Evaluation) -> Retimer:
        case, key = self._case, repr(evaluation.tiling)
        if key not in self._retimers:
            assert evaluation.program
            self._retimers[key] = Retimer(evaluation.program, case.chip, case.warm, case.direct)
        return self._retimers[key]

    def under(self, changes: Changes, tuned: Evaluation, stock: Evaluation) -> float:
        return doubt.gain(self._retimer(tuned), self._retimer(stock), changes)

    def range_of(self, tuned: Evaluation, stock: Evaluation) -> GainRange:
        return doubt.gain_range(self._retimer(tuned), self._retimer(stock))


def is_safe(lowest_gain: float) -> bool:
    """Whether a tiling with such a gain loses no more than noise."""
    return lowest_gain * (1 + NOISE) >= 1


def reported_range(*gains: float) -> list[float]:
    """The least and the greatest of the gains, rounded outwards."""
    return [floor(1e4 * min(gains) + 1e-6) / 1e4, ceil(1e4 * max(gains) - 1e-6) / 1e4]
