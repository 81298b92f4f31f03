"""Broadcast, which spreads a row or a column."""

from tiletune.ground.arith import REPEAT_BYTES, ceil_div
from tiletune.ground.findings import Code
from tiletune.program.isa.lanes import Lanes, Vectors
from tiletune.program.isa.rearrange import VectorCopy
from tiletune.program.tensors import LocalTensor


class Broadcasts(Vectors):
    def Broadcast(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        dst_shape: tuple[int, int],
        src_shape: tuple[int, int],
    ) -> None:
        """As NumPy broadcasts a matrix. Both are dense."""
        if any(have not in (1, want) for have, want in zip(src_shape, dst_shape, strict=True)):
            self._flaw(Code.PARAM_RANGE, f"{src_shape} cannot be broadcast to {dst_shape}")
        (rows, columns), size = dst_shape, src.dtype.size
        row_pitch = src_shape[1] * size * (src_shape[0] > 1)
        regions = (
            dst.region(columns * size, (rows, columns * size)),
            src.region(size * (columns if src_shape[1] > 1 else 1), (rows, row_pitch)),
        )
        work = ceil_div(regions[0].size_bytes, REPEAT_BYTES)
        self._emit(VectorCopy("Broadcast", "copy", src.dtype, Lanes(regions, work, (1, 1))))
