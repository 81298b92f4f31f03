"""Loads and stores."""

from collections.abc import Iterator, Sequence
from math import prod

from tiletune.ground.arith import BLOCK_BYTES, ceil_div
from tiletune.program.index import Int
from tiletune.program.isa.copies import DataCopyExtParams, DataCopyPadParams
from tiletune.program.pto.lowering import Lowering, operation
from tiletune.program.pto.tiles import GlobalTile, Tile, sized
from tiletune.program.tensors import GlobalTensor, LocalTensor

_Copy = tuple[LocalTensor, GlobalTensor, DataCopyExtParams]


class Transfers(Lowering):
    @operation
    def TLOAD(self, tile: Tile, source: GlobalTile) -> None:
        """A tile with a `pad` gets that value up to the end of each row's last block."""
        self._require_layout(source.layout or tile.layout, tile)
        for local, remote, (bursts, burst_bytes, ub_gap, gm_gap) in self._copies(tile, source):
            params, pad = DataCopyExtParams(bursts, burst_bytes, gm_gap, ub_gap), None
            if tile.pad is not None:
                filler = -int(burst_bytes) % BLOCK_BYTES // tile.dtype.size
                pad = DataCopyPadParams(True, 0, filler, tile.pad)
            self.core.DataCopyPad(local, remote.ReinterpretCast(tile.dtype), params, pad)

    @operation
    def TSTORE(self, target: GlobalTile, tile: Tile, *, atomic_add: bool = False) -> None:
        if 1 not in (tile.rows, tile.cols):
            self._require_layout(target.layout or tile.layout, tile)
        copies, dtype = self._copies(tile, target), target.first.dtype
        if atomic_add:
            self.core.SetAtomicAdd(dtype)
        for local, remote, params in copies:
            self.core.DataCopyPad(remote, local.ReinterpretCast(dtype), params)
        if atomic_add:
            self.core.SetAtomicNone()

    @operation
    def TPREFETCH(self, sink: Tile, source: GlobalTile) -> None:
        """Brings `source` into the L2 cache, by loading it piece by piece into `sink`."""
        *outer, (rows, row_stride), (cols, _) = source.axes()
        dtype = source.first.dtype
        fits = rows * cols * dtype.size <= sink.size_bytes
        width = cols if fits else sink.cols * sink.dtype.size // dtype.size
        height = rows if fits else sink.rows
        for _, first in self._matrices(outer, source.first):
            for row in range(0, rows, height):
                for col in range(0, cols, width):
                    if (outer and prod([count for count, _ in outer]) > 1) or row or col:
                        self.core.PipeBarrier("MTE2")  # which piece stays is of no account
                    bursts, length = min(rows - row, height), min(cols - col, width)
                    gap = (row_stride - length) * dtype.size if bursts > 1 else 0
                    params = DataCopyExtParams(bursts, length * dtype.size, gap)
                    piece = first[row * row_stride + col]
                    self.core.DataCopyPad(sink.data.ReinterpretCast(dtype), piece, params)

    def _matrices(
        self, axes: Sequence[tuple[int, int]], first: GlobalTensor, number: Int = 0
    ) -> Iterator[tuple[Int, GlobalTensor]]:
        """Each index of the axes, as its number and its first element."""
        if not axes:
            yield number, first
            return
        (count, stride), *inner = axes
        for n in self.core.loop(count) if count > 1 else range(count):
            yield from self._matrices(inner, first[n * stride], number * count + n)

    def _copies(self, tile: Tile, remote: GlobalTile) -> Iterator[_Copy]:
        """With the parameters of a store. GM says how many bursts there are, the tile how long."""
        size, axes = tile.dtype.size, remote.axes()
        if remote.first.dtype.size != size:
            types = f"{tile.dtype} in {tile.name} and {remote.first.dtype} in GM"
            self._refuse(f"converts nothing, but has {types}", "use types of one size, and TCVT")
        order = -1 if tile.layout == "DN" else 1
        if tile.layout == "NZ":
            if len(axes) != 5 or remote.shape[3:] != (16, tile.per_block):
                self._refuse(f"of an NZ tile needs five axes, which end in 16 x {tile.per_block}")
            outer, (bursts, stride) = axes[:1], axes[1]
            shape: tuple[int, ...] = (
                prod(remote.shape[2:4]),
                prod(remote.shape[:2]) * tile.per_block,
            )
            length, pitch, unit = tile.valid[0] * tile.per_block, tile.rows * tile.per_block, 1
        else:
            outer, ((bursts, stride), (extent, unit)) = axes[:-2], axes[-2:][::order]
            shape = (prod([count for count, _ in outer]) * bursts, extent)[::order]
            length, pitch = tile.valid[::order][1], (tile.rows, tile.cols)[::order][1]
        shapes = f"{sized(tile.valid)} valid, but its GM tensor is {sized(remote.shape)}"
        fix = "give the GlobalTensor the valid shape: pto-isa puts rows closer if it is wider"
        self._expect(shape == tile.valid, f"{tile.name} has {shapes}", fix)
        if tile.layout != "NZ" and (shape[::order][0] != tile.valid[::order][0] or length > extent):
            stride -= extent - length  # only narrower rows have a documented meaning
        message = f"{self._name} takes adjacent elements, and ignores their stride of {unit}"
        self._expect(unit in (0, 1) or length <= 1, message, "gather them in the UB instead")
        ub_gap = pitch // tile.per_block - ceil_div(length, tile.per_block)
        gaps = (ub_gap, (stride - length) * size) if bursts > 1 else (0, 0)
        params = DataCopyExtParams(bursts, length * size, *gaps)
        matrices = self._matrices(outer, remote.first)
        return ((tile.data[n * bursts * pitch], first, params) for n, first in matrices)
