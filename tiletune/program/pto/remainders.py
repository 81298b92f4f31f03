"""Remainders, which the chip works out from a rounded quotient, row by row."""

import numpy as np

from tiletune.ground.arith import ceil_div
from tiletune.ground.dtypes import Array, float32, int32
from tiletune.program.isa.scalar import Scalar
from tiletune.program.pto.formulas import VectorFormula, cells_of
from tiletune.program.pto.lowering import Lowering, operation
from tiletune.program.pto.tiles import Tile

_SIGN_STEPS, _INTEGER_STEPS = 4, 14  # vector instructions


def _with_sign_of(rest: Array, divisor: Array, /) -> Array:
    return np.where(rest.astype(np.float32) * divisor < 0, rest + divisor, rest)


def _of_integers(dividend: Array, divisor: Array, /) -> Array:
    """They pass through floats, so it is exact only below 2 ** 24."""
    a, b = dividend.astype(np.float32), divisor.astype(np.float32)
    quotient = np.floor(np.nan_to_num(a / b)).clip(-(2**31), 2**31 - 128).astype(np.int32)
    return _with_sign_of(a.astype(np.int32) - quotient * b.astype(np.int32), divisor)


class Remainders(Lowering):
    def _rest(self, dst: Tile, src: Tile, divisor: Tile | Scalar, work: Tile, mode: str) -> None:
        """One row of `src - round(src / divisor) * divisor`, with the quotient in `work`."""
        if isinstance(divisor, Tile):
            self._step("Div", work, src, divisor)
        else:
            self._step("Duplicate", work, scalar=divisor)
            self._step("Div", work, src, work)
        self.core.Cast(work.data, work.data, mode, dst.valid[1])
        self._barrier()
        if isinstance(divisor, Tile):
            self._step("Mul", dst, work, divisor)
        else:
            self._step("Muls", dst, work, scalar=divisor)
        self._step("Sub", dst, src, dst)

    @operation
    def TFMOD(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        """With the sign of `src0`."""
        self._require_alike((float32,), dst, src0, src1)
        for n in self.core.loop(dst.valid[0]):
            self._rest(dst.row(n), src0.row(n), src1.row(n), dst.row(n), "TRUNC")

    @operation
    def TFMODS(self, dst: Tile, src: Tile, scalar: Scalar) -> None:
        self._require_alike((float32,), dst, src)
        for n in self.core.loop(dst.valid[0]):
            self._rest(dst.row(n), src.row(n), scalar, dst.row(n), "TRUNC")

    @operation
    def TREM(self, dst: Tile, src0: Tile, src1: Tile, tmp: Tile) -> None:
        """With the sign of `src1`. One of int32 is left as floats."""
        self._require_alike((float32, int32), dst, src0, src1)
        self._remainder(dst, src0, src1, tmp)

    @operation
    def TREMS(self, dst: Tile, src: Tile, scalar: Scalar, tmp: Tile) -> None:
        self._require_alike((float32, int32), dst, src)
        self._remainder(dst, src, scalar, tmp)

    def _remainder(self, dst: Tile, src: Tile, divisor: Tile | Scalar, tmp: Tile) -> None:
        core, (rows, cols) = self.core, dst.valid
        work = tmp.viewed(dst.dtype, dst.cols, (1, cols))
        for n in core.loop(rows):
            row = dst.row(n)
            by = divisor.part(n, 0, row.valid) if isinstance(divisor, Tile) else divisor
            others, scalars = ([cells_of(by)], []) if isinstance(by, Tile) else ([], [by])
            if dst.dtype is float32:
                self._rest(row, src.row(n), by, work, "FLOOR")
                function, first, steps = _with_sign_of, row, _SIGN_STEPS
            else:
                function, first, steps = _of_integers, src.row(n), _INTEGER_STEPS
            sources = [cells_of(first, row.valid), *others]
            core._emit(
                VectorFormula(self._name, cells_of(row), function, sources, scalars, steps=steps)
            )
            core._use_scratch(self._name, work.data, 4 * cols)
            if isinstance(by, Tile):  # the bits of a comparison follow the row
                core._use_scratch(self._name, work.data[dst.cols], 8 * ceil_div(cols, 64))
                if dst.dtype is int32:
                    core.Cast(by.data.ReinterpretCast(float32), by.data, "NONE", cols)
            self._barrier()
        core._reset_mask()
        core._spoil_compare_register()
