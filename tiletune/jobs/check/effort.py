"""Foresees how many calls a kernel will make, from its earlier runs."""

from collections.abc import Hashable
from math import inf, log

import numpy as np

from tiletune.ground.dtypes import Array
from tiletune.jobs.check.probe import Probe


def _log_sizes(probe: Probe) -> list[float]:
    return [log(max(abs(probe.point[n]), 1)) for n in probe.domain.sizes]


class Effort:
    """It assumes that the calls grow with each size, and no faster than it.

    It counts calls and not seconds, so that a seed gives one report on every machine.
    """

    def __init__(self) -> None:
        self._runs: dict[Hashable, Array] = {}  # a row of logarithms: the calls, then the sizes

    def learn(self, probe: Probe, calls: int) -> None:
        row, kernel = np.array([[log(calls), *_log_sizes(probe)]]), (probe.domain, probe.key)
        self._runs[kernel] = np.vstack([self._runs.get(kernel, row[:0]), row])

    def _bounds(self, probe: Probe) -> tuple[float, float]:
        if (runs := self._runs.get((probe.domain, probe.key))) is None:
            return 0, inf
        growth = _log_sizes(probe) - runs[:, 1:]
        least = (runs[:, 0] + np.minimum(growth, 0).sum(1)).max()
        most = (runs[:, 0] + np.maximum(growth, 0).sum(1)).min()
        return float(np.exp(least)), float(np.exp(most))

    def most_calls(self, probe: Probe) -> float:
        """inf with no clue."""
        return self._bounds(probe)[1]

    def likely_calls(self, probe: Probe) -> float:
        """0 with no clue."""
        least, most = self._bounds(probe)
        return least and (least * most) ** 0.5
