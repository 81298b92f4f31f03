"""Input values for verification."""

import mmap
from functools import cache
from math import prod
from typing import Any

import numpy as np

from tiletune.ground.arith import ceil_div
from tiletune.ground.dtypes import Array, DType, uint16

_RUN_ELEMENTS = 1 << 16


def random_values(
    rng: "np.random.Generator",
    shape: tuple[int, ...],
    dtype: DType,
    low: float = -4,
    high: float = 4,
) -> Array:
    """Uniform from `low` to `high`. Unsigned types start at 0 or above."""
    if dtype.is_float:
        return (rng.random(shape, np.float32) * (high - low) + low).astype(dtype.numpy)
    if dtype.name == "bool":
        return rng.integers(0, 2, shape).astype(bool)
    low = max(low, 0) if dtype.name.startswith("u") else low
    return rng.integers(int(low), int(high), shape, dtype.numpy, endpoint=True)


@cache
def _one_run(bits: np.dtype[Any]) -> Array:
    spread: Array = np.arange(_RUN_ELEMENTS, dtype=np.uint32) * np.uint32(0x9E37_79B1)
    if bits.itemsize == 1:  # or every 256 elements would repeat
        spread = (spread ^ spread >> 15) * np.uint32(0x85EB_CA6B) >> 24
    return spread.astype(bits)


class Labels:
    """Bit patterns for data that is only moved, so that a misplaced element cannot hide.

    They are all different as far as the width allows: for 16 bits, within each run of 65536.
    Each follows from its position, so no tensor has to exist to know one.
    """

    def __init__(self, dtype: DType, seed: int) -> None:
        self._bits = dtype.bits
        self._salt = (seed + 1) * 0x9E3779B97F4A7C15 % (1 << 64)

    def _of_run(self, runs: Array) -> Array:
        mixed: Array = runs.astype(np.uint64)
        if self._bits.itemsize >= 4:
            mixed = mixed * (0x9E37_79B1 << 16) + self._salt
        else:
            mixed = (mixed + self._salt) * 0xBF58476D1CE4E5B9
            mixed = (mixed ^ mixed >> 29) * 0x94D049BB133111EB >> 40
        return np.asarray(mixed, np.uint64).astype(self._bits)

    def at(self, positions: Array) -> Array:
        return np.asarray(self._of_run(positions >> 16) + _one_run(self._bits)[positions & 0xFFFF])

    def tensor(self, shape: tuple[int, ...]) -> Array:
        count = prod(shape)
        runs = self._of_run(np.arange(ceil_div(count, _RUN_ELEMENTS)))
        whole_runs = runs[:, None] + _one_run(self._bits)[:count]
        return np.asarray(whole_runs.reshape(-1)[:count].reshape(shape))

    def only_at(self, shape: tuple[int, ...], positions: Array) -> Array:
        """A tensor that is zero elsewhere, and takes memory only for the pages that are not."""
        pages = mmap.mmap(-1, prod(shape) * self._bits.itemsize, access=mmap.ACCESS_COPY)
        values = np.frombuffer(pages, self._bits)
        values[positions] = self.at(positions)
        return values.reshape(shape)


class Numbers(Labels):
    """Floats from `low` to `high` that follow from their positions.

    Each run of 65536 is one table of random values, turned by an amount of its own.
    """

    def __init__(self, dtype: DType, seed: int, low: float, high: float) -> None:
        super().__init__(uint16, seed)
        self._table = random_values(np.random.default_rng(seed), (_RUN_ELEMENTS,), dtype, low, high)

    def at(self, positions: Array) -> Array:
        return np.asarray(self._table[self._of_run(positions >> 16) + positions & 0xFFFF])

    def tensor(self, shape: tuple[int, ...]) -> Array:
        count, twice = prod(shape), np.concatenate([self._table, self._table])
        runs = np.lib.stride_tricks.sliding_window_view(twice, min(count, _RUN_ELEMENTS))
        turns = self._of_run(np.arange(ceil_div(count, _RUN_ELEMENTS)))
        return np.asarray(runs[turns].reshape(-1)[:count].reshape(shape))
