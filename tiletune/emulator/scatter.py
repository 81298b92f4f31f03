"""Writes at offsets from data, many at once, with the effect of one after another."""

import numpy as np

from tiletune.emulator import planes
from tiletune.ground.dtypes import Array
from tiletune.program.isa.scalar_loops import turns
from tiletune.program.memory import Region

_TURN_ELEMENTS = 1024  # a turn costs as much as this many elements do in ufunc.at
_SHORT_RUN_ELEMENTS = 16


def turns_apart(starts: Array, width_bytes: int) -> list[Array] | None:
    """Turns for accesses that are either the same or apart. None if some overlap in part."""
    gaps = np.diff(np.sort(starts))
    return None if np.any((gaps > 0) & (gaps < width_bytes)) else turns(starts)


def schedule(lows: Array, highs: Array) -> list[Array] | None:
    """Turns for passes that touch these spans of bytes, if the same ones suit every row."""
    if np.any(lows - lows[:, :1] != lows[0] - lows[0, 0]):
        return None
    return turns_apart(lows[0], int((highs - lows).max()))


def combine(plane: Array, run: Region, starts: Array, values: Array, operation: str) -> None:
    """Combines each run of `values` with the run at its start, in order."""
    combiner, length = planes.COMBINERS[operation], values.shape[-1]
    shape, starts = starts.shape, starts.ravel()
    apart = turns_apart(starts, run.run_bytes) if length >= _SHORT_RUN_ELEMENTS else None
    if apart is None or len(apart) * _TURN_ELEMENTS > values.size:
        positions = starts[:, None] // values.itemsize + np.arange(length)
        combiner.at(plane.view(values.dtype), positions.ravel(), values.ravel())
        return
    for turn in apart:
        sums = planes.read(plane, run, starts[turn], values.dtype)
        if len(apart) > 1:
            combiner(sums, values[np.unravel_index(turn, shape)], out=sums)
        else:
            combiner(sums.reshape(values.shape), values, out=sums.reshape(values.shape))
        planes.write(plane, run, starts[turn], sums)


def taint(plane: Array, region: Region, starts: Array, undefined: Array) -> None:
    """Adds to a plane of undefined bits. Others share it, so nothing may be cleared."""
    run_axes = len(region.dims) + bool(region.table) + 1
    mask = np.bitwise_or.reduce(undefined, tuple(range(undefined.ndim - run_axes)))
    if np.any(mask & ~planes.read(plane, region, starts, mask.dtype)):
        offsets = planes.byte_offsets(region, np.reshape(starts, (-1, *[1] * run_axes)))
        shape = (*offsets.shape[1:-1], region.run_bytes // mask.itemsize)
        bits = np.ascontiguousarray(np.broadcast_to(mask, shape)).view(np.uint8)
        np.bitwise_or.at(plane, offsets, bits)
