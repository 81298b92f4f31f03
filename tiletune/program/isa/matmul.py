"""A matrix multiply on the cube core, from global memory to global memory, as one instruction."""

from typing import Any, NamedTuple

import numpy as np

from tiletune.ground.arith import ceil_div
from tiletune.ground.dtypes import FLOATS, Array, float32
from tiletune.ground.findings import Code
from tiletune.program.memory import Region
from tiletune.program.recorder import Recorder
from tiletune.program.steps import Data, Instruction, Machine, Pipe
from tiletune.program.tensors import GlobalTensor

FRACTAL = 16  # the side of the blocks that the cube works on
_MAX_KEPT_ROWS = 128


class Matrix(NamedTuple):
    """`rows` x `columns` elements. `pitch` is the elements from one row to the next.

    In the cube's own format, NZ, the matrix is cut into strips of 16 columns, which are stored
    one after another. `pitch` is then the rows that each strip has room for.
    """

    start: GlobalTensor
    rows: int
    columns: int
    pitch: int
    nz: bool = False

    def region(self) -> Region:
        size = self.start.dtype.size
        if not self.nz:
            return self.start.region(self.columns * size, (self.rows, self.pitch * size))
        strips = (ceil_div(self.columns, FRACTAL), self.pitch * FRACTAL * size)
        return self.start.region(self.rows * FRACTAL * size, strips)

    def from_stored(self, stored: Array) -> Array:
        if not self.nz:
            return stored
        by_row = stored.reshape(-1, self.rows, FRACTAL).transpose(1, 0, 2)
        return by_row.reshape(self.rows, -1)[:, : self.columns]

    def to_stored(self, values: Array) -> Array:
        if not self.nz:
            return values
        padded = np.pad(values, ((0, 0), (0, -self.columns % FRACTAL)))
        by_strip = padded.reshape(self.rows, -1, FRACTAL).transpose(1, 0, 2)
        return by_strip.reshape(-1, self.rows * FRACTAL)


class CubeUse(NamedTuple):
    """How the cube is used: by how many vector cores, and what stays in its L1 buffer.

    With `b_shared` those cores multiply by the same B, which is loaded once for them all. The cube
    is set up for `block_rows` of A at a time, and with `keeps_a` leaves them in L1 for later calls.
    """

    vector_cores: int = 2
    b_shared: bool = False
    a_in_l1: bool = False
    block_rows: int = FRACTAL
    keeps_a: bool = False


class Multiply(Instruction):
    name, kind, pipe = "Matmul", "matmul", Pipe.M
    may_overlap = True

    def __init__(
        self, c: Matrix, a: Matrix, b: Matrix, transpose_b: bool, sharing: CubeUse
    ) -> None:
        self.c, self.a, self.b, self.transpose_b, self.sharing = c, a, b, transpose_b, sharing
        self.dtype, self.reads, self.writes = a.start.dtype, (a.region(), b.region()), (c.region(),)
        self.read_shares = (
            1 - sharing.a_in_l1,
            1 / sharing.vector_cores if sharing.b_shared else 1,
        )

    def describe(self) -> str:
        return f"Matmul of {self.a.rows} x {self.a.columns} x {self.c.columns}"

    def execute(self, machine: Machine) -> None:
        a, b = (machine.read(region, self.dtype.numpy) for region in self.reads)
        left = self.a.from_stored(a.values).astype(np.float32, copy=False)
        right = self.b.from_stored(b.values).astype(np.float32, copy=False)
        values = left @ (right.T if self.transpose_b else right)
        undefined: Any = np.zeros((1, 1), bool)
        if a.undefined is not None:
            undefined = self.a.from_stored(a.undefined).any(1, keepdims=True)
        if b.undefined is not None:
            undefined = undefined | self.b.from_stored(b.undefined).any(int(self.transpose_b))
        flags = (
            self.c.to_stored(np.broadcast_to(undefined, values.shape)) if undefined.any() else None
        )
        machine.write(self.writes[0], Data(self.c.to_stored(values), flags))


class Matmuls(Recorder):
    def Matmul(
        self, c: Matrix, a: Matrix, b: Matrix, sharing: CubeUse, *, transpose_b: bool = False
    ) -> None:
        """Starts C = A B in float32, on pipe M. Flags such as "MTE3_M" and "M_S" order it."""
        self._require_dtype("Matmul", a.start.dtype, FLOATS)
        self._require_dtype("the result of Matmul", c.start.dtype, (float32,))
        rows = sharing.block_rows
        if rows % FRACTAL:
            self._flaw(Code.PARAM_RANGE, f"a block of {rows} rows is no multiple of the cube's 16")
        if sharing.keeps_a and rows > _MAX_KEPT_ROWS:
            self._flaw(Code.PARAM_RANGE, f"L1 keeps {_MAX_KEPT_ROWS} rows of A at most, not {rows}")
        self._emit(Multiply(c, a, b, transpose_b, sharing))
