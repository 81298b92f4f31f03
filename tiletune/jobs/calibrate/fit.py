"""Fits timing constants to measured times, by least squares on the logarithms of both."""

from collections.abc import Sequence
from dataclasses import replace
from math import exp
from typing import NamedTuple

import numpy as np

from tiletune.chips import Chip
from tiletune.ground.dtypes import Array
from tiletune.program.program import Program
from tiletune.timing import Prediction
from tiletune.timing.doubt import Retimer

NOISE = 0.05  # cards differ by this much; larger errors count for less than their square
PRIOR_SPREAD = 0.7  # a constant is believed to within a factor of about two

_STEP = 0.05


class Measurement(NamedTuple):
    """A kernel's Program, and the time that hardware took for it."""

    program: Program
    chip: Chip
    warm: bool
    time_us: float
    direct: bool = False


class Fit:
    """A fit of the timing constants `names` to measurements.

    The unknowns are logarithms of factors on those constants, the same for every chip.
    """

    def __init__(self, measurements: Sequence[Measurement], names: Sequence[str]) -> None:
        self.measurements, self.names = measurements, names

    def constant(self, name: str, row: int) -> str | None:
        """The constant of a row's chip that an unknown scales, if any."""
        return name

    def _error(self, row: int, prediction: Prediction) -> float:
        return float(np.log(prediction.time_us / self.measurements[row].time_us))

    def _retimer(self, row: int, shifts: Array) -> Retimer:
        program, chip, warm, _, direct = self.measurements[row]
        scaled = {
            constant: chip.timing[constant] * float(np.exp(shift))
            for name, shift in zip(self.names, shifts, strict=True)
            if (constant := self.constant(name, row))
        }
        return Retimer(program, replace(chip, timing={**chip.timing, **scaled}), warm, direct)

    def errors(self, shifts: Array, rows: Sequence[int]) -> Array:
        """Each row's error, as log(predicted / measured)."""
        return np.array([self._error(row, self._retimer(row, shifts).nominal) for row in rows])

    def slopes(self, shifts: Array, rows: Sequence[int]) -> Array:
        """How each row's error moves with each unknown."""
        slopes = np.zeros((len(rows), len(self.names)))
        for n, row in enumerate(rows):
            timer = self._retimer(row, shifts)
            for column, name in enumerate(self.names):
                if (constant := self.constant(name, row)) and constant in timer.read:
                    moved = timer.prediction({constant: timer.chip.timing[constant] * exp(_STEP)})
                    change = self._error(row, moved) - self._error(row, timer.nominal)
                    slopes[n, column] = change / _STEP
        return slopes

    def solve(
        self,
        rows: Sequence[int],
        rounds: int = 8,
        start: Array | None = None,
        slopes: Array | None = None,
    ) -> Array:
        """The fitted unknowns, by damped Gauss-Newton. Given `slopes` are reused, to save time."""
        shifts = np.zeros(len(self.names)) if start is None else start
        errors = self.errors(shifts, rows)
        for _ in range(rounds):
            step = _best_step(
                errors, self.slopes(shifts, rows) if slopes is None else slopes, shifts
            )
            for scale in (1, 0.5, 0.2):
                tried = self.errors(shifts + scale * step, rows)
                if _loss(tried, shifts + scale * step) < _loss(errors, shifts) - 1e-3:
                    shifts, errors = shifts + scale * step, tried
                    break
            else:
                break
        return shifts


def _loss(errors: Array, shifts: Array) -> float:
    return float(2 * np.hypot(1, errors / NOISE).sum() + np.square(shifts / PRIOR_SPREAD).sum())


def _best_step(errors: Array, slopes: Array, shifts: Array) -> Array:
    """The step that minimises `_loss` if the errors are linear, by reweighted least squares."""
    step, prior = np.zeros_like(shifts), PRIOR_SPREAD**-2
    for _ in range(20):
        weights = 1 / (NOISE**2 * np.hypot(1, (errors + slopes @ step) / NOISE))
        normal = slopes.T @ (weights[:, None] * slopes) + prior * np.eye(shifts.size)
        step = np.linalg.solve(normal, -slopes.T @ (weights * errors) - prior * shifts)
    return np.clip(step, -0.7, 0.7)


def spreads(slopes: Array) -> Array:
    """How uncertain each unknown stays after a fit, as a standard deviation."""
    normal = slopes.T @ slopes / NOISE**2 + np.eye(slopes.shape[1]) / PRIOR_SPREAD**2
    return np.asarray(np.sqrt(np.diag(np.linalg.inv(normal))))
