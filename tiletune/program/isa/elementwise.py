"""Element-wise arithmetic, and the fills Duplicate and CreateVecIndex."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tiletune.ground.dtypes import (
    DType,
    float16,
    uint16,
)
from tiletune.ground.findings import Code
from tiletune.program.isa.lanes import Extent, Lanes, VectorInstruction, Vectors
from tiletune.program.isa.operations import ARITHMETIC, MOVABLE, OPERATIONS, REAL, Operation
from tiletune.program.isa.scalar import Scalar, Store, scalar_data
from tiletune.program.isa.sync import LIBRARY_EVENT_ID
from tiletune.program.memory import Region
from tiletune.program.steps import Barrier, Data, EventFlag, Machine, Pipe, any_undefined
from tiletune.program.tensors import LocalTensor

__all__ = ["ARITHMETIC", "MOVABLE", "OPERATIONS", "REAL", "Elementwise", "Map", "Operation"]


class Map(VectorInstruction):
    """Applies a function to the sources' lanes, and to a scalar if there is one."""

    def __init__(
        self, name: str, operation: Operation, dtype: DType, lanes: Lanes, scalar: Scalar | None
    ) -> None:
        super().__init__(name, operation.unit, dtype.size, lanes)
        self.operation, self.dtype, self.scalar = operation, dtype, scalar
        self.source_dtypes = [dtype] * len(self.reads)
        # The one overlap that the hardware allows: every repeat accumulates into src1.
        self.may_overlap = (
            len(self.reads) >= 2
            and lanes.repeats > 1
            and self.reads[-1].memory is self.writes[0].memory
            and any(each.dims and not each.dims[0][1] for each in (self.reads[-1], self.writes[0]))
        )

    def execute(self, machine: Machine) -> None:
        if not self.may_overlap:
            self._apply(machine, self.lanes.regions)
            return
        for repeat in range(self.lanes.repeats):
            self._apply(machine, [_one_repeat(each, repeat) for each in self.lanes.regions])

    def _apply(self, machine: Machine, regions: Sequence[Region]) -> None:
        dst, *sources = regions
        typed = zip(sources, self.source_dtypes, strict=True)
        parts = [machine.read(region, dtype.numpy) for region, dtype in typed]
        if self.scalar is not None:
            parts.append(scalar_data(machine, self.scalar, self.dtype, dst))
        values = self.operation.function(*[part.values for part in parts])
        undefined = any_undefined(*parts)
        if self.operation.bitwise and undefined is not None:
            masks = [part.undefined for part in parts if part.undefined is not None]
            undefined = masks[0] | masks[-1]
        machine.write(dst, Data(values, undefined))


def _one_repeat(region: Region, repeat: int) -> Region:
    start = region.start + repeat * region.dims[0][1]
    return Region(region.memory, start, region.run_bytes, (), region.table)


class Count(VectorInstruction):
    """Fills lanes with `first`, `first` + `step`, and so on."""

    def __init__(self, dtype: DType, lanes: Lanes, first: Scalar, step: float) -> None:
        super().__init__("CreateVecIndex", "add", dtype.size, lanes)
        self.dtype, self.first, self.step = dtype, first, step

    def execute(self, machine: Machine) -> None:
        (dst,) = self.writes
        if self.lanes.active is None:
            numbers = np.arange(dst.size_bytes // self.dtype.size)
        else:
            repeats = np.arange(self.lanes.repeats)[:, None]
            numbers = repeats * self.lanes.per_repeat + np.array(self.lanes.active)
        first = scalar_data(machine, self.first, self.dtype, dst)
        values = first.values + numbers.reshape(*dst.run_offsets().shape, -1) * float(self.step)
        machine.write(dst, Data(values.astype(self.dtype.numpy), first.undefined))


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
        self._require_dtype(name, dtype, operation.dtypes)
        if name in ("And", "Or") and dtype.size == 4 and len(extent) == 1:
            # On this chip the count is one of 16-bit halves, whatever the type.
            dtype, operands = uint16, [view.ReinterpretCast(uint16) for view in operands]
        allowed = (dtype, float16) if name in ("Axpy", "MulAddDst") else (dtype,)
        if any(view.dtype not in allowed for view in operands):
            self._flaw(Code.PARAM_RANGE, f"the operands of {name} differ in type", fix="cast first")
        lanes, sources = self._lanes(operands, extent), list(operands[1:])
        if operation.accumulates:
            lanes = lanes._replace(regions=(*lanes.regions, lanes.regions[0]))
            sources.append(operands[0])
        instruction = Map(name, operation, dtype, lanes, scalar)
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

    def CreateVecIndex(
        self, dst: LocalTensor, first: Scalar, *extent: Any, step: float = 1
    ) -> None:
        """Counts up from `first`. The scalar unit seeds the first block, so it writes too."""
        self._require_dtype("CreateVecIndex", dst.dtype, ARITHMETIC)
        lanes = self._lanes((dst,), extent)
        if lanes.regions[0].reach_bytes and (lanes.active is None or lanes.active[0] == 0):
            self._emit(Store(dst, first))
            for wait in (False, True):
                self._emit(EventFlag((Pipe.S, Pipe.V), LIBRARY_EVENT_ID, wait=wait))
        self._emit_vector(Count(dst.dtype, lanes, first, step))
        self._emit(Barrier(Pipe.V))
