"""Views of tiles, and copies between them."""

import numpy as np

from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Refusal
from tiletune.program.index import Int
from tiletune.program.pto.elementwise import ANY_TYPE, INTEGERS
from tiletune.program.pto.expand import Expansions
from tiletune.program.pto.formulas import ScalarFormula, VectorFormula, cells_of, same
from tiletune.program.pto.lowering import WORDS, operation
from tiletune.program.pto.tiles import Tile, sized
from tiletune.program.steps import Data, Machine
from tiletune.program.tensors import LocalTensor


class _Joining(VectorFormula):
    """Its sources are the old row, the two rows to join, and the bytes to take of each."""

    def execute(self, machine: Machine) -> None:
        old, first, second, *sizes = (machine.read(x, dtype.numpy) for x, dtype in self.sources)
        if any(each.undefined is not None for each in sizes):
            machine.fault(Code.UNINITIALIZED, "TCONCAT is given an undefined length")
        left, right = (each.values.astype(np.int64) // each.values.itemsize for each in sizes)
        place = np.arange(old.values.shape[-2])[:, None]
        choices = [place < left, place < left + right]

        def joined(kept: Array, *rows: Array) -> Array:
            taken = []
            for row, index in zip(rows, (place + 0 * left, place - left), strict=True):
                outer = np.broadcast_shapes(row.shape[:-2], index.shape[:-2])
                row, index = (np.broadcast_to(x, (*outer, *x.shape[-2:])) for x in (row, index))
                taken.append(np.take_along_axis(row, index.clip(0, row.shape[-2] - 1), -2))
            return np.select(choices, taken, kept)

        parts = old, first, second
        flags = [np.zeros(x.values.shape, bool) if x[1] is None else x[1] != 0 for x in parts]
        machine.write(self.writes[0], Data(joined(*[x.values for x in parts]), joined(*flags)))


class Moves(Expansions):
    def TRESHAPE(self, dst: Tile, src: Tile) -> Tile:
        """Binds `dst` to the bytes of `src`."""
        return self.TASSIGN(dst, src.data)

    def TSUBVIEW(self, dst: Tile, src: Tile, row: Int, col: Int) -> Tile:
        """Binds `dst` to an element of `src`. It keeps its own pitch."""
        return self.TASSIGN(dst, src.at(row, col))

    @operation
    def TMOV(self, dst: Tile, src: Tile) -> None:
        """What is valid in both, in whole blocks. It changes no layout."""
        if dst.dtype.size != src.dtype.size:
            self._refuse(f"converts nothing, but has {dst.dtype} and {src.dtype}", "use TCVT")
        rows, cols = map(min, dst.valid, src.valid)
        if dst.layout == src.layout == "ND":
            self._copy_rows(dst, src, (rows, cols))
        elif dst.cols == src.cols == cols and (rows == dst.rows or cols == 1):
            self._copy_blocks(dst.data, src.data, rows * cols)
        else:
            raise Refusal(Code.UNSUPPORTED_CALL, "TMOV of part of a tile that is not row-major")

    @operation
    def TEXTRACT(self, dst: Tile, src: Tile, row: int = 0, col: int = 0) -> None:
        """The valid region of `dst`, from (`row`, `col`) of `src`. That may go from ND to NZ."""
        self._check_window(src, row, col, dst)
        if (dst.layout, src.layout) == ("NZ", "ND"):
            self._copy_to_stripes(dst, src.part(row, col, dst.valid), col % src.per_block == 0)
        else:
            self._copy_window(dst, src.part(row, col, dst.valid), dst.is_static)

    @operation
    def TINSERT(self, dst: Tile, src: Tile, row: int = 0, col: int = 0) -> None:
        """The valid region of `src`, to (`row`, `col`) of `dst`."""
        self._check_window(dst, row, col, src)
        self._copy_window(dst.part(row, col, src.valid), src, src.is_static)

    def _check_window(self, whole: Tile, row: int, col: int, window: Tile) -> None:
        self._require_type(ANY_TYPE, whole, window)
        rows, cols = window.valid
        if not (0 <= row <= whole.rows - rows and 0 <= col <= whole.cols - cols):
            place = f"{sized(window.valid)} at ({row}, {col})"
            self._refuse(f"of {place} leaves {whole.name}, which is {whole.rows} x {whole.cols}")

    def _copy_window(self, dst: Tile, src: Tile, is_static: bool) -> None:
        """Whole blocks by one copy, and the rest of each row by another."""
        self._require_layout("NZ" if src.layout == "NZ" else "ND", dst, src)
        rows, cols = dst.valid
        if is_static and dst.valid == (1, 1):
            self._scalar_loop(cells_of(dst), same, [cells_of(src)])
            return
        edge = cols - cols % dst.per_block
        if dst.layout == "NZ":
            pitches = dst.rows * dst.per_block, src.rows * src.per_block
            self._copy_blocks(
                dst.data, src.data, rows * dst.per_block, edge // dst.per_block, pitches
            )
        elif dst.cols == src.cols == cols:
            self._copy_blocks(dst.data, src.data, rows * cols)
        else:
            self._copy_blocks(dst.data, src.data, edge, rows, (dst.cols, src.cols))
        rest = rows, cols - edge
        self._copy_exactly(dst.part(0, edge, rest), src.part(0, edge, rest), rest)

    def _copy_to_stripes(self, dst: Tile, src: Tile, is_aligned: bool) -> None:
        rows, cols = dst.valid
        is_scalar = not is_aligned or dst.valid == (1, 1)
        self._flags(*["V_S"] * is_scalar)
        for col in range(0, cols, dst.per_block):
            stripe = rows, min(cols - col, dst.per_block)
            target, source = dst.part(0, col, stripe), src.part(0, col, stripe)
            if is_scalar:
                self.core._emit(
                    ScalarFormula(self._name, cells_of(target), same, [cells_of(source)])
                )
                continue
            self._copy_exactly(target, source, stripe)
            if cols * dst.dtype.size % 2:  # an odd number of bytes goes through half
                scratch = LocalTensor(self._own_scratch(), dst.dtype)
                self.core._use_scratch(
                    self._name, scratch, min(64 * rows, scratch.memory.size_bytes)
                )
                self._barrier()
        self._flags(*["S_V"] * is_scalar)

    @operation
    def TCONCAT(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        """Side by side. If `src0` ends within a block, the scalar unit copies `src1`."""
        self._require_type(ANY_TYPE, dst, src0, src1)
        self._require_layout("ND", dst, src0, src1)
        rows, left, right = dst.valid[0], src0.valid[1], src1.valid[1]
        if left + right > dst.cols:
            self._refuse(f"puts {left} + {right} columns into the {dst.cols} of {dst.name}")
        for each in src0, src1:
            self._expect_valid((rows, each.valid[1]), each)
        self._copy_rows(dst, src0, (rows, left))
        target = dst.part(0, left, (rows, right))
        if left % dst.per_block:
            self._flags("V_S", "MTE2_S")
            sources = [cells_of(src1, target.valid)]
            self.core._emit(ScalarFormula(self._name, cells_of(target), same, sources))
        else:
            self._copy_rows(target, src1, target.valid)

    @operation
    def TCONCAT_BY_LENGTHS(
        self,
        dst: Tile,
        src0: Tile,
        src1: Tile,
        lengths0: Tile,
        lengths1: Tile,
        total: Tile | None = None,
    ) -> None:
        """TCONCAT with a length for each row, in elements times the size of its own type."""
        self._require_type(ANY_TYPE, dst, src0, src1)
        self._require_type(INTEGERS, lengths0, lengths1, *[total] if total else [])
        self._require_layout("ND", dst, src0, src1)
        (rows, cols), unit = dst.valid, lengths0.dtype.size
        lengths = [cells_of(each, (rows, 1)) for each in (lengths0, lengths1)]

        def added(*both: Array) -> Array:
            return np.asarray(np.minimum(both[0] // unit + both[1] // unit, cols) * unit)

        self._flags("MTE2_S")
        if total:
            self.core._emit(ScalarFormula(self._name, cells_of(total, (rows, 1)), added, lengths))
        else:
            for row in self.core.loop(rows):
                self.core.GetValue(lengths0.at(row))
                self.core.GetValue(lengths1.at(row))
        self._flags("S_V")
        word = WORDS[dst.dtype.size]
        tiles = [cells_of(x.as_type(word), (rows, min(cols, x.cols))) for x in (dst, src0, src1)]
        self._emit_unaligned(_Joining("TCONCAT", tiles[0], same, [*tiles, *lengths]))
