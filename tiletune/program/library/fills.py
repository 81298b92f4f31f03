"""The library's fills: Fill and InitOutput of GM, and Arange of the UB."""

import numpy as np

from tiletune.ground.arith import (
    BLOCK_BYTES,
    INT32,
    REPEAT_BYTES,
    UINT32,
    UINT64,
    align_up,
    ceil_div,
)
from tiletune.ground.dtypes import Array
from tiletune.program.index import Affine, Int
from tiletune.program.isa.copies import Copies, DataCopyExtParams
from tiletune.program.isa.elementwise import Elementwise
from tiletune.program.isa.lanes import BLOCKS_PER_REPEAT, Lanes, VectorInstruction
from tiletune.program.isa.masks import leading_lanes
from tiletune.program.isa.operations import ARITHMETIC, MOVABLE
from tiletune.program.isa.scalar import Scalar, ScalarInstruction, Value, scalar_data
from tiletune.program.library.accuracy import Deviation, are_functions_exact
from tiletune.program.library.call import Calls, LibraryCall
from tiletune.program.library.work import Batch, Work
from tiletune.program.steps import Barrier, Data, Machine, Pipe, Setup, any_undefined
from tiletune.program.tensors import GlobalTensor, LocalTensor

# The most of the stack that each fills, whatever the count.
_FILL_BYTES, _INIT_OUTPUT_BYTES = 65280, 8160


class Progression(VectorInstruction):
    """Writes `first`, `first` + `step` and so on. Floats drift, as rounding errors add up."""

    def __init__(self, dst: LocalTensor, count: int, first: Scalar, step: Scalar) -> None:
        size = dst.dtype.size
        super().__init__("Arange", "add", size, Lanes((dst.region(count * size),), 1, (1,)))
        self.dtype, self.count, self.scalars = dst.dtype, count, (first, step)

    def execute(self, machine: Machine) -> None:
        (dst,) = self.writes
        first, step = [scalar_data(machine, each, self.dtype, dst) for each in self.scalars]
        if self.dtype.is_float and not are_functions_exact():
            values = self._drifting(first.values, step.values.astype(np.float32))
        else:
            numbers = np.arange(self.count, dtype=np.float64 if self.dtype.is_float else np.int64)
            values = (first.values + numbers * step.values).astype(self.dtype.numpy)
        machine.write(dst, Data(values, any_undefined(first, step)))

    def _drifting(self, first: Array, step: Array) -> Array:
        """Each block of the first repeat comes from the one before, and so does each repeat."""
        dtype, size = self.dtype.numpy, self.dtype.size
        values = (first + np.arange(BLOCK_BYTES // size, dtype=np.float32) * step).astype(dtype)
        for pieces in (BLOCKS_PER_REPEAT, ceil_div(self.count * size, REPEAT_BYTES)):
            terms = np.empty((max(pieces, 1), *values.shape), dtype)
            terms[0], terms[1:] = values, step * values.shape[-1]
            values = np.concatenate(list(np.cumsum(terms, 0, dtype)), -1)
        return values[..., : self.count]

    @property
    def deviation(self) -> Deviation | None:
        if not self.dtype.is_float:
            return None
        return Deviation(
            f"Arange of {self.dtype} adds up its steps and rounds each sum, so it drifts",
            "count in int32 or in whole floats, and then scale and shift the result",
        )


class ScalarProgression(ScalarInstruction):
    """The same, by one scalar store for each element."""

    def __init__(self, progression: Progression) -> None:
        self.name, self.dtype, self.passes = "Arange", progression.dtype, progression.count
        self.writes, self.progression = progression.writes, progression

    def execute(self, machine: Machine) -> None:
        self.progression.execute(machine)


class Fills(Elementwise, Copies, Calls):
    def Fill(self, dst: GlobalTensor, count: Int, value: Scalar) -> None:
        """Fills GM from the stack. Later stores wait for it, and no other pipe does."""
        self._fill("Fill", dst, self._param("size", count, UINT64), value, _FILL_BYTES)
        self._emit(Barrier(Pipe.MTE3))

    def InitOutput(self, dst: GlobalTensor, count: Int, value: Scalar = 0) -> None:
        """Fills GM from the stack. Nothing waits for it."""
        self._fill("InitOutput", dst, self._param("size", count, UINT32), value, _INIT_OUTPUT_BYTES)

    def _fill(
        self, name: str, dst: GlobalTensor, count: int, value: Scalar, most_bytes: int
    ) -> None:
        workspace, size = self._workspace(None), dst.dtype.size
        self._require_dtype(name, dst.dtype, MOVABLE)
        if not self._has_room(name, workspace, BLOCK_BYTES) or dst.dtype not in MOVABLE:
            self._emit(Setup(name))
            return
        source = self._filled_stack(dst, value, min(workspace.size_bytes, most_bytes))
        self._emit_flags((Pipe.V, Pipe.MTE3))
        burst = min(workspace.size_bytes, most_bytes) // size
        bursts, tail = divmod(count, burst)
        for number in self.loop(bursts):
            self.DataCopyPad(dst[number * burst], source, DataCopyExtParams(1, burst * size, 0, 0))
        if tail:
            self.DataCopyPad(dst[count - tail], source, DataCopyExtParams(1, tail * size, 0, 0))

    def _filled_stack(self, dst: GlobalTensor, value: Scalar, size_bytes: int) -> LocalTensor:
        """Bytes that already hold the value are left out: no store can tell if they are written."""
        stack, dtype = self._stack(), dst.dtype
        stack.is_filled, stack.buffer.size_bytes = True, max(stack.buffer.size_bytes, size_bytes)
        fill = None
        if not isinstance(value, Value | Affine) and not stack.is_shared_with(
            self._placed_buffers()
        ):
            word = np.full(4 // dtype.size, value).astype(dtype.numpy).tobytes()
            fill = self._generation, stack.buffer.address, word
        held, held_bytes = self._held_fill
        held_bytes = held_bytes if fill and fill == held else 0
        source = LocalTensor(stack.buffer, dtype)
        if size_bytes > held_bytes:
            rest = source[held_bytes // dtype.size]
            self.Duplicate(rest, value, (size_bytes - held_bytes) // dtype.size)
        self._reset_mask()
        self._hold_fill(fill, max(size_bytes, held_bytes) if fill else 0)
        return source

    def Arange(self, dst: LocalTensor, first: Scalar, step: Scalar, count: Int) -> None:
        """Counts from `first`. More than a block of it is written up to a whole block."""
        self._require_dtype("Arange", dst.dtype, ARITHMETIC)
        length, size = self._param("count", count, INT32), dst.dtype.size
        per_block, per_repeat = BLOCK_BYTES // size, REPEAT_BYTES // size
        if length <= per_block:  # the scalar unit does it all
            self._emit_flags((Pipe.V, Pipe.S))
            self._emit(ScalarProgression(Progression(dst, length, first, step)))
            self._emit_flags((Pipe.S, Pipe.V))
            return
        self._require_normal_mode()
        self._emit(ScalarProgression(Progression(dst, per_block, first, step)))
        self._emit_flags((Pipe.S, Pipe.V))
        written = align_up(length, per_block)
        steps = min(written, per_repeat) // per_block + ceil_div(written, per_repeat) - 2
        work = Work((Batch("add", size, steps, steps),), steps + 1, True, True)
        self._emit(Barrier(Pipe.V))
        self._emit(LibraryCall(Progression(dst, written, first, step), work))
        self._emit(Barrier(Pipe.V))
        last_lanes = align_up(length % per_repeat, per_block) or REPEAT_BYTES
        self._set_mask(leading_lanes(per_block if length <= per_repeat else last_lanes))
