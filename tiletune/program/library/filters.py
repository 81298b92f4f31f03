"""DropOut, Select by a mask of bytes, CumSum and ReduceXorSum."""

from functools import partial
from typing import NamedTuple

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, align_up, ceil_div
from tiletune.ground.dtypes import Array, float16, float32, int16
from tiletune.ground.findings import Code, Refusal
from tiletune.program.builder import Core
from tiletune.program.isa.scalar import Scalar
from tiletune.program.library.call import Calls, GivenScratch
from tiletune.program.library.computation import Operand, dense, padded
from tiletune.program.library.recipes import LANES, STRIP_COLUMNS, Pass, in_chunks, in_passes
from tiletune.program.library.shaped import FLOAT_BYTES, ShapedCall
from tiletune.program.steps import Barrier, Pipe
from tiletune.program.tensors import LocalTensor

Tensors = tuple[LocalTensor, LocalTensor, LocalTensor]

_GRANULE = 32  # elements, of a pass
_PREPARES = "DropOutBitModeInit"  # also what the compare register holds after that call


class MaskedShape(NamedTuple):
    """The rows, their length, and the pitch of their mask."""

    firstAxis: int
    srcLastAxis: int
    maskLastAxis: int


class DropOutMode(NamedTuple):
    """A mask has bits or bytes. If its rows are `padded`, the call closes them up in place."""

    has_bits: bool
    is_padded: bool


def drop_out_mode(number: int, shape: MaskedShape) -> DropOutMode:
    """The mode 0 goes by the shape."""
    _, length, pitch = shape
    if not 0 <= number <= 4:
        message = f"DropOut does nothing with dropOutMode = {number}"
        raise Refusal(Code.PARAM_RANGE, message, fix="pass one from 0 to 4")
    if number:
        return DropOutMode(number > 2, number in (1, 4))
    return DropOutMode(length > pitch, length not in (pitch, 8 * pitch))


def _dropped(has_bits: bool, x: Array, mask: Array, keep: Array) -> tuple[Array]:
    if not has_bits:
        return (x * mask * keep,)
    bits = np.unpackbits(mask.astype(np.uint8), -1, bitorder="little") + 0 * mask.repeat(8, -1)
    bits = bits[..., : x.shape[-1]]
    return (np.where(bits == 1, x * keep, bits.astype(np.float32)),)


def _mask_rows(made: ShapedCall, mask: LocalTensor, rows: int, length: int, pitch: int) -> Operand:
    """The rows of a mask that the call has to close up, in pairs of bytes."""
    if rows > 1:
        made.check_blocks("row of the mask", pitch, mask.dtype)
    if length > pitch or length * mask.dtype.size % 2:
        message = f"is given a mask with {length} of each {pitch} elements in use"
        made.flaw(message, "give each row of the mask an even number of bytes, within its pitch")
    return padded("mask", mask, rows, length, pitch)


def drop_out(
    core: Calls,
    tensors: Tensors,
    scratch: GivenScratch | None,
    keep: Scalar,
    shape: MaskedShape,
    mode: DropOutMode,
    is_prepared: bool,
) -> None:
    (dst, src, mask), (rows, length, pitch), count = tensors, shape, shape[0] * shape[1]
    has_bits, is_padded = mode
    made = ShapedCall(core, "DropOut", src.dtype, scratch, bits=has_bits, prepared=is_prepared)
    made.whole = Pass(rows, length, length)
    if has_bits:
        made.passes = in_chunks(count, max(count, 1))
        made.claim(0 if is_prepared else REPEAT_BYTES)
    else:
        element_bytes = 2 if src.dtype == float16 else 6
        chunk = max(made.room_bytes // (element_bytes * _GRANULE), 1) * _GRANULE
        made.passes = in_chunks(count, chunk)
        if made.has_room(element_bytes * _GRANULE):
            made.claim((element_bytes > 2) * 2 * chunk + src.dtype.size * min(count, chunk))
    if has_bits and is_prepared and core._read_registers().compare != _PREPARES:
        message = "takes the 0 for what it drops from the compare register, which does not hold it"
        made.flaw(message, f"call {_PREPARES} after any Select, or pass isInitBitMode = false")
    if not is_padded:
        rows, length = 1, count
    bytes_used = ceil_div(length, 8) if has_bits else length
    bytes_given = dense("mask", mask, 1, bytes_used)
    if is_padded:
        bytes_given = _mask_rows(made, mask, rows, bytes_used, pitch)

    def formula(x: Array, mask_bytes: Array, kept: Array) -> tuple[Array]:
        return _dropped(
            has_bits, x, mask_bytes, (1 / kept).astype(src.dtype.numpy).astype(np.float32)
        )

    moves_mask = is_padded and rows > 1 and bytes_used != pitch
    made.emit(
        formula,
        [dense("dst", dst, rows, length)],
        [dense("src", src, rows, length), bytes_given],
        [(keep, float32)],
        spoils=[mask.region(rows * bytes_used)] * moves_mask,
    )
    if has_bits:
        core._registers = core._registers._replace(compare=_PREPARES)


def prepare_drop_out(core: Core, scratch: LocalTensor | None) -> None:
    """Clears a repeat of scratch or of the stack, and loads the compare register from it."""
    if scratch:
        core._use_scratch(_PREPARES, scratch, REPEAT_BYTES)
    else:
        core._use_scratch_at(_PREPARES, core._stack().buffer.address, REPEAT_BYTES)
    core._emit(Barrier(Pipe.V))
    core._reset_mask()
    core._registers = core._registers._replace(compare=_PREPARES)


def _selected(keeps_zero: bool, x: Array, mask: Array, other: Array) -> tuple[Array]:
    return (np.where((mask == 0) == keeps_zero, x, other) + (0 * mask).astype(np.float32),)


class Select(ShapedCall):
    """It takes the whole of its source: `count` is that tensor's size, whatever the shape says."""

    def __init__(
        self,
        core: Calls,
        tensors: Tensors,
        scratch: GivenScratch,
        shape: MaskedShape,
        count: int,
        reuses_mask: bool,
    ) -> None:
        (self.dst, self.src, mask), (rows, length, pitch) = tensors, shape
        is_padded = length != pitch
        super().__init__(core, "SelectWithBytesMask", self.src.dtype, scratch, padded=is_padded)
        self.require(
            mask.dtype.size <= 4 and not mask.dtype.is_float,
            f"takes no mask of {mask.dtype}",
            "use an integer of up to 32 bits",
        )
        kept_bytes = align_up(count * mask.dtype.size, BLOCK_BYTES) * (
            is_padded and not reuses_mask
        )
        chunk = (self.room_bytes - kept_bytes - REPEAT_BYTES) // (2 * _GRANULE) * _GRANULE
        chunk = min(max(chunk, _GRANULE), 255 * 2 * LANES)
        self.whole, self.passes = Pass(rows, length, length), in_chunks(count, chunk)
        if self.has_room(kept_bytes + REPEAT_BYTES + 2 * _GRANULE):
            self.claim(max(kept_bytes + 2 * min(count, chunk), REPEAT_BYTES))
        if count != rows * length:
            sizes = f"all {count} elements of its source, not the {rows} x {length} of its shape"
            self.flaw(f"takes {sizes}", "call SetSize on the source", warning=True)
        self.spoils = []
        if is_padded and length:
            self.mask = _mask_rows(self, mask, min(rows, ceil_div(count, length)), length, pitch)
            self.spoils = [self.dst.region(count * self.dtype.size)] * (count != rows * length)
            self.spoils += [mask.region(rows * length * mask.dtype.size)] * (
                reuses_mask and rows > 1
            )
        else:
            self.mask = dense("mask", mask, 1, count)

    def choose_with(self, other: Scalar, *, keeps_zero: bool) -> None:
        """Keeps the source where the mask is 0, or where it is not."""
        self.emit(
            partial(_selected, keeps_zero),
            [dense("dst", self.dst, *self.mask.shape)],
            [dense("src", self.src, *self.mask.shape), self.mask],
            [(other, self.dtype)],
            spoils=self.spoils,
        )


class CumSumConfig(NamedTuple):
    isLastAxis: bool
    outputLastRow: bool


def _running_sums(axis: int, x: Array) -> tuple[Array, Array]:
    sums = np.cumsum(x, axis)
    return sums, sums[..., -1:, :]


def cumulative_sum(
    core: Calls,
    tensors: Tensors,
    scratch: GivenScratch | None,
    shape: tuple[int, int],
    config: CumSumConfig,
) -> None:
    (dst, last_row, src), (rows, pitch), (along_rows, keeps_row) = tensors, shape, config
    made = ShapedCall(core, "CumSum", src.dtype, scratch, along_rows=along_rows)
    made.require(rows and pitch, f"is given an empty matrix, of {rows} x {pitch}", "skip the call")
    if rows > 1 or along_rows:
        made.check_blocks("row", pitch, src.dtype)
    is_half, made.whole = src.dtype == float16, Pass(rows, pitch, pitch)
    row_bytes = pitch * (6 if is_half else 8) if along_rows else pitch * FLOAT_BYTES * is_half
    group_rows = STRIP_COLUMNS if along_rows else rows
    pass_rows = max(made.room_bytes // (group_rows * row_bytes or 1), 1) * group_rows
    made.passes = in_passes(made.whole, min(pass_rows, rows))
    made.claim(align_up(made.largest_pass.rows, group_rows) * row_bytes)
    made.emit(
        partial(_running_sums, -1 if along_rows else -2),
        [
            dense("dst", dst, rows, pitch),
            dense("lastRow", last_row, 1, pitch) if keeps_row else None,
        ],
        [dense("src", src, rows, pitch)],
    )
    if is_half and not along_rows and not keeps_row:  # this way alone does not restore the mask
        core._set_counter_mode(True)
        core._set_mask((rows * pitch, 0))


def _xor_sum(a: Array, b: Array) -> tuple[Array]:
    total = (a.astype(np.int16) ^ b.astype(np.int16)) + 0.0 * a * b
    return (np.clip(total.sum(-1, keepdims=True), -32768, 32767),)


def xor_sum(
    core: Calls, tensors: Tensors, scratch: GivenScratch | None, count: int, reuses_source: bool
) -> None:
    made = ShapedCall(core, "ReduceXorSum", tensors[0].dtype, scratch)
    made.require(count, "is given a count of 0", "skip the call")
    made.whole, made.passes = Pass(1, count, count), in_chunks(count, count)
    slices = 2 if reuses_source else 3
    if made.has_room(slices * int16.size * align_up(count, _GRANULE)):
        pitch_bytes = made.room_bytes // (slices * int16.size * _GRANULE) * int16.size * _GRANULE
        made.claim(max(pitch_bytes + int16.size * count, FLOAT_BYTES * count))
    sources = [dense(f"src{n}", each, count) for n, each in enumerate(tensors[1:])]
    made.emit(_xor_sum, [dense("dst", tensors[0], 1)], sources)
