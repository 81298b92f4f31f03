"""Broadcast, which spreads a row or a column."""

from typing import NamedTuple

from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, align_up, ceil_div
from tiletune.ground.findings import Code
from tiletune.program.isa.lanes import BLOCKS_PER_REPEAT, Lanes
from tiletune.program.isa.rearrange import VectorCopy
from tiletune.program.library.call import Calls, GivenScratch, LibraryCall, overlap_shift
from tiletune.program.library.figures import Span
from tiletune.program.library.work import Batch, Work, batch_over
from tiletune.program.steps import Pipe, Setup
from tiletune.program.tensors import LocalTensor

Shape = tuple[int, int]

_MOST_REPEATS = 255


class Spreading(NamedTuple):
    """One way to broadcast. It `rereads` its source after it has written the destination."""

    batches: tuple[Batch, ...]
    barriers: int = 1
    least_scratch_bytes: int = 0
    written_scratch_bytes: int = 0
    rereads: bool = False


def _of_row(rows: int, columns: int, size: int) -> Spreading:
    blocks, groups = columns * size // BLOCK_BYTES, ceil_div(rows, BLOCKS_PER_REPEAT)
    copies = Batch("add", 2, groups, groups * blocks)
    if blocks >= _MOST_REPEATS:
        copies = batch_over("add", size, columns, rows)
    return Spreading((Batch("copy", 2, 1, 1), copies), 2, BLOCK_BYTES, BLOCK_BYTES, rereads=True)


def _of_column(rows: int, columns: int, size: int, scratch_bytes: int) -> Spreading:
    """Each row takes a block of scratch, and a ragged one its own padded length too."""
    per_block = BLOCK_BYTES // size
    padded_bytes = align_up(columns * size, BLOCK_BYTES) if columns % per_block else 0
    least_bytes = per_block * (BLOCK_BYTES + padded_bytes)
    pass_rows = min(max(scratch_bytes // least_bytes, 1) * per_block, rows)
    passes, row_repeats = ceil_div(rows, pass_rows), ceil_div(columns * size, REPEAT_BYTES)
    batches = [
        Batch("copy", size, passes, ceil_div(rows, BLOCKS_PER_REPEAT)),
        Batch("copy", size, passes * ceil_div(pass_rows, _MOST_REPEATS), rows * row_repeats),
        *[Batch("add", size, passes, rows * row_repeats)] * bool(padded_bytes),
    ]
    written_bytes = max(
        align_up(pass_rows, BLOCKS_PER_REPEAT) * BLOCK_BYTES,
        pass_rows * (BLOCK_BYTES + padded_bytes),
    )
    return Spreading(tuple(batches), passes * len(batches), least_bytes, written_bytes, passes > 1)


def _spreading(dst_shape: Shape, src_shape: Shape, size: int, scratch_bytes: int) -> Spreading:
    rows, columns = dst_shape
    if size == 1:  # bytes are spread as halves, in the scratch
        counts = src_shape[0] * src_shape[1], rows * columns
        halves_bytes = sum([align_up(2 * count, BLOCK_BYTES) for count in counts])
        inner = _spreading(dst_shape, src_shape, 2, scratch_bytes - halves_bytes)
        return Spreading(
            (*inner.batches, *[batch_over("cast", 2, count) for count in counts]),
            inner.barriers + 2,
            halves_bytes + inner.least_scratch_bytes,
            halves_bytes + inner.written_scratch_bytes,
        )
    if src_shape in (dst_shape, (1, 1)):
        return Spreading((batch_over("copy", size, rows * columns),))
    if src_shape[0] == 1:
        return _of_row(rows, columns, size)
    return _of_column(rows, columns, size, scratch_bytes)


def _shape_fault(dst_shape: Shape, src_shape: Shape, size: int, axis: int | None) -> str | None:
    rows, columns = dst_shape
    if src_shape in (dst_shape, (1, 1)):
        return None
    if src_shape not in ((1, columns), (rows, 1)):
        return f"{src_shape} cannot be broadcast to {dst_shape}"
    if axis is not None and src_shape[axis] != 1:
        return (
            f"{src_shape} becomes {dst_shape} along axis {1 - axis}, but the axis given is {axis}"
        )
    per_block = BLOCK_BYTES // max(size, 2)
    if src_shape[0] == 1 and columns % per_block:
        return f"a row that is broadcast needs a multiple of {per_block} elements, not {columns}"
    return None


class Broadcasts(Calls):
    def Broadcast(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        dst_shape: Shape,
        src_shape: Shape,
        *,
        axis: int | None = None,
        scratch: GivenScratch | LocalTensor | None = None,
    ) -> None:
        """As NumPy broadcasts a matrix. Both are dense. An `axis` has to be the one that grows."""
        (rows, columns), size = dst_shape, src.dtype.size
        dst_shape, src_shape = (rows, columns), (src_shape[0], src_shape[1])
        fault = _shape_fault(dst_shape, src_shape, size, axis)
        if size > 4:
            fault = f"Broadcast does not take {src.dtype} on this chip, only types of up to 32 bits"
        if fault:
            self._flaw(Code.PARAM_RANGE, fault, fix="pass shapes, a type and an axis that it takes")
        if fault or not rows * columns:
            self._emit(Setup("Broadcast"))
            return
        row_pitch = src_shape[1] * size * (src_shape[0] > 1)
        regions = (
            dst.region(columns * size, (rows, columns * size)),
            src.region(size * src_shape[1], (rows, row_pitch)),
        )
        workspace = self._workspace(scratch)
        spreading = _spreading(dst_shape, src_shape, size, workspace.size_bytes)
        fits = self._has_room("Broadcast", workspace, spreading.least_scratch_bytes)
        lanes = Lanes(regions, ceil_div(regions[0].size_bytes, REPEAT_BYTES), (1, 1))
        copy = VectorCopy("Broadcast", "copy", src.dtype, lanes)
        copy.may_overlap = src_shape != dst_shape
        if (shift := overlap_shift(*regions)) is not None:
            keeps_its_row = src_shape[0] == 1 and not shift
            is_wrong = spreading.rereads and not keeps_its_row
            harm = "it overwrites the source before it has read it all" if is_wrong else ""
            self._flaw_overlap("Broadcast", "source and destination", harm=harm)
        if src_shape == (1, 1) != dst_shape:  # the scalar unit fetches the value
            self._emit_flags((Pipe.V, Pipe.S), (Pipe.S, Pipe.V))
        work = Work(spreading.batches, spreading.barriers, closes_with_barrier=True)
        spans = [Span(0, spreading.written_scratch_bytes)] * fits
        self._emit_call(LibraryCall(copy, work), workspace, spans)
