"""The four stages of a task: Q K^T, the softmax (vec1), P V, and the running sum (vec2).

Each is a routine. Its key says what kind of task it is, and its arguments say where.
"""

from typing import NamedTuple

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, UINT16, align_up, ceil_div
from tiletune.ops.flash_attention import pse
from tiletune.ops.flash_attention.mask import Masking
from tiletune.ops.flash_attention.memory import Buffers, Slots, Workspace, is_nz_build, stats_copies
from tiletune.ops.flash_attention.problem import ALIBI_ROWS, STATS_COPIES
from tiletune.ops.flash_attention.pse import LANES, SubTile
from tiletune.ops.flash_attention.work import Schedule
from tiletune.program.builder import Core
from tiletune.program.index import Int
from tiletune.program.isa.copies import DataCopyPadParams, DataCopyParams
from tiletune.program.isa.lanes import BinaryRepeatParams, UnaryRepeatParams
from tiletune.program.isa.matmul import FRACTAL, Matrix, Sharing
from tiletune.program.isa.softmax import Rows
from tiletune.program.tensors import GlobalTensor, LocalTensor

_SOFTMAX_DONE, _SCORES_USED, _OTHER_EVENT = 0, 1, 3  # ids of V_MTE2
_HIGHEST = float(np.finfo(np.float32).max)


class Product(NamedTuple):
    """A kind of matrix multiply, for `rows` queries and `width` keys."""

    rows: int
    width: int
    q_in_l1: bool = False


class Softmax(NamedTuple):
    """A kind of vec1. `first` and `last` are within the block. `kv_len` is 0 if it has no say."""

    rows: int
    width: int
    first: bool
    last: bool
    kv_len: int


class Update(NamedTuple):
    """A kind of vec2."""

    rows: int
    first: bool
    last: bool


class Stages:
    """Step t of a core runs Q K^T of task t, vec1 and P V of task t - 1, and vec2 of t - 2."""

    def __init__(self, core: Core, schedule: Schedule, workspace_owners: int) -> None:
        p, tiling = schedule.problem, schedule.tiling
        self.core, self.schedule, self.problem, self.tiling = core, schedule, p, tiling
        self.buffers, self.workspace = Buffers(core, p, tiling), Workspace(p, tiling)
        self.owner = core.variable("core", workspace_owners)
        # Tasks take two slots in turn, and so do blocks, as each of the vector stages meets them.
        self.slot = core.variable("task", 2)
        self._vec1_block, self._vec2_block = (core.variable(each, 2) for each in ("vec1", "vec2"))
        self.q_pitch, self.kv_pitch = (self._row_pitch(heads) for heads in (p.n1, p.n2))
        self._nz_build = is_nz_build(p, tiling)
        self._nz_probabilities = self._nz_build and p.is_16bit
        self._nz_products = p.is_tnd and p.is_16bit
        self._copies = stats_copies(p, schedule.height)
        self._sharing = Sharing(min(max(tiling["coreNum"], 1), 2), schedule.paired)
        self.masking = Masking(core, schedule, self.buffers) if p.has_mask else None
        self.bias = None
        if p.has_pse:
            raw, wide = self.buffers.get("pseTBuf", p.dtype), self.buffers.get("commonTBuf")
            self.bias = pse.Bias(core, p, tiling, raw, wide, self._in(self.workspace.index_table))

    def _row_pitch(self, heads: int) -> int:
        p = self.problem
        return p.d * {"BNSD": 1, "SBH": p.b * heads}.get(p.layout, heads)

    def _in(self, slots: Slots, which: Int = 0) -> GlobalTensor:
        return self.workspace.view(self.core, self.owner, slots, which)

    def index_table(self, size: tuple[int, int]) -> None:
        table = self._in(self.workspace.index_table)
        row_buffer = self.buffers.get("stage1PingBuf", table.dtype)
        pse.create_index_table(self.core, table, row_buffer, *size)

    def _scores_are_nz(self, width: int) -> bool:
        return self._nz_build and width % 64 != 0

    def bmm1(self, task: Product, query_at: Int, key_at: Int, item: Int) -> None:
        core, d, (rows, width, q_in_l1) = self.core, self.problem.d, task
        nz = self._scores_are_nz(width)
        with core.tile(item):
            core.Matmul(
                Matrix(
                    self._in(self.workspace.scores, self.slot),
                    rows,
                    width,
                    rows if nz else width,
                    nz,
                ),
                Matrix(core.GlobalTensor("query")[query_at], rows, d, self.q_pitch),
                Matrix(core.GlobalTensor("key")[key_at], width, d, self.kv_pitch),
                self._sharing._replace(a_in_l1=q_in_l1),
                transpose_b=True,
            )

    def bmm2(self, task: Product, key_at: Int, item: Int) -> None:
        core, d, (rows, width, _) = self.core, self.problem.d, task
        slot, nz_in, nz_out = 1 - self.slot, self._nz_probabilities, self._nz_products
        pitch = align_up(rows, FRACTAL) if nz_in else self.schedule.padded(width)
        with core.tile(item):
            core.Matmul(
                Matrix(
                    self._in(self.workspace.products, slot), rows, d, rows if nz_out else d, nz_out
                ),
                Matrix(self._in(self.workspace.probabilities, slot), rows, width, pitch, nz_in),
                Matrix(core.GlobalTensor("value")[key_at], width, d, self.kv_pitch),
                self._sharing,
            )

    def vec1(
        self,
        task: Softmax,
        item: Int,
        stats_at: Int,
        bias_at: Int,
        mask_at: Int,
        era: Int,
        row_in_era: Int,
        column: Int,
        keys_before: Int,
        keys_after: Int,
    ) -> None:
        """The first row comes in two parts, since ALiBi repeats itself with each table height."""
        core, schedule = self.core, self.schedule
        base, padded = schedule.vec1_rows(task.rows, task.width), schedule.padded(task.width)
        count = ceil_div(task.rows, base) if base else 0
        if task.first:
            core.assign(self._vec1_block, self._vec1_block + 1)
        with core.tile(item):
            for n in core.loop(count):
                is_first, is_last = n < 1, n >= count - 1
                rows = task.rows - (count - 1) * base if is_last else base
                row = era * ALIBI_ROWS + row_in_era + n * base
                tile = SubTile(row, column, rows, base, task.width, padded, task.kv_len, bias_at)
                if not is_first:
                    core.WaitFlag("V_MTE2", _SCORES_USED)
                elif self._nz_products:
                    core.SetWaitFlag("V_MTE2", _OTHER_EVENT)
                self._scores(task, tile, n * base, (mask_at, keys_before, keys_after))
                if not is_last:
                    core.SetFlag("V_MTE2", _SCORES_USED)
                if not is_first:
                    core.WaitFlag("V_MTE2", _SOFTMAX_DONE)
                self._softmax(task, tile, n * base)
                if is_last and task.last:
                    self._finish_stats(task, stats_at)
                if not is_last:
                    core.SetFlag("V_MTE2", _SOFTMAX_DONE)
                if not is_first:
                    core.WaitFlag("MTE3_V")
                self._store_probabilities(task, tile, n * base)
                if not is_last:
                    core.SetFlag("MTE3_V")

    def _scores(
        self, task: Softmax, tile: SubTile, first_row: Int, mask_place: tuple[Int, Int, Int]
    ) -> None:
        """Leaves them scaled, biased and masked in stage1PingBuf."""
        core, p, masking = self.core, self.problem, self.masking
        scores, incoming = self.buffers.get("stage1PingBuf"), self.buffers.get("stage1PongBuf")
        source = self._in(self.workspace.scores, 1 - self.slot)
        if not p.is_16bit:
            core.SetWaitFlag("MTE3_MTE2")
        if self._scores_are_nz(tile.width):
            incoming = scores
            rows = Rows(scores, tile.rows, tile.width, tile.padded_width)
            self._load_strips(rows, source[first_row * FRACTAL], task.rows)
        else:
            rows = Rows(incoming, tile.rows, tile.width, tile.padded_width)
            self._load_rows(rows, source[first_row * tile.width], zeroes=True)
        core.SetWaitFlag("MTE2_V")
        reads = masking.reads(tile, *mask_place) if masking else []
        if masking and reads:
            masking.start_load(reads[0], tile)
        if self.bias and p.pse_type == pse.ADD_THEN_SCALE:
            self.bias.add_to(incoming, tile)
        core.PipeBarrier("V")
        core.Muls(scores, incoming, p.scale, tile.rows * tile.padded_width)
        if self.bias and p.pse_type != pse.ADD_THEN_SCALE:
            self.bias.add_to(scores, tile)
        if masking:
            masking.apply(scores, tile, reads)

    def _load_rows(self, dst: Rows, src: GlobalTensor, *, zeroes: bool) -> None:
        """From rows of float32 with no gaps. A copy can pad only up to the end of a block."""
        core, (start, rows, width, pitch) = self.core, dst
        if width == pitch and width % 8 == 0:
            core.DataCopy(start, src, DataCopyParams(rows, width // 8))
            return
        spare_block = pitch - width > 8
        if spare_block:  # the vendor needs no barriers here, since these lanes reach no output
            core.PipeBarrier("V")
            params = UnaryRepeatParams(dstRepStride=pitch // 8)
            core.Duplicate(start[align_up(width, 8)], 0, 8, rows, params)
            core.PipeBarrier("V")
        padding = DataCopyPadParams(zeroes, 0, pitch - width - 8 * spare_block)
        core.DataCopyPad(start, src, DataCopyParams(rows, 4 * width, 0, int(spare_block)), padding)

    def _load_strips(self, dst: Rows, src: GlobalTensor, strip_rows: int) -> None:
        """Some rows of a float32 matrix in the cube's format, by way of stage1PongBuf."""
        staging, strips = self.buffers.get("stage1PongBuf"), ceil_div(dst.columns, FRACTAL)
        params = DataCopyParams(strips, 2 * dst.rows, 2 * (strip_rows - dst.rows), 1)
        self.core.DataCopy(staging, src, params)
        self.core.SetWaitFlag("MTE2_V")
        self.core.NzToNd(dst, staging)

    def _stats(self, start: LocalTensor, first_row: Int, rows: int) -> Rows:
        return Rows(start[first_row * self._copies], rows, self._copies, self._copies)

    def _softmax(self, task: Softmax, tile: SubTile, first_row: Int) -> None:
        buffers = self.buffers
        scores = Rows(buffers.get("stage1PingBuf"), tile.rows, tile.width, tile.padded_width)
        maximum, total, rescale = (
            self._stats(start, first_row, tile.rows)
            for start in (
                buffers.get("softmaxMaxBuf"),
                buffers.half("softmaxSumBuf", self._vec1_block),
                buffers.half("softmaxExpBuf", 1 - self.slot),
            )
        )
        scratch = buffers.get("commonTBuf")
        self.core.SoftmaxFlashV2(scores, maximum, total, None if task.first else rescale, scratch)
        if self.tiling["implMode"] == 2:
            bits = ceil_div(task.rows, 8) if task.kv_len > 1024 else 0
            self.core.AdjustSoftMaxRes(scores, maximum, 0, bits)

    def _finish_stats(self, task: Softmax, stats_at: Int) -> None:
        core, maximum = self.core, self.buffers.get("softmaxMaxBuf")
        if self.tiling["implMode"] == 2:
            total = self.buffers.half("softmaxSumBuf", self._vec1_block)
            whole = (self._stats(each, 0, task.rows) for each in (total, maximum))
            core.AdjustSoftMaxRes(next(whole), next(whole), _HIGHEST)
        maximum = self._in_blocks(maximum, task.rows)
        core.SetWaitFlag("V_MTE3")
        core.DataCopy(core.GlobalTensor("softmaxMax")[stats_at], maximum, task.rows * STATS_COPIES)

    def _in_blocks(self, stats: LocalTensor, rows: int) -> LocalTensor:
        """The same values, with a whole block for each."""
        if self._copies == STATS_COPIES:
            return stats
        spread = self.buffers.get("softmaxTempBuf")
        self.core.PipeBarrier("V")
        self.core.Brcb(spread, stats, ceil_div(rows, 8))
        self.core.PipeBarrier("V")
        return spread

    def _store_probabilities(self, task: Softmax, tile: SubTile, first_row: Int) -> None:
        core, p, count = self.core, self.problem, tile.rows * tile.padded_width
        values = self.buffers.get("stage1PingBuf")
        target = self._in(self.workspace.probabilities, 1 - self.slot)
        core.PipeBarrier("V")
        if p.is_16bit:
            rounded = self.buffers.get("maskTBufPong" if p.has_pse else "pseTBuf", p.dtype)
            core.Cast(rounded, values, "ROUND", count)
            values = rounded
        if not self._nz_probabilities:
            core.SetWaitFlag("V_MTE3")
            core.DataCopy(target[first_row * tile.padded_width], values, count)
            return
        strips = self.buffers.get("stage2TBuf", p.dtype)
        core.PipeBarrier("V")
        core.NdToNz(strips, Rows(values, tile.rows, tile.width, tile.padded_width))
        core.SetWaitFlag("V_MTE3")
        gap = align_up(task.rows, FRACTAL) - tile.rows
        params = DataCopyParams(ceil_div(tile.width, FRACTAL), tile.rows, 1, gap)
        core.DataCopy(target[first_row * FRACTAL], strips, params)

    def vec2(self, task: Update, item: Int, out_at: Int, stats_at: Int) -> None:
        """The running sum does not stay in the UB: each task loads it and stores it again."""
        core, d16, base = self.core, self.problem.d16, self.tiling["vec2S1BaseSize"]
        running, product = self.buffers.get("stage2TBuf"), self.buffers.get("commonTBuf")
        if task.first:
            core.assign(self._vec2_block, self._vec2_block + 1)
        with core.tile(item):
            for n in core.loop(ceil_div(task.rows, base)):
                first_row, rows = n * base, int(min(base, task.rows - n * base))
                kept = self._in(self.workspace.sums, self._vec2_block)[first_row * d16]
                core.SetWaitFlag("MTE3_MTE2")
                self._load_product(Rows(product, rows, self.problem.d, d16), first_row, task.rows)
                core.SetWaitFlag("MTE3_MTE2")
                core.DataCopy(running, kept, rows * d16)
                core.SetWaitFlag("MTE2_V")
                if task.first:
                    core.DataCopy(running, product, rows * d16)
                else:
                    rescale = self.buffers.half("softmaxExpBuf", self.slot)
                    self._by_row("Mul", rescale[first_row * self._copies], rows)
                    core.Add(running, running, product, rows * d16)
                if task.last:
                    out = out_at + first_row * self.q_pitch
                    self._store_output(first_row, rows, out, stats_at + first_row * STATS_COPIES)
                else:
                    core.SetWaitFlag("MTE2_MTE3")
                    core.SetWaitFlag("V_MTE3")
                    core.DataCopy(kept, running, rows * d16)
                    core.SetWaitFlag("MTE3_MTE2")

    def _load_product(self, dst: Rows, first_row: Int, task_rows: int) -> None:
        source = self._in(self.workspace.products, self.slot)
        if self._nz_products:
            self.core.SetWaitFlag("V_MTE2", _OTHER_EVENT)
            self._load_strips(dst, source[first_row * FRACTAL], task_rows)
            self.core.PipeBarrier("V")
        else:
            self._load_rows(dst, source[first_row * dst.columns], zeroes=False)

    def _by_row(self, operation: str, stats: LocalTensor, rows: int) -> LocalTensor:
        """Multiplies or divides each row of the running sum by its value. Returns those, spread."""
        core, d16, running = self.core, self.problem.d16, self.buffers.get("stage2TBuf")
        core.PipeBarrier("V")
        stats = self._in_blocks(stats, rows)
        params = BinaryRepeatParams(1, 1, 0, d16 // 8, d16 // 8, 1)
        for n in core.loop(ceil_div(d16, LANES)):
            part, lanes = running[n * LANES], min(LANES, d16 - n * LANES)
            core.Elementwise(operation, (part, part, stats), (lanes, rows, params))
        core.PipeBarrier("V")
        return stats

    def _store_output(self, first_row: Int, rows: int, out_at: Int, stats_at: Int) -> None:
        core, p = self.core, self.problem
        total = self.buffers.half("softmaxSumBuf", self._vec2_block)[first_row * self._copies]
        total = self._by_row("Div", total, rows)
        result, out = self.buffers.get("stage2TBuf", p.dtype), core.GlobalTensor("attentionOut")
        if p.is_16bit:
            core.Cast(result, self.buffers.get("stage2TBuf"), "ROUND", rows * p.d16)
        core.SetWaitFlag("V_MTE3")
        row_bytes, gap_bytes = p.d * p.dtype.size, (self.q_pitch - p.d) * p.dtype.size
        if gap_bytes <= UINT16.high:
            ub_gap = (p.d16 * p.dtype.size - row_bytes) // BLOCK_BYTES
            core.DataCopyPad(
                out[out_at], result, DataCopyParams(rows, row_bytes, ub_gap, gap_bytes)
            )
        else:
            for n in core.loop(rows):
                one_row = DataCopyParams(1, row_bytes)
                core.DataCopyPad(out[out_at + n * self.q_pitch], result[n * p.d16], one_row)
        core.DataCopy(core.GlobalTensor("softmaxSum")[stats_at], total, rows * STATS_COPIES)
        core.SetWaitFlag("MTE3_V")
