"""Reductions of one axis of a matrix."""

from tiletune.ground.arith import REPEAT_BYTES, ceil_div
from tiletune.program.isa.lanes import Lanes, Vectors
from tiletune.program.isa.operations import REAL
from tiletune.program.isa.reduce import Reducer, Reduction
from tiletune.program.memory import Region
from tiletune.program.tensors import LocalTensor


class AxisReductions(Vectors):
    def ReduceAxis(
        self,
        reducer: Reducer,
        dst: LocalTensor,
        src: LocalTensor,
        axis: int,
        shape: tuple[int, int],
        pitch: int,
    ) -> None:
        """Reduces one axis of a matrix whose rows are `pitch` elements apart."""
        self._require_dtype("a reduction", src.dtype, REAL)
        size = src.dtype.size
        kept, reduced = ((shape[0], pitch * size), (shape[1], size))[:: 1 if axis else -1]
        table = tuple(range(0, reduced[0] * reduced[1], reduced[1] or 1))
        source = Region(src.memory, src.start, size if table else 0, (kept,), table)
        repeats = ceil_div(source.size_bytes, REPEAT_BYTES)
        lanes = Lanes((dst.region(size, (kept[0], size), (1, 0)), source), repeats, (1, 1))
        self._emit(Reduction("Reduce", reducer, src.dtype, lanes, 0, "ONLY_VALUE"))
