"""Powers. The vector pipe takes logarithms, and the scalar unit mends the special cases."""

import numpy as np

from tiletune.ground.dtypes import Array, float32
from tiletune.program.isa.scalar import Scalar
from tiletune.program.pto.elementwise import INTEGERS, Elementwise
from tiletune.program.pto.formulas import cells_of
from tiletune.program.pto.lowering import operation
from tiletune.program.pto.tiles import Tile


def _of_integers(base: Array, exponent: Array) -> Array:
    """In int32. A negative exponent gives 0, but for a base of 1 or -1."""
    base, exponent = base.astype(np.int32), exponent.astype(np.int32)
    power = np.power(base.astype(np.int64), np.abs(exponent.astype(np.int64)))
    return np.where((exponent < 0) & (np.abs(base) != 1), 0, power)


def _mended(plain: Array, of_size: Array, base: Array, exponent: Array) -> Array:
    """`of_size` is the power of the base without its sign."""
    is_whole = np.isfinite(exponent) & (exponent == np.trunc(exponent))
    signed = np.where((base < 0) & (exponent % 2 == 1), -of_size, of_size)
    cases = [exponent == 0, base == 0, (base == -1) & np.isinf(exponent), is_whole]
    return np.select(cases, [1, np.where(exponent > 0, 0, np.inf), 1, signed], plain)


class Powers(Elementwise):
    @operation
    def TPOW(self, dst: Tile, base: Tile, exponent: Tile, tmp: Tile) -> None:
        self._require_alike((*INTEGERS, float32), dst, base, exponent)
        self._power(dst, base, exponent, tmp)

    @operation
    def TPOWS(self, dst: Tile, base: Tile, exponent: Scalar, tmp: Tile) -> None:
        self._require_alike((*INTEGERS, float32), dst, base)
        self._power(dst, base, exponent, tmp)

    def _power(self, dst: Tile, base: Tile, exponent: Tile | Scalar, tmp: Tile) -> None:
        tiles, scalars = (
            ([base, exponent], []) if isinstance(exponent, Tile) else ([base], [exponent])
        )
        sources = [cells_of(each, dst.valid) for each in tiles]
        if dst.dtype is not float32:
            self._scalar_loop(cells_of(dst), _of_integers, sources, *scalars)
            return
        self._expect_valid(dst.valid, tmp)
        for target in dst, tmp:
            self._require_apart(target, *tiles)
        tmp = tmp.viewed(float32, tmp.cols, dst.valid)
        self._map("Abs", tmp, base)
        self._barrier()
        for target, source in (tmp, tmp), (dst, base):
            self._step("Ln", target, source)
            if isinstance(exponent, Tile):
                self._step("Mul", target, target, exponent)
            else:
                self._step("Muls", target, target, scalar=exponent)
            self._map("Exp", target, target)
        self._scalar_loop(
            cells_of(dst), _mended, [cells_of(dst), cells_of(tmp), *sources], *scalars
        )
