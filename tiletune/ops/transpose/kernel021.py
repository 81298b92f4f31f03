"""[N, H, W] to [N, W, H]. A task is one matrix, and a tile is `t` of them."""

from tiletune.kernel import (
    BLOCK_BYTES,
    Core,
    DataCopyExtParams,
    DataCopyParams,
    Int,
    LocalTensor,
    Tiling,
    ceil_div,
)
from tiletune.ops.transpose.kernel import LIST, Kernel, repeated
from tiletune.ops.transpose.tiling import ROWS


class Transpose021(Kernel):
    """The kernel for 021. `tall` and `wide` are H and W with their padding."""

    def __init__(self, core: Core, tiling: Tiling, element_bytes: int) -> None:
        super().__init__(core, tiling, element_bytes, "tasksTail")
        self.height, self.width = tiling["inputH"], tiling["inputW"]
        self.tall, self.wide = tiling["inputH16Align"], tiling["inputWAlign"]
        self.tasks_once_max, self.h_once = tiling["tasksOnceMax"], tiling["hOnce"]
        self.trans_loop, self.repeat_h = tiling["transLoop"], tiling["repeatH"]

    def process(self) -> None:
        for task, t in self.cut(self.tasks, self.tasks_once_max):
            is_tail = t < self.tasks_once_max
            groups = ceil_div(t * self.height, self.h_once) if is_tail else self.trans_loop
            offset = (self.first_task + task) * (self.height * self.width)
            self.copy_in(offset, t)
            self.compute(t, groups)
            self.copy_out(offset, t)

    def copy_in(self, offset: Int, t: int) -> None:
        x = self.que_in.AllocTensor(self.dtype)
        params = DataCopyExtParams(1, t * self.height * self.width * self.size)
        self.core.DataCopyPad(x, self.src[offset], params)
        self.que_in.EnQue(x)

    def compute(self, t: int, groups: int) -> None:
        core, block, tall = self.core, self.block, self.tall
        x, y = self.que_in.DeQue(self.dtype), self.que_out.AllocTensor(self.dtype)
        if self.width == self.wide:
            self.transpose(x, y, t)
        else:
            self.pad_rows(y, x, groups)
            self.barrier()
            self.transpose(y, x, t)
            # Drops the rows that were padding: [t, wide, tall] -> [t, W, tall]
            padding_blocks = (self.wide - self.width) * tall // block
            core.DataCopy(x, y, DataCopyParams(t, self.width * tall // block, padding_blocks, 0))
            self.barrier()
        slab_rows = t * self.wide // block
        if self.height == tall or slab_rows * tall // ROWS == 1:
            core.DataCopy(y, x, DataCopyParams(1, ceil_div(t * self.width * tall, block), 0, 0))
        else:
            self.squeeze_rows(y, x, slab_rows)
        self.que_out.EnQue(y)
        self.que_in.FreeTensor(x)

    def pad_rows(self, y: LocalTensor, x: LocalTensor, groups: int) -> None:
        """Pads each row from W to `wide`, 16 blocks' worth of rows at a time, while transposed."""
        core, block, width, wide = self.core, self.block, self.width, self.wide
        for i in core.loop(groups):
            start = i * (ROWS * block * width)
            rows = x[start].blocks(n * block * width for n in LIST)
            core.TransDataTo5HD(
                y[start].blocks(n * block for n in LIST), rows, repeated(width, ROWS, 1)
            )
        self.barrier()
        padding_blocks = (wide - width) * self.halves
        core.DataCopy(x, y, DataCopyParams(groups * block, width * self.halves, 0, padding_blocks))
        self.barrier()
        for i in core.loop(groups):
            start = i * (ROWS * block * wide)
            rows = y[start].blocks(self.interleaved(block * wide))
            core.TransDataTo5HD(
                rows, x[start].blocks(self.halves_apart(ROWS)), repeated(wide, 1, ROWS)
            )

    def transpose(self, data: LocalTensor, scratch: LocalTensor, t: int) -> None:
        """[t, H, wide] -> [tall, t, wide] -> [t, wide, tall], ending where it began."""
        core, block, wide = self.core, self.block, self.wide
        params = DataCopyParams(self.height, wide // block, 0, wide * (t - 1) // block)
        for i in core.loop(t):
            core.DataCopy(scratch[i * wide], data[i * (self.height * wide)], params)
        self.barrier()
        repeats = repeated(t * wide // block, self.tall, 1)
        for i in core.loop(self.repeat_h):
            rows = scratch[i * (ROWS * t * wide)].blocks(n * t * wide for n in LIST)
            core.TransDataTo5HD(data[i * ROWS].blocks(self.rows(self.tall)), rows, repeats)
        self.barrier()

    def squeeze_rows(self, y: LocalTensor, x: LocalTensor, slab_rows: int) -> None:
        """Squeezes the padding of H out of each of `block` equal slabs, while transposed."""
        core, block, slab = self.core, self.block, slab_rows * self.tall
        there, back = repeated(slab // ROWS, ROWS, 2), repeated(slab // ROWS, 2, ROWS)
        if self.size == 2:  # these two stay 1 even for a single repeat
            there, back = there._replace(srcRepStride=1), back._replace(dstRepStride=1)
        core.TransDataTo5HD(
            y.blocks(self.interleaved(block)), x.blocks(self.halves_apart(slab)), there
        )
        self.barrier()
        core.DataCopy(x, y, DataCopyParams(slab_rows, self.height, self.tall - self.height, 0))
        self.barrier()
        core.TransDataTo5HD(y.blocks(self.rows(slab)), x.blocks(n * block for n in LIST), back)

    def copy_out(self, offset: Int, t: int) -> None:
        core, height, rows = self.core, self.height, t * self.width
        y = self.que_out.DeQue(self.dtype)
        if height == self.tall:
            core.DataCopyPad(self.dst[offset], y, DataCopyExtParams(1, rows * height * self.size))
        else:
            slab_rows = t * self.wide // self.block
            slab_bytes = slab_rows * height * self.size
            slabs, rest_bytes = divmod(rows * height * self.size, slab_bytes)
            gap_blocks = slab_rows * (self.tall - height) * self.size // BLOCK_BYTES
            core.DataCopyPad(
                self.dst[offset], y, DataCopyExtParams(slabs, slab_bytes, gap_blocks, 0)
            )
            if rest_bytes:
                done = slabs * slab_rows
                params = DataCopyExtParams(1, rest_bytes, gap_blocks, 0)
                core.DataCopyPad(self.dst[offset + done * height], y[done * self.tall], params)
        self.que_out.FreeTensor(y)
