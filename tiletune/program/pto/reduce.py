"""Reductions of each row and of each column."""

from functools import partial

import numpy as np

from tiletune.ground.arith import UINT8
from tiletune.ground.dtypes import Array, float32
from tiletune.program.index import Int
from tiletune.program.isa.lanes import BLOCKS_PER_REPEAT, BinaryRepeatParams
from tiletune.program.isa.operations import ARITHMETIC, OPERATIONS, REAL
from tiletune.program.isa.reduce import Reducer
from tiletune.program.pto.formulas import ScalarFormula, cells
from tiletune.program.pto.lowering import Lowering, Spread, operation
from tiletune.program.pto.tiles import Tile
from tiletune.program.steps import Data, Machine
from tiletune.program.tensors import LocalTensor

_REDUCERS: dict[str, Reducer] = {"Add": "Sum", "Max": "Max", "Min": "Min"}
_BY_BLOCKS = ((64, 128), (32, 256), (16, 512), (8, 1024))  # whole float tiles with their own way


def _of_lanes(name: str, block: Array) -> Array:
    wide = block.astype(np.float32) if block.dtype.kind == "f" else block
    return np.asarray(OPERATIONS[name].function.reduce(wide, -2, keepdims=True))  # type: ignore[attr-defined]


class _BlockReduction(ScalarFormula):
    """From the lanes of one block to a single element."""

    def execute(self, machine: Machine) -> None:
        data = machine.read(self.reads[0], self.dtype.numpy)
        undefined = (
            None if data.undefined is None else np.asarray(data.undefined.any(-2, keepdims=True))
        )
        result = self.function(data.values).astype(self.dtype.numpy)
        machine.write(self.writes[0], Data(result, undefined))


class RowLowering(Lowering):
    def _check_rows(self, dst: Tile, src: Tile) -> None:
        """`dst` has a result for each row of `src`, in its first column."""
        self._require_layout("ND", src)
        if dst.cols > 1:
            self._require_layout("ND", dst)
        self._expect_valid((src.valid[0], dst.valid[1]), dst)

    def _reduce_repeats(
        self, reducer: Reducer, dst: Spread, src: Tile, order: str = "ONLY_VALUE"
    ) -> None:
        """Each row is at most a repeat. The pitch of `dst` counts results."""
        (rows, cols), per_result = src.valid, 2 if order == "VALUE_INDEX" else 1
        if cols < src.per_repeat:
            self._start_in_normal_mode(sets_mask=True)
        self.core._reset_mask()
        for row in range(0, rows, UINT8.high):
            results = dst.data[row * dst.pitch * per_result].ReinterpretCast(src.dtype)
            repeats, strides = (
                min(rows - row, UINT8.high),
                (dst.pitch, 1, src.cols // src.per_block),
            )
            self.core.WholeReduce(reducer, results, src.at(row), cols, repeats, *strides, order)
            self._barrier()
        self.core._reset_mask()


class Reductions(RowLowering):
    @operation
    def TROWSUM(self, dst: Tile, src: Tile, tmp: Tile) -> None:
        self._of_rows("Add", dst, src, tmp)

    @operation
    def TROWMAX(self, dst: Tile, src: Tile, tmp: Tile) -> None:
        self._of_rows("Max", dst, src, tmp)

    @operation
    def TROWMIN(self, dst: Tile, src: Tile, tmp: Tile) -> None:
        self._of_rows("Min", dst, src, tmp)

    @operation
    def TROWPROD(self, dst: Tile, src: Tile, tmp: Tile) -> None:
        self._of_rows("Mul", dst, src, tmp)

    def _of_rows(self, name: str, dst: Tile, src: Tile, tmp: Tile) -> None:
        self._require_type(ARITHMETIC, dst, src)
        self._check_rows(dst, src)
        work = tmp.data.ReinterpretCast(src.dtype)
        is_packed = dst.layout == "DN" and dst.is_static
        if 0 in src.valid:
            return
        if name == "Mul" or src.dtype not in REAL:
            self._block_by_block(name, dst, src, work)
        elif src.dtype is float32 and is_packed and src.is_whole and src.valid in _BY_BLOCKS:
            self._by_block_reductions(name, dst, src, work)
        else:
            folded = src if src.valid[1] <= src.per_repeat else self._folded(name, src, tmp)
            self._reduce_repeats(_REDUCERS[name], Spread(dst.data, dst.pitch), folded)

    def _block_by_block(self, name: str, dst: Tile, src: Tile, work: LocalTensor) -> None:
        """Each row is gathered in one block, whose lanes the scalar unit then reduces."""
        core, (rows, cols), lanes = self.core, src.valid, src.per_block
        limits = np.iinfo(src.dtype.numpy) if name in ("Max", "Min") else None
        start = (
            int(name == "Mul") if limits is None else limits.min if name == "Max" else limits.max
        )
        for row in core.loop(rows):
            core.Duplicate(work, start, lanes)
            self._barrier()
            for block in core.loop(cols // lanes):
                core.Elementwise(name, (work, work, src.at(row, block * lanes)), (lanes,))
                self._barrier()
            if rest := cols % lanes:
                core.Elementwise(name, (work, work, src.at(row, cols - rest)), (rest,))
                self._barrier()
            self._flags("V_S")
            result, block_cells = cells(dst.at(row), (1, 1), 0), cells(work, (1, lanes), 0)
            step = _BlockReduction(self._name, result, partial(_of_lanes, name), [block_cells])
            step.passes = lanes
            core._emit(step)
            self._flags("S_V")

    def _by_block_reductions(self, name: str, dst: Tile, src: Tile, work: LocalTensor) -> None:
        """Shrinks the rows eightfold while that leaves a block of each, and else by half."""
        core, (rows, cols), source = self.core, src.valid, src.data
        self._start_in_normal_mode()
        while cols > 1:
            if cols == src.per_block or cols >= src.per_repeat:
                target = dst.data if cols == src.per_block else work
                repeats = rows * cols // src.per_repeat
                core.BlockReduce(_REDUCERS[name], target, source, repeats, src.per_repeat)
                cols //= BLOCKS_PER_REPEAT
            else:
                cols //= 2
                strides = BinaryRepeatParams(1, 2, 2, 8, 16, 16)
                extent = src.per_repeat, rows * cols // src.per_repeat, strides
                core.Elementwise(name, (work, work, work[src.per_block]), extent)
            if source is work:
                self._allow_overlap()
            self._barrier()
            source = work
        core._reset_mask()

    def _folded(self, name: str, src: Tile, tmp: Tile) -> Tile:
        """Combines the repeats of each row into one, in `tmp`. Sums go pairwise."""
        (rows, cols), width = src.valid, src.per_repeat
        whole, rest = divmod(cols, width)
        count = max(whole // 2, 1) if name == "Add" else 1
        if tmp.cols < (count * width if rows > 1 or whole == 1 else 0):
            problem = f"needs {count * width} columns in {tmp.name}, which has {tmp.cols}"
            self._refuse(problem, "give tmp the shape of the source")
        work = tmp.viewed(src.dtype, tmp.cols, (rows, width))

        def combine(target: Int, *sources: tuple[Tile, Int], lanes: int = width) -> None:
            places = (work, target), *sources
            self._map(name, *[tile.part(0, n * width, (rows, lanes)) for tile, n in places])
            self._barrier()

        if whole == 1:
            self._copy_blocks(work.data, src.data, width, rows, (work.cols, src.cols))
            self._barrier()
        for n in self.core.loop(min(count, whole // 2)):
            combine(n, (src, 2 * n), (src, 2 * n + 1))
        for n in self.core.loop(max(whole - 2 * count, 0)):
            combine(0, (work, 0), (src, 2 * count + n))
        if rest:
            combine(0, (work, 0), (src, whole), lanes=rest)
        while count > 1:
            count, odd = divmod(count, 2)
            for n in self.core.loop(count):
                combine(n, (work, 2 * n), (work, 2 * n + 1))
            if odd:
                combine(count - 1, (work, count - 1), (work, 2 * count))
        return work

    @operation
    def TCOLSUM(
        self, dst: Tile, src: Tile, tmp: Tile | None = None, is_binary: bool = False
    ) -> None:
        """Row after row, or if `is_binary` pairwise, in half as many rows of `tmp`."""
        (rows, cols), source = src.valid, src
        if tmp is None or not is_binary or rows < 2:
            self._of_columns("Add", dst, src)
            return
        self._check_columns(dst, src)
        pitch = tmp.cols * tmp.dtype.size // src.dtype.size
        self._expect(cols <= pitch, f"TCOLSUM needs {cols} columns in {tmp.name}, not {pitch}")
        while rows > 1:
            work = tmp.viewed(src.dtype, pitch, (rows // 2, cols))
            pairs = [Spread(source.at(n), 2 * source.cols) for n in (0, 1)]
            self._step("Add", work, *pairs)
            if rows % 2:
                self._step("Add", work.row(0), work, source.row(rows - 1))
            source, rows = work, rows // 2
        self._copy_blocks(dst.data, source.data, cols)
        self._barrier()

    @operation
    def TCOLMAX(self, dst: Tile, src: Tile) -> None:
        self._of_columns("Max", dst, src)

    @operation
    def TCOLMIN(self, dst: Tile, src: Tile) -> None:
        self._of_columns("Min", dst, src)

    @operation
    def TCOLPROD(self, dst: Tile, src: Tile) -> None:
        self._of_columns("Mul", dst, src)

    def _check_columns(self, dst: Tile, src: Tile) -> None:
        self._require_type(ARITHMETIC, dst, src)
        self._require_layout("ND", dst, src)
        self._expect_valid((dst.valid[0], src.valid[1]), dst)

    def _of_columns(self, name: str, dst: Tile, src: Tile) -> None:
        self._check_columns(dst, src)
        rows, cols = src.valid
        result = dst.part(0, 0, (1, cols))
        self._copy_blocks(dst.data, src.data, cols if rows else 0)
        self._barrier()
        for row in self.core.loop(rows - 1):
            self._step(name, result, result, src.row(row + 1))

    @operation
    def TPAIRREDUCESUM(self, dst: Tile, src: Tile) -> None:
        """`dst[r, c] = src[r, 2 * c] + src[r, 2 * c + 1]`, in the left half of `dst`."""
        self._require_alike(REAL, dst, src)
        rows, cols = dst.valid
        self._start_in_normal_mode(sets_mask=cols < src.per_repeat)
        for row in self.core.loop(rows):
            for col in range(0, cols - 1, src.per_repeat):
                lanes = min(cols - cols % 2 - col, src.per_repeat)
                self.core.PairReduceSum(dst.at(row, col // 2), src.at(row, col), 1, lanes)
                self._barrier()
        self.core._reset_mask()
