"""PTO's tile instructions, lowered to the builder's own as they are on Atlas A2 and A3."""

from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import NamedTuple

from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, UINT8, ceil_div
from tiletune.ground.dtypes import (
    DType,
    float16,
    float32,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
)
from tiletune.ground.findings import Code
from tiletune.program.builder import Core
from tiletune.program.index import Int
from tiletune.program.isa.cast import Conversion, convert
from tiletune.program.isa.copies import DataCopyExtParams
from tiletune.program.isa.lanes import (
    BLOCKS_PER_REPEAT,
    BinaryRepeatParams,
    Extent,
    UnaryRepeatParams,
)
from tiletune.program.isa.scalar import Scalar
from tiletune.program.steps import Data, Machine, any_undefined
from tiletune.program.tensors import GlobalTensor, LocalTensor, Rows

MAX_BRCB_REPEATS = 254  # one more would leave a 16-bit source off its 32 B boundary

_WORDS = {1: uint8, 2: uint16, 4: uint32}
_WRAPPING_CASTS = {
    *((float16, to) for to in (int8, uint8, int16)),
    (float32, int16),
    (int32, int16),
    (int64, int32),
}


class Tile:
    """`rows` x `cols` elements of the UB, of which the top left `valid` ones count.

    Without `valid` the tile is static and wholly valid. A tile of one column is packed.
    """

    __slots__ = ("cols", "data", "dtype", "is_static", "name", "rows", "valid")
    data: LocalTensor

    def __init__(
        self, name: str, dtype: DType, rows: int, cols: int, valid: tuple[Int, Int] | None = None
    ) -> None:
        self.name, self.dtype, self.rows, self.cols = name, dtype, rows, cols
        self.is_static = valid is None
        self.valid = (rows, cols) if valid is None else (int(valid[0]), int(valid[1]))

    @property
    def size_bytes(self) -> int:
        return self.rows * self.cols * self.dtype.size

    @property
    def valid_rows(self) -> Rows:
        """The valid region, for a scalar loop."""
        return Rows(self.data, *self.valid, self.cols)


class GlobalTile(NamedTuple):
    """Elements of GM, with strides in elements. The last stride is 1, and is left out."""

    first: GlobalTensor
    shape: tuple[int, ...]
    strides: tuple[int, ...] = ()


class _WrappingConversion(Conversion):
    def execute(self, machine: Machine) -> None:
        data = machine.read(self.reads[0], self.source_dtype.numpy)
        whole = convert(data.values, self.source_dtype, int64, self.mode)
        machine.write(self.writes[0], Data(whole.astype(self.dtype.numpy), any_undefined(data)))


class PTO:
    """The tile instructions of one core. As in PTO's manual mode, the kernel sets the flags."""

    def __init__(self, core: Core) -> None:
        self.core = core
        self._placed: dict[tuple[str, int, int], LocalTensor] = {}

    def TASSIGN(self, tile: Tile, place: Int | LocalTensor) -> Tile:
        """Binds a tile to a UB address, or to part of a buffer, a queue tensor or another tile."""
        if not isinstance(place, LocalTensor):
            name, size_bytes, address = key = tile.name, tile.size_bytes, int(place)
            if key not in self._placed:
                self._placed[key] = self.core.TBuf(name, size_bytes, address).Get(tile.dtype)
            place = self._placed[key]
        tile.data = place.ReinterpretCast(tile.dtype)
        row_bytes = tile.dtype.size * (tile.rows if tile.cols == 1 else tile.cols)
        if row_bytes % BLOCK_BYTES:
            message = f"{tile.name} has rows of {row_bytes} B, which is no multiple of 32 B"
            self.core._flaw(
                Code.MISALIGNED, message, fix="widen the tile, and keep its valid region"
            )
        if not (0 < tile.valid[0] <= tile.rows and 0 < tile.valid[1] <= tile.cols):
            self._refuse(f"{tile.name} of {tile.rows} x {tile.cols} has {_size(tile.valid)} valid")
        return tile

    def TLOAD(self, tile: Tile, source: GlobalTile) -> None:
        for local, remote, (bursts, burst_bytes, ub_gap, gm_gap) in self._copies(tile, source):
            params = DataCopyExtParams(bursts, burst_bytes, gm_gap, ub_gap)
            self.core.DataCopyPad(local, remote, params)

    def TSTORE(self, target: GlobalTile, tile: Tile, *, atomic_add: bool = False) -> None:
        if atomic_add:
            self.core.SetAtomicAdd(tile.dtype)
        for local, remote, params in self._copies(tile, target):
            self.core.DataCopyPad(remote, local, params)
        if atomic_add:
            self.core.SetAtomicNone()

    def TADD(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._on_valid("TADD", (dst, src0, src1), lambda each, rest: self.core.Add(*each, *rest))

    def TMULS(self, dst: Tile, src: Tile, scalar: Scalar) -> None:
        self._on_valid(
            "TMULS",
            (dst, src),
            lambda each, rest: self.core.Elementwise("Muls", each, rest, scalar),
        )

    def TCVT(self, dst: Tile, src: Tile, mode: str = "NONE") -> None:
        """As Cast, but narrow integer results wrap, and "NONE" has a meaning for every pair."""
        core, mode = self.core, mode.removeprefix("CAST_")
        if mode == "NONE" and src.dtype.is_float and not dst.dtype.is_float:
            mode = "TRUNC"
        elif mode == "NONE" and src.dtype is float32:
            mode = "RINT"
        if (src.dtype, dst.dtype) == (int32, float16):
            core.SetDeqScale(1)

        def cast(operands: Sequence[LocalTensor], extent: Extent) -> None:
            if (src.dtype, dst.dtype) in _WRAPPING_CASTS:
                lanes = core._lanes(operands, extent)
                core._emit_vector(_WrappingConversion(src.dtype, dst.dtype, mode, lanes, 1))
            else:
                core.Cast(operands[0], operands[1], mode, *extent)

        self._on_valid("TCVT", (dst, src), cast)

    def TROWEXPAND(self, dst: Tile, src: Tile) -> None:
        """`dst[r, c] = src[r, 0]` on the valid region."""
        size = dst.dtype.size
        if src.dtype is not dst.dtype or size not in _WORDS or src.valid[0] != dst.valid[0]:
            self._refuse("TROWEXPAND needs one type of 1, 2 or 4 bytes, and equally many rows")
        is_packed = src.is_static and 1 in (src.rows, src.cols) and src.rows == dst.rows
        if size > 1 and is_packed and dst.is_static and dst.cols * size == BLOCK_BYTES:
            self._broadcast_blocks(dst, src)
        else:
            self._duplicate_rows(dst, src)

    def _broadcast_blocks(self, dst: Tile, src: Tile) -> None:
        repeats = dst.rows // BLOCKS_PER_REPEAT
        for done in range(0, repeats, MAX_BRCB_REPEATS):
            row = done * BLOCKS_PER_REPEAT
            count = min(repeats - done, MAX_BRCB_REPEATS)
            self.core.Brcb(dst.data[row * dst.cols], src.data[row], count)

    def _duplicate_rows(self, dst: Tile, src: Tile) -> None:
        core, (rows, cols), size = self.core, dst.valid, dst.dtype.size
        word = uint32 if size == 4 else uint16
        for row in core.loop(rows):
            core.SetWaitFlag("V_S")
            value = core.GetValue(src.data.ReinterpretCast(_WORDS.get(size, word)), row * src.cols)
            if size == 1:  # bytes are filled in pairs, so an odd row gets one too many
                value = value * 0x0101
            core.SetWaitFlag("S_V")
            words = dst.data[row * dst.cols].ReinterpretCast(word)
            core.Duplicate(words, value, ceil_div(cols * size, word.size))

    def _refuse(self, message: str) -> None:
        self.core._flaw(Code.PARAM_RANGE, message, fix="make the shapes and valid regions agree")

    def _copies(
        self, tile: Tile, remote: GlobalTile
    ) -> Iterator[tuple[LocalTensor, GlobalTensor, DataCopyExtParams]]:
        """One for each index of the axes before the last two, with the parameters of a store."""
        size, (valid_rows, valid_cols) = tile.dtype.size, tile.valid
        *outer, rows, cols = (1, *remote.shape) if len(remote.shape) == 1 else remote.shape
        *outer_strides, row_stride = remote.strides or (cols,)
        if (prod(outer) * rows, cols) != tile.valid:
            shapes = f"{_size(tile.valid)} valid, but its GM tensor is {_size(remote.shape)}"
            self._refuse(f"{tile.name} has {shapes}")
        if tile.cols == 1 and row_stride == 1 and not outer:
            params = DataCopyExtParams(1, valid_rows * size)
        else:
            ub_gap = (tile.cols - valid_cols) * size // BLOCK_BYTES
            params = DataCopyExtParams(rows, valid_cols * size, ub_gap, (row_stride - cols) * size)

        def walk(
            axis: int, local: LocalTensor, first: GlobalTensor
        ) -> Iterator[tuple[LocalTensor, GlobalTensor, DataCopyExtParams]]:
            if axis == len(outer):
                yield local, first, params
                return
            pitch = prod(outer[axis + 1 :]) * rows * tile.cols
            for n in self.core.loop(outer[axis]):
                yield from walk(axis + 1, local[n * pitch], first[n * outer_strides[axis]])

        return walk(0, tile.data, remote.first)

    def _on_valid(
        self,
        name: str,
        tiles: Sequence[Tile],
        emit: Callable[[Sequence[LocalTensor], Extent], None],
    ) -> None:
        """One flat run if the rows adjoin; else a repeat, or failing that a call, for each row."""
        rows, cols = valid = tiles[0].valid
        if any(tile.valid != valid for tile in tiles):
            self._refuse(f"the operands of {name} differ in their valid regions")
        if rows == 1 or all(tile.cols == cols for tile in tiles):
            emit([tile.data for tile in tiles], (rows * cols,))
            return
        strides = [tile.cols * tile.dtype.size // BLOCK_BYTES for tile in tiles]
        row_bytes = cols * max(tile.dtype.size for tile in tiles)
        if row_bytes > REPEAT_BYTES or max(strides) > UINT8.high:
            for row in self.core.loop(rows):
                emit([tile.data[row * tile.cols] for tile in tiles], (cols,))
            return
        kind = BinaryRepeatParams if len(tiles) == 3 else UnaryRepeatParams
        params = kind(*[1] * len(tiles), *strides)
        for row in range(0, rows, UINT8.high):
            repeats = min(rows - row, UINT8.high)
            emit([tile.data[row * tile.cols] for tile in tiles], (cols, repeats, params))


def _size(shape: Sequence[int]) -> str:
    return " x ".join(map(str, shape))
