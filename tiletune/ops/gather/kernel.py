"""The gather kernel: the vendor's GatherExtend, which fills one tile, and a loop around it."""

from typing import NamedTuple

from tiletune.kernel import (
    BLOCK_BYTES,
    Core,
    DataCopyExtParams,
    DType,
    GlobalTensor,
    LocalTensor,
    Tiling,
    align_up,
    int32,
    int64,
    uint8,
    uint32,
)
from tiletune.ops.shared import UINT32_MAX
from tiletune.ops.shared.grid import Axis, shares

PATHS = ("all_gm", "index_in_ub", "full_load")


class SourceRow(NamedTuple):
    """A row that is gathered from: `length` elements, picked by indices of `index_dtype`."""

    dtype: DType
    index_dtype: DType
    length: int

    @property
    def padded_bytes(self) -> int:
        """The row's size in whole blocks, cut to 32 bits as in the kernel."""
        return align_up(self.length * self.dtype.size, BLOCK_BYTES) & UINT32_MAX

    def index_bytes(self, count: int) -> int:
        return align_up(count * self.index_dtype.size, BLOCK_BYTES)

    def full_load_bytes(self, count: int) -> int:
        narrowed_bytes = count * int32.size if self.index_dtype is int64 else 0
        return (self.padded_bytes + self.index_bytes(count) + narrowed_bytes) & UINT32_MAX

    def path(self, count: int, tmp_bytes: int) -> str:
        """The path that one call takes to gather `count` elements."""
        if tmp_bytes < count * self.index_dtype.size:
            return "all_gm"
        return "index_in_ub" if tmp_bytes < self.full_load_bytes(count) else "full_load"


class GatherCall(NamedTuple):
    """The arguments of GatherExtend."""

    dst: LocalTensor
    source: GlobalTensor
    indices: GlobalTensor
    row: SourceRow
    length: int
    tmp: LocalTensor


def gather_extend(core: Core, call: GatherCall) -> None:
    """`dst[i] = source[indices[i]]`, by the path that the size of `tmp` allows."""
    path = call.row.path(call.length, call.tmp.GetSize())
    if path == "all_gm":
        core.ScalarGather(call.dst, call.source, call.indices, call.length)
    elif path == "index_in_ub":
        indices = _load(core, call.tmp, call.indices, call.length)
        core.SetWaitFlag("MTE2_S")
        core.ScalarGather(call.dst, call.source, indices, call.length)
    else:
        _full_load(core, call)


def _load(core: Core, place: LocalTensor, source: GlobalTensor, count: int) -> LocalTensor:
    local = place.ReinterpretCast(source.dtype)
    core.DataCopyPad(local, source, DataCopyExtParams(1, count * source.dtype.size))
    return local


def _full_load(core: Core, call: GatherCall) -> None:
    """Gathers from a row that is whole in the UB.

    The two barriers are not the vendor's, who leaves them to the compiler.
    """
    row, count = call.row, call.length
    core.SetWaitFlag("V_MTE2")
    core.SetWaitFlag("MTE3_MTE2")
    table = _load(core, call.tmp, call.source, row.length)
    offsets = indices = _load(core, call.tmp[row.padded_bytes], call.indices, count)
    core.SetWaitFlag("MTE2_V")
    core.SetWaitFlag("MTE3_V")
    if row.index_dtype is int64:
        offsets = call.tmp[row.padded_bytes + row.index_bytes(count)].ReinterpretCast(int32)
        core.Cast(offsets, indices, "NONE", count)
        core.PipeBarrier("V")
    core.Muls(offsets, offsets, row.dtype.size, count)
    core.PipeBarrier("V")
    core.Gather(call.dst, table, offsets.ReinterpretCast(uint32), 0, count)
    core.SetWaitFlag("V_MTE3")
    core.SetWaitFlag("MTE2_MTE3")


def gather(core: Core, row: SourceRow, axes: list[Axis], tiling: Tiling) -> None:
    """One core's share of the gather. `axes` are the rows and the indices."""
    own = shares(core, axes)
    if own is None:
        return
    x, index, y = map(core.GlobalTensor, ("x", "index", "y"))
    tmp = core.TBuf("tmp", tiling["tmpBytes"]).Get(uint8)
    y_que = core.TQue("yQue", "VECOUT", tiling["bufferNum"], axes[1].tile * row.dtype.size)
    for number, _ in own[0].spans():
        for first, count in own[1].spans():
            path = row.path(count, tmp.GetSize())
            ready = "V_MTE3" if path == "full_load" else "S_MTE3"
            dst = y_que.AllocTensor(row.dtype)
            if path != "full_load":  # the scalar paths set no flags for dst and tmp themselves
                core.SetWaitFlag("V_S")
            gather_extend(
                core, GatherCall(dst, x[number * row.length], index[first], row, count, tmp)
            )
            if path == "index_in_ub":
                core.SetWaitFlag("S_MTE2")
            y_que.EnQue(dst, ready)
            dst = y_que.DeQue(row.dtype, ready)
            burst = DataCopyExtParams(1, count * row.dtype.size)
            core.DataCopyPad(y[number * axes[1].extent + first], dst, burst)
            y_que.FreeTensor(dst)
