"""Typed views of memory: what a kernel passes to instructions."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from tiletune.ground.arith import REPEAT_BYTES, ceil_div
from tiletune.ground.dtypes import DType
from tiletune.program.index import Int, RunTime
from tiletune.program.memory import Memory, Region


class View:
    """Elements of `dtype`, from `start` bytes into a memory. `view[k]` starts k elements later."""

    __slots__ = ("dtype", "memory", "start")

    def __init__(self, memory: Memory, dtype: DType, start: Int = 0) -> None:
        self.memory, self.dtype, self.start = memory, dtype, start

    def __getitem__(self, offset: Int | RunTime) -> Self:
        if isinstance(offset, RunTime):
            offset = offset.as_offset()
        return type(self)(self.memory, self.dtype, self.start + offset * self.dtype.size)

    def ReinterpretCast(self, dtype: DType) -> Self:
        return type(self)(self.memory, dtype, self.start)

    def GetSize(self) -> int:
        """The elements from here to the end of the buffer or tensor."""
        return int(self.memory.size_bytes - self.start) // self.dtype.size

    def region(self, run_bytes: int, *dims: tuple[int, int]) -> Region:
        return Region(self.memory, self.start, run_bytes, dims)


class GlobalTensor(View):
    """A view of global memory."""

    __slots__ = ()


class LocalTensor(View):
    """A view of the UB."""

    __slots__ = ()

    def blocks(self, offsets: Iterable[int]) -> "BlockList":
        """An address list for TransDataTo5HD: the blocks at these element offsets."""
        size = self.dtype.size
        return BlockList(self, tuple([offset * size for offset in offsets]))


class BlockList(NamedTuple):
    base: LocalTensor
    offsets_bytes: tuple[int, ...]


class Rows(NamedTuple):
    """`rows` x `columns` elements of the UB, with `pitch` elements from one row to the next."""

    start: LocalTensor
    rows: int
    columns: int
    pitch: int

    def region(self) -> Region:
        size = self.start.dtype.size
        return self.start.region(self.columns * size, (self.rows, self.pitch * size))

    @property
    def repeats(self) -> int:
        return self.rows * ceil_div(self.columns * self.start.dtype.size, REPEAT_BYTES)
