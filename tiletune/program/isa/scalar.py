"""The scalar unit: GetValue, SetValue, and arithmetic on what was read."""

import operator
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from tiletune.ground import dtypes
from tiletune.ground.dtypes import Array, DType
from tiletune.ground.findings import Code
from tiletune.program.index import Affine, Int, Loaded, RunTime, evaluate
from tiletune.program.memory import Region
from tiletune.program.recorder import Recorder
from tiletune.program.steps import Data, Instruction, Machine, Pipe, any_undefined
from tiletune.program.tensors import View


def _arithmetic(function: Callable[..., Array], *, swap: bool = False) -> Any:
    def method(self: "Value", other: "Scalar") -> "Value":
        wide = dtypes.float32 if self.dtype.is_float or isinstance(other, float) else dtypes.int64
        operands = (other, self) if swap else (self, other)
        return self.core.Compute(function, wide, *operands)

    return method


class Value(RunTime):
    """A number that the kernel has read. It may go into arithmetic, an offset or an instruction.

    Arithmetic is done in float32 or in int64.
    """

    __slots__ = ("core", "dtype")

    def __init__(self, core: "Scalars", dtype: DType) -> None:
        self.core, self.dtype = core, dtype

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, swap=True)
    __truediv__, __rtruediv__ = _arithmetic(np.divide), _arithmetic(np.divide, swap=True)

    def __neg__(self) -> "Value":
        return self.core.Compute(operator.neg, self.dtype, self)

    def __bool__(self) -> NoReturn:
        raise TypeError("a Python kernel cannot branch on data; use Select, or write it in C++")

    def as_offset(self) -> Affine:
        address = Address(self)
        self.core._emit(address)
        return Affine(0, {address.index: 1})


Scalar = float | Affine | Value


def scalar_data(
    machine: Machine, scalar: Scalar, dtype: DType, region: Region | None = None
) -> Data:
    """A scalar operand as `dtype`, shaped to broadcast against `region`."""
    if isinstance(scalar, Value):
        values, undefined = machine.registers[scalar]
    else:
        values, undefined = np.asarray(evaluate(scalar, machine.env)), None  # type: ignore[arg-type]
    axes = (..., *[None] * (len(region.dims) + bool(region.table) + 1 if region else 0))
    return Data(values.astype(dtype.numpy)[axes], None if undefined is None else undefined[axes])


def collapsed(values: Array, axes: int) -> Array:
    """Cuts to length 1 those of the first `axes` axes along which nothing changes."""
    for axis in range(axes):
        first = values[(*[slice(None)] * axis, slice(1))]
        if values.shape[axis] > 1 and np.array_equiv(values, first):
            values = first
    return values


class ScalarInstruction(Instruction):
    kind, pipe = "scalar", Pipe.S
    align_bytes = 1
    may_overlap = True
    is_cached = True  # it reaches GM through the core's data cache
    passes = 1  # a loop over elements is one instruction with a count


class Load(ScalarInstruction):
    name = "GetValue"

    def __init__(self, view: View, result: Value) -> None:
        self.reads, self.result = (view.region(view.dtype.size),), result
        self.align_bytes = view.dtype.size

    def execute(self, machine: Machine) -> None:
        data = machine.read(self.reads[0], self.result.dtype.numpy)
        undefined = any_undefined(data)
        machine.registers[self.result] = Data(
            data.values[..., 0].copy(), None if undefined is None else undefined[..., 0]
        )


class Store(ScalarInstruction):
    name = "SetValue"

    def __init__(self, view: View, value: Scalar) -> None:
        self.writes, self.dtype, self.value = (view.region(view.dtype.size),), view.dtype, value
        self.align_bytes = view.dtype.size

    def execute(self, machine: Machine) -> None:
        machine.write(self.writes[0], scalar_data(machine, self.value, self.dtype, self.writes[0]))


class Compute(ScalarInstruction):
    name = "scalar arithmetic"

    def __init__(
        self, function: Callable[..., Array], operands: tuple[Scalar, ...], result: Value
    ) -> None:
        self.function, self.operands, self.result = function, operands, result

    def execute(self, machine: Machine) -> None:
        parts = [scalar_data(machine, each, self.result.dtype) for each in self.operands]
        values = np.asarray(self.function(*[part.values for part in parts]))
        machine.registers[self.result] = Data(values, any_undefined(*parts))


class Address(ScalarInstruction):
    """Makes a value part of an address."""

    name = "an offset from data"

    def __init__(self, value: Value, index: Loaded | None = None) -> None:
        self.value, self.index = value, index or Loaded()

    def execute(self, machine: Machine) -> None:
        values, undefined = scalar_data(machine, self.value, dtypes.int64)
        if undefined is not None and undefined.any():
            machine.fault(Code.UNINITIALIZED, "an undefined value is used as an index")
            values = np.zeros_like(values)
        machine.env[self.index] = collapsed(values, values.ndim) if values.ndim else int(values)


class Scalars(Recorder):
    _bypasses_cache = False  # within one call

    def _emit_access(self, access: ScalarInstruction, *, by_pointer: bool = False) -> None:
        access.is_cached, access.by_pointer = not self._bypasses_cache, by_pointer
        self._emit(access)

    def GetValue(self, tensor: View, offset: Int | Value = 0, *, by_pointer: bool = False) -> Value:
        """One element of the UB, or of GM through this core's data cache."""
        result = Value(self, tensor.dtype)
        self._emit_access(Load(tensor[offset], result), by_pointer=by_pointer)
        return result

    def SetValue(
        self, tensor: View, offset: Int | Value, value: Scalar, *, by_pointer: bool = False
    ) -> None:
        self._emit_access(Store(tensor[offset], value), by_pointer=by_pointer)

    def Compute(self, function: Callable[..., Array], dtype: DType, *operands: Scalar) -> Value:
        """Scalar code: an element-wise NumPy function of the operands, converted to `dtype`."""
        result = Value(self, dtype)
        self._emit(Compute(function, operands, result))
        return result
