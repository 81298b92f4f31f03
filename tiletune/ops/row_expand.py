"""Repeats one value along each row, with PTO's TROWEXPAND."""

from collections.abc import Iterator, Mapping

import numpy as np

from tiletune.kernel import (
    BLOCK_BYTES,
    MAX_BURSTS,
    PTO,
    Array,
    Choice,
    Chooser,
    Code,
    Core,
    ElementType,
    GlobalTile,
    Key,
    Labels,
    Operator,
    Refusal,
    Sample,
    Shape,
    Struct,
    Tensor,
    Tile,
    Tiling,
    align_up,
    bool_,
    ceil_div,
    int8,
    int16,
    int32,
    tile_sizes,
    uint8,
    uint16,
    uint32,
)
from tiletune.ops.shared import COUNT, FLOATS
from tiletune.ops.shared.grid import Axis, busy_cores, core_counts, shares

MODES = ("dup", "brcb")
_SIZES = ("tileRows", "tileCols", "bufferNum")
_DEFAULT_TILE_BYTES = 32 << 10
_DTYPES = (*FLOATS, int8, int16, int32, uint8, uint16, uint32, bool_)


class RowExpand(Operator):
    """Repeats one value along each row: y[r, c] = x[r]."""

    name = "row_expand"
    stock_name = "default"
    example = "dtype: float32\nshape: [1024, 7168]"
    auto_sync = False
    variant_knobs = ("mode",)

    dtype = Key(ElementType(), "a type of 1, 2 or 4 bytes")
    shape = Key(Shape(), "the rows and the columns of the output")

    knobs = {"mode": Choice(*MODES), **dict.fromkeys(("blockDim", *_SIZES), COUNT)}
    struct = Struct.of(
        "RowExpandTilingData", [(name, uint32) for name in ("mode", *_SIZES)], words={"mode": MODES}
    )

    def validate(self) -> None:
        self.require_dtype(self.dtype, _DTYPES)
        rule = f"shape has {len(self.shape)} axes, but row_expand takes rows and columns"
        self.require(len(self.shape) == 2, rule, "multiply the leading axes into the rows")

    def tensors(self) -> list[Tensor]:
        return [
            Tensor("x", self.dtype, (self.shape[0], 1), sparse=not self.shape[1]),
            Tensor("y", self.dtype, self.shape, "output"),
        ]

    @property
    def block(self) -> int:
        """The elements in 32 B."""
        return BLOCK_BYTES // self.dtype.size

    def _axes(self, rows: int, cols: int) -> list[Axis]:
        return [Axis(self.shape[0], rows), Axis(self.shape[1], cols)]

    def _row_bytes(self, mode: str, cols: int) -> int:
        """What each row of a tile takes, with its source."""
        source_bytes = self.dtype.size if mode == "brcb" else BLOCK_BYTES
        return source_bytes + align_up(cols * self.dtype.size, BLOCK_BYTES)

    def _against_brcb(self, rows: int, cols: int) -> str | None:
        if self.dtype.size == 1:
            return "brcb takes no 1-byte type"
        if cols != self.block or rows % self.block:
            return f"brcb needs tileCols = {self.block}, and tileRows a multiple of that"
        return None

    def stock(self) -> Tiling:
        return self.restock({}, {})

    def restock(self, knobs: Tiling, given: Tiling) -> Tiling:
        mode, cores = given.get("mode", "dup"), self.chip.vector_cores
        widest = self.block if mode == "brcb" else _DEFAULT_TILE_BYTES // self.dtype.size
        if mode == "dup" and "tileRows" in given:
            widest = max(widest // max(given["tileRows"], 1), self.block)
        cols = given.get("tileCols", min(align_up(max(self.shape[1], 1), self.block), widest))
        fitting = _DEFAULT_TILE_BYTES // self._row_bytes(mode, cols)
        rows = max(min(fitting, ceil_div(self.shape[0], cores)), 1)
        rows = given.get("tileRows", align_up(rows, self.block) if mode == "brcb" else rows)
        cores = busy_cores(self._axes(rows, cols), cores)
        return {"mode": mode, "blockDim": cores, "tileRows": rows, "tileCols": cols, "bufferNum": 2}

    def space(self, choose: Chooser) -> None:
        (height, width), block = self.shape, self.block
        has_whole_tile = self.dtype.size > 1 and min(height, width) >= block
        mode = choose("mode", MODES if has_whole_tile else MODES[:1])
        buffers = choose("bufferNum", (1, 2))
        choose.require(0 < buffers <= 8, "bufferNum must be from 1 to 8")
        room_bytes = self.chip.ub_bytes // buffers
        widest = block if mode == "brcb" else (room_bytes - BLOCK_BYTES) // self.dtype.size
        cols = choose("tileCols", tile_sizes(width, widest, block))
        row_bytes = self._row_bytes(mode, cols)
        tallest = min(room_bytes // row_bytes, MAX_BURSTS)
        rows = choose("tileRows", tile_sizes(height, tallest, block if mode == "brcb" else 1))
        choose.require(rows > 0 and cols > 0, "tileRows and tileCols must be at least 1")
        choose.require(min(rows, height) <= MAX_BURSTS, f"a store has at most {MAX_BURSTS} rows")
        choose.fit(buffers * rows * row_bytes, self.chip.ub_bytes)
        if mode == "brcb" and (rule := self._against_brcb(rows, cols)):
            choose.require(False, rule)
        cores = choose("blockDim", core_counts(self._axes(rows, cols), self.chip.vector_cores))
        choose.require(cores > 0, "blockDim must be at least 1")

    def kernel(self, core: Core, tiling: Tiling) -> None:
        dtype, width, packs = self.dtype, self.shape[1], tiling["mode"] == "brcb"
        height, cols, buffers = (tiling[name] for name in _SIZES)
        own = shares(core, self._axes(height, cols))
        if own is None:
            return
        if packs and (rule := self._against_brcb(height, cols)):
            raise Refusal(Code.PARAM_RANGE, rule, fix="use mode: dup")
        source_cols, cols = 1 if packs else self.block, align_up(cols, self.block)
        x, y, pto = core.GlobalTensor("x"), core.GlobalTensor("y"), PTO(core)
        x_que = core.TQue("xQue", "VECIN", buffers, height * source_cols * dtype.size)
        y_que = core.TQue("yQue", "VECOUT", buffers, height * cols * dtype.size)
        for top, valid_rows in own[0].spans():
            for left, valid_cols in own[1].spans():
                # Only static tiles take brcb, so a partial one falls back to dup.
                is_static = packs and (valid_rows, valid_cols) == (height, cols)
                src = Tile("x", dtype, height, source_cols, None if is_static else (valid_rows, 1))
                dst = Tile(
                    "y", dtype, height, cols, None if is_static else (valid_rows, valid_cols)
                )

                pto.TASSIGN(src, x_que.AllocTensor(dtype))
                pto.TLOAD(src, GlobalTile(x[top], (valid_rows, 1), (1,)))
                x_que.EnQue(src.data)

                pto.TASSIGN(src, x_que.DeQue(dtype))
                pto.TROWEXPAND(pto.TASSIGN(dst, y_que.AllocTensor(dtype)), src)
                y_que.EnQue(dst.data)
                x_que.FreeTensor(src.data)

                pto.TASSIGN(dst, y_que.DeQue(dtype))
                pto.TSTORE(GlobalTile(y[top * width + left], dst.valid, (width,)), dst)
                y_que.FreeTensor(dst.data)

    def notes(self, tiling: Tiling) -> Iterator[str]:
        axes = self._axes(tiling["tileRows"], tiling["tileCols"])
        if tiling["mode"] == "brcb" and any(axis.tile and axis.extent % axis.tile for axis in axes):
            yield "partial tiles fall back to dup"

    def inputs(self, seed: int) -> dict[str, Array]:
        return {"x": Labels(self.dtype, seed).tensor((self.shape[0], 1))}

    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        return {"y": np.repeat(inputs["x"], self.shape[1], axis=1)}

    def sample(self, seed: int) -> Sample:
        x = Labels(self.dtype, seed)
        return Sample({"x": x.at}, {"y": lambda positions: x.at(positions // self.shape[1])})
