"""Masking a sub-tile, from a plain mask or from the compressed triangle."""

from typing import NamedTuple

from tiletune.kernel import (
    BLOCK_BYTES,
    Core,
    DataCopyPadParams,
    DataCopyParams,
    Int,
    LocalTensor,
    Rows,
    align_up,
    uint8,
)
from tiletune.ops.flash_attention.memory import Buffers
from tiletune.ops.flash_attention.problem import Sequence
from tiletune.ops.flash_attention.pse import SubTile
from tiletune.ops.flash_attention.schedule import Grid

_SELECT_EVENT, _SECOND_EDGE_EVENT = 3, 2  # vec1 carries 0 and 1 from one sub-tile to the next


class Read(NamedTuple):
    """Where a sub-tile's mask is, and which of its bytes drop a score."""

    offset: Int
    drop_where: bool = True


class Masking:
    """Loads the mask for a sub-tile, and applies it to the scores."""

    def __init__(self, core: Core, grid: Grid, buffers: Buffers) -> None:
        self._core, self._grid, self._buffers, self._problem = core, grid, buffers, grid.problem
        self._pitch = grid.problem.mask_dims[-1]

    def head_offset(self, sequence: Sequence, head: int) -> int:
        p = self._problem
        if p.has_compressed_mask or p.mask[0] != "b":
            return 0
        if p.mask == "b1ss":
            return sequence.scores_before
        return sequence.scores_before * p.n1 + head * sequence.q_len * sequence.kv_len

    def edges(self, q_len: int, kv_len: int) -> tuple[int, int]:
        """How many keys before and after its own number a query keeps, by a compressed mask."""
        p, tiling = self._problem, self._grid.tiling
        if p.sparse_mode != 4:
            return 0, (kv_len - q_len) * (p.sparse_mode == 3)
        if p.is_tnd:
            return self._grid.var_len_band(q_len, kv_len)
        return tiling["preTokens"], tiling["nextTokens"]

    def reads(self, tile: SubTile, head_at: Int, before: Int, after: Int) -> list[Read]:
        """The parts of the mask to load: one for each edge of the kept band in the sub-tile."""
        if not self._problem.has_compressed_mask:
            return [Read(head_at + tile.row * self._pitch + tile.column)]
        reads, below = [], tile.row - tile.column
        if below + after < tile.padded_width:
            reads.append(Read(self._triangle_offset(below + after, tile)))
        if self._problem.sparse_mode == 4 and below - before + tile.base_rows > 0:
            reads.append(Read(self._triangle_offset(below - before - 1, tile), drop_where=False))
        return reads

    def _triangle_offset(self, below: Int, tile: SubTile) -> Int:
        """The place in the compressed mask for a sub-tile that starts `below` the diagonal."""
        if below < 0:
            return min(-below, tile.base_rows)
        return min(below, self._grid.width) * self._pitch

    def start_load(self, read: Read, tile: SubTile, buffer: str = "maskTBufPing") -> None:
        dst, src = self._buffers.get(buffer, uint8), self._core.GlobalTensor("attenMask")
        padded = align_up(tile.width, BLOCK_BYTES)
        if self._pitch % BLOCK_BYTES == 0:
            blocks, gap = padded // BLOCK_BYTES, (self._pitch - padded) // BLOCK_BYTES
            self._core.DataCopy(dst, src[read.offset], DataCopyParams(tile.rows, blocks, gap))
        else:
            params = DataCopyParams(tile.rows, tile.width, self._pitch - tile.width)
            padding = DataCopyPadParams(True, 0, padded - tile.width, 1)
            self._core.DataCopyPad(dst, src[read.offset], params, padding)

    def apply(self, scores: LocalTensor, tile: SubTile, reads: list[Read]) -> None:
        """Masks the scores. The load for the first of the `reads` has been started already."""
        core = self._core
        for read, buffer in zip(reads, ("maskTBufPing", "pseTBuf"), strict=False):
            if read is not reads[0]:
                core.SetWaitFlag("MTE3_MTE2")
                if self._problem.has_pse:
                    core.SetWaitFlag("V_MTE2", _SECOND_EDGE_EVENT)
                self.start_load(read, tile, buffer)
            core.SetWaitFlag("MTE2_V")
            core.SetWaitFlag("V_MTE2", _SELECT_EVENT)
            shape = tile.rows, tile.width
            core.SelectWithBytesMask(
                Rows(scores, *shape, tile.padded_width),
                Rows(self._buffers.get(buffer, uint8), *shape, align_up(tile.width, BLOCK_BYTES)),
                self._buffers.get("commonTBuf"),
                drop_where=read.drop_where,
            )
