"""Element-wise arithmetic and logic."""

from collections.abc import Sequence

import numpy as np

from tiletune.ground.dtypes import Array, DType, bfloat16, float16, float32, int8, int64, uint8
from tiletune.program.isa.operations import ARITHMETIC, MOVABLE, OPERATIONS, REAL, WHOLE
from tiletune.program.isa.scalar import Scalar
from tiletune.program.isa.undefined import are_same
from tiletune.program.pto.formulas import Function, VectorFormula, cells_of
from tiletune.program.pto.lowering import Lowering, Spread, operation
from tiletune.program.pto.tiles import Tile, sized

INTEGERS = (int8, uint8, *WHOLE)
ANY_TYPE = (int8, uint8, *MOVABLE)


def _quotient(dividend: Array, divisor: Array) -> Array:
    """As C divides integers."""
    return np.asarray(np.trunc(np.nan_to_num(dividend / divisor, posinf=0, neginf=0)), np.int64)


def start_together(first: Tile, second: Tile) -> bool:
    return are_same(first.data.region(1), second.data.region(1))


class Elementwise(Lowering):
    def _plain(
        self,
        name: str,
        dst: Tile,
        *sources: Tile,
        scalar: Scalar | None = None,
        allowed: Sequence[DType] = (),
    ) -> None:
        """An operation that is one instruction, with the types of that unless told."""
        self._require_alike(allowed or OPERATIONS[name].dtypes, dst, *sources)
        self._map(name, dst, *sources, scalar=scalar)

    def _require_same_valid(self, dst: Tile, src: Tile) -> None:
        if dst.valid != src.valid:
            regions = f"{dst.name} has {sized(dst.valid)} valid, and {src.name} {sized(src.valid)}"
            self._refuse(f"does nothing, since {regions}")

    def _require_apart(self, dst: Tile, *others: Tile) -> None:
        for other in others:
            if start_together(dst, other):
                problem = f"overwrites {other.name} before it has read it"
                self._refuse(problem, "give the destination and any tmp their own bytes")

    @operation
    def TADD(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._plain("Add", dst, src0, src1)

    @operation
    def TSUB(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._plain("Sub", dst, src0, src1)

    @operation
    def TMUL(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._plain("Mul", dst, src0, src1)

    @operation
    def TDIV(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._plain("Div", dst, src0, src1)

    @operation
    def TMAX(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._plain("Max", dst, src0, src1)

    @operation
    def TMIN(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._plain("Min", dst, src0, src1)

    @operation
    def TSUBRELU(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._plain("SubRelu", dst, src0, src1, allowed=REAL)

    @operation
    def TMULADDDST(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        """`dst += src0 * src1`."""
        self._plain("MulAddDst", dst, src0, src1)

    @operation
    def TFUSEDMULADD(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        """`dst = src0 * dst + src1`."""
        self._plain("FusedMulAdd", dst, src0, src1)

    @operation
    def TFUSEDMULADDRELU(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._plain("FusedMulAddRelu", dst, src0, src1)

    @operation
    def TABS(self, dst: Tile, src: Tile) -> None:
        self._plain("Abs", dst, src)

    @operation
    def TEXP(self, dst: Tile, src: Tile) -> None:
        self._plain("Exp", dst, src)

    @operation
    def TLOG(self, dst: Tile, src: Tile) -> None:
        self._plain("Ln", dst, src)

    @operation
    def TSQRT(self, dst: Tile, src: Tile) -> None:
        self._plain("Sqrt", dst, src)

    @operation
    def TRELU(self, dst: Tile, src: Tile) -> None:
        self._plain("Relu", dst, src)

    @operation
    def TRSQRT(self, dst: Tile, src: Tile, tmp: Tile | None = None) -> None:
        """With `tmp`, a square root and a division by it."""
        if tmp is None:
            self._plain("Rsqrt", dst, src)
            return
        self._require_alike(REAL, dst, src)
        ones = tmp.data.ReinterpretCast(dst.dtype)
        self.core.Duplicate(ones, 1, dst.per_block)
        self._step("Sqrt", dst, src)
        self._map("Div", dst, Spread(ones, 0, is_block=True), dst)

    @operation
    def TNEG(self, dst: Tile, src: Tile) -> None:
        self.TMULS(dst, src, -1)

    @operation
    def TRECIP(self, dst: Tile, src: Tile) -> None:
        self.TDIVS(dst, 1, src)

    @operation
    def TADDS(self, dst: Tile, src: Tile, scalar: Scalar) -> None:
        self._require_same_valid(dst, src)
        self._plain("Adds", dst, src, scalar=scalar)

    @operation
    def TSUBS(self, dst: Tile, src: Tile, scalar: Scalar) -> None:
        """The scalar is negated as a float."""
        self.TADDS(dst, src, self._computed(np.negative, float32, scalar))

    @operation
    def TMULS(self, dst: Tile, src: Tile, scalar: Scalar) -> None:
        self._require_same_valid(dst, src)
        if not dst.dtype is src.dtype is bfloat16:
            self._plain("Muls", dst, src, scalar=scalar)
            return
        # The vendor's own IndexAdd has this call, so it gets the meaning that it counts on.
        message = "TMULS of bfloat16 does not compile for this chip"
        self._expect(False, message, "convert to float, multiply, and convert back")
        self.core._emit(
            VectorFormula("Muls", cells_of(dst), np.multiply, [cells_of(src)], [scalar])
        )

    @operation
    def TMAXS(self, dst: Tile, src: Tile, scalar: Scalar) -> None:
        self._plain("Maxs", dst, src, scalar=scalar)

    @operation
    def TMINS(self, dst: Tile, src: Tile, scalar: Scalar) -> None:
        self._require_same_valid(dst, src)
        self._plain("Mins", dst, src, scalar=scalar)

    @operation
    def TLRELU(self, dst: Tile, src: Tile, scalar: Scalar) -> None:
        self._plain("LeakyRelu", dst, src, scalar=scalar)

    @operation
    def TAXPY(self, dst: Tile, src: Tile, scalar: Scalar) -> None:
        """`dst += src * scalar`. A float `dst` may have a half `src`."""
        self._require_type(REAL, dst)
        self._require_type((dst.dtype, float16), src)
        self._require_layout("ND", dst, src)
        self._require_same_valid(dst, src)
        self._map("Axpy", dst, src, scalar=scalar)

    @operation
    def TDIVS(self, dst: Tile, dividend: Tile | Scalar, divisor: Tile | Scalar) -> None:
        """One of the two is a scalar. Integers are divided by the scalar unit."""
        src, scalar = (dividend, divisor) if isinstance(dividend, Tile) else (divisor, dividend)
        assert isinstance(src, Tile) and not isinstance(scalar, Tile)
        order = 1 if src is dividend else -1
        self._require_same_valid(dst, src)
        self._require_alike(ARITHMETIC, dst, src)
        if not dst.dtype.is_float:
            quotient: Function = lambda *both: _quotient(*both[::order])  # noqa: E731
            self._scalar_loop(cells_of(dst), quotient, [cells_of(src)], scalar)
        elif src is dividend and start_together(dst, src):
            self._map("Muls", dst, src, scalar=self._computed(np.reciprocal, float32, scalar))
        else:
            self._require_apart(dst, src)
            self._map("Duplicate", dst, scalar=scalar)
            self._barrier()
            self._map("Div", dst, *(src, dst)[::order])

    def _fill(self, tile: Tile, scalar: Scalar) -> None:
        """Bytes are filled in pairs, so an odd row gets one too many."""
        if tile.dtype.size == 1:
            scalar = self._computed(lambda byte: (byte & 0xFF) * 0x0101, int64, scalar)
            tile = tile.as_words()
        self._map("Duplicate", tile, scalar=scalar, by_count=True)

    @operation
    def TEXPANDS(self, dst: Tile, scalar: Scalar) -> None:
        self._require_type(ANY_TYPE, dst)
        if dst.layout != "ND":
            lines = (dst.cols, dst.rows) if dst.layout == "NZ" else dst.valid[::-1]
            dst = dst.viewed(dst.dtype, dst.rows, lines)
        self._fill(dst, scalar)

    def _bitwise(self, name: str, dst: Tile, *sources: Tile) -> None:
        self._require_alike(INTEGERS if name == "Not" else ANY_TYPE, dst, *sources)
        self._map(name, *[each.as_words() for each in (dst, *sources)])

    @operation
    def TAND(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._bitwise("And", dst, src0, src1)

    @operation
    def TOR(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._bitwise("Or", dst, src0, src1)

    @operation
    def TNOT(self, dst: Tile, src: Tile) -> None:
        self._bitwise("Not", dst, src)

    @operation
    def TXOR(self, dst: Tile, src0: Tile, src1: Tile, tmp: Tile) -> None:
        self._require_apart(tmp, dst, src0, src1)
        self.TOR(tmp, src0, src1)
        self._barrier()
        self.TAND(dst, src0, src1)
        self._finish_xor(dst, tmp)

    def _finish_xor(self, both: Tile, either: Tile) -> None:
        self._barrier()
        self.TNOT(both, both)
        self._barrier()
        self.TAND(both, both, either)

    def _bitwise_with(self, name: str, dst: Tile, src: Tile, scalar: Scalar) -> None:
        self._require_type(INTEGERS, dst)
        self._require_apart(dst, src)
        self.TEXPANDS(dst, scalar)
        self._barrier()
        self._bitwise(name, dst, src, dst)

    @operation
    def TANDS(self, dst: Tile, src: Tile, scalar: Scalar) -> None:
        self._bitwise_with("And", dst, src, scalar)

    @operation
    def TORS(self, dst: Tile, src: Tile, scalar: Scalar) -> None:
        self._bitwise_with("Or", dst, src, scalar)

    @operation
    def TXORS(self, dst: Tile, src: Tile, scalar: Scalar, tmp: Tile) -> None:
        self._require_apart(dst, tmp)
        self.TORS(tmp, src, scalar)
        self._barrier()
        self.TANDS(dst, src, scalar)
        self._finish_xor(dst, tmp)

    @operation
    def TSHLS(self, dst: Tile, src: Tile, scalar: Scalar) -> None:
        self._plain("ShiftLeft", dst, src, scalar=scalar)

    @operation
    def TSHRS(self, dst: Tile, src: Tile, scalar: Scalar) -> None:
        self._plain("ShiftRight", dst, src, scalar=scalar)

    def _shift(self, shift: Function, dst: Tile, src: Tile, bits: Tile) -> None:
        self._require_alike(INTEGERS, dst, src, bits)
        self._scalar_loop(cells_of(dst), shift, [cells_of(x, dst.valid) for x in (src, bits)])

    @operation
    def TSHL(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._shift(np.left_shift, dst, src0, src1)

    @operation
    def TSHR(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._shift(np.right_shift, dst, src0, src1)

    def _partial(self, name: str, dst: Tile, src0: Tile, src1: Tile) -> None:
        """One source is as large as `dst`. Where the other has no element, `dst` copies it."""
        self._require_type(ARITHMETIC, dst, src0, src1)
        self._require_layout("ND", dst, src0, src1)
        whole, part = (src0, src1) if src0.valid == dst.valid else (src1, src0)
        (rows, cols), (part_rows, part_cols) = dst.valid, part.valid
        if whole.valid != dst.valid or part_rows > rows or part_cols > cols:
            self._refuse("does nothing unless one source has the valid region of the destination")
        first_copied = part_rows if part_cols == cols else 0
        copied = rows - first_copied, dst.cols if dst.cols == whole.cols else cols
        self._copy_rows(dst.row(first_copied), whole.row(first_copied), copied)
        if part_cols < cols:
            self._barrier()
        self._map(name, dst.part(0, 0, part.valid), whole if part_cols == cols else dst, part)

    @operation
    def TPARTADD(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._partial("Add", dst, src0, src1)

    @operation
    def TPARTMUL(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._partial("Mul", dst, src0, src1)

    @operation
    def TPARTMAX(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._partial("Max", dst, src0, src1)

    @operation
    def TPARTMIN(self, dst: Tile, src0: Tile, src1: Tile) -> None:
        self._partial("Min", dst, src0, src1)
