"""Finds small elements that are far off, but pass by an `atol` that larger ones have set."""

from collections.abc import Iterator

import numpy as np

from tiletune.comparison.tolerance import NUDGES, Nudged, ScaledTolerance
from tiletune.ground.dtypes import Array

_CHUNK_ELEMENTS = 1 << 18
_RESIDUE = 2**-21  # what float32 may leave of terms that cancel within a formula, as in 1 + tanh(x)
_NOISE_MARGIN = 16  # a long sum is noisier than its terms' own rounding


def _far_off(got: Array, expected: Array, least: float, factor: float) -> Iterator[Array]:
    for start in range(0, got.size, _CHUNK_ELEMENTS):
        part = slice(start, start + _CHUNK_ELEMENTS)
        wanted = expected[part].astype(np.promote_types(got.dtype, np.float32))
        errors = abs(got[part].astype(wanted.dtype) - wanted)
        yield start + np.flatnonzero((errors > least) & (errors > factor * abs(wanted)))


def residue(scale: float, largest_input: float, tolerance: ScaledTolerance) -> float:
    """An error that says nothing, however small the element is."""
    return max(_RESIDUE * max(scale, largest_input), 4 * tolerance.least)


def far_off_positions(got: Array, expected: Array, least: float, factor: float) -> Array:
    """Where the error is over `least`, and over `factor` times the expected value."""
    positions = np.concatenate([*_far_off(got, expected, least, factor)])
    return np.asarray(positions[expected[positions] != 0])  # a 0 may be the reference's residue


def not_cancelled(
    positions: Array, got: Array, expected: Array, tolerance: ScaledTolerance, nudged: Nudged
) -> Array:
    """Those that are small for a reason other than large terms which cancel.

    An element of that other kind moves far when the reference's inputs move a little.
    """
    share, wanted = 4 * tolerance.noise, expected[positions].astype(np.float64)
    others = [each for seed in range(NUDGES) if (each := nudged(share, seed)) is not None]
    if not others:
        return positions[:0]
    moves = np.max(
        [abs(np.ravel(each)[positions].astype(np.float64) - wanted) for each in others], 0
    )
    noise = _NOISE_MARGIN * tolerance.rtol * moves / share
    return np.asarray(positions[abs(got[positions].astype(np.float64) - wanted) > noise])
