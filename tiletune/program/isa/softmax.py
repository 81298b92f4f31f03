"""The library calls of attention, each as one instruction. They work on rows of float32."""

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, UINT16, ceil_div
from tiletune.ground.dtypes import DType
from tiletune.ground.findings import Code
from tiletune.program.isa.lanes import Lanes, VectorInstruction
from tiletune.program.isa.matmul import FRACTAL
from tiletune.program.memory import Region
from tiletune.program.recorder import Recorder
from tiletune.program.steps import Barrier, Data, Instruction, Machine, Pipe, any_undefined
from tiletune.program.tensors import LocalTensor, Rows

LOWEST = np.finfo(np.float32).min  # what a masked score becomes

_FLOAT, _BYTE = np.dtype(np.float32), np.dtype(np.uint8)


class RowWise(Instruction):
    """A call of several passes over its `rows`. `unit` names its constants in the chip's table."""

    kind, pipe = "vector", Pipe.V
    may_overlap = True
    unit: str
    rows: Rows

    def describe(self) -> str:
        return f"{self.name} of {self.rows.rows} x {self.rows.columns}"


class MaskSelect(RowWise):
    name, unit = "SelectWithBytesMask", "mask"

    def __init__(self, scores: Rows, mask: Rows, scratch: Region, drop_where: bool) -> None:
        self.rows, self.drop_where = scores, drop_where
        self.reads, self.writes = (scores.region(), mask.region()), (scores.region(), scratch)

    def execute(self, machine: Machine) -> None:
        scores, mask = machine.read(self.reads[0], _FLOAT), machine.read(self.reads[1], _BYTE)
        dropped = mask.values != 0 if self.drop_where else mask.values == 0
        undefined = any_undefined(scores)
        undefined = any_undefined(
            mask, Data(dropped, None if undefined is None else undefined & ~dropped)
        )
        machine.write(self.writes[0], Data(np.where(dropped, LOWEST, scores.values), undefined))


class Softmax(RowWise):
    """One step of an online softmax. Without an old maximum and sum to read, it starts them."""

    name = "SoftmaxFlashV2"

    def __init__(self, scores: Rows, state: list[Region], scratch: Region, update: bool) -> None:
        self.rows = scores
        self.unit = "ragged_softmax" if scores.rows % 8 or scores.columns % 64 else "softmax"
        self.reads = (scores.region(), *state[: 2 * update])
        self.writes = (scores.region(), *state[: 2 + update], scratch)

    def execute(self, machine: Machine) -> None:
        scores, *old = (machine.read(region, _FLOAT) for region in self.reads)
        maximum = scores.values.max(1, keepdims=True)
        if old:
            maximum = np.maximum(maximum, old[0].values[:, :1])
        weights = scores.values - maximum
        np.exp(weights, out=weights)
        results = [weights, maximum, weights.sum(1, keepdims=True)]
        if old:
            rescale = np.exp(old[0].values[:, :1] - maximum)
            results[2:] = results[2] + rescale * old[1].values[:, :1], rescale
        by_row = [each.undefined.any(1) for each in (scores, *old) if each.undefined is not None]
        undefined = np.any(by_row, 0)[:, None] if by_row else None
        for region, values in zip(self.writes, results, strict=False):
            machine.write(region, Data(values, undefined))


class EmptyRowFill(RowWise):
    name, unit = "AdjustSoftMaxRes", "empty_rows"

    def __init__(self, rows: Rows, maximum: Region, value: float) -> None:
        self.rows, self.value = rows, np.float32(value)
        self.reads, self.writes = (rows.region(), maximum), (rows.region(),)

    def execute(self, machine: Machine) -> None:
        data, maximum = (machine.read(region, _FLOAT) for region in self.reads)
        values = np.where(maximum.values[:, :1] == LOWEST, self.value, data.values)
        machine.write(self.writes[0], Data(values, data.undefined))


class Restripe(VectorInstruction):
    """The vector copies that take rows to strips of 16 columns, or back."""

    only_moves = True

    def __init__(self, name: str, dtype: DType, dst: Region, src: Region) -> None:
        super().__init__(
            name,
            "copy",
            dtype.size,
            Lanes((dst, src), ceil_div(dst.size_bytes, REPEAT_BYTES), (1, 1)),
        )
        self.dtype = dtype

    def execute(self, machine: Machine) -> None:
        machine.write(self.writes[0], machine.read(self.reads[0], self.dtype.bits))


def _by_row_and_strip(rows: Rows, strips: LocalTensor) -> tuple[Region, Region]:
    """The same elements, as rows and as strips. A spare block after a strip spreads the banks."""
    size, count = strips.dtype.size, ceil_div(rows.columns, FRACTAL)
    run_bytes = FRACTAL * size
    strip_bytes = rows.rows * run_bytes + BLOCK_BYTES
    return (
        rows.start.region(run_bytes, (rows.rows, rows.pitch * size), (count, run_bytes)),
        strips.region(run_bytes, (rows.rows, run_bytes), (count, strip_bytes)),
    )


class Softmaxes(Recorder):
    """A call of several passes has barriers within, so it also follows earlier vector work."""

    def _row_wise(self, instruction: RowWise) -> None:
        self._emit(Barrier(Pipe.V))
        self._emit(instruction)

    def SelectWithBytesMask(
        self, scores: Rows, mask: Rows, scratch: LocalTensor, *, drop_where: bool = True
    ) -> None:
        """Gives the lowest float32 to each score whose mask byte, as a bool, is `drop_where`."""
        self._row_wise(MaskSelect(scores, mask, _whole(scratch), drop_where))

    def SoftmaxFlashV2(
        self, scores: Rows, maximum: Rows, total: Rows, rescale: Rows | None, scratch: LocalTensor
    ) -> None:
        """Turns scores into exp(score - maximum) in place, and keeps each row's maximum and sum.

        With `rescale` it goes on from the earlier tiles, and stores their correction there.
        """
        state = [each.region() for each in (maximum, total, rescale) if each]
        self._row_wise(Softmax(scores, state, _whole(scratch), rescale is not None))

    def AdjustSoftMaxRes(
        self, rows: Rows, maximum: Rows, value: float, bitmap_bits: int = 0
    ) -> None:
        """Fills the rows that are masked whole. The caller notes them in `bitmap_bits` bits."""
        if bitmap_bits > UINT16.bits:
            message = f"the uint16 bitmap of fully masked rows needs {bitmap_bits} bits"
            self._flaw(Code.NARROWING, f"{message}, one for each 8 rows")
        self._row_wise(EmptyRowFill(rows, maximum.region(), value))

    def NzToNd(self, dst: Rows, strips: LocalTensor) -> None:
        self._emit(Restripe("NzToNd", strips.dtype, *_by_row_and_strip(dst, strips)))

    def NdToNz(self, strips: LocalTensor, src: Rows) -> None:
        self._emit(Restripe("NdToNz", strips.dtype, *_by_row_and_strip(src, strips)[::-1]))


def _whole(scratch: LocalTensor) -> Region:
    return scratch.region(scratch.memory.size_bytes)
