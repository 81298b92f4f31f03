"""Instructions that stand for a loop or a run of steps within a tile operation."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tiletune.ground.arith import REPEAT_BYTES, ceil_div
from tiletune.ground.dtypes import Array, DType
from tiletune.program.isa.lanes import Lanes, VectorInstruction
from tiletune.program.isa.scalar import Scalar, scalar_data
from tiletune.program.isa.scalar_loops import ScalarLoop
from tiletune.program.memory import Region
from tiletune.program.pto.tiles import Tile
from tiletune.program.steps import Data, Machine, any_undefined
from tiletune.program.tensors import View

Function = Callable[..., Array]


class Cells(NamedTuple):
    """Elements that read as an array of shape (..., rows, columns, 1)."""

    region: Region
    dtype: DType


def cells(first: View, shape: tuple[int, int], row_pitch: int, col_pitch: int = 1) -> Cells:
    size = first.dtype.size
    dims = (shape[0], row_pitch * size), (shape[1], col_pitch * size)
    return Cells(first.region(size, *dims), first.dtype)


def cells_of(tile: Tile, shape: tuple[int, int] | None = None) -> Cells:
    """Its valid region, or as many rows and columns as `shape` says."""
    return cells(tile.data, shape or tile.valid, tile.pitch)


def same(values: Array) -> Array:
    return values


class _Formula:
    """`dst = function(*sources, *scalars)`, element by element."""

    def _hold(
        self, dst: Cells, function: Function, sources: Sequence[Cells], scalars: Sequence[Scalar]
    ) -> None:
        self.dst, self.function, self.sources, self.scalars = dst, function, sources, scalars
        self.dtype = dst.dtype

    def execute(self, machine: Machine) -> None:
        parts = [machine.read(region, dtype.numpy) for region, dtype in self.sources]
        parts += [scalar_data(machine, each, self.dtype, self.dst.region) for each in self.scalars]
        values = self.function(*[part.values for part in parts]).astype(self.dtype.numpy)
        machine.write(self.dst.region, Data(values, any_undefined(*parts)))


class ScalarFormula(_Formula, ScalarLoop):
    def __init__(
        self,
        name: str,
        dst: Cells,
        function: Function,
        sources: Sequence[Cells],
        scalars: Sequence[Scalar] = (),
    ) -> None:
        self._hold(dst, function, sources, scalars)
        self.name, self.passes = f"{name}'s scalar loop", dst.region.runs
        self.writes, self.reads = (dst.region,), tuple([each.region for each in sources])


class VectorFormula(_Formula, VectorInstruction):
    """It takes the time of `steps` passes over its elements."""

    may_overlap = True

    def __init__(
        self,
        name: str,
        dst: Cells,
        function: Function,
        sources: Sequence[Cells],
        scalars: Sequence[Scalar] = (),
        *,
        steps: int = 1,
    ) -> None:
        regions = tuple([each.region for each in (dst, *sources)])
        repeats = steps * ceil_div(max([each.size_bytes for each in regions]), REPEAT_BYTES)
        super().__init__(name, "add", dst.dtype.size, Lanes(regions, repeats, (1,) * len(regions)))
        self._hold(dst, function, sources, scalars)
