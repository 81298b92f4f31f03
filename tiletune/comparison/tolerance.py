"""How far an output may be from its reference."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tiletune.ground.dtypes import Array, DType, bfloat16, float16, float32, float64
from tiletune.program.memory import Tensor

_SAMPLE_ELEMENTS = 1 << 14
_SHORTEST_ROW = 16  # a shorter row may be all small by chance
NUDGES = 4


class Tolerance(NamedTuple):
    """An element passes within `atol + rtol * abs(expected)`."""

    rtol: float = 0.0
    atol: float = 0.0
    tighter: "Mapping[str, Tolerance] | None" = None  # for some outputs, by name


class ScaledTolerance(NamedTuple):
    """A tolerance whose `atol` is `rtol` times the scale of the expected output.

    `noise` is the relative error that rounding may leave in terms that cancel. Two values that
    are `least` apart always pass: that is the type's finest step.
    """

    rtol: float
    noise: float
    least: float


SCALED: dict[DType, ScaledTolerance] = {
    bfloat16: ScaledTolerance(2**-6, 2**-6, 2**-126),
    float16: ScaledTolerance(2**-9, 2**-7, 2**-24),
    float32: ScaledTolerance(2**-14, 2**-17, 2**-126),
    float64: ScaledTolerance(2**-43, 2**-46, 2**-1022),
}

AnyTolerance = Tolerance | ScaledTolerance | None
"""None compares bit for bit."""

Nudged = Callable[[float, int], Array | None]
"""The expected output, for inputs that are each off by this share, up or down by this seed."""


def sample_of(values: Array) -> Array:
    """Some of the flat values, as float64. The step is odd, so that no column is favoured."""
    return np.asarray(values[:: values.size // _SAMPLE_ELEMENTS | 1], np.float64)


def _unmasked_sample(values: Array) -> Array:
    """With NaN for what is masked, which may hold anything."""
    sample = sample_of(np.ma.getdata(values).reshape(-1))
    if np.ma.is_masked(values):
        return np.where(sample_of(np.ma.getmaskarray(values).reshape(-1)), np.nan, sample)
    return sample


class Allowance:
    """The error that each element of one output may have. `expected` is flat, and 0 if masked."""

    def __init__(
        self,
        tensor: Tensor,
        expected: Array,
        tolerance: Tolerance | ScaledTolerance,
        nudged: Nudged | None = None,
    ) -> None:
        self._expected, self._tolerance, self._nudged = expected, tolerance, nudged
        self.rtol = tolerance.rtol
        row = tensor.shape[-1] if tensor.shape else 1
        has_rows = row >= _SHORTEST_ROW and expected.size * tensor.dtype.size == tensor.size_bytes
        self.row_elements = row if has_rows and isinstance(tolerance, ScaledTolerance) else 1
        self.cancellation = 0.0  # what `with_noise` has found
        self._row_noise: Array | None = None  # the same for each row

    @cached_property
    def scale(self) -> float:
        """The size of a typical element. It is a median, so that no outlier loosens the check."""
        sizes = abs(sample_of(self._expected))
        if not sizes.any():  # the sample may have missed a sparse output's values
            sizes = abs(sample_of(self._expected[self._expected != 0]))
        sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
        return float(min(2 * np.median(sizes), sizes.max())) if sizes.size else 0.0

    @property
    def atol(self) -> float:
        if isinstance(self._tolerance, Tolerance):
            return self._tolerance.atol
        return max(self.rtol * self.scale, self._tolerance.least, self.cancellation)

    def of(self, sizes: Array, start: int) -> Array:
        """For whole rows of expected magnitudes from `start` on. A small row has its own scale."""
        if isinstance(self._tolerance, Tolerance):
            return self._tolerance.atol + self.rtol * sizes
        scale: Array | float = self.scale
        if self.row_elements > 1:
            peaks = np.fmax.reduce(sizes.reshape(-1, self.row_elements), 1)
            if self._row_noise is not None:
                noise = self._row_noise[start // self.row_elements :][: peaks.size]
                peaks = np.fmax(peaks, noise / self.rtol)
            scale = np.repeat(np.fmin(peaks, scale), self.row_elements)
        least = max(self._tolerance.least, self.cancellation)
        return np.maximum(self.rtol * (sizes + scale), least)

    def with_noise(self) -> bool:
        """Allows for terms that cancel, once. Returns whether that allows more than before.

        The reference runs again on slightly other inputs. How far its output then moves shows how
        large the terms are, however small their sum. The median ignores steps, as of a floor.
        """
        nudged, self._nudged = self._nudged, None
        if nudged is None or not isinstance(self._tolerance, ScaledTolerance):
            return False
        share, expected = 4 * self._tolerance.noise, sample_of(self._expected)
        others = [each for seed in range(NUDGES) if (each := nudged(share, seed)) is not None]
        moves = abs(np.array([_unmasked_sample(each) - expected for each in others]))
        moves = moves[np.isfinite(moves)]
        noise = float(np.median(moves)) / share * self._tolerance.noise if moves.size else 0.0
        self.cancellation = noise if noise > self.atol else 0.0
        if self.row_elements > 1 and others:
            self._row_noise = self._row_moves(others) / share * self._tolerance.noise
        return self.cancellation > 0 or self._row_noise is not None

    def _row_moves(self, others: list[Array]) -> Array:
        """A row may be small only because a sum that scales it has cancelled."""
        width, step = self.row_elements, self.row_elements // _SHORTEST_ROW
        rows = [
            np.ma.getdata(each).reshape(-1, width)[:, ::step] for each in (self._expected, *others)
        ]
        moves = [np.median(abs(each.astype(np.float64) - rows[0]), 1) for each in rows[1:]]
        return np.asarray(np.max(moves, 0))
