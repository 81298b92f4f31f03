"""Comparisons and selections. A mask tile has a bit for each element, lowest bit first."""

from tiletune.ground.arith import align_up, ceil_div
from tiletune.ground.dtypes import float16, int16, int32, uint8, uint16, uint32
from tiletune.program.index import Int
from tiletune.program.isa.operations import MOVABLE, REAL
from tiletune.program.isa.scalar import Scalar
from tiletune.program.isa.select import Comparison, Selection
from tiletune.program.pto.elementwise import Elementwise
from tiletune.program.pto.lowering import operation
from tiletune.program.pto.tiles import Tile
from tiletune.program.tensors import LocalTensor


class Selections(Elementwise):
    @operation
    def TCMP(self, dst: Tile, src0: Tile, src1: Tile, mode: str) -> None:
        """`mode` is "EQ", "NE", "LT", "LE", "GT" or "GE"."""
        self._require_type((*REAL, int32), src0, src1)
        self._expect_valid(src0.valid, src1)
        self._compare(dst, (src0, src1), None, mode)

    @operation
    def TCMPS(self, dst: Tile, src0: Tile, src1: Tile | Scalar, mode: str) -> None:
        """Of a tile `src1`, the first element counts. 16-bit integers are compared as half."""
        self._require_type((*REAL, int32, int16, uint16), src0)
        if isinstance(src1, Tile):
            self._require_type((src0.dtype,), src1)
            self._flags("V_S", "MTE2_S")
            src1 = self.core.GetValue(src1.data)
        if src0.dtype in (int16, uint16):
            src1 = self._computed(lambda bits: bits.view(float16.numpy), src0.dtype, src1)
            src0 = src0.as_type(float16)
        self._compare(dst, (src0,), src1, mode)

    def _compare(
        self, dst: Tile, sources: tuple[Tile, ...], scalar: Scalar | None, mode: str
    ) -> None:
        """Whole repeats of each row. The bits beyond the sources' own rows mean nothing."""
        core, first, (rows, cols) = self.core, sources[0], sources[0].valid
        if first.dtype is int32 and mode not in ("EQ", "NE"):
            self._refuse(f"of int32 gives EQ in the place of {mode}", "convert to float first")
        self._require_layout("ND", dst, *sources)
        self._expect_valid((rows, dst.valid[1]), dst)
        lanes_written = align_up(cols, first.per_repeat)
        count = min(lanes_written, *[each.cols for each in sources])
        core._reset_mask()
        for row in core.loop(rows):
            bits = dst.at(row).ReinterpretCast(uint8)
            lanes = core._counted([each.at(row) for each in sources], count, first.per_repeat)
            step = Comparison(
                "Compare", first.dtype, lanes.with_destination(bits.region(count // 8)), scalar
            )
            step.mode = "EQ" if mode == "NE" else mode
            core._emit(step)
            if count < lanes_written:
                self._leave_undefined(bits[count // 8].region((lanes_written - count) // 8))
        if mode == "NE":
            self._barrier()
            words = dst.part(0, 0, (rows, dst.cols)).as_words()
            self._map("Not", words, words, by_count=True)

    @operation
    def TSEL(self, dst: Tile, mask: Tile, src0: Tile, src1: Tile, tmp: Tile) -> None:
        """A set bit picks `src0`. The address of each row's bits passes through `tmp`."""
        self._require_type(MOVABLE, dst, src0, src1)
        self._require_layout("ND", dst, src0, src1)
        for row in self.core.loop(dst.valid[0]):
            self.core.Duplicate(tmp.data.ReinterpretCast(uint32), 0, 8 // dst.dtype.size)
            self.core._use_scratch(self._name, tmp.data, 32 // dst.dtype.size)
            self._barrier()
            self._load_compare_register(tmp.data)
            self._select(row, dst, mask, (src0, src1), None)

    @operation
    def TSELS(self, dst: Tile, mask: Tile, src: Tile, tmp: Tile, scalar: Scalar) -> None:
        """A set bit picks `src`. The scalar unit puts the scalar into `tmp`."""
        self._require_alike(MOVABLE, dst, src)
        self.core.SetValue(tmp.data.ReinterpretCast(src.dtype), 0, scalar)
        self._flags("S_V")
        self._load_compare_register(tmp.data)
        for row in self.core.loop(dst.valid[0]):
            self._select(row, dst, mask, (src,), scalar)

    def _load_compare_register(self, src: LocalTensor) -> None:
        self.core.SetCmpMask(src)
        self.core._spoil_compare_register()
        self._barrier()

    def _select(
        self, row: Int, dst: Tile, mask: Tile, sources: tuple[Tile, ...], scalar: Scalar | None
    ) -> None:
        lanes = self.core._lanes([each.at(row) for each in (dst, *sources)], (dst.valid[1],))
        selection = Selection("Select", dst.dtype, lanes, scalar)
        selection.read_bits(mask.at(row), anew_each_repeat=True)
        self.core._emit(selection)

    @operation
    def TPRELU(self, dst: Tile, src0: Tile, src1: Tile, tmp: Tile) -> None:
        """`src0` where it is positive, else `src0 * src1`. `tmp` has a row more than `dst`."""
        self._require_alike(REAL, dst, src0, src1)
        self._require_type((uint8,), tmp)
        self._require_apart(dst, src0)
        rows, cols = dst.valid
        mask = tmp.part(0, 0, (rows, ceil_div(cols, 8)))
        self._map("Mul", dst, src0, src1)
        self._barrier()
        self.TCMPS(mask, src0, 0, "GT")
        self._barrier()
        self.TSEL(dst, mask, src0, dst, tmp.row(rows))
