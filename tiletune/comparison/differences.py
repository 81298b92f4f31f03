"""Counts the elements of an output that differ from its reference."""

from dataclasses import dataclass

import numpy as np

from tiletune.comparison.tolerance import Allowance
from tiletune.ground.arith import align_up
from tiletune.ground.dtypes import Array, DType

_CHUNK_ELEMENTS = 1 << 18


@dataclass
class Differences:
    """The `wrong` elements, by flat position, and the signs of all errors, allowed or not.

    An error is `outward` if it leads away from zero.
    """

    wrong: int = 0
    first: int = 0
    last: int = 0
    worst: int = 0
    worst_error: float = -1.0
    inexact: int = 0
    above: int = 0
    outward: int = 0
    used: float = 0.0  # the sum of the shares of its allowance that each error takes

    def add_wrong(self, start: int, wrong: Array, errors: Array) -> None:
        (positions,) = np.nonzero(wrong)
        if not positions.size:
            return
        self.first = self.first if self.wrong else start + int(positions[0])
        self.last, self.wrong = start + int(positions[-1]), self.wrong + positions.size
        sizes = np.nan_to_num(errors[positions], nan=np.inf, posinf=np.inf)
        if sizes.max() > self.worst_error:
            self.worst, self.worst_error = start + int(positions[sizes.argmax()]), sizes.max()


def _have_same_bits(got: Array, expected: Array) -> bool:
    """A quick way out, by words of 8 bytes."""
    if got.nbytes != expected.nbytes or got.nbytes % 8 or not expected.flags.c_contiguous:
        return False
    return bool((got.view(np.uint64) == expected.view(np.uint64)).all())


def as_numbers(values: Array, dtype: DType) -> Array:
    """Floats widened for arithmetic. Some references give the bits of what is only moved."""
    if values.dtype.kind == "u" and values.itemsize == dtype.size:
        values = values.view(np.uint8 if dtype.name == "bool" else dtype.numpy)
    return values.astype(np.float64) if dtype.is_float else values


def _distances(got: Array, expected: Array) -> Array:
    if got.dtype.kind == "f" or got.dtype != expected.dtype:
        return np.asarray(abs(got.astype(np.float64) - expected))
    # Exact for 64 bits too, which a float64 would round.
    gaps = np.maximum(got, expected) - np.minimum(got, expected)
    return np.asarray(gaps.view(f"u{got.itemsize}"), np.float64)


def differences(
    bits: Array, expected: Array, dtype: DType, skipped: Array | None, allowance: Allowance | None
) -> Differences:
    """Of the flat values that are not `skipped`. With no allowance, any other bits are wrong."""
    found = Differences()
    length = align_up(_CHUNK_ELEMENTS, allowance.row_elements if allowance else 1)
    for start in range(0, bits.size, length):
        part = slice(start, start + length)
        if _have_same_bits(bits[part], expected[part]):
            continue
        got, wanted = as_numbers(bits[part], dtype), as_numbers(expected[part], dtype)
        errors, counts = _distances(got, wanted), True if skipped is None else ~skipped[part]
        if allowance is None:
            found.add_wrong(start, (bits[part] != expected[part].view(bits.dtype)) & counts, errors)
            continue
        inexact = (got != wanted) & ((got == got) | (wanted == wanted)) & counts
        allowed = allowance.of(abs(wanted.astype(np.float64)), start)
        is_close = np.isfinite(errors) & (errors <= allowed)
        found.used += float(np.sum(errors / allowed, where=inexact & is_close))
        found.add_wrong(start, inexact & ~is_close, errors)
        above = got > wanted
        found.inexact += int(np.count_nonzero(inexact))
        found.above += int(np.count_nonzero(inexact & above))
        found.outward += int(np.count_nonzero(inexact & (above == (wanted >= 0))))
    return found
