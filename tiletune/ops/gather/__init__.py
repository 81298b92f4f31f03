"""Gather along the last axis, with one list of indices for all rows."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from math import prod

import numpy as np

from tiletune.kernel import (
    BLOCK_BYTES,
    REPEAT_BYTES,
    Array,
    Choice,
    Chooser,
    Code,
    Core,
    ElementType,
    Key,
    Labels,
    Program,
    Sample,
    Shape,
    Struct,
    Tensor,
    Tiling,
    align_down,
    align_up,
    bfloat16,
    ceil_div,
    finding,
    float16,
    float32,
    int16,
    int32,
    int64,
    tile_sizes,
    uint16,
    uint32,
)
from tiletune.ops.gather.kernel import PATHS, SourceRow, gather
from tiletune.ops.shared import COUNT, UINT8_MAX
from tiletune.ops.shared.grid import Axis, busy_cores, core_counts
from tiletune.ops.shared.indices import MAX_SAMPLED_INDICES, Indexed

_DTYPES = (float16, float32, bfloat16, int16, int32, uint16, uint32)
_SPARSE_BYTES = 32 << 10  # of a row for each index: from here, most pages are never read
_DEFAULT_TILE = 4096
_VENDOR_TMP_BYTES = 80 << 10, 133 << 10


class Gather(Indexed):
    """Picks elements along the last axis: y[b, i] = x[b, index[i]]."""

    name = "gather"
    example = "dtype: float32\nshape: [64, 32000]\nindices: 256\nindex_dtype: int64"

    dtype = Key(ElementType(), "a type of 2 or 4 bytes")
    shape = Key(Shape(), "the shape of x, which is gathered on its last axis")
    indices = Key(Shape(), "how many indices there are, or their shape")

    knobs = dict.fromkeys(("blockDim", "tileLength", "tmpBytes", "bufferNum"), COUNT)
    derived = {"path": Choice(*PATHS)}
    struct = Struct.of("GatherTilingData", [(name, uint32) for name in list(knobs)[1:]])

    def validate(self) -> None:
        self.require_dtype(self.dtype, _DTYPES)
        self.require(len(self.shape) > 0, "x needs an axis to gather on", "write shape: [1]")
        self.validate_index(self.row.length)

    @cached_property
    def row(self) -> SourceRow:
        return SourceRow(self.dtype, self.index_dtype, self.shape[-1])

    @cached_property
    def length(self) -> int:
        """The length of a row of the output."""
        return prod(self.indices)

    def tensors(self) -> list[Tensor]:
        has_rows = all(self.shape[:-1])
        return [
            Tensor("x", self.dtype, self.shape, sparse=True),
            Tensor("index", self.index_dtype, self.indices, sparse=not has_rows),
            Tensor("y", self.dtype, (*self.shape[:-1], *self.indices), "output"),
        ]

    def _axes(self, tile: int) -> list[Axis]:
        return [Axis(prod(self.shape[:-1]), 1), Axis(self.length, tile)]

    def _paths(self, tile: int, tmp_bytes: int) -> dict[int, str]:
        """The path that each length of tile takes: the full tile first, and then the last."""
        full = max(min(tile, self.length), 1)
        counts, given_bytes = (full, self.length % full or full), align_up(tmp_bytes, BLOCK_BYTES)
        return {count: self.row.path(count, given_bytes) for count in counts}

    def stock(self) -> Tiling:
        return self.restock({}, {})

    def restock(self, knobs: Tiling, given: Tiling) -> Tiling:
        row_bytes, (least_bytes, most_bytes) = self.row.length * self.dtype.size, _VENDOR_TMP_BYTES
        longest = min(self.length, _DEFAULT_TILE)
        if row_bytes + longest * self._index_bytes > most_bytes:  # scalar work is worth spreading
            longest = min(longest, ceil_div(prod(self.arguments[2].shape), self.chip.vector_cores))
        tile = given.get("tileLength", max(longest, 1))
        wanted_bytes = row_bytes + tile * self._index_bytes
        return {
            "blockDim": busy_cores(self._axes(tile), self.chip.vector_cores),
            "tileLength": tile,
            "tmpBytes": align_up(min(max(wanted_bytes, least_bytes), most_bytes), BLOCK_BYTES),
            "bufferNum": 2,
        }

    @property
    def _index_bytes(self) -> int:
        """The bytes of the temp buffer that a full load needs for each index."""
        return 12 if self.index_dtype is int64 else 4

    def derive(self, knobs: Tiling) -> Tiling:
        return {"path": next(iter(self._paths(knobs["tileLength"], knobs["tmpBytes"]).values()))}

    def space(self, choose: Chooser) -> None:
        size, row, ub_bytes = self.dtype.size, self.row, self.chip.ub_bytes
        buffers = choose("bufferNum", (1, 2))
        choose.require(0 < buffers <= 8, "bufferNum must be from 1 to 8")
        most_gathered = (UINT8_MAX + 1) * REPEAT_BYTES // size - 1
        full_load = (ub_bytes - row.padded_bytes) // (buffers * size + self._index_bytes)
        limits = min(full_load, most_gathered), ub_bytes // (buffers * size + row.index_dtype.size)
        block = BLOCK_BYTES // size
        longest = [align_down(limit, block) for limit in limits]
        tile = choose(
            "tileLength", tile_sizes(self.length, ub_bytes // (buffers * size), block, longest)
        )
        choose.require(tile > 0, "tileLength must be at least 1")
        tile_bytes = buffers * align_up(tile * size, BLOCK_BYTES)
        choose.fit(tile_bytes, ub_bytes)

        def objection(tmp_bytes: int) -> str | None:
            paths = self._paths(tile, tmp_bytes)
            gathered = max((n for n, path in paths.items() if path == "full_load"), default=0)
            if gathered > most_gathered:
                return f"one Gather takes at most {most_gathered} elements"
            if gathered and row.length * size > ub_bytes:
                return "the row's size wraps in 32 bits, and the kernel would load it whole"
            if (wanted := choose.given.get("path")) not in (None, next(iter(paths.values()))):
                return f"this is not the {wanted} path"
            return None

        count = min(tile, self.length)
        needs = {0, row.index_bytes(count), align_up(row.full_load_bytes(count), BLOCK_BYTES)}
        fitting = sorted(need for need in needs if need + tile_bytes <= ub_bytes)
        tmp_bytes = choose("tmpBytes", [need for need in fitting if not objection(need)])
        choose.fit(align_up(tmp_bytes, BLOCK_BYTES) + tile_bytes, ub_bytes)
        rule = objection(tmp_bytes)
        choose.require(rule is None, str(rule))
        cores = choose("blockDim", core_counts(self._axes(tile), self.chip.vector_cores))
        choose.require(cores > 0, "blockDim must be at least 1")

    def kernel(self, core: Core, tiling: Tiling) -> None:
        gather(core, self.row, self._axes(tiling["tileLength"]), tiling)

    def program(self, tiling: Tiling, *, unroll: bool = False) -> Program:
        program, taken = super().program(tiling, unroll=unroll), self.derive(tiling)["path"]
        if tiling.get("path", taken) != taken:
            message = f"path is {tiling['path']}, but with this tmpBytes the kernel takes {taken}"
            fix = f"write path: {taken}, or leave out path or tmpBytes"
            program.flaws.append(finding(Code.INVALID_CASE, message, fix=fix))
        return program

    def notes(self, tiling: Tiling) -> Iterator[str]:
        *full, (count, path) = self._paths(tiling["tileLength"], tiling["tmpBytes"]).items()
        if full and full[0][1] != path:
            yield f"the last tile of each row, of {count} elements, takes the {path} path"

    def inputs(self, seed: int) -> dict[str, Array]:
        labels, index = Labels(self.dtype, seed), self.index_input(self.row.length, seed)
        if not all(self.shape) or self.row.length * self.dtype.size < self.length * _SPARSE_BYTES:
            return {"x": labels.tensor(self.shape), "index": index}
        rows = np.arange(0, prod(self.shape), self.row.length)
        return {"x": labels.only_at(self.shape, np.add.outer(rows, index)), "index": index}

    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        return {"y": inputs["x"].take(inputs["index"], axis=-1)}

    def sample(self, seed: int) -> Sample | None:
        if self.length > MAX_SAMPLED_INDICES:
            return None
        x, index = Labels(self.dtype, seed), self.index_input(self.row.length, seed).reshape(-1)

        def expected(positions: Array) -> Array:
            rows, places = divmod(positions, self.length)
            return x.at(rows * self.row.length + index[places])

        return Sample({"x": x.at, "index": index.take}, {"y": expected})
