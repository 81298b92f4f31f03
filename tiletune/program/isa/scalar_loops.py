"""Loops of the scalar unit over elements. Each is one instruction with a count."""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

import numpy as np

from tiletune.ground.dtypes import Array, DType
from tiletune.ground.findings import Code
from tiletune.program.index import Affine, Int, Loaded, evaluate
from tiletune.program.isa.scalar import ScalarInstruction, collapsed
from tiletune.program.memory import Region
from tiletune.program.recorder import Recorder
from tiletune.program.steps import Data, Machine, any_undefined
from tiletune.program.tensors import GlobalTensor, LocalTensor, Rows, View

_SMALLEST_NORMAL = np.finfo(np.float32).smallest_normal
_NEVER_CANCELS_TO_SUBNORMAL = 2.0**-100  # such values are multiples of the smallest normal


class Rounding(NamedTuple):
    """Scalar results are cut to `dtype`. Software rounding `flushes` subnormals to zero."""

    dtype: DType
    flushes: bool = False

    def __call__(self, values: Array) -> Array:
        if self.flushes:
            values = np.where(abs(values) < _SMALLEST_NORMAL, np.copysign(0, values), values)
        return values.astype(self.dtype.numpy)


class ScalarLoop(ScalarInstruction):
    def describe(self) -> str:
        return f"{self.name} of {self.passes} elements"


class ScalarMap(ScalarLoop):
    name = "scalar loop"

    def __init__(self, dst: Rows, src: Rows, function: Callable[[Array], Array]) -> None:
        self.reads, self.writes, self.passes = (
            (src.region(),),
            (dst.region(),),
            src.rows * src.columns,
        )
        self.source_dtype, self.dtype, self.function = src.start.dtype, dst.start.dtype, function

    def execute(self, machine: Machine) -> None:
        data = machine.read(self.reads[0], self.source_dtype.numpy)
        values = self.function(data.values).astype(self.dtype.numpy)
        machine.write(self.writes[0], Data(values, any_undefined(data)))


def _indices(
    machine: Machine, region: Region, dtype: DType, extent: int, name: str
) -> Array | None:
    """The indices as int64, or None after a fault. `extent` elements of `name` are in reach."""
    values, undefined = machine.read(region, dtype.numpy)
    if undefined is not None:
        machine.fault(Code.UNINITIALIZED, "an undefined value is used as an index")
        return None
    if values.min() < 0 or values.max() >= extent:
        place = np.argwhere((values < 0) | (values >= extent))[0]
        culprit = f"index {place[-1]} of this call is {values[tuple(place)]}"
        machine.fault(Code.BAD_INDEX, f"{culprit}, but {extent} elements of {name} are in reach")
        return None
    return collapsed(values, values.ndim - 1).astype(np.int64, copy=False)


class ScalarGather(ScalarLoop):
    name = "scalar gather"

    def __init__(self, dst: LocalTensor, table: GlobalTensor, indices: View, count: int) -> None:
        self.dtype, self.index_dtype, self.passes = table.dtype, indices.dtype, count
        size = table.dtype.size
        self.table = table.region(size)
        anywhere = table[Affine(0, {Loaded(): 1})].region(size, (count, 0))
        self.reads = indices.region(count * indices.dtype.size), anywhere
        self.writes = (dst.region(count * size),)

    def execute(self, machine: Machine) -> None:
        memory, size = self.table.memory, self.dtype.size
        extent = (memory.size_bytes - np.max(evaluate(self.table.start, machine.env))) // size
        indices = _indices(machine, self.reads[0], self.index_dtype, extent, memory.home.name)
        if indices is not None:
            machine.write(self.writes[0], machine.pick(self.table, indices * size, self.dtype.bits))


class ScalarScatterAdd(ScalarLoop):
    name = "scalar scatter-add"

    def __init__(self, dst: Rows, src: Rows, indices: LocalTensor, rounding: Rounding) -> None:
        self.dtype, self.index_dtype, self.rounding = dst.start.dtype, indices.dtype, rounding
        self.reads = dst.region(), src.region(), indices.region(src.columns * indices.dtype.size)
        self.writes, self.passes, self.extent = self.reads[:1], src.rows * src.columns, dst.columns

    def execute(self, machine: Machine) -> None:
        indices = _indices(machine, self.reads[2], self.index_dtype, self.extent, "the row")
        if indices is None:
            return
        old, addends = (machine.read(region, self.dtype.numpy) for region in self.reads[:2])
        rows = np.broadcast_shapes(
            old.values.shape[:-1], addends.values.shape[:-1], (*indices.shape[:-1], 1)
        )
        positions = np.arange(prod(rows)).reshape(*rows, 1) * self.extent + indices[..., None, :]

        def flat(values: Array) -> Array:
            return np.broadcast_to(values, (*rows, values.shape[-1])).flatten()

        sums = self._added(flat(old.values), positions.ravel(), flat(addends.values))
        undefined = any_undefined(old)
        if addends.undefined is not None:
            undefined = np.zeros(sums.size, bool) if undefined is None else flat(undefined)
            undefined[positions.ravel()[flat(addends.undefined) != 0]] = True
            undefined = undefined.reshape(*rows, -1)
        machine.write(self.writes[0], Data(sums.reshape(*rows, -1), undefined))

    def _added(self, sums: Array, positions: Array, addends: Array) -> Array:
        narrow = self.rounding.dtype.numpy
        if all(self._is_ordinary(each) for each in (sums, addends)):
            rounded = sums.astype(narrow, copy=False)
            np.add.at(rounded, positions, addends.astype(narrow, copy=False))
            return rounded.astype(sums.dtype, copy=False)
        for turn in turns(positions):
            sums[positions[turn]] = self.rounding(sums[positions[turn]] + addends[turn])
        return sums

    def _is_ordinary(self, values: Array) -> bool:
        """Whether NumPy's own addition in the rounded type gives the same sums."""
        if self.rounding.flushes and values[abs(values) < _NEVER_CANCELS_TO_SUBNORMAL].any():
            return False
        return self.rounding.dtype is self.dtype or np.array_equal(
            values.astype(self.rounding.dtype.numpy).astype(values.dtype), values, equal_nan=True
        )


def turns(places: Array) -> list[Array]:
    """Positions in `places`: a turn visits no place twice, and repeats keep their order."""
    order = np.argsort(places, kind="stable")
    ordered, numbers = places[order], np.arange(places.size)
    is_first = np.append(True, ordered[1:] != ordered[:-1])
    if is_first.all():
        return [numbers]
    visits = np.empty_like(numbers)
    visits[order] = numbers - np.maximum.accumulate(numbers * is_first)
    return np.split(np.argsort(visits, kind="stable"), np.cumsum(np.bincount(visits))[:-1])


class ScalarLoops(Recorder):
    def ScalarMap(self, dst: Rows, src: Rows, function: Callable[[Array], Array]) -> None:
        """`dst[r, i] = function(src[r, i])`, for an element-wise NumPy function."""
        self._emit(ScalarMap(dst, src, function))

    def ScalarGather(
        self, dst: LocalTensor, table: GlobalTensor, indices: View, count: Int
    ) -> None:
        """`dst[i] = table[indices[i]]`, from an input in GM. The indices are in GM or the UB."""
        self._emit(ScalarGather(dst, table, indices, int(count)))

    def ScalarScatterAdd(
        self, dst: Rows, src: Rows, indices: LocalTensor, rounding: Rounding | None = None
    ) -> None:
        """`dst[r, indices[i]] += src[r, i]` in order, with each sum rounded."""
        self._emit(ScalarScatterAdd(dst, src, indices, rounding or Rounding(dst.start.dtype)))
