"""What the 021, 102 and 0213 kernels share."""

from collections.abc import Iterator

from tiletune.kernel import BLOCK_BYTES, Core, Int, Tiling, TransDataTo5HDParams, float16, float32
from tiletune.ops.shared import UINT8_MAX
from tiletune.ops.transpose.tiling import ROWS, buffer_bytes

LIST = range(ROWS)


class AddressLists:
    """The address lists of TransDataTo5HD, as offsets in elements."""

    def __init__(self, element_bytes: int) -> None:
        self.size = element_bytes
        self.dtype = float16 if element_bytes == 2 else float32  # bfloat16 runs as half
        self.block = BLOCK_BYTES // element_bytes
        self.halves = ROWS // self.block  # blocks in a transposed row

    def rows(self, pitch: int) -> list[int]:
        """A list in which the blocks of each row are adjacent entries."""
        return [n // self.halves * pitch + n % self.halves * self.block for n in LIST]

    def halves_apart(self, pitch: int) -> list[int]:
        """A list with the first block of every row, and then the second."""
        return [n % self.block * pitch + n // self.block * self.block for n in LIST]

    def interleaved(self, pitch: int) -> list[int]:
        """A list of 16 rows that undoes `halves_apart`."""
        return [(n // self.halves + n % self.halves * self.block) * pitch for n in LIST]


class Kernel(AddressLists):
    """Takes this core's share of the tasks, and splits the UB between two queues."""

    def __init__(self, core: Core, tiling: Tiling, element_bytes: int, extra_field: str) -> None:
        super().__init__(element_bytes)
        self.core = core
        self.src = core.GlobalTensor("x").ReinterpretCast(self.dtype)
        self.dst = core.GlobalTensor("y").ReinterpretCast(self.dtype)

        number, self.tasks, extra = core.GetBlockIdx(), tiling["tasksPerCore"], tiling[extra_field]
        self.first_task = number * self.tasks
        if number < extra:
            self.tasks += 1
            self.first_task += number
        else:
            self.first_task += extra

        buffers = tiling["doubleBuffer"]
        self.que_in = core.TQue("queIn", "VECIN", buffers, buffer_bytes(buffers))
        self.que_out = core.TQue("queOut", "VECOUT", buffers, buffer_bytes(buffers))

    def cut(self, length: int, once_max: int) -> Iterator[tuple[Int, int]]:
        """The start and the length of each tile along an axis: the full ones, then the tail."""
        full, tail = divmod(length, once_max)
        for number in self.core.tiles(full + (tail > 0)):
            yield number * once_max, once_max if number < full else tail

    def barrier(self) -> None:
        self.core.PipeBarrier("V")


def repeated(times: int, dst_stride: int, src_stride: int) -> TransDataTo5HDParams:
    """The parameters of a TransDataTo5HD.

    A single repeat needs strides of 0. The kernel tests the count after narrowing it.
    """
    if times & UINT8_MAX == 1:
        return TransDataTo5HDParams(times, 0, 0)
    return TransDataTo5HDParams(times, dst_stride, src_stride)
