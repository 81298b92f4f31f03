"""The memories of the plain emulator: bytes, and for each bit whether it is defined."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tiletune.emulator import planes
from tiletune.ground.dtypes import Array
from tiletune.program.memory import Region, Tensor
from tiletune.program.steps import Data

ValuesAt = Callable[[Array], Array]


class Written(NamedTuple):
    """An output's flat values: all of them, or those at `positions`."""

    values: Array
    positions: Array | None = None
    undefined: Array | None = None
    unwritten: Array | None = None


class Shared(NamedTuple):
    """The positions that two cores have stored: with different values, and with the same."""

    contested: Array
    agreed: Array


class Dense:
    """Every byte, in memory. Reads outside it are undefined, and writes there are dropped."""

    def __init__(self, values: Array, undefined: Array | None) -> None:
        self.values, self.undefined = values, undefined

    @classmethod
    def fresh(cls, size_bytes: int) -> "Dense":
        return cls(np.zeros(size_bytes, np.uint8), np.full(size_bytes, planes.UNDEFINED, np.uint8))

    def part(self, start: int, size_bytes: int) -> "Dense":
        """Some of the bytes, as a memory of their own."""
        own = slice(start, start + size_bytes)
        return Dense(self.values[own], None if self.undefined is None else self.undefined[own])

    def holds(self, region: Region, start: int) -> bool:
        return 0 <= start <= self.values.size - region.reach_bytes

    def read(self, region: Region, start: int, dtype: np.dtype[Any]) -> Data:
        if not self.holds(region, start):
            return self._read_clipped(planes.byte_offsets(region, start), dtype)
        values = planes.read(self.values, region, start, dtype)
        if self.undefined is None:
            return Data(values)
        return Data(values, planes.read_undefined(self.undefined, region, start, dtype))

    def _read_clipped(self, offsets: Array, dtype: np.dtype[Any]) -> Data:
        inside = (offsets >= 0) & (offsets < self.values.size)
        clipped = Dense.fresh(offsets.size)
        assert clipped.undefined is not None
        values, undefined = (
            each.reshape(offsets.shape) for each in (clipped.values, clipped.undefined)
        )
        values[inside] = self.values[offsets[inside]]
        undefined[inside] = 0 if self.undefined is None else self.undefined[offsets[inside]]
        return Data(values.view(dtype), undefined.view(planes.run_type(dtype.itemsize)))

    def write(self, region: Region, start: int, data: Data) -> None:
        if self.undefined is None:  # an input: the reference still needs the original
            self.values, self.undefined = self.values.copy(), np.zeros(self.values.size, np.uint8)
        bits = planes.undefined_bits(data.undefined, data.values.itemsize)
        for plane, values in ((self.values, data.values), (self.undefined, bits)):
            if self.holds(region, start):
                planes.write(plane, region, start, values)
            else:
                offsets = planes.byte_offsets(region, start)
                inside = (offsets >= 0) & (offsets < plane.size)
                plane[offsets[inside]] = _spread(values, region).view(np.uint8)[inside]


def _spread(values: Array, region: Region) -> Array:
    shape = (*region.run_offsets().shape, region.run_bytes // values.itemsize)
    return np.ascontiguousarray(np.broadcast_to(values, shape))


def bytes_of(data: Data, region: Region) -> tuple[Array, Array]:
    """The value and the undefined bits of each byte that a write gives the region."""
    bits = planes.undefined_bits(data.undefined, data.values.itemsize)
    return _spread(data.values, region).view(np.uint8), _spread(bits, region).view(np.uint8)


class Computed:
    """An input too large to hold, whose values follow from their positions."""

    def __init__(self, tensor: Tensor, values_at: ValuesAt) -> None:
        self._tensor, self._values_at = tensor, values_at

    def read(self, region: Region, start: int, dtype: np.dtype[Any]) -> Data:
        size, count = self._tensor.dtype.size, self._tensor.size_bytes // self._tensor.dtype.size
        firsts, skews = np.divmod(region.run_offsets()[..., None] + start, size)
        ragged = bool(skews.any() or region.run_bytes % size)
        positions = firsts + np.arange(region.run_bytes // size + 2 * ragged)
        outside = (positions < 0) | (positions >= count)
        values = np.ascontiguousarray(self._values_at(np.where(outside, 0, positions)))
        parts = [values, planes.undefined_bits(outside, size)] if outside.any() else [values]
        if ragged:
            picks = skews + np.arange(region.run_bytes)
            parts = [np.take_along_axis(part.view(np.uint8), picks, -1) for part in parts]
        bits = planes.run_type(dtype.itemsize)
        return Data(parts[0].view(dtype), parts[1].view(bits) if parts[1:] else None)

    def write(self, region: Region, start: int, data: Data) -> None:
        raise NotImplementedError("a kernel that writes its inputs cannot be sampled")


class Logged:
    """An output too large to hold, of which only the stores are kept."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = tensor
        self.core = 0
        self._log: list[tuple[Array, Array, Array, Array]] = []

    def read(self, region: Region, start: int, dtype: np.dtype[Any]) -> Data:
        raise NotImplementedError("a kernel that reads its outputs cannot be sampled")

    def write(self, region: Region, start: int, data: Data) -> None:
        dtype = self.tensor.dtype
        firsts = (region.run_offsets()[..., None] + start) // dtype.size
        positions = (firsts + np.arange(region.run_bytes // dtype.size)).ravel()
        inside = (positions >= 0) & (positions < self.tensor.size_bytes // dtype.size)
        bits = planes.undefined_bits(data.undefined, data.values.itemsize)
        values, undefined = (
            _spread(part, region).view(dtype.bits).ravel()[inside] for part in (data.values, bits)
        )
        cores = np.full(values.size, self.core, np.uint16)
        self._log.append((positions[inside], values, undefined != 0, cores))

    def close(self) -> tuple[Written, Shared]:
        """What the last store left at each position, and where two cores have stored."""
        if not self._log:
            nothing = np.zeros(0, np.int64)
            return Written(nothing.astype(self.tensor.dtype.bits), nothing), Shared(
                nothing, nothing
            )
        columns = [np.concatenate(column) for column in zip(*self._log, strict=True)]
        order = np.argsort(columns[0], kind="stable")
        positions, values, undefined, cores = (column[order] for column in columns)
        repeated = positions[:-1] == positions[1:]
        last = np.append(~repeated, True)[: positions.size]
        differs = (values[:-1] != values[1:]) | (undefined[:-1] != undefined[1:])
        twice = repeated & (cores[:-1] != cores[1:])
        shared = Shared(positions[1:][twice & differs], positions[1:][twice & ~differs])
        return Written(values[last], positions[last], undefined[last]), shared


class Updated(Logged):
    """An `inout` tensor too large to hold, of which only the pages in use are kept."""

    _PAGE_ELEMENTS = 64

    def __init__(self, tensor: Tensor, values_at: ValuesAt) -> None:
        super().__init__(tensor)
        self._values_at, self._count = values_at, tensor.size_bytes // tensor.dtype.size
        self._pages: dict[int, int] = {}
        fields = [("position", np.int64), ("value", tensor.dtype.bits)]
        self._cells = np.zeros(0, [*fields, ("undefined", bool), ("written", bool)])

    def _places(self, region: Region, start: int) -> Array:
        """Of the region's elements, among the cells."""
        size = self.tensor.dtype.size
        firsts = (region.run_offsets()[..., None] + start) // size
        pages, within = np.divmod(firsts + np.arange(region.run_bytes // size), self._PAGE_ELEMENTS)
        distinct, which = np.unique(pages, return_inverse=True)
        if new := [page for page in distinct.tolist() if page not in self._pages]:
            self._add(new)
        slots = np.array([self._pages[page] for page in distinct.tolist()])
        return np.asarray(slots[which].reshape(pages.shape) * self._PAGE_ELEMENTS + within)

    def _add(self, pages: list[int]) -> None:
        used, width = len(self._pages), self._PAGE_ELEMENTS
        self._pages.update({page: used + n for n, page in enumerate(pages)})
        end = len(self._pages) * width
        if end > self._cells.size:
            self._cells = np.append(self._cells, np.zeros(end, self._cells.dtype))
        cells = self._cells[used * width : end]
        cells["position"] = positions = (np.c_[pages] * width + np.arange(width)).ravel()
        cells["undefined"] = outside = (positions < 0) | (positions >= self._count)
        cells["value"] = self._values_at(np.where(outside, 0, positions)).view(cells["value"].dtype)

    def read(self, region: Region, start: int, dtype: np.dtype[Any]) -> Data:
        places = self._places(region, start)
        values, undefined = (self._cells[name][places] for name in ("value", "undefined"))
        bits = planes.undefined_bits(undefined, dtype.itemsize) if undefined.any() else None
        return Data(values.view(dtype), bits)

    def write(self, region: Region, start: int, data: Data) -> None:
        places, cells = self._places(region, start), self._cells
        cells["value"][places] = data.values.view(self.tensor.dtype.bits)
        cells["undefined"][places] = data.undefined is not None and data.undefined != 0
        cells["written"][places] = True

    def close(self) -> tuple[Written, Shared]:
        """An element that two cores update shows as a wrong value, so none counts as contested."""
        cells = self._cells[self._cells["written"]]
        cells = cells[np.argsort(cells["position"])]
        cells = cells[(cells["position"] >= 0) & (cells["position"] < self._count)]
        parts = (cells[name].copy() for name in ("value", "position", "undefined"))
        return Written(*parts), Shared(*np.zeros((2, 0), np.int64))


def large(tensor: Tensor, values_at: ValuesAt) -> Computed | Updated:
    """The memory for a given tensor that is too large to hold."""
    return Updated(tensor, values_at) if tensor.is_result else Computed(tensor, values_at)
