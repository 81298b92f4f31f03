"""Where bytes live, and which of them an instruction touches."""

from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from math import prod
from typing import Literal

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, align_up
from tiletune.ground.dtypes import Array, DType, int4, int8
from tiletune.program.index import Int

Role = Literal["input", "output", "inout", "workspace"]


class MemorySpace(Enum):
    """A kind of memory, with addresses of its own."""

    GM = "global memory"
    UB = "the Unified Buffer"


GM, UB = MemorySpace.GM, MemorySpace.UB


@dataclass(frozen=True, eq=False)
class Tensor:
    """A kernel argument in global memory (GM).

    `sparse` marks an input of which a kernel may read as little as it likes. A `padded`
    one is allocated in whole 32 B blocks. One with `content` is a constant of the kernel, and is
    not among the inputs that an operator gives.
    """

    name: str
    dtype: DType
    shape: tuple[int, ...]
    role: Role = "input"
    sparse: bool = False
    padded: bool = False
    content: bytes | None = field(default=None, repr=False)

    space = GM

    @property
    def stored_shape(self) -> tuple[int, ...]:
        """That of the array that holds it, in which a byte is two int4."""
        return (*self.shape[:-1], self.shape[-1] // 2) if self.dtype is int4 else self.shape

    @property
    def unpacked(self) -> "Tensor":
        """As a reference sees it, with an int8 for each int4."""
        return replace(self, dtype=int8) if self.dtype is int4 else self

    @cached_property
    def size_bytes(self) -> int:
        return prod(self.stored_shape) * self.dtype.size

    @property
    def allocated_bytes(self) -> int:
        return align_up(self.size_bytes, BLOCK_BYTES) if self.padded else self.size_bytes

    @property
    def home(self) -> "Tensor":
        return self

    @property
    def constant_values(self) -> Array | None:
        return None if self.content is None else np.frombuffer(self.content, np.uint8)

    @property
    def is_result(self) -> bool:
        return self.role in ("output", "inout")

    def element_at(self, offset_bytes: int) -> str:
        """The element that holds a byte, as in `y[3, 17]`."""
        number = offset_bytes * 2 if self.dtype is int4 else offset_bytes // self.dtype.size
        position = np.unravel_index(number, self.shape or (1,))
        return f"{self.name}[{', '.join(map(str, position))}]"


class Buffer:
    """Some of the UB: `slots` adjacent pieces of `size_bytes` each. Only a queue has several."""

    __slots__ = ("address", "generation", "is_queue", "name", "size_bytes", "slots", "source")
    space = UB

    def __init__(self, name: str, address: int, size_bytes: int, slots: int = 1) -> None:
        self.name, self.address, self.size_bytes, self.slots = name, address, size_bytes, slots
        self.generation = 0  # buffers of different generations may share addresses
        self.is_queue = False  # instructions reach it through leases
        self.source = ("", 0)

    @property
    def home(self) -> "Buffer":
        return self

    @property
    def end_address(self) -> int:
        return self.address + self.slots * self.size_bytes


class Lease:
    """The slot that one AllocTensor or DeQue call hands out: on each pass, perhaps another.

    With a `slot` it is always that one, as for a tensor that is still used long after FreeTensor.
    """

    __slots__ = ("home", "size_bytes", "slot")
    space = UB

    def __init__(self, home: Buffer, slot: int | None = None) -> None:
        self.home, self.size_bytes, self.slot = home, home.size_bytes, slot


Memory = Tensor | Buffer | Lease
Pattern = tuple[int, tuple[tuple[int, int], ...], tuple[int, ...]]


class Region:
    """Runs of `run_bytes` bytes, from `start` bytes into a memory.

    Each of `dims` is a count and a pitch in bytes, outermost first. `table` lists further offsets,
    for runs that have no pitch. The runs form an array of shape (*counts, len(table)).
    """

    __slots__ = ("dims", "memory", "reach_bytes", "run_bytes", "runs", "start", "table")

    def __init__(
        self,
        memory: Memory,
        start: Int,
        run_bytes: int,
        dims: tuple[tuple[int, int], ...] = (),
        table: tuple[int, ...] = (),
    ) -> None:
        self.memory, self.start, self.run_bytes = memory, start, run_bytes
        self.dims, self.table = dims, table
        runs, reach_bytes = (len(table), max(table) + run_bytes) if table else (1, run_bytes)
        for count, pitch_bytes in dims:
            runs *= count
            reach_bytes += (count - 1) * pitch_bytes
        self.runs = runs
        self.reach_bytes = reach_bytes if runs and run_bytes else 0

    @property
    def size_bytes(self) -> int:
        return self.runs * self.run_bytes

    @property
    def pattern(self) -> Pattern:
        """Equal for regions that differ only in where they start."""
        return self.run_bytes, self.dims, self.table

    def run_offsets(self) -> Array:
        """Where each run lies, in bytes from `start`."""
        offsets = np.zeros((), np.int64)
        for count, pitch_bytes in self.dims:
            offsets = offsets[..., None] + np.arange(count) * pitch_bytes
        return offsets[..., None] + np.array(self.table) if self.table else offsets


def first_shared_byte(a: Region, a_start: int, b: Region, b_start: int) -> int | None:
    """The address of a byte that both regions touch when they lie at these starts."""
    if max(a_start, b_start) >= min(a_start + a.reach_bytes, b_start + b.reach_bytes):
        return None
    if a_start == b_start or a.runs == b.runs == 1:
        return max(a_start, b_start)
    a_runs = np.sort(a.run_offsets(), axis=None) + a_start
    b_runs = b.run_offsets().ravel() + b_start
    before = np.searchsorted(a_runs, b_runs + b.run_bytes) - 1
    (hits,) = np.nonzero((before >= 0) & (a_runs[before] + a.run_bytes > b_runs))
    return int(max(a_runs[before[hits[0]]], b_runs[hits[0]])) if hits.size else None
