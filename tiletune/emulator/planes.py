"""Reading and writing a region of a flat byte array, at one start or at an array of starts."""

from collections.abc import Iterable
from functools import cache
from math import gcd
from typing import Any

import numpy as np

from tiletune.ground.dtypes import Array
from tiletune.program.index import Affine, first_value
from tiletune.program.memory import Region, Tensor
from tiletune.program.program import Program

UNDEFINED = 0xFF
BYTE = np.dtype(np.uint8)
COMBINERS: dict[str, np.ufunc] = {"add": np.add, "max": np.maximum, "min": np.minimum}
_SHORT_RUN_BYTES = 256  # many such runs are moved faster as one item each


@cache
def run_type(run_bytes: int) -> np.dtype[Any]:
    """A type that NumPy moves as one item."""
    return np.dtype(f"u{run_bytes}" if run_bytes in (1, 2, 4, 8) else f"V{run_bytes}")


def _view(plane: Array, region: Region, start: int, dtype: np.dtype[Any]) -> Array:
    shape, strides = zip(
        *region.dims, (region.run_bytes // dtype.itemsize, dtype.itemsize), strict=True
    )
    return np.ndarray(shape, dtype, plane, start, strides)


def _windows(plane: Array, region: Region, start: Any) -> tuple[Array, Array]:
    """An array of runs, and the index that picks the region's from it."""
    item = run_type(region.run_bytes)
    if region.table:
        axes = (None,) * (len(region.dims) + 1)
        offsets = np.asarray(start)[(..., *axes)] + region.run_offsets()
        return np.ndarray((plane.size - item.itemsize + 1,), item, plane, 0, (1,)), offsets
    shape, strides = zip((plane.size - region.reach_bytes + 1, 1), *region.dims, strict=True)
    return np.ndarray(shape, item, plane, 0, strides), start


def read(plane: Array, region: Region, start: Any, dtype: np.dtype[Any]) -> Array:
    """Of shape (*the starts, *the runs, elements per run). It may be a view of the plane."""
    if isinstance(start, int) and not region.table:
        return _view(plane, region, start, dtype)
    windows, index = _windows(plane, region, start)
    return windows[index][..., None].view(dtype)


def write(plane: Array, region: Region, start: Any, values: Array) -> None:
    """`values` are broadcast. Where runs overlap, the last one wins."""
    length = region.run_bytes // values.itemsize
    has_runs = values.shape[-1:] == (length,) and values.strides[-1] == values.itemsize
    if isinstance(start, int) and not region.table:
        if has_runs and region.run_bytes <= _SHORT_RUN_BYTES and region.runs > _SHORT_RUN_BYTES:
            values = values.view(run_type(region.run_bytes))
        _view(plane, region, start, values.dtype)[...] = values
        return
    windows, index = _windows(plane, region, start)
    if not has_runs:
        values = np.ascontiguousarray(np.broadcast_to(values, (*values.shape[:-1], length)))
    windows[index] = values.view(windows.dtype)[..., 0]


def lie_apart(dims: Iterable[tuple[int, int]], run_bytes: int) -> bool:
    """True if no two of these runs can overlap."""
    reach_bytes = run_bytes
    for pitch_bytes, count in sorted([(abs(pitch), count) for count, pitch in dims if count > 1]):
        if pitch_bytes < reach_bytes:
            return False
        reach_bytes += (count - 1) * pitch_bytes
    return True


def read_undefined(plane: Array, region: Region, start: Any, dtype: np.dtype[Any]) -> Array | None:
    undefined = read(plane, region, start, run_type(dtype.itemsize))
    return undefined if undefined.any() else None


def undefined_bits(undefined: Array | None, element_bytes: int) -> Array:
    """What goes into a plane of undefined bits."""
    bits = run_type(element_bytes)
    if undefined is None:
        return np.zeros(1, bits)
    return np.negative(undefined, dtype=bits) if undefined.dtype == bool else undefined


def byte_offsets(region: Region, start: Any) -> Array:
    """Of every byte, for the rare access that the fast ways cannot serve."""
    return np.asarray(region.run_offsets()[..., None] + np.arange(region.run_bytes) + start)


def granule_bytes(program: Program, tensor: Tensor) -> int:
    """The largest unit such that every access to the tensor covers whole units."""
    unit = tensor.size_bytes
    for instruction, _ in program.instructions:
        for region in instruction.reads + instruction.writes:
            if region.memory is tensor and region.reach_bytes:
                moves = region.start.terms.values() if isinstance(region.start, Affine) else ()
                pitches = (pitch for count, pitch in region.dims if count > 1)
                unit = gcd(unit, first_value(region.start), region.run_bytes, *moves, *pitches)
    return max(unit, 1)


def in_granules(region: Region, granule: int, cell_bytes: int = 1) -> Region:
    """The region's shape in a plane that has one cell for each granule."""
    dims = tuple([(count, pitch // granule * cell_bytes) for count, pitch in region.dims])
    return Region(region.memory, 0, region.run_bytes // granule * cell_bytes, dims)
