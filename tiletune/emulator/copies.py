"""A UB buffer in the fast emulator: a copy for each member of a batch."""

from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from tiletune.emulator import planes
from tiletune.ground.dtypes import Array
from tiletune.program.memory import Region


class BufferCopies:
    """The copies lie `pitches` apart along the batch's axes, and share their undefined bits.

    A run that is written at one offset in all of them is only noted, until something else needs
    the bytes. So what passes straight through the UB is not copied, and what is the same for
    many members is worked out once.
    """

    def __init__(self, shape: tuple[int, ...], size_bytes: int) -> None:
        self.pitches = tuple([size_bytes * prod(shape[axis + 1 :]) for axis in range(len(shape))])
        self.undefined = np.full(size_bytes, planes.UNDEFINED, np.uint8)
        self._shape = (*shape, size_bytes)
        self._noted: dict[int, Array] = {}  # bytes, by their offset; no two overlap

    @cached_property
    def _bytes(self) -> Array:
        return np.empty(self._shape, np.uint8)

    @property
    def values(self) -> Array:
        """The flat plane of all copies."""
        for start in list(self._noted):
            self._write_out(start)
        return self._bytes.reshape(-1)

    def _write_out(self, start: int) -> None:
        run = self._noted.pop(start)
        self._bytes[..., start : start + run.shape[-1]] = run

    def note(self, region: Region, values: Array) -> bool:
        """Takes a write, if it is one whole run of values that nothing can change any more."""
        runs, size = len(region.dims) + 1, values.itemsize
        if not _is_one_run(region) or values.ndim < runs:
            return False
        is_whole = values.shape[-1] * size == region.run_bytes and values.strides[-1] == size
        if not (is_whole and (values.flags.owndata or not values.flags.writeable)):
            return False
        start = int(region.start)
        end = start + region.run_bytes
        for other, run in list(self._noted.items()):
            if start <= other and other + run.shape[-1] <= end:
                del self._noted[other]
            elif other < end and start < other + run.shape[-1]:
                self._write_out(other)
        self._noted[start] = run = values.view(np.uint8).reshape(*values.shape[:-runs], -1)
        run.flags.writeable = False
        return True

    def noted(self, region: Region, dtype: np.dtype[Any]) -> Array | None:
        """The region's values, if they are all in one noted run."""
        if _is_one_run(region):
            for start, run in self._noted.items():
                offset = int(region.start) - start
                if 0 <= offset <= run.shape[-1] - region.run_bytes:
                    values = run[..., offset : offset + region.run_bytes].view(dtype)
                    return values.reshape(*values.shape[:-1], *[1] * len(region.dims), -1)
        return None


def _is_one_run(region: Region) -> bool:
    return region.runs == 1 and not region.table and isinstance(region.start, int)
