"""How a call of the softmax family reads its shape and its tiling."""

from typing import NamedTuple

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, align_up
from tiletune.ground.dtypes import DType, float32
from tiletune.program.library.call import Calls, GivenScratch
from tiletune.program.library.computation import Operand, dense
from tiletune.program.library.recipes import (
    BLOCK_FLOATS,
    LANES,
    STRIP_COLUMNS,
    Layout,
    Pass,
    in_passes,
)
from tiletune.program.library.shaped import FLOAT_BYTES, RETILE, ShapedCall
from tiletune.program.memory import Region
from tiletune.program.tensors import LocalTensor

_GROUP_ROWS = 8
_BASIC_PITCH_LIMIT, _BASIC_PASS_LIMIT = 2048, 16384  # in elements; strides and repeats have 8 bits


class SoftMaxShapeInfo(NamedTuple):
    """The rows and their pitch, and how much of each is not padding."""

    srcM: int
    srcK: int
    oriSrcM: int
    oriSrcK: int


class SoftMaxTiling(NamedTuple):
    """The fields that the calls read."""

    srcM: int
    srcK: int
    splitM: int
    splitK: int
    splitSize: int
    reduceK: int
    reduceSize: int
    rangeM: int
    tailM: int
    tailSplitSize: int
    tailReduceSize: int


class SoftmaxConfig(NamedTuple):
    """A shape here stands for the run-time one. `mode` 1 keeps one copy of each statistic."""

    isCheckTiling: bool = True
    oriSrcM: int = 0
    oriSrcK: int = 0
    mode: int = 0

    @property
    def columns(self) -> int:
        return self.oriSrcK if self.oriSrcM else 0

    def is_basic(self, isBasicBlock: bool) -> bool:
        """With a shape, the call decides that for itself."""
        if not self.columns:
            return isBasicBlock
        is_whole = not self.oriSrcK % LANES and not self.oriSrcM % _GROUP_ROWS
        return is_whole and self.oriSrcK < _BASIC_PITCH_LIMIT


def layout_of(*, isBasicBlock: bool = False, isDataFormatNZ: bool = False) -> Layout:
    return "strips" if isDataFormatNZ else "basic" if isBasicBlock else "rows"


class SoftmaxCall(ShapedCall):
    """`stat_dtype` is the type of the maximum and the sum, if the call has them."""

    def __init__(
        self,
        core: Calls,
        name: str,
        dtype: DType,
        stat_dtype: DType | None,
        scratch: GivenScratch | None,
        layout: Layout,
        **options: bool,
    ) -> None:
        options |= {"mixed": stat_dtype not in (dtype, None), "bare": stat_dtype is None}
        super().__init__(core, name, dtype, scratch, **options, **{layout: True})
        self.require_dtype(f"{name}'s sum", stat_dtype or dtype, [*dict.fromkeys([dtype, float32])])
        self.layout, self.stat_dtype = layout, stat_dtype
        self._stored_rows = 0

    def plan(
        self,
        tiling: SoftMaxTiling | None,
        shape: SoftMaxShapeInfo,
        *,
        checks_tiling: bool = True,
        skips_padding_rows: bool = False,
        packs_stats: bool = False,
        in_groups: bool = False,
    ) -> None:
        """Follows the tiling, unless the call `checks_tiling` and finds it made for another shape.

        It then tiles itself anew, and `in_groups` of 8 rows for a basic block.
        """
        made_for = (tiling.srcM, tiling.srcK) if tiling else (0, 0)
        if made_for not in (shape[:2], (0, 0)):
            shapes = "{} x {} with a tiling for {} x {}".format(*shape[:2], *made_for)
            effect = "it tiles itself anew each time" if checks_tiling else "it follows the tiling"
            self.flaw(f"is given {shapes}, so {effect}", RETILE, warning=True)
        follows = tiling is not None and (made_for == shape[:2] or not checks_tiling)
        self._stored_rows, pitch = made_for if follows else shape[:2]
        self.require(self._stored_rows and pitch, "is given an empty shape or tiling", RETILE)
        message = f"is given oriSrcK = {shape.oriSrcK} for rows of {pitch}"
        self.require(0 < shape.oriSrcK <= pitch, message, "pass the length without the padding")
        width = 1 if packs_stats else BLOCK_BYTES // (self.stat_dtype or float32).size
        self.whole = Pass(self._stored_rows, pitch, shape.oriSrcK, width, self.layout)
        if tiling and follows:
            pass_rows = self._follow(tiling, min(shape.oriSrcM, self._stored_rows))
        else:
            self.require(shape.oriSrcM or not skips_padding_rows, "is given oriSrcM = 0", "skip it")
            rows = shape.oriSrcM if skips_padding_rows else shape.srcM
            self.whole = self.whole._replace(rows=rows)
            pass_rows = self._rows_that_fit(in_groups)
        self.passes = in_passes(self.whole, pass_rows if self.recipe.scratch else self.whole.rows)
        self._check_layout()
        if packs_stats and self.pass_count > 1:
            self.check_blocks("pass, as a column,", pass_rows, self.dtype)
        in_scratch = self.largest_pass._replace(width=self._scratch_width)
        self.claim(FLOAT_BYTES * in_scratch.floats(self.recipe.scratch))

    @property
    def _scratch_width(self) -> int:
        """Statistics that are packed in their tensors still take a block each in the scratch."""
        width = self.whole.width
        return width if width > 1 else BLOCK_BYTES // (self.stat_dtype or float32).size

    def _follow(self, tiling: SoftMaxTiling, least_rows: int) -> int:
        pass_rows, tail, pitch = tiling.splitM, tiling.tailM, tiling.srcK
        self.require(pass_rows and tiling.rangeM, "has a tiling with no row in a pass", RETILE)
        rows, width = tiling.rangeM * pass_rows + tail, self.whole.width
        if width > 1 and tiling.reduceK in (BLOCK_FLOATS, 2 * BLOCK_FLOATS):
            if tiling.reduceK != width and self.stat_dtype:
                copies = f"{tiling.reduceK} copies of each row's statistics, not {width}"
                self.flaw(
                    f"has a tiling for another type, and keeps {copies}", RETILE, warning=True
                )
            width = tiling.reduceK
        expected = {"splitK": pitch, "splitSize": pass_rows * pitch}
        expected |= {"reduceK": width, "reduceSize": pass_rows * width} if width > 1 else {}
        expected |= {"tailSplitSize": tail * pitch} if tail else {}
        expected |= {"tailReduceSize": tail * width} if tail and width > 1 else {}
        if not least_rows <= rows <= tiling.srcM or tail > pass_rows:
            expected["rangeM"], expected["tailM"] = divmod(tiling.srcM, pass_rows)
        self.check_tiling(tiling, expected)
        self.whole = self.whole._replace(rows=rows, width=width)
        return pass_rows

    def _rows_that_fit(self, in_groups: bool) -> int:
        rows, pitch, _, width, _ = self.whole
        row_floats = Pass(1, pitch, pitch, self._scratch_width).floats(self.recipe.row_floats)
        if not self.recipe.scratch or not self.has_room(FLOAT_BYTES * row_floats):
            self.recipe = self.recipe._replace(scratch=())
            return rows
        fitting = min(self.room_floats // row_floats, rows)
        if in_groups and fitting > _GROUP_ROWS and not rows % _GROUP_ROWS:
            fitting = max(n for n in range(_GROUP_ROWS, fitting + 1, _GROUP_ROWS) if not rows % n)
            while fitting * pitch >= _BASIC_PASS_LIMIT and fitting > 1:
                fitting //= 2
        step = BLOCK_BYTES // self.dtype.size if width == 1 else _GROUP_ROWS
        return fitting - fitting % step if step < fitting < rows else fitting

    def _check_layout(self) -> None:
        rows, pitch, columns, _, layout = self.whole
        pass_rows = self.largest_pass.rows
        if layout == "strips":
            message = f"is given rows of {pitch} in the format NZ"
            self.require(not pitch % STRIP_COLUMNS, message, "pad them to a multiple of 16")
            if pitch - columns >= STRIP_COLUMNS:
                self.flaw(f"{message}, of which a whole strip is padding", "leave that strip out")
        elif pitch % BLOCK_FLOATS or self.pass_count > 1:
            self.check_blocks("row", pitch, float32)
            self.check_blocks("pass", pass_rows * pitch, self.dtype)
            self.require(not pitch % BLOCK_FLOATS, f"is given rows of {pitch}", "pad them to 32 B")
        if layout != "basic":
            return
        plain = "pass isBasicBlock = false"
        if pitch % LANES or pitch >= _BASIC_PITCH_LIMIT:
            self.flaw(f"takes a basic block's rows in 64s and under 2048, not of {pitch}", plain)
        elif columns != pitch:
            self.flaw("counts the padding of a basic block's rows", plain, warning=True)
            self.whole = self.whole._replace(columns=pitch)
        if rows % pass_rows:
            self.flaw(f"leaves out the last {rows % pass_rows} rows of a basic block", plain)
        if pass_rows * pitch >= _BASIC_PASS_LIMIT and self.recipe.scratch:
            self.flaw(f"cannot take {pass_rows} x {pitch} of a basic block in one pass", RETILE)

    def tile(self, name: str, tensor: LocalTensor) -> Operand:
        rows, pitch = self.whole[:2]
        if self.layout != "strips":
            return dense(name, tensor, rows, pitch)
        run_bytes = STRIP_COLUMNS * tensor.dtype.size
        strips = pitch // STRIP_COLUMNS, self._stored_rows * run_bytes
        region = tensor.region(run_bytes, (rows, run_bytes), strips)
        is_padding = np.arange(pitch) >= self.whole.columns
        return Operand(name, tensor.dtype, region, (rows, pitch), is_padding[None])

    def stat(self, name: str, tensor: LocalTensor) -> Operand:
        """A value for each row, with its copies. Among floats, a half has twice as many."""
        width = self.whole.width
        if width > 1 and self.stat_dtype:
            width = width * self.stat_dtype.size // tensor.dtype.size
        return dense(name, tensor, self.whole.rows, width)

    def overrun(self, *stats: LocalTensor) -> list[Region]:
        """A basic block's statistics are stored for whole groups of rows."""
        pass_rows, (rows, _, _, width, layout) = self.largest_pass.rows, self.whole
        if layout != "basic" or width == 1:
            return []
        group = LANES // width
        spare = (align_up(pass_rows, group) - pass_rows) * width
        return [each[rows * width].region(spare * each.dtype.size) for each in stats]
