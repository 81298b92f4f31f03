"""[dim1, dim2, dim3] to [dim2, dim1, dim3], in copy mode and in trans mode, and 0213 on top."""

from tiletune.kernel import BLOCK_BYTES, Core, DataCopyExtParams, DataCopyParams, Int, Tiling
from tiletune.ops.transpose.kernel import Kernel
from tiletune.ops.transpose.trans_mode import TransMode


class Transpose102(Kernel):
    """The kernel for 102 and 0213. A tile is `p` indices of dim1 by `q` of dim2."""

    def __init__(self, core: Core, tiling: Tiling, element_bytes: int) -> None:
        super().__init__(core, tiling, element_bytes, "tailCore")
        self.dim1, self.dim2, self.dim3 = (tiling[f"dim{n}Len"] for n in (1, 2, 3))
        self.dim3_align = tiling["dim3LenAlign"]
        self.dim1_once_max, self.dim2_once_max = tiling["dim1OnceMax"], tiling["dim2OnceMax"]
        self.sub_mode = tiling["subMode"]
        self.row_bytes = self.dim3 * element_bytes

    def share(self) -> tuple[Int, int, Int, int]:
        """This core's first index and length along dim1, and along dim2."""
        if self.sub_mode == 0:
            return self.first_task, self.tasks, 0, self.dim2
        return 0, self.dim1, self.first_task, self.tasks

    def process_0213(self) -> None:
        for task in self.core.tiles(self.tasks):
            slice_offset = (self.first_task + task) * (self.dim1 * self.dim2 * self.dim3)
            self.process_copy_mode(0, self.dim1, 0, self.dim2, slice_offset)

    def process_copy_mode(
        self, first1: Int, count1: int, first2: Int, count2: int, base: Int = 0
    ) -> None:
        self._require_tile_sizes()
        if self.sub_mode == 0:
            for i, p in self.cut(count1, self.dim1_once_max):
                for j, q in self.cut(count2, self.dim2_once_max):
                    self.copy_in(base, first1 + i, first2 + j, self.packed_rows(p * q))
                    self.compute_copy_mode(p, q)
                    self.copy_out(
                        base, first1 + i, first2 + j, self.strided_rows(q, p, self.dim1, 0)
                    )
        else:
            for j, q in self.cut(count2, self.dim2_once_max):
                for i, p in self.cut(count1, self.dim1_once_max):
                    self.copy_in(base, first1 + i, first2 + j, self.strided_rows(p, q, self.dim2))
                    self.compute_copy_mode(p, q)
                    self.copy_out(base, first1 + i, first2 + j, self.packed_rows(p * q))

    def process_trans_mode(self, first1: Int, count1: int, first2: Int, count2: int) -> None:
        self._require_tile_sizes()
        for i, p in self.cut(count1, self.dim1_once_max):
            for j, q in self.cut(count2, self.dim2_once_max):
                self.copy_in(0, first1 + i, first2 + j, self.strided_rows(p, q, self.dim2))
                self.compute_trans_mode(p, q)
                padding_blocks = p * (self.dim3_align - self.dim3) // self.block
                self.copy_out(
                    0, first1 + i, first2 + j, self.strided_rows(q, p, self.dim1, padding_blocks)
                )

    def _require_tile_sizes(self) -> None:
        """The kernel works out both loop counts at the start, even on an idle core."""
        divmod(self.dim1, self.dim1_once_max)
        divmod(self.dim2, self.dim2_once_max)

    def packed_rows(self, rows: int) -> DataCopyExtParams:
        """The parameters of a copy of rows that are adjacent in GM."""
        if self.dim3 == self.dim3_align:
            return DataCopyExtParams(1, rows * self.row_bytes)
        return DataCopyExtParams(rows, self.row_bytes)

    def strided_rows(
        self, bursts: int, rows: int, axis: int, store_ub_gap: int | None = None
    ) -> DataCopyExtParams:
        """Bursts of `rows` rows, one from each run of `axis` rows in GM."""
        gm_gap = (axis - rows) * self.row_bytes
        if store_ub_gap is None:
            return DataCopyExtParams(bursts, rows * self.row_bytes, gm_gap, 0)
        return DataCopyExtParams(bursts, rows * self.row_bytes, store_ub_gap, gm_gap)

    def copy_in(self, base: Int, i: Int, j: Int, params: DataCopyExtParams) -> None:
        local = self.que_in.AllocTensor(self.dtype)
        self.core.DataCopyPad(local, self.src[base + (i * self.dim2 + j) * self.dim3], params)
        self.que_in.EnQue(local)

    def copy_out(self, base: Int, i: Int, j: Int, params: DataCopyExtParams) -> None:
        local = self.que_out.DeQue(self.dtype)
        self.core.DataCopyPad(self.dst[base + (j * self.dim1 + i) * self.dim3], local, params)
        self.que_out.FreeTensor(local)

    def compute_copy_mode(self, p: int, q: int) -> None:
        """[p, q, row] to [q, p, row], with one call for each index of the shorter axis."""
        core, row = self.core, self.dim3_align
        src, dst = self.que_in.DeQue(self.dtype), self.que_out.AllocTensor(self.dtype)
        row_blocks = row * self.size // BLOCK_BYTES
        if q >= p:
            params = DataCopyParams(q, row_blocks, 0, (p - 1) * row // self.block)
            for i in core.loop(p):
                core.DataCopy(dst[i * row], src[i * (q * row)], params)
        else:
            params = DataCopyParams(p, row_blocks, (q - 1) * row // self.block, 0)
            for j in core.loop(q):
                core.DataCopy(dst[j * (p * row)], src[j * row], params)
        self.que_out.EnQue(dst)
        self.que_in.FreeTensor(src)

    def compute_trans_mode(self, p: int, q: int) -> None:
        x, y = self.que_in.DeQue(self.dtype), self.que_out.AllocTensor(self.dtype)
        TransMode(self.core, self.size, self.dim3, self.dim3_align).swap(y, x, p, q)
        self.que_out.EnQue(y)
        self.que_in.FreeTensor(x)
