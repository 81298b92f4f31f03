"""What the 102 kernel does to one tile in trans mode: [p, q, dim3] to [q, p, dim3], in the UB."""

from tiletune.kernel import BLOCK_BYTES, Core, DataCopyParams, LocalTensor, align_up
from tiletune.ops.transpose.kernel import LIST, AddressLists, repeated
from tiletune.ops.transpose.tiling import ROWS, buffer_bytes


class TransMode(AddressLists):
    """Swaps a tile's first two axes with TransDataTo5HD. `row` is `dim3` with its padding."""

    def __init__(self, core: Core, element_bytes: int, dim3: int, row: int) -> None:
        super().__init__(element_bytes)
        self.core, self.dim3, self.row = core, dim3, row

    def swap(self, y: LocalTensor, x: LocalTensor, p: int, q: int) -> None:
        """From `x` into `y`. Both serve as scratch in turn. `p16` is `p` padded to 16."""
        core, block, dim3, row = self.core, self.block, self.dim3, self.row
        p16 = align_up(p, ROWS)

        # [p16, q * dim3] -> [q, dim3, p16]
        self.rows_to_columns(y, x, p16, align_up(q * dim3, block))
        core.PipeBarrier("V")
        # -> [dim3, q, p16]
        params = DataCopyParams(q, p16 // block, (dim3 - 1) * p16 // block, 0)
        for k in core.loop(dim3):
            core.DataCopy(x[k * (q * p16)], y[k * p16], params)
        core.PipeBarrier("V")
        # -> [q, p16, row]
        repeats = repeated(q * p16 // ROWS, row * self.halves, self.halves)
        for k in core.loop(row // block):
            columns = x[k * (block * q * p16)].blocks(self.halves_apart(q * p16))
            core.TransDataTo5HD(y[k * block].blocks(self.interleaved(row)), columns, repeats)
        core.PipeBarrier("V")
        # -> [q, p, row]
        core.DataCopy(x, y, DataCopyParams(q, p * row // block, (p16 - p) * row // block, 0))
        core.PipeBarrier("V")
        if p != 1 and dim3 != row:
            self.squeeze_rows(y, x, p, align_up(q, ROWS))
        else:
            core.DataCopy(y, x, DataCopyParams(1, q * p * row // block, 0, 0))

    def rows_to_columns(self, dst: LocalTensor, src: LocalTensor, height: int, width: int) -> None:
        """[height, width] to [width, height], 16 rows to a call."""
        repeats = repeated(width // self.block, height, 1)
        for i in self.core.loop(height // ROWS):
            rows = src[i * (ROWS * width)].blocks(n * width for n in LIST)
            self.core.TransDataTo5HD(dst[i * ROWS].blocks(self.rows(height)), rows, repeats)

    def squeeze_rows(self, y: LocalTensor, x: LocalTensor, p: int, q16: int) -> None:
        """[q16, p, row] to [q16, p * dim3, then padding], by way of its transpose."""
        core, block, dim3, row = self.core, self.block, self.dim3, self.row
        self.rows_to_columns(y, x, q16, p * row)
        core.PipeBarrier("V")
        core.DataCopy(x, y, DataCopyParams(p, dim3 * q16 // block, (row - dim3) * q16 // block, 0))
        core.PipeBarrier("V")
        repeats = repeated(p * row // block, 1, q16)
        for i in core.loop(q16 // ROWS):
            rows = y[i * (ROWS * p * row)].blocks(self.interleaved(p * row))
            core.TransDataTo5HD(rows, x[i * ROWS].blocks(self.halves_apart(q16)), repeats)


def swap_one_tile(core: Core, element_bytes: int, dim3: int, p: int, q: int) -> None:
    """One tile's swap on its own, by whose time a search rules most tilings out."""
    mode = TransMode(core, element_bytes, dim3, align_up(dim3, BLOCK_BYTES // element_bytes))
    tile = core.TBuf("tile", buffer_bytes(1)).Get(mode.dtype)
    mode.swap(tile, tile, p, q)
