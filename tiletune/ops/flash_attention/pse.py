"""The position bias, as the vendor's pse.h finds, loads and adds it."""

from typing import NamedTuple

from tiletune.kernel import (
    BLOCK_BYTES,
    BinaryRepeatParams,
    Core,
    DataCopyPadParams,
    DataCopyParams,
    GlobalTensor,
    Int,
    LocalTensor,
    Tiling,
    align_up,
    ceil_div,
    float16,
)
from tiletune.ops.flash_attention.problem import ROW_PSE, AttentionProblem, Sequence

# The values of pseShapeType, of pseEncodeType and of pseType
FULL, ONE_ROW, BATCH_SLOPES, HEAD_SLOPES = range(4)
ALIBI = 0x11
ADD_THEN_SCALE, SLOPE_OF_ROOT = 1, 3

LANES, MAX_REPEATS = 64, 255


def tiling_fields(p: AttentionProblem) -> Tiling:
    dims = p.pse_dims if p.has_pse else (0, 0)
    if p.has_slopes:
        shape_type = BATCH_SLOPES if len(dims) == 2 else HEAD_SLOPES
        dims = (dims[0] if len(dims) == 2 else 1, 0, 0)
    elif p.is_tnd and p.pse_shape == "tnd_ss":  # the host tells packed biases by their size
        shape_type = ONE_ROW if dims[0] == p.n1 * sum(p.kv_lens) else FULL
    else:
        one_row = p.pse_shape in ROW_PSE and (p.is_tnd or p.s1 > 1)
        shape_type = ONE_ROW if one_row or not p.has_pse else FULL
    return {
        "pseShapeType": shape_type,
        "pseEncodeType": ALIBI * p.has_alibi_table,
        "pseBSize": dims[0],
        "pseS1Size": dims[-2],
        "pseS2Size": dims[-1],
    }


class Addressing(NamedTuple):
    """Where the bias lies, in elements. A sub-tile's offset is its head's plus its own."""

    shape_type: int
    is_alibi: bool
    batches: int
    table_rows: int
    table_columns: int
    heads: int
    is_tnd: bool
    s1: int

    @classmethod
    def of(cls, tiling: Tiling, heads: int, is_tnd: bool, s1: int) -> "Addressing":
        sizes = tiling["pseBSize"], tiling["pseS1Size"], tiling["pseS2Size"]
        is_alibi = tiling["pseEncodeType"] == ALIBI
        return cls(tiling["pseShapeType"], is_alibi, *sizes, heads, is_tnd, s1)

    def slope_offset(self, batch: int, head: int) -> int:
        return head + batch * self.heads * (self.shape_type == BATCH_SLOPES)

    def head_offset(self, sequence: Sequence, head: int) -> int:
        if self.is_alibi:
            table = sequence.batch % self.batches * self.heads + head
            return table * self.table_rows * self.table_columns
        if self.shape_type == FULL:
            before, size = sequence.scores_before, sequence.q_len * sequence.kv_len
        elif self.shape_type == ONE_ROW:
            before, size = sequence.kv_before, sequence.kv_len
        else:
            return 0
        return before * self.heads * (self.batches != 1) + head * size

    def tile_offset(self, row: Int, column: Int, kv_len: int) -> Int:
        return row * kv_len + column if self.shape_type == FULL else column

    def alibi_window(self, row: Int, column: Int, padded_width: int) -> tuple[Int, int]:
        """Where the table holds the same distances, and how many columns are left to read there."""
        m: Int
        k: Int
        if self.is_tnd:
            overhang = self.table_columns - self.table_rows
            below = row - column - overhang
            m, k = (below, 0) if overhang < 0 or below >= 0 else (0, -below)
        elif row >= self.s1 - self.table_rows:
            m, k = row - (self.s1 - self.table_rows), column
        else:
            m = row % self.table_rows
            k = self.table_columns - (row - column) - (self.table_rows - m)
        return m * self.table_columns + k, int(min(padded_width, self.table_columns - k))


def needs_alibi(row: Int, base_rows: int, column: Int) -> bool:
    """Whether a sub-tile gets the ALiBi bias. One wholly above the diagonal does not."""
    return row + base_rows > column


def copy_in(
    core: Core,
    dst: LocalTensor,
    src: GlobalTensor,
    rows: int,
    columns: int,
    pitch: int,
    *,
    align8: bool = False,
) -> None:
    """Loads rows, each padded to 16 elements, or with `align8` to a block. Padding stays stale."""
    size = src.dtype.size
    padded = align_up(columns, BLOCK_BYTES // size if align8 else 16)
    if pitch * size % BLOCK_BYTES == 0:
        blocks = ceil_div(columns * size, BLOCK_BYTES)
        gaps = (each * size // BLOCK_BYTES - blocks for each in (pitch, padded))
        core.DataCopy(dst, src, DataCopyParams(rows, blocks, *gaps))
    else:
        ub_gap = (padded - columns) * size // BLOCK_BYTES
        params = DataCopyParams(rows, columns * size, (pitch - columns) * size, ub_gap)
        core.DataCopyPad(dst, src, params, DataCopyPadParams())


def broadcast_add(
    core: Core, scores: LocalTensor, bias: LocalTensor, rows: int, width: int
) -> None:
    """Adds one row to all: a repeat for each row, and a call for each 64 columns and 255 rows."""
    pitch_blocks = width // 8
    params = BinaryRepeatParams(1, 1, 1, pitch_blocks, pitch_blocks, 0)
    for first_row in range(0, rows, MAX_REPEATS):
        repeats = min(MAX_REPEATS, rows - first_row)
        for n in core.loop(ceil_div(width, LANES)):
            part, lanes = scores[first_row * width + n * LANES], min(LANES, width - n * LANES)
            core.Add(part, part, bias[n * LANES], lanes, repeats, params)


def create_index_table(
    core: Core, table: GlobalTensor, row_buffer: LocalTensor, rows: int, columns: int
) -> None:
    """Writes the table of distances for slopes: entry (r, c) is c - r, in float16."""
    for row in core.loop(rows):
        core.CreateVecIndex(row_buffer, -row, columns)
        core.SetWaitFlag("V_MTE3")
        core.DataCopy(table[row * columns], row_buffer, columns)
        core.SetWaitFlag("MTE3_V")
        core.SetWaitFlag("MTE3_S")


class SubTile(NamedTuple):
    """The rows of a task that vec1 takes at once.

    `base_rows` is the rows of a full sub-tile of its task. `head_at` is the head's offset.
    """

    row: Int
    column: Int
    rows: int
    base_rows: int
    width: int
    padded_width: int
    kv_len: int
    head_at: Int


class Bias:
    """Adds the position bias to scores: it loads into `raw`, widens into `wide`, and adds that."""

    def __init__(
        self,
        core: Core,
        problem: AttentionProblem,
        tiling: Tiling,
        raw: LocalTensor,
        wide: LocalTensor,
        index_table: GlobalTensor,
    ) -> None:
        self._core, self._problem, self._raw, self._wide = core, problem, raw, wide
        self._index_table, self._index_columns = index_table, tiling["pseAlibiBaseS2"]
        self._pse = core.GlobalTensor("pse")
        self._addressing = Addressing.of(tiling, problem.n1, problem.is_tnd, problem.s1)

    def head_offset(self, sequence: Sequence, head: int) -> int:
        if self._problem.has_slopes:
            return self._addressing.slope_offset(sequence.batch, head)
        return self._addressing.head_offset(sequence, head)

    def add_to(self, scores: LocalTensor, tile: SubTile) -> None:
        core, addressing = self._core, self._addressing
        count = tile.rows * tile.padded_width
        one_row = addressing.shape_type not in (FULL, BATCH_SLOPES, HEAD_SLOPES)
        if self._problem.has_slopes:
            self._from_slope(tile)
        elif not addressing.is_alibi:
            rows = 1 if addressing.shape_type == ONE_ROW else tile.rows
            offset = tile.head_at + addressing.tile_offset(tile.row, tile.column, tile.kv_len)
            self._load(offset, rows, tile.width, tile.kv_len, rows * tile.padded_width)
        elif needs_alibi(tile.row, tile.base_rows, tile.column):
            offset, columns = addressing.alibi_window(tile.row, tile.column, tile.padded_width)
            count, one_row = tile.rows * align_up(columns, 16), False
            self._load(tile.head_at + offset, tile.rows, columns, addressing.table_columns, count)
        else:
            return
        core.PipeBarrier("V")
        if one_row:
            broadcast_add(core, scores, self._wide, tile.rows, tile.padded_width)
        else:
            core.Add(scores, scores, self._wide, count)

    def _load(self, offset: Int, rows: int, columns: int, pitch: int, count: int) -> None:
        core, widens = self._core, self._problem.is_16bit
        copy_in(core, self._raw if widens else self._wide, self._pse[offset], rows, columns, pitch)
        core.SetWaitFlag("MTE2_V")
        if widens:
            core.Cast(self._wide, self._raw, "NONE", count)

    def _from_slope(self, tile: SubTile) -> None:
        """Computes a sub-tile's bias from its head's slope and the table of distances."""
        core, p, wide = self._core, self._problem, self._wide
        indices, count = self._raw.ReinterpretCast(float16), tile.rows * tile.padded_width
        copy_in(core, indices, self._index_table, tile.rows, tile.width, self._index_columns)
        core.SetWaitFlag("MTE2_V")
        core.Cast(wide, indices, "NONE", count)
        core.PipeBarrier("V")
        core.Adds(wide, wide, tile.column + p.kv_start_idx - tile.row - p.q_start_idx, count)
        core.PipeBarrier("V")
        core.Abs(wide, wide, count)
        core.PipeBarrier("V")
        slope = core.GetValue(self._pse, tile.head_at)
        if p.pse_type == SLOPE_OF_ROOT:
            core.Sqrt(wide, wide, count)
            core.PipeBarrier("V")
        core.Muls(wide, wide, -slope, count)
