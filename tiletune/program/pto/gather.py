"""Gathers and scatters within the UB."""

import numpy as np

from tiletune.ground.arith import REPEAT_BYTES, UINT8, ceil_div
from tiletune.ground.dtypes import Array, float16, float32, int16, int32, uint16, uint32
from tiletune.ground.findings import Code
from tiletune.program.isa.lanes import BLOCKS_PER_REPEAT
from tiletune.program.isa.operations import MOVABLE, WHOLE
from tiletune.program.isa.packing import PATTERNS
from tiletune.program.isa.rearrange import VectorGather
from tiletune.program.isa.scalar_loops import ScalarLoop
from tiletune.program.isa.select import COMPARISONS
from tiletune.program.memory import Buffer
from tiletune.program.pto.elementwise import ANY_TYPE
from tiletune.program.pto.formulas import Cells, ScalarFormula, VectorFormula, cells, cells_of, same
from tiletune.program.pto.lowering import Spread, operation
from tiletune.program.pto.moves import Moves
from tiletune.program.pto.tiles import Tile
from tiletune.program.steps import Data, Machine, any_undefined

ALL_LANES = 7  # the pattern that takes each


class _Scatter(ScalarLoop):
    """`dst[indices[i]] = src[i]` in order, into zeros."""

    name = "TSCATTER's scalar loop"

    def __init__(self, dst: Tile, src: Cells, indices: Cells) -> None:
        self.dtype, self.index_dtype, self.passes = dst.dtype, indices.dtype, src.region.runs
        self.writes, self.reads = (dst.data.region(dst.size_bytes),), (src.region, indices.region)

    def execute(self, machine: Machine) -> None:
        data = machine.read(self.reads[0], self.dtype.bits)
        indices, undefined = machine.read(self.reads[1], self.index_dtype.numpy)
        count = self.writes[0].run_bytes // self.dtype.size
        if undefined is not None:
            machine.fault(Code.UNINITIALIZED, "an undefined value is used as an index")
        elif (outside := indices[(indices < 0) | (indices >= count)]).size:
            message = f"TSCATTER is given the index {outside[0]}, but its tile has {count} elements"
            machine.fault(Code.BAD_INDEX, message)
        else:
            parts = (None if x is None else self._placed(x, indices, count) for x in data)
            machine.write(self.writes[0], Data(*parts))  # type: ignore[arg-type]

    @staticmethod
    def _placed(values: Array, indices: Array, count: int) -> Array:
        values, indices = (
            x.reshape(*x.shape[:-3], -1) for x in np.broadcast_arrays(values, indices)
        )
        placed = np.zeros((*values.shape[:-1], count), values.dtype)
        np.put_along_axis(placed, indices.astype(np.int64), values, -1)
        return placed


class _Matches(VectorFormula):
    """Packs the numbers of the elements that match. Its sources are the old rows, and the flags."""

    def execute(self, machine: Machine) -> None:
        old, *compared = (machine.read(x, dtype.numpy) for x, dtype in self.sources)
        holds, numbers = self.function(*[each.values for each in compared])
        width = old.values.shape[-2]
        counts = holds.sum(-2, keepdims=True)
        if counts.max() > width:
            message = f"TGATHER finds {counts.max()} elements in a row, but has room for {width}"
            machine.fault(Code.UB_OVERFLOW, message, fix="widen the destination")
        order = np.argsort(~holds, -2, kind="stable")[..., :width, :]
        is_new = np.arange(width)[:, None] < counts
        undefined = ~is_new & (False if old.undefined is None else old.undefined != 0)
        if (unknown := any_undefined(*compared)) is not None:
            undefined = undefined | unknown.any(-2, keepdims=True)
        machine.write(
            self.writes[0],
            Data(
                np.where(is_new, (numbers + order).astype(old.values.dtype), old.values), undefined
            ),
        )


class _Count(ScalarFormula):
    """How many elements of each row match."""

    def execute(self, machine: Machine) -> None:
        compared = [machine.read(region, dtype.numpy) for region, dtype in self.sources]
        counts = self.function(*[each.values for each in compared])[0].sum(-2, keepdims=True)
        unknown = any_undefined(*compared)
        undefined = None if unknown is None else np.asarray(unknown.any(-2, keepdims=True))
        machine.write(self.writes[0], Data(counts.astype(self.dtype.numpy), undefined))


class Gathers(Moves):
    @operation
    def TGATHER(self, dst: Tile, src: Tile, indices: Tile, tmp: Tile) -> None:
        """`indices` count the elements of all of `src`. Offsets for 16-bit types go to `tmp`."""
        self._require_type(MOVABLE, dst, src)
        self._require_type((int32, uint32), indices, tmp)
        core, (rows, cols) = self.core, dst.valid
        offsets = (dst if dst.dtype.size == 4 else tmp).viewed(int32, dst.cols, dst.valid)
        for row in core.loop(rows):
            self._step(
                "Muls", offsets.row(row), indices.as_type(int32).row(row), scalar=dst.dtype.size
            )
            lanes = core._counted((dst.at(row), offsets.at(row)), cols, dst.per_repeat)
            gather = VectorGather(dst.dtype, lanes)
            gather.reads += (src.data.region(src.size_bytes),)
            gather.may_overlap = dst.dtype.size == 4
            core._emit(gather)

    @operation
    def TGATHER_BY_PATTERN(
        self, dst: Tile, src: Tile, pattern: int = ALL_LANES, *, of_rows: bool = False
    ) -> None:
        """Every second or fourth element of each row, packed with no gaps; or such rows.

        `pattern` is that of GatherMask.
        """
        self._require_type(MOVABLE, src)
        self._require_type([each for each in MOVABLE if each.size == src.dtype.size], dst)
        self._require_layout("ND", dst, src)
        (first, period), (rows, cols) = PATTERNS[pattern], src.valid
        if of_rows:
            taken = len(range(first, rows, period)), cols
            self._copy_exactly(dst, Spread(src.at(first), period * src.cols), taken)
            return
        self._expect(
            dst.valid[1] == dst.cols, f"TGATHER packs {dst.name} with no gaps between rows"
        )
        kept, pitch = rows * len(range(first, cols, period)), src.cols // src.per_block
        self.core.GatherMask(dst.data, src.data, pattern, kept, cols, rows, 1, pitch)
        self.core._reset_mask()

    @operation
    def TGATHER_BY_COMPARISON(
        self, dst: Tile, src: Tile, limits: Tile, counts: Tile, tmp: Tile, offset: int, mode: str
    ) -> None:
        """For each row, the numbers of the elements that are "GT" or "EQ" its limit, and how many.

        Elements are numbered from `offset`, through all of `src`. The limits are integers. The
        numbers and the limits pass through the bytes that follow `tmp`.
        """
        self._require_type((int32, uint32), dst)
        self._require_type((float32, float16, *[int32] * (mode == "EQ")), src)
        if mode not in ("GT", "EQ"):
            self._refuse(f"compares with GT or EQ, not {mode}", "use one of those")
        core, (rows, cols) = self.core, src.valid
        signed = limits.data.ReinterpretCast(int16 if src.dtype is float16 else int32)
        compared = [cells_of(src), cells(signed, (rows, 1), 1)]
        starts = offset + np.arange(rows)[:, None, None] * src.cols

        def matching(values: Array, limit: Array) -> tuple[Array, Array]:
            return COMPARISONS[mode](values, limit.astype(values.dtype)), starts

        self._flags("S_V", "V_S", "S_V")
        self._barrier()
        found = cells_of(dst, (rows, min(cols, dst.cols)))
        core._emit(_Matches(self._name, found, matching, [found, *compared], steps=2))  # type: ignore[arg-type]
        core._use_scratch(self._name, tmp.data, min(rows, tmp.rows) * tmp.cols * tmp.dtype.size)
        if isinstance(home := tmp.data.memory, Buffer) and isinstance(tmp.data.start, int):
            size_bytes = 4 * src.rows * src.cols + REPEAT_BYTES * ceil_div(rows, limits.per_repeat)
            core._use_scratch_at(
                self._name, home.address + tmp.data.start + tmp.size_bytes, size_bytes
            )
        self._flags("V_S")
        total = _Count(self._name, cells(counts.data, (rows, 1), 1), matching, compared)  # type: ignore[arg-type]
        total.passes += src.rows * src.cols  # it has written down the numbers too
        core._emit(total)
        core._reset_mask()

    @operation
    def TGATHERB(self, dst: Tile, src: Tile, offsets: Tile) -> None:
        """Blocks of 32 B, by their offsets in bytes, eight at a time."""
        self._require_type(ANY_TYPE, dst)
        self._require_type((int32, uint32), offsets)
        self._require_layout("ND", dst)
        words, table = dst.as_words(), src.data.ReinterpretCast(uint16)
        (rows, cols), width = words.valid, words.per_repeat
        whole = cols // width
        for row in self.core.loop(rows if whole else 0):
            for done in range(0, whole, UINT8.high):
                given = offsets.at(row, done * BLOCKS_PER_REPEAT)
                self.core.Gatherb(
                    words.at(row, done * width), table, given, min(whole - done, UINT8.high)
                )
        for first in range(0, rows if cols % width else 0, UINT8.high):
            given, repeats = (
                offsets.at(first, whole * BLOCKS_PER_REPEAT),
                min(rows - first, UINT8.high),
            )
            pitch = words.cols // words.per_block
            self.core.Gatherb(words.at(first, whole * width), table, given, repeats, 1, pitch)

    def _clear(self, tile: Tile) -> None:
        self._fill(tile.viewed(tile.dtype, tile.cols, (tile.rows, tile.cols)), 0)

    @operation
    def TSCATTER(self, dst: Tile, src: Tile, indices: Tile) -> None:
        """`indices` count the elements of all of `dst`, whose others become 0."""
        self._require_type(ANY_TYPE, dst, src)
        self._require_type([x for x in WHOLE if x.size == max(dst.dtype.size, 2)], indices)
        self._clear(dst)
        self._flags("V_S")
        self.core._emit(_Scatter(dst, cells_of(src, indices.valid), cells_of(indices)))
        self._flags("S_V")

    @operation
    def TSCATTER_BY_PATTERN(
        self, dst: Tile, src: Tile, pattern: int = ALL_LANES, *, of_rows: bool = False
    ) -> None:
        """To every second or fourth element of each row, or to such rows. The others become 0."""
        self._require_type(ANY_TYPE, dst, src)
        (first, period), (rows, cols) = PATTERNS[pattern], src.valid
        self._expect_valid((rows * period, cols) if of_rows else (rows, cols * period), dst)
        if pattern == ALL_LANES:
            self.TMOV(dst, src)
            return
        self._clear(dst)
        if of_rows:
            self._flags("V_S")
            self._copy_exactly(Spread(dst.at(first), period * dst.cols), src, src.valid)
            self._flags("S_V")
        else:
            places = cells(dst.at(0, first), src.valid, dst.cols, period)
            self._scalar_loop(places, same, [cells_of(src)])
