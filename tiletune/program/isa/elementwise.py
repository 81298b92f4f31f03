"""Element-wise arithmetic, and Duplicate."""

from collections.abc import Sequence
from typing import Any

from tiletune.ground.dtypes import (
    DType,
    float16,
    int32,
    uint16,
    uint32,
)
from tiletune.ground.findings import Code
from tiletune.program.isa.lanes import Extent, Lanes, VectorInstruction, Vectors
from tiletune.program.isa.operations import (
    ARITHMETIC,
    MOVABLE,
    OPERATIONS,
    REAL,
    Operation,
    saturated,
)
from tiletune.program.isa.scalar import Scalar, Value, scalar_data
from tiletune.program.isa.undefined import undefined_result
from tiletune.program.memory import Region
from tiletune.program.steps import Data, Machine
from tiletune.program.tensors import LocalTensor

__all__ = ["ARITHMETIC", "MOVABLE", "OPERATIONS", "REAL", "Elementwise", "Map", "Operation"]

_CHAINING = ("Add", "Sub", "Mul", "Max", "Min", "AddRelu", "SubRelu")


class Map(VectorInstruction):
    """Applies a function to the sources' lanes, and to a scalar if there is one."""

    def __init__(
        self, name: str, operation: Operation, dtype: DType, lanes: Lanes, scalar: Scalar | None
    ) -> None:
        super().__init__(name, operation.unit, dtype.size, lanes)
        self.operation, self.dtype, self.scalar = operation, dtype, scalar
        self.can_saturate = operation.unit != "copy"
        self.source_dtypes = [dtype] * len(self.reads)
        if lanes.repeats > 1 and 0 in lanes.repeat_strides:
            self.chained = self._chained_source()

    def _chained_source(self) -> Region | None:
        """The destination as a source, or src1, if each repeat reads what the last one wrote."""
        dst_stride, *strides = self.lanes.repeat_strides
        if self.operation.accumulates:
            return None if dst_stride else self.reads[-1]
        if len(strides) == 2 and self.reads[1].memory.home is self.writes[0].memory.home:
            return None if dst_stride and strides[1] else self.reads[1]
        return None

    @property
    def may_chain(self) -> bool:
        """Whether the manual lets one repeat feed the next."""
        return self.name in _CHAINING and self.dtype in (*REAL, int32)

    def execute(self, machine: Machine) -> None:
        lanes = self.lanes
        if self.chained is None:
            self._apply(machine, lanes.regions)
            return
        for n in range(lanes.repeats):
            self._apply(machine, [_one_repeat(each, n, lanes.per_repeat) for each in lanes.regions])

    def _apply(self, machine: Machine, regions: Sequence[Region]) -> None:
        dst, *sources = regions
        typed = zip(sources, self.source_dtypes, strict=True)
        parts = [machine.read(region, dtype.numpy) for region, dtype in typed]
        if self.scalar is not None:
            parts.append(scalar_data(machine, self.scalar, self.dtype, dst))
        values = self.operation.function(*[part.values for part in parts])
        undefined = undefined_result(self.name, self.operation, parts, sources)
        machine.write(dst, Data(saturated(values) if self.saturates else values, undefined))


def _one_repeat(region: Region, repeat: int, per_repeat: int) -> Region:
    if not region.dims:  # counter mode lists every element
        table = region.table[repeat * per_repeat :][:per_repeat]
        return Region(region.memory, region.start, region.run_bytes, (), table)
    start = region.start + repeat * region.dims[0][1]
    return Region(region.memory, start, region.run_bytes, (), region.table)


class Shift(Map):
    def execute(self, machine: Machine) -> None:
        if isinstance(self.scalar, Value):
            bits = machine.registers[self.scalar].values
            if fault := _shift_fault(self.dtype, int(bits.min()), int(bits.max())):
                machine.fault(Code.PARAM_RANGE, fault)
        super().execute(machine)


def _shift_fault(dtype: DType, *bits: int) -> str | None:
    width = 8 * dtype.size
    wrong = [each for each in bits if not 0 <= each <= width]
    return f"a shift of {dtype} by {wrong[0]} bits is outside 0 to {width}" if wrong else None


class Elementwise(Vectors):
    """Each call ends in `count`, or in `mask, repeatTime` and its repeat parameters."""

    def Elementwise(
        self,
        name: str,
        operands: Sequence[LocalTensor],
        extent: Extent,
        scalar: Scalar | None = None,
    ) -> None:
        """Any operation of the table by name, such as "Ln". The first operand is the result."""
        operation, dtype = OPERATIONS[name], operands[0].dtype
        if name in ("And", "Or") and dtype in (int32, uint32) and len(extent) == 1:
            # On this chip the count is one of 16-bit halves, whatever the type.
            dtype, operands = uint16, [view.ReinterpretCast(uint16) for view in operands]
        self._require_dtype(name, dtype, operation.dtypes)
        allowed = (dtype, float16) if name in ("Axpy", "MulAddDst") else (dtype,)
        if any(view.dtype not in allowed for view in operands):
            self._flaw(Code.PARAM_RANGE, f"the operands of {name} differ in type", fix="cast first")
        lanes, sources = self._lanes(operands, extent), list(operands[1:])
        if operation.accumulates:
            lanes = lanes._replace(regions=(*lanes.regions, lanes.regions[0]))
            sources.append(operands[0])
        is_shift = name.startswith("Shift")
        is_known = is_shift and not isinstance(scalar, Value)
        if is_known and (fault := _shift_fault(dtype, int(scalar or 0))):
            self._flaw(Code.PARAM_RANGE, fault, fix="shift by no more bits than the type has")
        instruction = (Shift if is_shift else Map)(name, operation, dtype, lanes, scalar)
        instruction.source_dtypes = [view.dtype for view in sources]
        self._emit_vector(instruction)

    def Add(self, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, *extent: Any) -> None:
        self.Elementwise("Add", (dst, src0, src1), extent)

    def Sub(self, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, *extent: Any) -> None:
        self.Elementwise("Sub", (dst, src0, src1), extent)

    def Mul(self, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, *extent: Any) -> None:
        self.Elementwise("Mul", (dst, src0, src1), extent)

    def Div(self, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, *extent: Any) -> None:
        self.Elementwise("Div", (dst, src0, src1), extent)

    def Max(self, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, *extent: Any) -> None:
        self.Elementwise("Max", (dst, src0, src1), extent)

    def Min(self, dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, *extent: Any) -> None:
        self.Elementwise("Min", (dst, src0, src1), extent)

    def Adds(self, dst: LocalTensor, src: LocalTensor, scalar: Scalar, *extent: Any) -> None:
        self.Elementwise("Adds", (dst, src), extent, scalar)

    def Muls(self, dst: LocalTensor, src: LocalTensor, scalar: Scalar, *extent: Any) -> None:
        self.Elementwise("Muls", (dst, src), extent, scalar)

    def Abs(self, dst: LocalTensor, src: LocalTensor, *extent: Any) -> None:
        self.Elementwise("Abs", (dst, src), extent)

    def Sqrt(self, dst: LocalTensor, src: LocalTensor, *extent: Any) -> None:
        self.Elementwise("Sqrt", (dst, src), extent)

    def Exp(self, dst: LocalTensor, src: LocalTensor, *extent: Any) -> None:
        self.Elementwise("Exp", (dst, src), extent)

    def Duplicate(self, dst: LocalTensor, scalar: Scalar, *extent: Any) -> None:
        self.Elementwise("Duplicate", (dst,), extent, scalar)
