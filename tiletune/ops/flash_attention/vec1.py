"""The first vector stage: from scores to probabilities, some rows at a time."""

from typing import NamedTuple

import numpy as np

from tiletune.kernel import (
    FRACTAL,
    Code,
    DataCopyParams,
    Int,
    LocalTensor,
    Rows,
    align_up,
    ceil_div,
)
from tiletune.ops.flash_attention import pse
from tiletune.ops.flash_attention.problem import ALIBI_ROWS, STATS_COPIES
from tiletune.ops.flash_attention.pse import SubTile
from tiletune.ops.flash_attention.stages import SPARE_EVENT, Stages

_SOFTMAX_DONE, _SCORES_USED = 0, 1  # ids of V_MTE2
_HIGHEST = float(np.finfo(np.float32).max)


class Vec1Task(NamedTuple):
    """What selects a vec1 routine. `first` and `last` are within the block.

    `kv_len` is 0 where the stage does not use it.
    """

    rows: int
    width: int
    first: bool
    last: bool
    kv_len: int


class Vec1(Stages):
    """The stage that scales, biases and masks the scores, and takes their softmax."""

    def vec1(
        self,
        task: Vec1Task,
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
        """Runs the stage on one task.

        The first row comes in two parts, since ALiBi repeats itself with each table height.
        """
        core, schedule = self.core, self.schedule
        base, padded = schedule.vec1_rows(task.rows, task.width), schedule.padded(task.width)
        cause = f"a tile of {task.width} columns has a vec1S1BaseSize of 0"
        message = f"{cause}, so its softmax is skipped and P V reads undefined data"
        core.Assert(base > 0, Code.UNINITIALIZED, message)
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
                    core.SetWaitFlag("V_MTE2", SPARE_EVENT)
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
        self, task: Vec1Task, tile: SubTile, first_row: Int, mask_place: tuple[Int, Int, Int]
    ) -> None:
        """Loads a sub-tile's scores, and leaves them scaled, biased and masked in stage1PingBuf."""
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

    def _stats(self, start: LocalTensor, first_row: Int, rows: int) -> Rows:
        return Rows(start[first_row * self._copies], rows, self._copies, self._copies)

    def _softmax(self, task: Vec1Task, tile: SubTile, first_row: Int) -> None:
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

    def _finish_stats(self, task: Vec1Task, stats_at: Int) -> None:
        core, maximum = self.core, self.buffers.get("softmaxMaxBuf")
        if self.tiling["implMode"] == 2:
            total = self.buffers.half("softmaxSumBuf", self._vec1_block)
            whole = (self._stats(each, 0, task.rows) for each in (total, maximum))
            core.AdjustSoftMaxRes(next(whole), next(whole), _HIGHEST)
        maximum = self._in_blocks(maximum, task.rows)
        core.SetWaitFlag("V_MTE3")
        core.DataCopy(core.GlobalTensor("softmaxMax")[stats_at], maximum, task.rows * STATS_COPIES)

    def _store_probabilities(self, task: Vec1Task, tile: SubTile, first_row: Int) -> None:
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
