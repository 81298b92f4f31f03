"""Where the largest or the smallest value is. Of equal ones, the first counts."""

from tiletune.ground.arith import REPEAT_BYTES, UINT8, align_up, ceil_div
from tiletune.ground.dtypes import float16, float32, int16, int32, uint16, uint32
from tiletune.program.isa.lanes import BinaryRepeatParams
from tiletune.program.isa.operations import REAL
from tiletune.program.isa.reduce import Reducer
from tiletune.program.isa.scalar import Value
from tiletune.program.pto.formulas import VectorFormula, cells, cells_of, same
from tiletune.program.pto.lowering import WORDS, Spread, operation
from tiletune.program.pto.reduce import RowLowering
from tiletune.program.pto.tiles import Tile
from tiletune.program.tensors import LocalTensor

_WIDE, _NARROW = (int32, uint32), (int16, uint16)
_FLOATS = {2: float16, 4: float32}
_EVEN_LANES, _ODD_LANES = 1, 2  # GatherMask's patterns


class ArgReductions(RowLowering):
    @operation
    def TROWARGMAX(self, dst: Tile, src: Tile, tmp: Tile, values: Tile | None = None) -> None:
        self._best_of_rows("Max", dst, src, tmp, values)

    @operation
    def TROWARGMIN(self, dst: Tile, src: Tile, tmp: Tile, values: Tile | None = None) -> None:
        self._best_of_rows("Min", dst, src, tmp, values)

    def _best_of_rows(
        self, reducer: Reducer, dst: Tile, src: Tile, tmp: Tile, values: Tile | None
    ) -> None:
        self._require_type(REAL, src, *[values] if values else [])
        self._require_type(_WIDE + _NARROW * bool(values and src.dtype is float16), dst)
        for each in filter(None, (dst, values)):
            self._check_rows(each, src)
        work = tmp.viewed(src.dtype, tmp.cols, tmp.valid)
        if src.valid[1] > src.per_repeat:
            self._best_of_long_rows(reducer, dst, src, work, values)
        elif values is None:
            self._reduce_repeats(reducer, Spread(dst.data, dst.pitch), src, "ONLY_INDEX")
        else:
            self._reduce_repeats(reducer, Spread(work.data, 1), src, "VALUE_INDEX")
            lanes = work.data[1].ReinterpretCast(WORDS[src.dtype.size])
            for target, found in (values, work.data), (dst, lanes):
                shape = src.valid[0], 1
                results, pairs = cells_of(target, shape), [cells(found, shape, 2)]
                if target.cols > 1:
                    self._scalar_loop(results, same, pairs)
                else:
                    self._emit_unaligned(VectorFormula("GatherMask", results, same, pairs))
                    self._barrier()

    def _pairs(self, reducer: Reducer, dst: LocalTensor, src: LocalTensor, count: int) -> None:
        """For each repeat of `src`, its best value and that one's lane."""
        per_repeat = REPEAT_BYTES // src.dtype.size
        whole, rest = divmod(count, per_repeat)
        calls = [(n, per_repeat, min(whole - n, UINT8.high)) for n in range(0, whole, UINT8.high)]
        for first, lanes, repeats in calls + [(whole, rest, 1)] * (rest > 0):
            self.core.WholeReduce(reducer, dst[2 * first], src[first * per_repeat], lanes, repeats)
            if dst is src:
                self._allow_overlap()
        self._barrier()

    def _best_of_long_rows(
        self, reducer: Reducer, dst: Tile, src: Tile, work: Tile, values: Tile | None
    ) -> None:
        """Each level keeps the best of each repeat. The scalar unit follows the lanes back."""
        core, (rows, cols), word = self.core, src.valid, WORDS[src.dtype.size]
        levels, start = [], 0  # where each has its lanes and its values, and how many
        while cols > src.per_repeat:
            cols = ceil_div(cols, src.per_repeat)
            levels.append((start, start + align_up(2 * cols, src.per_block), cols))
            start += align_up(cols, src.per_block)
        core._reset_mask()
        for row in core.loop(rows):
            source, count = src.at(row), src.valid[1]
            for lanes_at, values_at, kept in levels:
                pairs = work.at(row, lanes_at)
                self._pairs(reducer, pairs, source, count)
                source, count = work.at(row, values_at), kept
                for target, pattern in (source, _EVEN_LANES), (pairs, _ODD_LANES):
                    core.GatherMask(target, pairs, pattern, count, 2 * count, 1)
                    self._allow_overlap()
                    self._barrier()
            self._pairs(reducer, source, source, count)
            core._reset_mask()
        self._flags("V_S")
        for row in core.loop(rows):
            best = work.at(row, levels[-1][1])
            index: Value = core.GetValue(best.ReinterpretCast(word), 1)
            for lanes_at, *_ in reversed(levels):
                lane = core.GetValue(work.at(row, lanes_at).ReinterpretCast(word), index)
                index = index * src.per_repeat + lane
            core.SetValue(dst.at(row), 0, index)
            if values:
                core.SetValue(values.at(row), 0, core.GetValue(best))
        self._flags("S_V")

    @operation
    def TCOLARGMAX(self, dst: Tile, src: Tile, tmp: Tile, values: Tile | None = None) -> None:
        self._best_of_columns("Max", dst, src, tmp, values)

    @operation
    def TCOLARGMIN(self, dst: Tile, src: Tile, tmp: Tile, values: Tile | None = None) -> None:
        self._best_of_columns("Min", dst, src, tmp, values)

    def _keep_better(
        self, name: str, count: int, rivals: list[LocalTensor], *choices: list[LocalTensor]
    ) -> None:
        """Each choice is a destination, what it takes if the first rival holds, and what if not."""
        core, strides = self.core, BinaryRepeatParams()

        def as_floats(views: list[LocalTensor]) -> list[LocalTensor]:
            return [each.ReinterpretCast(_FLOATS[each.dtype.size]) for each in views]

        first, second = as_floats(rivals)
        core.CompareIntoRegister(first, second, "GE" if name == "Max" else "LE", count, strides)
        self._barrier()
        for target, held, other in map(as_floats, choices):
            core.SelectWithRegister(target, None, held, other, 1, strides)
        core._spoil_compare_register()
        core._reset_mask()

    def _best_of_columns(
        self, name: str, dst: Tile, src: Tile, tmp: Tile, values: Tile | None
    ) -> None:
        """Integers are compared as the floats that have their bits."""
        self._require_type((*REAL, uint16, uint32), src, tmp, *[values] if values else [])
        is_half, (rows, cols) = src.dtype.size == 2, src.valid
        self._require_type(_NARROW if is_half and values else _WIDE, dst)
        self._require_layout("ND", dst, src)
        self._expect_valid((1, cols), *filter(None, (dst, values)))
        core, signed, real = self.core, int16 if is_half else int32, _FLOATS[src.dtype.size]
        gap = min(align_up(cols, src.per_block), src.per_repeat)
        number, best = tmp.data.ReinterpretCast(signed), tmp.data[gap].ReinterpretCast(real)
        self._start_in_normal_mode(sets_mask=cols < src.per_repeat)
        for col in range(0, cols, src.per_repeat):
            count, is_widened = min(cols - col, src.per_repeat), is_half and not values
            found = number[2 * gap] if is_widened else dst.at(0, col).ReinterpretCast(signed)
            core.Duplicate(number, 0, count)
            core.Duplicate(found, 0, count)
            self._copy_exactly(Spread(best, 0), Spread(src.at(0, col), 0), (1, count))
            self._barrier()
            for n in core.loop(rows - 1):
                rival = src.at(n + 1, col).ReinterpretCast(real)
                core.Adds(number, number, 1, count)
                self._keep_better(name, count, [best, rival], [found, found, number])
                core.Elementwise(name, (best, best, rival), (count,))
                self._barrier()
            if is_widened:  # through half, which is exact up to row 2048
                core.Cast(found.ReinterpretCast(float16), found, "ROUND", count)
                self._barrier()
                target = dst.at(0, col).ReinterpretCast(int32)
                core.Cast(target, found.ReinterpretCast(float16), "ROUND", count)
            elif values:
                self._copy_exactly(Spread(values.at(0, col), 0), Spread(best, 0), (1, count))
            self._barrier()

    @operation
    def TPARTARGMAX(
        self, dst: Tile, src0: Tile, src1: Tile, dst_idx: Tile, src0_idx: Tile, src1_idx: Tile
    ) -> None:
        self._better_of_two("Max", [dst, src0, src1], [dst_idx, src0_idx, src1_idx])

    @operation
    def TPARTARGMIN(
        self, dst: Tile, src0: Tile, src1: Tile, dst_idx: Tile, src0_idx: Tile, src1_idx: Tile
    ) -> None:
        self._better_of_two("Min", [dst, src0, src1], [dst_idx, src0_idx, src1_idx])

    def _better_of_two(self, name: str, values: list[Tile], indices: list[Tile]) -> None:
        """The better value with its index. Where only the larger source has one, that one."""
        self._require_type(REAL, *values)
        self._require_type(_WIDE + _NARROW, *indices)
        self._require_layout("ND", *values, *indices)
        dst, src0, _ = values
        larger = 1 if src0.valid == dst.valid else 2
        (rows, cols), is_inside = values[3 - larger].valid, values[larger].valid == dst.valid
        is_inside &= rows <= dst.valid[0] and cols <= dst.valid[1]
        if not is_inside or [x.valid for x in values] != [x.valid for x in indices]:
            self._refuse("does nothing unless one source, with its indices, is as large as dst")
        first = rows if cols == dst.valid[1] else 0
        copied = dst.valid[0] - first, dst.valid[1]
        for tiles in values, indices:
            self._copy_rows(tiles[0].row(first), tiles[larger].row(first), copied)
        self.core._reset_mask()
        width = min(dst.per_repeat, indices[0].per_repeat)
        for col in range(0, cols, width):
            for row in self.core.loop(rows):
                places = [[x.at(row, col) for x in tiles] for tiles in (values, indices)]
                self._keep_better(name, min(cols - col, width), places[0][1:], *places)
                self._barrier()
