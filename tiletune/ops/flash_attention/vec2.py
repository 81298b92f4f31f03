"""The second vector stage: adds P V to the running sum, and at the end stores the output."""

from typing import NamedTuple

from tiletune.kernel import (
    BLOCK_BYTES,
    FRACTAL,
    BinaryRepeatParams,
    DataCopyParams,
    Int,
    LocalTensor,
    Rows,
    ceil_div,
)
from tiletune.ops.flash_attention.problem import STATS_COPIES
from tiletune.ops.flash_attention.pse import LANES
from tiletune.ops.flash_attention.stages import SPARE_EVENT, Stages
from tiletune.ops.shared import UINT16_MAX


class Vec2Task(NamedTuple):
    """What selects a vec2 routine. `first` and `last` are within the block."""

    rows: int
    first: bool
    last: bool


class Vec2(Stages):
    """The stage that rescales the running sum and adds a task's P V to it."""

    def vec2(self, task: Vec2Task, item: Int, out_at: Int, stats_at: Int) -> None:
        """Runs the stage on one task. The running sum is loaded and stored again each time."""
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
            self.core.SetWaitFlag("V_MTE2", SPARE_EVENT)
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
        if gap_bytes <= UINT16_MAX:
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
