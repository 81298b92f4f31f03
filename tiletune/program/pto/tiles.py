"""Tiles of the UB, and the parts of GM that they are copied from and to."""

from collections.abc import Sequence
from copy import copy
from typing import Literal, NamedTuple

from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, ceil_div
from tiletune.ground.dtypes import DType, uint16
from tiletune.program.index import Int
from tiletune.program.tensors import GlobalTensor, LocalTensor, Rows

Layout = Literal["ND", "DN", "NZ"]
"""Row by row, column by column, or in stripes that are 32 B wide."""


class Tile:
    """`rows` x `cols` elements of the UB, of which the top left `valid` ones count.

    Without `valid` the tile is static and wholly valid. A tile of one column is packed, which is
    the layout "DN". `pad` is the value with which TLOAD and TFILLPAD fill it up.
    """

    __slots__ = ("cols", "data", "dtype", "is_static", "layout", "name", "pad", "rows", "valid")
    data: LocalTensor

    def __init__(
        self,
        name: str,
        dtype: DType,
        rows: int,
        cols: int,
        valid: tuple[Int, Int] | None = None,
        *,
        layout: Layout | None = None,
        pad: float | None = None,
    ) -> None:
        self.name, self.dtype, self.rows, self.cols = name, dtype, rows, cols
        self.is_static = valid is None
        self.valid = (rows, cols) if valid is None else (int(valid[0]), int(valid[1]))
        self.layout: Layout = layout or ("DN" if cols == 1 else "ND")
        self.pad = pad

    @property
    def size_bytes(self) -> int:
        return self.rows * self.cols * self.dtype.size

    @property
    def valid_rows(self) -> Rows:
        """The valid region, for a scalar loop."""
        return Rows(self.data, *self.valid, self.cols)

    @property
    def per_block(self) -> int:
        return BLOCK_BYTES // self.dtype.size

    @property
    def per_repeat(self) -> int:
        return REPEAT_BYTES // self.dtype.size

    @property
    def pitch(self) -> int:
        """The elements from one row to the next."""
        return {"ND": self.cols, "DN": 1, "NZ": self.per_block}[self.layout]

    @property
    def is_whole(self) -> bool:
        """Whether it is known when compiling that all of it is valid."""
        return self.is_static and self.valid == (self.rows, self.cols)

    def at(self, row: Int, col: Int = 0) -> LocalTensor:
        if self.layout == "NZ":
            stripe, within = divmod(int(col), self.per_block)
            return self.data[(stripe * self.rows + row) * self.per_block + within]
        return self.data[row * self.pitch + col * (self.rows if self.layout == "DN" else 1)]

    def part(self, row: Int, col: Int, valid: tuple[int, int]) -> "Tile":
        """The elements from (`row`, `col`) on, with the same pitch."""
        part = copy(self)
        part.data, part.valid = self.at(row, col), valid
        return part

    def row(self, number: Int) -> "Tile":
        return self.part(number, 0, (1, self.valid[1]))

    def viewed(self, dtype: DType, cols: int, valid: tuple[int, int]) -> "Tile":
        """Its bytes as rows of another type or pitch."""
        tile = Tile(self.name, dtype, self.rows, cols, valid, layout="ND")
        tile.data = self.data.ReinterpretCast(dtype)
        return tile

    def as_type(self, dtype: DType) -> "Tile":
        """The same bytes as another type. A valid row is rounded up to whole elements."""
        size, (rows, cols) = self.dtype.size, self.valid
        valid = rows, ceil_div(cols * size, dtype.size)
        return self.viewed(dtype, self.cols * size // dtype.size, valid)

    def as_words(self) -> "Tile":
        """As bitwise instructions take it."""
        return self.as_type(uint16)


class GlobalTile(NamedTuple):
    """Elements of GM, with strides in elements. The last stride may be left out if it is 1."""

    first: GlobalTensor
    shape: tuple[int, ...]
    strides: tuple[int, ...] = ()
    layout: Layout | None = None  # where it has to agree with a tile's

    def axes(self) -> list[tuple[int, int]]:
        """At least two, each as its length and its stride."""
        shape = (1, *self.shape) if len(self.shape) == 1 else self.shape
        strides = self.strides or shape[-1:]
        return list(zip(shape, (*strides, 1)[: len(shape)], strict=True))


def sized(shape: Sequence[int]) -> str:
    return " x ".join(map(str, shape))
