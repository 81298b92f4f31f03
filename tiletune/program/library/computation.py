"""The effect of a library call with several arrays: a formula from its sources to its results."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from tiletune.ground.arith import REPEAT_BYTES, ceil_div
from tiletune.ground.dtypes import Array, DType
from tiletune.program.isa.lanes import Lanes, VectorInstruction
from tiletune.program.isa.scalar import Scalar, scalar_data
from tiletune.program.isa.scratch import leave_undefined
from tiletune.program.memory import Region
from tiletune.program.steps import Data, Machine
from tiletune.program.tensors import LocalTensor

Formula = Callable[..., Sequence[Any]]
"""Takes the sources and then the scalars, with floats as float32, and gives the results.

All have the same number of axes of their own, perhaps after others. A NaN in a source has to reach
each result that depends on it, since that is how undefined data is followed.
"""


class Operand(NamedTuple):
    """A parameter of a call, as an array of `shape`. A result is undefined where it is `unset`."""

    name: str
    dtype: DType
    region: Region
    shape: tuple[int, ...]
    unset: Array | None = None

    @property
    def _stored_shape(self) -> tuple[int, ...]:
        return *[count for count, _ in self.region.dims], self.region.run_bytes // self.dtype.size

    def shaped(self, stored: Array) -> Array:
        return stored.reshape(*stored.shape[: -len(self._stored_shape)], *self.shape)

    def stored(self, shaped: Array) -> Array:
        leading = shaped.shape[: -len(self.shape)]
        whole = np.broadcast_to(shaped, (*leading, *self.shape))
        return whole.reshape(*leading, *self._stored_shape)


def dense(name: str, tensor: LocalTensor, *shape: int) -> Operand:
    return Operand(name, tensor.dtype, tensor.region(prod(shape) * tensor.dtype.size), shape)


def padded(name: str, tensor: LocalTensor, rows: int, columns: int, pitch: int) -> Operand:
    """The start of each row of a matrix."""
    size = tensor.dtype.size
    region = tensor.region(columns * size, (rows, pitch * size))
    return Operand(name, tensor.dtype, region, (rows, columns))


class Computation(VectorInstruction):
    """An operand that is None is not read or written. What it `spoils` is left undefined first."""

    may_overlap = True  # which the call checks for itself

    def __init__(
        self,
        name: str,
        formula: Formula,
        results: Sequence[Operand | None],
        sources: Sequence[Operand | None],
        scalars: Sequence[tuple[Scalar, DType]],
        spoils: Sequence[Region],
    ) -> None:
        first, *others = filter(None, results)
        regions = first.region, *[each.region for each in sources if each]
        lanes = Lanes(regions, ceil_div(first.region.size_bytes, REPEAT_BYTES), (1,) * len(regions))
        super().__init__(name, "add", first.dtype.size, lanes)
        self.writes += (*[each.region for each in others], *spoils)
        self.dtype, self.formula, self.spoils = first.dtype, formula, spoils
        self.results, self.sources, self.scalars = results, sources, scalars
        self._own_axes = (..., *[None] * len(first.shape))

    def execute(self, machine: Machine) -> None:
        parts = [each and _read(machine, each) for each in self.sources]
        for scalar, dtype in self.scalars:
            values, undefined = scalar_data(machine, scalar, dtype)
            undefined = None if undefined is None else undefined[self._own_axes]
            parts.append(Data(values[self._own_axes], undefined))
        results = self.formula(*[each and _widened(each.values) for each in parts])
        marks: Sequence[Array | None] = [None] * len(results)
        if any(each and each.undefined is not None for each in parts):
            marks = self.formula(*[each and _marked(each) for each in parts])
        written = [
            (each.region, Data(each.stored(values.astype(each.dtype.numpy)), _marks(each, marked)))
            for each, values, marked in zip(self.results, results, marks, strict=False)
            if each
        ]
        for region in self.spoils:
            leave_undefined(machine, region)
        for region, data in written:
            machine.write(region, data)


def _read(machine: Machine, operand: Operand) -> Data:
    values, undefined = machine.read(operand.region, operand.dtype.numpy)
    return Data(operand.shaped(values), None if undefined is None else operand.shaped(undefined))


def _is_integer(values: Array) -> bool:
    return values.dtype.kind in "iub"


def _widened(values: Array) -> Array:
    return values if _is_integer(values) else values.astype(np.float32, copy=False)


def _marked(data: Data) -> Array:
    """NaN for what is undefined. Other floats become 1, of which no formula makes a NaN."""
    harmless = data.values if _is_integer(data.values) else np.ones_like(data.values, np.float32)
    return np.where(False if data.undefined is None else data.undefined != 0, np.nan, harmless)


def _marks(operand: Operand, marked: Array | None) -> Array | None:
    undefined = np.asarray(False if marked is None else np.isnan(marked))
    if operand.unset is not None:
        undefined = undefined | operand.unset
    return operand.stored(undefined) if undefined.any() else None
