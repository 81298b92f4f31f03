"""The kernel's loop: tasks pass through the stages three deep, straight across blocks and heads.

The blocks of a head are called in aligned spans, each a routine of two halves. So heads and cores
share them, and recording costs about as much as one head does.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tiletune.kernel import Int
from tiletune.ops.flash_attention.problem import ALIBI_ROWS, STATS_COPIES
from tiletune.ops.flash_attention.schedule import Block, Run
from tiletune.ops.flash_attention.stages import BmmTask
from tiletune.ops.flash_attention.vec1 import Vec1, Vec1Task
from tiletune.ops.flash_attention.vec2 import Vec2, Vec2Task

_SCORES_READY, _PRODUCT_READY = 0, 1  # ids of M_S


class Head(NamedTuple):
    """Where a head starts in each tensor, in elements, and the number of its first item."""

    query_at: Int = 0
    key_at: Int = 0
    stats_at: Int = 0
    bias_at: Int = 0
    mask_at: Int = 0
    item: Int = 0


class Keys(NamedTuple):
    """What a task needs to know of its sequence. Unused values are 0, so that tasks share routines.

    A query keeps so many keys `before` and `after` its own number.
    """

    length: int
    before: int
    after: int


class ScoreTask(NamedTuple):
    """One tile of scores, within its head."""

    row: int
    rows: int
    column: Int
    width: int
    first: bool
    last: bool
    keys: Keys


Pending = tuple[ScoreTask | None, ScoreTask | None]
"""The two tasks that are still in the pipeline, the older first."""


class BlockSpan(NamedTuple):
    """Blocks of one head. `inherited` counts the pending tasks that belong to earlier heads."""

    blocks: tuple[Block, ...]
    keys: Keys
    pending: Pending
    inherited: int


class StepTasks(NamedTuple):
    """What each stage has to do, if anything."""

    bmm1: BmmTask | None
    vec1: Vec1Task | None
    vec2: Vec2Task | None


Placed = tuple[ScoreTask | None, Head]


class AttentionKernel(Vec1, Vec2):
    """One vector core's run through its blocks."""

    def run(self, number: int, runs: Iterable[Run], *, creates_table: bool) -> None:
        core, tiling = self.core, self.tiling
        core.assign(self.owner, number)
        if creates_table:
            core.call(self.index_table, (tiling["pseAlibiBaseS1"], tiling["pseAlibiBaseS2"]))
        older: Placed = (None, Head())
        newer = older
        for run in runs:
            head, keys = self._head(run), self._keys(run)
            for blocks in self._aligned(run.blocks):
                older, newer = self._call_span(blocks, keys, head, older, newer)
        if newer[0]:
            nothing = (None, Head())
            self._call_step(nothing, newer, older)
            self._call_step(nothing, nothing, newer)

    def _head(self, run: Run) -> Head:
        p, sequence, head = self.problem, run.sequence, run.head

        def start(heads: int, number: int, rows_before: int, length: int) -> int:
            if p.layout == "SBH":
                return (sequence.batch * heads + number) * p.d
            return (rows_before * heads + number * (length if p.layout == "BNSD" else 1)) * p.d

        return Head(
            start(p.n1, head, sequence.q_before, sequence.q_len),
            start(p.n2, head // p.g, sequence.kv_before, sequence.kv_len),
            (sequence.q_before * p.n1 + head * sequence.q_len) * STATS_COPIES,
            self.bias.head_offset(sequence, head) if self.bias else 0,
            self.masking.head_offset(sequence, head) if self.masking else 0,
            run.first_item,
        )

    def _keys(self, run: Run) -> Keys:
        p, (_, q_len, kv_len, *_) = self.problem, run.sequence
        is_pitch = p.has_pse and not p.has_slopes and not p.has_alibi_table
        edges = self.masking.edges(q_len, kv_len) if self.masking else (0, 0)
        return Keys(kv_len * (is_pitch or self.tiling["implMode"] == 2), *edges)

    def _aligned(self, blocks: tuple[Block, ...]) -> Iterator[tuple[Block, ...]]:
        """Spans of 1, 2, 4, ... blocks that start at a multiple of their length, and the rest."""
        stride = self.schedule.height * (1 + self.schedule.paired)
        while blocks:
            place = blocks[0].row // stride
            length = place & -place or len(blocks)
            yield blocks[:length]
            blocks = blocks[length:]

    def _call_span(
        self,
        blocks: tuple[Block, ...],
        keys: Keys,
        head: Head,
        older: Placed,
        newer: Placed,
    ) -> tuple[Placed, Placed]:
        """Calls the routine of a span, and returns the two tasks that it leaves in the pipeline."""
        earlier = [each for _, each in (older, newer) if each is not head]
        span = BlockSpan(blocks, keys, (older[0], newer[0]), len(earlier))
        self.core.call(self._span, span, *head, *[at for each in earlier for at in each])
        for block in blocks[-2:]:
            count = self.schedule.task_count(block)
            for n in range(max(count - 2, 0), count):
                older, newer = newer, (self._task(block, keys, n, count), head)
        return older, newer

    def _span(self, span: BlockSpan, *places: Int) -> None:
        size = len(Head._fields)
        head, *earlier = (Head(*places[n : n + size]) for n in range(0, len(places), size))
        older, newer = zip(span.pending, [*earlier, head, head], strict=False)
        blocks, keys = span.blocks, span.keys
        if len(blocks) == 1:
            self._block(blocks[0], keys, head, older, newer)
            return
        middle = 1 << (len(blocks) - 1).bit_length() - 1
        for half in (blocks[:middle], blocks[middle:]):
            older, newer = self._call_span(half, keys, head, older, newer)

    def _task(self, block: Block, keys: Keys, number: int, count: int) -> ScoreTask:
        column = block.start + number * self.schedule.width
        width = min(self.schedule.width, block.end - column)
        return ScoreTask(
            block.row, block.rows, column, width, number == 0, number == count - 1, keys
        )

    def _block(self, block: Block, keys: Keys, head: Head, older: Placed, newer: Placed) -> None:
        count, width = self.schedule.task_count(block), self.schedule.width
        for n in range(min(count, 3)):
            placed = self._task(block, keys, n, count), head
            self._call_step(placed, newer, older)
            older, newer = newer, placed
        if count > 3:
            inner = self._task(block, keys, 1, count)
            for later in self.core.loop(count - 4):
                columns = [inner.column + (later + ahead) * width for ahead in (2, 1, 0)]
                self._call_step(*[(inner._replace(column=each), head) for each in columns])
            self._call_step(*[(self._task(block, keys, count - n, count), head) for n in (1, 2, 3)])

    def _call_step(self, *placed: Placed) -> None:
        """Calls one step of the pipeline, for a new task and the two before it."""
        (new, new_head), (middle, head), (old, old_head) = placed
        height, tiling = self.schedule.height, self.tiling
        bmm1 = vec1 = vec2 = None
        places: list[Int] = []
        if new:
            bmm1 = BmmTask(new.rows, new.width, bool(tiling["needL1Carry"]) and not new.first)
            places += (
                new_head.query_at + new.row * self.q_pitch,
                new_head.key_at + new.column * self.kv_pitch,
                new_head.item + new.row // height,
            )
        if middle:
            vec1 = Vec1Task(
                middle.rows, middle.width, middle.first, middle.last, middle.keys.length
            )
            places += (
                head.key_at + middle.column * self.kv_pitch,
                head.item + middle.row // height,
                head.stats_at + middle.row * STATS_COPIES,
                head.bias_at,
                head.mask_at,
                *divmod(middle.row, ALIBI_ROWS),
                middle.column,
                middle.keys.before,
                middle.keys.after,
            )
        if old:
            vec2 = Vec2Task(old.rows, old.first, old.last)
            places += (
                old_head.item + old.row // height,
                old_head.query_at + old.row * self.q_pitch,
                old_head.stats_at + old.row * STATS_COPIES,
            )
        self.core.call(self._step, StepTasks(bmm1, vec1, vec2), *places)

    def _step(self, step: StepTasks, *places: Int) -> None:
        core, (bmm1, vec1, vec2) = self.core, step
        if vec1:
            core.WaitFlag("M_S", _SCORES_READY)
        if bmm1:
            core.call(self.bmm1, bmm1, *places[:3])
            core.SetFlag("M_S", _SCORES_READY)
            places = places[3:]
        if vec1:
            core.call(self.vec1, vec1, *places[1:10])
            core.SetFlag("MTE3_MTE2")
        if vec2:
            core.WaitFlag("M_S", _PRODUCT_READY)
        if vec1:
            core.WaitFlag("MTE3_MTE2")
            core.SetWaitFlag("MTE3_M")
            core.call(self.bmm2, BmmTask(vec1.rows, vec1.width), *places[:2])
            core.SetFlag("M_S", _PRODUCT_READY)
        if vec2:
            core.call(self.vec2, vec2, *places[-3:])
        core.assign(self.slot, self.slot + 1)
