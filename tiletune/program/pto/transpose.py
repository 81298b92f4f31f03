"""TTRANS."""

from tiletune.ground.arith import align_up, ceil_div
from tiletune.program.index import Int
from tiletune.program.isa.trans5hd import LIST_LENGTH, TransDataTo5HDParams
from tiletune.program.pto.elementwise import ANY_TYPE
from tiletune.program.pto.formulas import cells, cells_of, same
from tiletune.program.pto.lowering import WORDS, Lowering, operation
from tiletune.program.pto.tiles import Tile


class Transposes(Lowering):
    @operation
    def TTRANS(self, dst: Tile, src: Tile, tmp: Tile) -> None:
        """Bands of 16 rows, or 32 of bytes, turn into `tmp`, which is then copied.

        If the rows of `dst` are not whole bands long, the scalar unit does it all.
        """
        self._require_type(ANY_TYPE, src)
        self._require_type([each for each in ANY_TYPE if each.size == src.dtype.size], dst)
        self._require_layout("ND", src)
        word, (rows, cols) = WORDS[src.dtype.size], src.valid
        src, band = src.as_type(word), max(LIST_LENGTH, src.per_block)
        target = dst.data.ReinterpretCast(word)
        if dst.pitch % band:
            self._scalar_loop(cells(target, src.valid, 1, dst.pitch), same, [cells_of(src)])
            return
        turned = tmp.viewed(word, align_up(rows, band), (cols, rows))
        bands, rest = divmod(rows, band)
        stripes = ceil_div(cols, src.per_block)
        for stripe in self.core.loop(stripes if bands else 0):
            strides = band // src.per_block, band * src.cols // src.per_block
            self._turn(turned, src, (0, stripe * src.per_block), band, bands, strides)
        if rest:
            self._turn(turned, src, (rows - rest, 0), rest, stripes, (turned.cols, 1))
            filler = turned.part(0, rows, (stripes * src.per_block, band - rest))
            self._leave_undefined(filler.valid_rows.region())
        self._barrier()
        self._copy_blocks(target, turned.data, rows, cols, (dst.pitch, turned.cols))

    def _turn(
        self,
        dst: Tile,
        src: Tile,
        corner: tuple[int, Int],
        rows: int,
        repeats: int,
        strides: tuple[int, int],
    ) -> None:
        """Each repeat turns a block of each row of a band. `strides` are in blocks, `dst` first."""
        (row, col), size = corner, src.dtype.size
        halves, per_row = range(2 if size == 1 else 1), 2 if size == 4 else 1
        dst_offsets = [
            n // per_row * dst.cols + n % per_row * dst.per_block for n in range(LIST_LENGTH)
        ]
        for upper in halves:  # of the band's rows
            # A band's missing rows may be anything, so the last one stands for them.
            numbers = [min(LIST_LENGTH * upper + n, rows - 1) for n in range(LIST_LENGTH)]
            sources = src.at(row, col).blocks([n * src.cols for n in numbers])
            for right in halves:  # of each block
                targets = dst.at(col + LIST_LENGTH * right, row).blocks(dst_offsets)
                moves = strides if repeats > 1 else (0, 0)
                params = TransDataTo5HDParams(repeats, *moves, bool(upper), bool(right))
                self.core.TransDataTo5HD(targets, sources, params)
