"""What the stages of a task share, and the two on the cube: Q K^T (bmm1) and P V (bmm2).

Each stage is a routine. Its key says what kind of task it is, and its arguments say where.
"""

from typing import NamedTuple

from tiletune.kernel import (
    FRACTAL,
    Core,
    CubeUse,
    DataCopyPadParams,
    DataCopyParams,
    GlobalTensor,
    Int,
    LocalTensor,
    Matrix,
    Rows,
    UnaryRepeatParams,
    align_up,
    ceil_div,
)
from tiletune.ops.flash_attention import pse
from tiletune.ops.flash_attention.mask import Masking
from tiletune.ops.flash_attention.memory import Buffers, Slots, Workspace, is_nz_build, stats_copies
from tiletune.ops.flash_attention.problem import STATS_COPIES
from tiletune.ops.flash_attention.schedule import Schedule

SPARE_EVENT = 3  # an id of V_MTE2 that vec1 does not carry from one sub-tile to the next


class BmmTask(NamedTuple):
    """The sizes of a matrix multiply, which select its routine: `rows` queries, `width` keys."""

    rows: int
    width: int
    q_in_l1: bool = False


class Stages:
    """The state that a core's stages share, and the two stages on the cube.

    Step t of a core runs Q K^T of task t, vec1 and P V of task t - 1, and vec2 of t - 2.
    """

    def __init__(self, core: Core, schedule: Schedule, workspace_owners: int) -> None:
        p, tiling = schedule.problem, schedule.tiling
        self.core, self.schedule, self.problem, self.tiling = core, schedule, p, tiling
        self.buffers, self.workspace = Buffers(core, p, tiling), Workspace(p, tiling)
        self.owner = core.core_number(workspace_owners)
        # Tasks take two slots in turn, and so do blocks, as each of the vector stages meets them.
        self.slot = core.variable("task", 2)
        self._vec1_block, self._vec2_block = (core.variable(each, 2) for each in ("vec1", "vec2"))
        self.q_pitch, self.kv_pitch = (self._row_pitch(heads) for heads in (p.n1, p.n2))
        self._nz_build = is_nz_build(p, tiling)
        self._nz_probabilities = self._nz_build and p.is_16bit
        self._nz_products = p.is_tnd and p.is_16bit
        self._copies = stats_copies(p, schedule.height)
        self._sharing = CubeUse(
            vector_cores=2 if schedule.busy_cores > 1 else 1,
            b_shared=schedule.paired,
            block_rows=schedule.height,
            keeps_a=bool(tiling["needL1Carry"]),
        )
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

    def bmm1(self, task: BmmTask, query_at: Int, key_at: Int, item: Int) -> None:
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

    def bmm2(self, task: BmmTask, key_at: Int, item: Int) -> None:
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

    def _load_rows(self, dst: Rows, src: GlobalTensor, *, zeroes: bool) -> None:
        """Loads float32 rows that have no gaps in GM. A copy can pad only to the end of a block."""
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
        """Loads rows of a float32 matrix in the cube's format, by way of stage1PongBuf."""
        staging, strips = self.buffers.get("stage1PongBuf"), ceil_div(dst.columns, FRACTAL)
        params = DataCopyParams(strips, 2 * dst.rows, 2 * (strip_rows - dst.rows), 1)
        self.core.DataCopy(staging, src, params)
        self.core.SetWaitFlag("MTE2_V")
        self.core.NzToNd(dst, staging)

    def _in_blocks(self, stats: LocalTensor, rows: int) -> LocalTensor:
        """Spreads values so that each fills a 32 B block."""
        if self._copies == STATS_COPIES:
            return stats
        spread = self.buffers.get("softmaxTempBuf")
        self.core.PipeBarrier("V")
        self.core.Brcb(spread, stats, ceil_div(rows, 8))
        self.core.PipeBarrier("V")
        return spread
