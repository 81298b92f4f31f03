"""How a tiling cuts the work: into row blocks, which cores take, and those into tasks.

An item is one row block of one head. Items are numbered by sequence, then head, then block.
"""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

from tiletune.kernel import Tiling, align_down, align_up, ceil_div
from tiletune.ops.flash_attention.problem import AttentionProblem, Sequence
from tiletune.ops.flash_attention.rules import BAND, CAUSAL, DENSE, RIGHT_DOWN, VAR_LEN_BAND

MAX_CORES = 48  # the length of sparseStartIdx

Role = Literal["alone", "leads", "follows"]
"""With L1 reuse a block runs beside the next one, which it leads, or follows the one before."""


class Block(NamedTuple):
    """`rows` queries from `row` on, against the keys from `start` up to `end`."""

    row: int
    rows: int
    start: int
    end: int


class Run(NamedTuple):
    """What a core does for one head. `first_item` is that of the head's first block."""

    sequence: Sequence
    head: int
    first_item: int
    blocks: tuple[Block, ...]


def sub_tile_rows(padded_width: int) -> int:
    """The rows that a vector core takes at a time: a multiple of 8, with at most 8192 scores."""
    return 1024 // padded_width * 8


class Grid:
    """The blocks and tasks that a tiling's sizes give, whichever core takes them."""

    def __init__(self, problem: AttentionProblem, tiling: Tiling) -> None:
        self.problem, self.tiling = problem, tiling
        self.height: int = tiling["s1BaseSize"]
        self.width: int = tiling["s2BaseSize"] * tiling["nRatio"]
        self._blocks: dict[tuple[int, int, Role], tuple[Block, ...]] = {}

    def block_count(self, q_len: int) -> int:
        count = ceil_div(q_len, self.height)
        return count if self.problem.is_tnd else self.tiling.get("s1OuterSize", count)

    def blocks(self, q_len: int, kv_len: int, role: Role = "alone") -> tuple[Block, ...]:
        key = (q_len, kv_len, role)
        if key not in self._blocks:
            rows = range(0, self.block_count(q_len) * self.height, self.height)
            self._blocks[key] = tuple(
                [
                    Block(row, min(self.height, q_len - row), *self._columns(row, *key))
                    for row in rows
                ]
            )
        return self._blocks[key]

    def _columns(self, row: int, q_len: int, kv_len: int, role: Role) -> tuple[int, int]:
        start, end = self.reach(row, q_len, kv_len)
        if self.problem.is_tnd:
            start, end = (start, end) if start < end else (0, kv_len)
            return align_down(start, 8), min(align_up(end, 8), kv_len)
        # Two cores that share K and V have to take as many tasks.
        if role == "follows":
            start = self.reach(row - self.height, q_len, kv_len)[0]
        elif role == "leads":
            later = self.reach(row + self.height, q_len, kv_len)[1]
            if ceil_div(later - start, self.width) != ceil_div(end - start, self.width):
                end = later
        return (start, end) if start < end else (0, min(kv_len, 128))

    def reach(self, row: int, q_len: int, kv_len: int) -> tuple[int, int]:
        """The keys that the sparse type leaves to the block at `row`. There may be none."""
        tiling, kind = self.tiling, self.tiling["sparseType"]
        if kind == CAUSAL:
            before, after = row, 0
        elif kind == BAND:
            before, after = tiling["s1SparseValidSize"], tiling["s2SparseValidSize"]
        elif kind == RIGHT_DOWN and self.problem.is_tnd:
            before, after = row, kv_len - q_len
        elif kind == VAR_LEN_BAND and self.problem.is_tnd:
            before, after = self.var_len_band(q_len, kv_len)
        else:
            return 0, kv_len
        return max(row - before, 0), min(row + self.height + after, kv_len)

    def var_len_band(self, q_len: int, kv_len: int) -> tuple[int, int]:
        """How many keys before and after its own number a query keeps."""
        pre, following = self.tiling["preTokens"], self.tiling["nextTokens"]
        return q_len - max(kv_len - pre, 0), kv_len - max(q_len - following, 0)

    def task_count(self, block: Block) -> int:
        return ceil_div(block.end - block.start, self.width)

    def last_width(self, block: Block) -> int:
        return (block.end - block.start - 1) % self.width + 1

    def padded(self, width: int) -> int:
        """A tile's width with its padding. The kernel pads only the last tile of a block."""
        return width if width == self.width else align_up(width, 16)

    def vec1_rows(self, rows: int, width: int) -> int:
        if width == self.width and "vec1S1BaseSize" in self.tiling:
            return min(int(self.tiling["vec1S1BaseSize"]), rows)
        if self.problem.is_tnd and width < 8:
            return rows
        return min(sub_tile_rows(self.padded(width)), rows)

    def tile_shapes(self, *, paired: bool) -> set[tuple[int, int, int]]:
        """The rows, columns and key length of every task that there can be."""
        roles: tuple[Role, ...] = ("alone", "leads", "follows") if paired else ("alone",)
        shapes = set()
        for q_len, kv_len in self.problem.lengths:
            for block in {each for role in roles for each in self.blocks(q_len, kv_len, role)}:
                shapes.add((block.rows, self.last_width(block), kv_len))
                if block.end - block.start > self.width:
                    shapes.add((block.rows, self.width, kv_len))
        return shapes

    @cached_property
    def first_items(self) -> list[int]:
        """The first item of each sequence, and then the number of items."""
        counts = (self.problem.n1 * self.block_count(q_len) for q_len in self.problem.q_lens)
        return list(accumulate(counts, initial=0))

    def locate(self, item: int) -> tuple[Sequence, int, int]:
        """An item's sequence, its head, and the number of its block."""
        batch = bisect_right(self.first_items, item) - 1
        sequence = self.problem.sequence(batch)
        return sequence, *divmod(item - self.first_items[batch], self.block_count(sequence.q_len))


def uses_start_list(problem: AttentionProblem, tiling: Tiling) -> bool:
    """Whether `sparseStartIdx` splits the items. If not, each core takes `splitFactorSize`."""
    return problem.is_tnd or tiling["sparseType"] != DENSE


class Schedule(Grid):
    """Which core takes which blocks, by a complete tiling."""

    def __init__(self, problem: AttentionProblem, tiling: Tiling, most_cores: int) -> None:
        super().__init__(problem, tiling)
        self.paired = bool(tiling["enableL1Reuse"]) and not problem.is_tnd
        if uses_start_list(problem, tiling):
            most_cores = min(most_cores, MAX_CORES)
        self.core_count: int = min(2 * tiling["blockDim"], most_cores)

    @cached_property
    def shares(self) -> list[range]:
        """Each core's items. Past the last query, one item is enough to show the fault."""
        shares, end = map(self._share, range(self.core_count)), self.first_items[-1]
        return [range(each.start, min(each.stop, max(each.start, end) + 1)) for each in shares]

    @cached_property
    def busy_cores(self) -> int:
        return sum(map(bool, self.shares))

    def _share(self, core: int) -> range:
        """The items of a core, or of the pair that it belongs to."""
        tiling, total = self.tiling, self.tiling["totalSize"]
        together = 2 if self.paired else 1
        if not uses_start_list(self.problem, tiling):
            first = core // together * tiling["splitFactorSize"]
            return range(first, min(first + tiling["splitFactorSize"], total))
        starts, leader = tiling["sparseStartIdx"], core - core % together
        is_last = leader + together >= min(tiling["coreNum"], MAX_CORES)
        return range(starts[leader], total if is_last else starts[leader + together])

    def runs(self, core: int) -> Iterator[Run]:
        """A core's share, head by head. The dummy partner of an unpaired block is left out."""
        share = self.shares[core]
        item = share.start
        while item < share.stop:
            sequence, head, first = self.locate(item)
            lengths = sequence.q_len, sequence.kv_len
            stop = min(self.block_count(sequence.q_len), first + share.stop - item)
            if not self.paired:
                blocks = self.blocks(*lengths)[first:stop]
            elif core % 2:
                blocks = self.blocks(*lengths, "follows")[first + 1 : stop : 2]
            else:
                blocks = self.blocks(*lengths, "leads")[first : stop - 1 : 2]
                blocks += self.blocks(*lengths)[stop - (stop - first) % 2 : stop]
            if blocks:
                yield Run(sequence, head, item - first, blocks)
            item += stop - first
