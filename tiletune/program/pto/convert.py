"""Conversions, alone and with arithmetic."""

from collections.abc import Sequence

from tiletune.ground.arith import UINT8, align_up
from tiletune.ground.dtypes import float16, float32, int4, int8, int16, int32, int64, uint8
from tiletune.program.isa.cast import MODES, Conversion, modes_of
from tiletune.program.isa.lanes import Extent
from tiletune.program.isa.scalar import Scalar
from tiletune.program.pto.expand import Expansions
from tiletune.program.pto.formulas import VectorFormula, cells_of, same
from tiletune.program.pto.lowering import operation
from tiletune.program.pto.tiles import Tile
from tiletune.program.tensors import LocalTensor

_THROUGH_INT32 = {(float32, int16), (float16, int16), (float16, int8)}  # where they have a tmp
_WRAPPING = {*_THROUGH_INT32, (float16, uint8), (int32, int16), (int64, int32)}
_HEADROOM = 2.0**17  # by which TADDDEQRELU shrinks a sum while it scales it


class Conversions(Expansions):
    @operation
    def TCVT(
        self,
        dst: Tile,
        src: Tile,
        mode: str = "NONE",
        *,
        saturate: bool | None = None,
        tmp: Tile | None = None,
    ) -> None:
        """As Cast, but narrow integer results wrap unless told, and every mode has a meaning."""
        pair, mode = (src.dtype, dst.dtype), mode.removeprefix("CAST_")
        if mode not in MODES:
            raise ValueError(f"unknown rounding mode {mode!r}; expected one of {', '.join(MODES)}")
        if not (modes := modes_of(*pair)):
            self._refuse(f"does nothing from {src.dtype} to {dst.dtype}", "convert in two steps")
        self._expect_valid(dst.valid, src)
        if int4 in pair:
            self._cast_nibbles(dst, src, mode if mode in modes else "NONE")
            return
        if mode == "NONE" or mode not in modes:
            is_cut = src.dtype.is_float and not dst.dtype.is_float
            mode = "TRUNC" if is_cut else "RINT" if src.dtype in (float32, int64) else modes[0]
        if saturate is None:
            wraps = pair in _WRAPPING
        else:
            wraps = not saturate and (pair in _WRAPPING or (bool(tmp) and not dst.dtype.is_float))
        if tmp and wraps and pair in _THROUGH_INT32:
            self._wrap_through(tmp.data.ReinterpretCast(int32), dst, src, mode)
            return
        if pair == (int32, float16):
            self.core.SetDeqScale(1)
            self._barrier()
        self._sweep(
            (dst, src),
            dst.valid,
            lambda operands, extent: self._cast(operands, extent, mode, wraps),
            by_rows=True,
        )

    def _cast(
        self, operands: Sequence[LocalTensor], extent: Extent, mode: str, wraps: bool
    ) -> None:
        dst, src = operands
        conversion = Conversion(src.dtype, dst.dtype, mode, self.core._lanes(operands, extent), 1.0)
        conversion.wraps = wraps
        self.core._emit_vector(conversion)

    def _cast_nibbles(self, dst: Tile, src: Tile, mode: str) -> None:
        """A row of int4 has a byte for each column, and is packed into the first half of those."""
        for row in self.core.loop(dst.valid[0]):
            self.core.Cast(dst.at(row), src.at(row), mode, dst.valid[1])

    def _wrap_through(self, wide: LocalTensor, dst: Tile, src: Tile, mode: str) -> None:
        """Saturates to int32 first, a piece at a time."""
        (rows, cols), piece = dst.valid, 64 * (UINT8.high if src.dtype is float32 else 1)
        for row in self.core.loop(rows):
            for col in range(0, cols, piece):
                count = (min(cols - col, piece),)
                self._cast((wide, src.at(row, col)), count, mode, wraps=False)
                self._barrier()
                self._cast((dst.at(row, col), wide), count, "NONE", wraps=True)
                self._barrier()

    def _fused(self, name: str, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._require_type((float32, float16, int16), src0, src1)
        self._require_type((float16 if src0.dtype is float32 else int8,), dst)
        self._require_layout("ND", dst, src0, src1)
        self._expect_valid(dst.valid, src0, src1)
        self._sweep(
            (dst, src0, src1),
            dst.valid,
            lambda operands, extent: self.core.FusedCast(name, *operands, *extent),
            by_rows=True,
        )

    @operation
    def TADDRELUCONV(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._fused("AddReluCast", dst, src0, src1)

    @operation
    def TSUBRELUCONV(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._fused("SubReluCast", dst, src0, src1)

    @operation
    def TADDDEQRELU(self, dst: Tile, src0: Tile, src1: Tile, scale: Scalar, tmp: Tile) -> None:
        """`max((src0 + src1) * scale, 0)` as half. It works in both sources."""
        self._require_type((float16,), dst)
        self._require_type((int32,), src0, src1, tmp)
        self._expect_valid(dst.valid, src0, src1)
        total = tmp.part(0, 0, dst.valid)
        scaled, result, zeros = (x.viewed(float32, x.cols, dst.valid) for x in (src0, src1, tmp))
        self._map("Add", total, src0, src1)
        self._barrier()
        self.TCVT(scaled, total)
        self._barrier()
        for factor in 1 / _HEADROOM, scale, _HEADROOM:
            self._step("Muls", scaled, scaled, scalar=factor)
        self._step("Duplicate", zeros, scalar=0)
        self._step("Max", result, scaled, zeros)
        self.TCVT(dst, result)
        self._barrier()

    @operation
    def TQUANT(
        self, dst: Tile, src: Tile, scale: Tile, tmp: Tile, offset: Tile | None = None
    ) -> None:
        """`src * scale` as int8, or with `offset` added as uint8. It works in `src`."""
        self._require_type((float32,), src)
        self._require_type((int8 if offset is None else uint8,), dst)
        for name, column in ("Mul", scale), ("Add", offset):
            if column is not None:
                self._with_column(name, src, src, column, tmp)
                self._barrier()
        whole = tmp.viewed(int32, src.cols, src.valid)
        halves = src.viewed(float16, align_up(src.cols, 16), src.valid)
        for target, source in (whole, src), (halves, whole), (dst, halves):
            self.TCVT(target, source, "RINT", saturate=True)
            self._barrier()

    @operation
    def TDEQUANT(self, dst: Tile, src: Tile, scale: Tile, offset: Tile) -> None:
        """`(src - offset) * scale`, with an offset and a scale for each row."""
        self._require_type((float32,), dst, scale, offset)
        self._require_type((int8, int16), src)
        self._require_layout("ND", dst, src)
        self._expect_valid(dst.valid, src)
        core, sources = self.core, [cells_of(src, dst.valid)]
        core._emit(VectorFormula("Cast", cells_of(dst), same, sources, steps=3 - src.dtype.size))
        self._barrier()
        for n in core.loop(dst.valid[0]):
            self._flags("V_S")
            shift, factor = (core.GetValue(each.at(n)) for each in (offset, scale))
            self._flags("S_V")
            self._step("Adds", dst.row(n), dst.row(n), scalar=-shift)
            self._step("Muls", dst.row(n), dst.row(n), scalar=factor)
