"""Spreading a value along each row, or a row down the columns, alone or into arithmetic."""

from tiletune.ground.arith import UINT8, ceil_div
from tiletune.ground.dtypes import bool_, uint16, uint32
from tiletune.program.isa.lanes import BLOCKS_PER_REPEAT
from tiletune.program.isa.operations import OPERATIONS, REAL
from tiletune.program.isa.select import RESERVED_ADDRESS
from tiletune.program.memory import Buffer
from tiletune.program.pto.elementwise import ANY_TYPE, Elementwise
from tiletune.program.pto.lowering import WORDS, Spread, operation
from tiletune.program.pto.tiles import Tile, sized
from tiletune.program.tensors import LocalTensor

MAX_BRCB_REPEATS = 254  # one more would leave a 16-bit source off its 32 B boundary
_ROWS_AT_ONCE = 240  # of a tile that has more than an instruction has repeats
OWN_SCRATCH, _SCRATCH_BYTES = "PTO's own scratch", 8 * 1024


class Expansions(Elementwise):
    @operation
    def TROWEXPAND(self, dst: Tile, src: Tile) -> None:
        """`dst[r, c] = src[r, 0]` on the valid region."""
        self._require_type((*ANY_TYPE, bool_), dst, src)
        self._require_layout("ND", dst)
        is_packed = src.is_whole and (src.rows, src.cols) == (
            (1, dst.rows) if src.layout == "ND" else (dst.rows, 1)
        )
        if dst.dtype.size > 1 and is_packed and dst.is_whole and dst.cols == dst.per_block:
            self._broadcast_blocks(dst, src)
        else:
            self._expect_valid((dst.valid[0], src.valid[1]), src)
            self._duplicate_rows(dst, src)

    def _broadcast_blocks(self, dst: Tile, src: Tile) -> None:
        repeats = dst.rows // BLOCKS_PER_REPEAT
        for done in range(0, repeats, MAX_BRCB_REPEATS):
            row = done * BLOCKS_PER_REPEAT
            self.core.Brcb(dst.at(row), src.data[row], min(repeats - done, MAX_BRCB_REPEATS))

    def _duplicate_rows(self, dst: Tile, src: Tile) -> None:
        core, (rows, cols), size = self.core, dst.valid, dst.dtype.size
        word = uint32 if size == 4 else uint16
        for row in core.loop(rows):
            self._flags("V_S")
            value = core.GetValue(src.at(row).ReinterpretCast(WORDS[size]))
            if size == 1:  # bytes are filled in pairs, so an odd row gets one too many
                value = value * 0x0101
            self._flags("S_V")
            core.Duplicate(
                dst.at(row).ReinterpretCast(word), value, ceil_div(cols * size, word.size)
            )

    @operation
    def TCOLEXPAND(self, dst: Tile, src: Tile) -> None:
        """`dst[r, c] = src[0, c]`, in whole blocks."""
        self._require_type(ANY_TYPE, dst, src)
        self._require_layout("ND", dst, src)
        self._copy_rows(dst, Spread(src.data, 0), dst.valid)

    def _own_scratch(self) -> Buffer:
        """The UB's top 8 KiB, whatever else the kernel has there."""
        return self.core._shared_buffer(OWN_SCRATCH, RESERVED_ADDRESS, _SCRATCH_BYTES)

    def _with_column(self, name: str, dst: Tile, src0: Tile, src1: Tile, tmp: Tile | None) -> None:
        """One source has the valid region of `dst`. The other has a value or a block for each row.

        Values are first spread to blocks in `tmp`, or without one at the top of the UB.
        """
        self._require_type(OPERATIONS[name].dtypes, dst, src0, src1)
        is_first = src0.valid == dst.valid and (src1.valid != dst.valid or src0.pitch >= src1.pitch)
        order = 1 if is_first else -1
        (full, column), (rows, cols) = (src0, src1)[::order], dst.valid
        self._require_layout("ND", dst, full)
        self._expect_valid(dst.valid, full)
        if tmp is None and column.layout == "ND":
            message = f"{self._name} takes one 32 B block of {column.name} for each row, but it "
            message += f"is {column.rows} x {column.cols} with {sized(column.valid)} valid"
            is_block = column.valid == (rows, dst.per_block) and column.cols == dst.per_block
            self._expect(is_block, message, "pass a column-major tile of one column")
            self._map(name, dst, *(full, Spread(column.data, dst.per_block, True))[::order])
            return
        self._expect_valid((rows, 1), column)
        blocks = LocalTensor(self._own_scratch(), dst.dtype) if tmp is None else tmp.data
        spread = Spread(blocks.ReinterpretCast(dst.dtype), dst.per_block, is_block=True)
        self._start_in_normal_mode()
        height = rows if rows <= UINT8.high else _ROWS_AT_ONCE
        for row in range(0, rows, height or 1):
            valid = min(rows - row, height), cols
            self.core.Brcb(spread.data, column.data[row], ceil_div(valid[0], BLOCKS_PER_REPEAT))
            self._barrier()
            self._map(name, dst.part(row, 0, valid), *(full.part(row, 0, valid), spread)[::order])
            if row + height < rows:
                self._barrier()

    def _with_row(self, name: str, dst: Tile, src0: Tile, src1: Tile) -> None:
        """One source has the valid region of `dst`. The first row of the other serves all rows."""
        self._require_type(OPERATIONS[name].dtypes, dst, src0, src1)
        self._require_layout("ND", dst)
        order = 1 if src0.valid == dst.valid else -1
        full, row = (src0, src1)[::order]
        self._expect_valid(dst.valid, full)
        self._map(name, dst, *(full, Spread(row.data, 0))[::order], by_count=not dst.is_whole)

    def _then_exp(self, dst: Tile) -> None:
        self._barrier()
        self._map("Exp", dst, dst)

    @operation
    def TROWEXPANDADD(self, dst: Tile, src0: Tile, src1: Tile, tmp: Tile | None = None) -> None:
        self._with_column("Add", dst, src0, src1, tmp)

    @operation
    def TROWEXPANDSUB(self, dst: Tile, src0: Tile, src1: Tile, tmp: Tile | None = None) -> None:
        self._with_column("Sub", dst, src0, src1, tmp)

    @operation
    def TROWEXPANDMUL(self, dst: Tile, src0: Tile, src1: Tile, tmp: Tile | None = None) -> None:
        self._with_column("Mul", dst, src0, src1, tmp)

    @operation
    def TROWEXPANDDIV(self, dst: Tile, src0: Tile, src1: Tile, tmp: Tile | None = None) -> None:
        self._with_column("Div", dst, src0, src1, tmp)

    @operation
    def TROWEXPANDMAX(self, dst: Tile, src0: Tile, src1: Tile, tmp: Tile | None = None) -> None:
        self._with_column("Max", dst, src0, src1, tmp)

    @operation
    def TROWEXPANDMIN(self, dst: Tile, src0: Tile, src1: Tile, tmp: Tile | None = None) -> None:
        self._with_column("Min", dst, src0, src1, tmp)

    @operation
    def TROWEXPANDEXPDIF(self, dst: Tile, src0: Tile, src1: Tile, tmp: Tile | None = None) -> None:
        self._require_type(REAL, dst)
        self._with_column("Sub", dst, src0, src1, tmp)
        self._then_exp(dst)

    @operation
    def TCOLEXPANDADD(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._with_row("Add", dst, src0, src1)

    @operation
    def TCOLEXPANDSUB(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._with_row("Sub", dst, src0, src1)

    @operation
    def TCOLEXPANDMUL(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._with_row("Mul", dst, src0, src1)

    @operation
    def TCOLEXPANDDIV(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._with_row("Div", dst, src0, src1)

    @operation
    def TCOLEXPANDMAX(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._with_row("Max", dst, src0, src1)

    @operation
    def TCOLEXPANDMIN(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._with_row("Min", dst, src0, src1)

    @operation
    def TCOLEXPANDEXPDIF(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._require_type(REAL, dst)
        self._with_row("Sub", dst, src0, src1)
        self._then_exp(dst)
