"""Padding, counting and triangles."""

import numpy as np

from tiletune.ground.arith import align_up
from tiletune.ground.dtypes import Array
from tiletune.program.isa.masks import leading_lanes
from tiletune.program.isa.operations import REAL, WHOLE
from tiletune.program.isa.scalar import Scalar
from tiletune.program.pto.elementwise import ANY_TYPE, Elementwise
from tiletune.program.pto.formulas import ScalarFormula, VectorFormula, cells_of, same
from tiletune.program.pto.lowering import operation
from tiletune.program.pto.tiles import Tile

_COUNTING_SCRATCH_BYTES = {4: 768, 2: 1792}  # by the size of an element
_COUNTING_STEPS = 14


class Fills(Elementwise):
    @operation
    def TFILLPAD(self, dst: Tile, src: Tile) -> None:
        """Copies the valid region of `src`, and fills the other columns and valid rows of `dst`.

        A `src` with the same `pad` is trusted to have it already, up to the end of each block.
        """
        if (dst.rows, dst.cols) != (src.rows, src.cols):
            self._refuse("needs tiles of one shape", "use TFILLPAD_EXPAND for a larger destination")
        self.TFILLPAD_EXPAND(dst, src)

    @operation
    def TFILLPAD_EXPAND(self, dst: Tile, src: Tile) -> None:
        self._check_padding(dst, src)
        rows, cols = src.valid
        self._copy_exactly(dst, src, (rows, align_up(cols, src.per_block)))
        self._pad(dst, src)

    @operation
    def TFILLPAD_INPLACE(self, dst: Tile, src: Tile) -> None:
        """It copies nothing, so both tiles should be at one address."""
        self._check_padding(dst, src)
        self._pad(dst, src)

    def _check_padding(self, dst: Tile, src: Tile) -> None:
        self._require_type(ANY_TYPE, dst)
        self._require_layout("ND", dst, src)
        if dst.pad is None:
            self._refuse(f"has no value to fill {dst.name} with", "give its type a PadValue")
        if dst.rows < src.rows or dst.cols < src.cols or dst.dtype.size != src.dtype.size:
            self._refuse(f"needs {dst.name} to be no smaller than {src.name}, in like elements")

    def _pad(self, dst: Tile, src: Tile) -> None:
        assert dst.pad is not None
        (rows, cols), pad = src.valid, dst.pad
        edge = align_up(cols, dst.per_block)
        if src.pad != pad and cols < edge:
            rest = cells_of(dst.part(0, cols, (rows, edge - cols)))
            if dst.dtype.size == 1:
                self._scalar_loop(rest, same, [], pad)
            else:
                self._emit_unaligned(VectorFormula("Duplicate", rest, same, [], [pad]))
        self._barrier()
        self._fill(dst.part(0, edge, (rows, dst.cols - edge)), pad)
        self._fill(dst.part(rows, 0, (dst.valid[0] - rows, dst.cols)), pad)
        self.core._reset_mask()

    @operation
    def TCI(
        self, dst: Tile, start: Scalar, tmp: Tile | None = None, *, descending: bool = False
    ) -> None:
        """Counts from `start`, on the scalar unit and with no flags.

        With `tmp` the vector pipe does it. Descending then gives `-start`, `-start - 1` and so on.
        """
        self._require_type((*WHOLE, *REAL) if tmp is None else WHOLE, dst)
        if dst.rows > 1:
            self._refuse(f"needs a tile of one row, but {dst.name} has {dst.rows}")
        core, cols, sign = self.core, dst.valid[1], -1 if descending else 1

        def counted(first: Array) -> Array:
            numbers = np.arange(cols)[:, None]
            return np.asarray(first + sign * numbers if tmp is None else sign * (first + numbers))

        if tmp is None:
            core._emit(ScalarFormula(self._name, cells_of(dst), counted, [], [start]))
            return
        for _ in core.loop(_COUNTING_STEPS):
            core.Duplicate(tmp.data.ReinterpretCast(dst.dtype), 0, dst.per_block)
            self._barrier()
        core._use_scratch(self._name, tmp.data, _COUNTING_SCRATCH_BYTES[dst.dtype.size])
        core._emit(VectorFormula(self._name, cells_of(dst), counted, [], [start]))
        self._leave_mask_of_counting(dst, descending)

    def _leave_mask_of_counting(self, dst: Tile, descending: bool) -> None:
        """TCI with a tmp is the one operation that does not put the mask back."""
        core, cols = self.core, dst.valid[1]
        is_short = cols < dst.per_repeat
        if is_short or not descending or dst.dtype.size == 2:
            self._barrier()
        if is_short or (descending and dst.dtype.size == 4):
            core._set_counter_mode(True)
            core._set_mask((cols, 0))
        elif cols % dst.per_repeat and not descending:
            core._set_mask(leading_lanes(cols % dst.per_repeat))

    @operation
    def TTRI(self, dst: Tile, diagonal: int, *, upper: bool = False) -> None:
        """1 where `col - row <= diagonal`, or if `upper` where it is `>=`. Elsewhere 0."""
        self._require_type((*WHOLE, *REAL), dst)
        self._require_layout("ND", dst)
        rows, cols = dst.valid
        for row in range(rows):
            self._step("Duplicate", dst.row(row), scalar=int(upper))
            left = min(row + diagonal + (not upper), cols)
            if left > 0:
                self._step("Duplicate", dst.part(row, 0, (1, left)), scalar=int(not upper))
