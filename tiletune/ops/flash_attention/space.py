"""The tilings that the unmodified kernel allows, and a split that is even in predicted time."""

from functools import cache

import numpy as np

from tiletune.kernel import BLOCK_BYTES, Chip, Chooser, Tiling, align_up, ceil_div, predict
from tiletune.ops.flash_attention import launch, pse, stock
from tiletune.ops.flash_attention.memory import MASK_BYTES, SUB_TILE_BYTES, buffer_bytes
from tiletune.ops.flash_attention.problem import ALIBI_ROWS, AttentionProblem
from tiletune.ops.flash_attention.rules import BAND, has_empty_rows
from tiletune.ops.flash_attention.schedule import (
    MAX_CORES,
    Block,
    Grid,
    Run,
    Schedule,
    uses_start_list,
)
from tiletune.ops.flash_attention.split import Loads, lowest_peak, padded, stock_starts
from tiletune.ops.shared import UINT16_MAX
from tiletune.ops.shared.grid import Axis, core_counts

MAX_WIDTH = 1024
MAX_HEIGHT = 512  # above it a narrow TND tile is not cut to fit its buffers

_HEIGHTS = (*range(16, 257, 16), *range(320, MAX_HEIGHT + 1, 64))

# In a large case small tiles and idle cores only add time, and each candidate is slow to price.
_LARGE_ROWS, _LARGE_SCORES = 8192, 1 << 31
_LARGE_HEIGHTS, _LARGE_WIDTH = (64, 96, 112, 128, 144, 160, 192, 256, 384, MAX_HEIGHT), 512
_PROBES, _PROBE_REPEATS = 6, 4
_LOAD_PER_US = 100
_SMALL_SCORES = 1 << 20


class AttentionSpace:
    """The search space of one case."""

    def __init__(self, problem: AttentionProblem, chip: Chip) -> None:
        self._problem, self._chip = problem, chip
        self._stock = stock.stock_sizes(problem, chip)
        rows, scores = (
            sum(q for q, _ in problem.lengths),
            sum(each.q_len * each.kv_len for each in problem.sequences),
        )
        self._large = rows >= _LARGE_ROWS or problem.n1 * scores >= _LARGE_SCORES
        self._is_middling = problem.n1 * scores >= _SMALL_SCORES and not self._large
        self._grid = cache(self._new_grid)
        self._shapes = cache(lambda grid: grid.tile_shapes(paired=stock.reuses_l1(grid)))
        self._timed_loads = cache(self._new_timed_loads)
        self._splits = cache(self._new_splits)

    def _new_grid(self, height: int, width: int, given: tuple[tuple[str, int], ...]) -> Grid:
        sizes = {"s1BaseSize": height, "s2BaseSize": width, "nRatio": 1}
        return stock.grid_of(self._problem, sizes | dict(given))

    def choose(self, choose: Chooser) -> None:
        choose.require(self._chip.vector_cores > 1, "a cube core needs two vector cores")
        height = self._choose_height(choose)
        width = self._choose_width(choose, height)
        held = ("enableL1Reuse", "blockDim")
        grid = self._grid(
            height, width, tuple((k, choose.given[k]) for k in held if k in choose.given)
        )
        self._check_tiles(choose, grid)
        self._choose_split(choose, grid)

    def estimate_us(self, tiling: Tiling) -> float | None:
        """From the times of a few blocks. Small cases are quick to price, and large ones few."""
        if not self._is_middling:
            return None
        grid = self._grid(tiling["s1BaseSize"], tiling["s2BaseSize"] * tiling["nRatio"], ())
        loads, blocks = self._timed_loads(grid), grid.block_count(self._problem.s1)

        def place(item: int) -> int:  # among the loads, which may be of pairs of blocks
            head, block = divmod(item, blocks)
            pair = head * ceil_div(blocks, 2) + ceil_div(block, 2)
            return pair if stock.reuses_l1(grid) else item

        shares = Schedule(self._problem, tiling, self._chip.vector_cores).shares
        peak = max((loads.between(place(x.start), place(x.stop)) for x in shares), default=0)
        return peak / _LOAD_PER_US / _PROBE_REPEATS

    def _choose_height(self, choose: Chooser) -> int:
        p = self._problem
        tallest = min(align_up(max(p.s1, 1), 16), MAX_HEIGHT if p.is_tnd else 192)
        heights = [
            each for each in (_LARGE_HEIGHTS if self._large else _HEIGHTS) if each <= tallest
        ]
        height: int = choose("s1BaseSize", sorted({*heights, self._stock["s1BaseSize"]}))
        choose.require(height > 0 and height % 16 == 0, "s1BaseSize must be a multiple of 16")
        nz_build = p.is_tnd or (p.s2 % 64 != 0 and p.d != 64)
        choose.fit(sum(buffer_bytes(p, height, nz_build).values()), self._chip.ub_bytes, "the UB")
        rows = min(height, p.s1)
        if p.d16 <= 64 and not p.is_tnd:
            choose.fit(4 * rows * p.d16, SUB_TILE_BYTES, "the running sum of a block")
            choose.require(rows <= pse.MAX_REPEATS, "vec2 takes 255 rows at most")
        if has_empty_rows(p):
            tracked = [min(height, q_len) for q_len, kv_len in p.lengths if kv_len > 1024]
            choose.require(max(tracked, default=0) <= 128, "implMode 2 tracks 128 rows at most")
        return height

    def _choose_width(self, choose: Chooser, height: int) -> int:
        """Chooses s2BaseSize and nRatio, so that each product of the two is offered only once."""
        p, stock_base = self._problem, self._stock["s2BaseSize"]
        bases = {64, 128} if p.s2 > 64 else {64}
        if any(pitch_bytes > UINT16_MAX for pitch_bytes in self._padded_pitches(p.s2)):
            bases |= {16, 32}  # a legal tail is then hard to find
        base = choose("s2BaseSize", sorted(bases | {stock_base}))
        choose.require(base > 0, "s2BaseSize must be at least 1")
        least = max(min(_LARGE_WIDTH, p.s2 // 2), 1) if self._large and len(bases) < 3 else 1
        most = min(MAX_WIDTH // base, ceil_div(max(p.s2, 1), base))
        any_ratio = base >= 128 or "s2BaseSize" in choose.given
        ratios = [n for n in range(ceil_div(least, base), most + 1) if any_ratio or n % 2]
        width = base * choose("nRatio", ratios)
        rule = f"s2BaseSize x nRatio must be a multiple of 16, up to {MAX_WIDTH}"
        choose.require(0 < width <= MAX_WIDTH and width % 16 == 0, rule)
        if p.has_alibi_table and p.s1 > height:
            rule = f"with an ALiBi table s1BaseSize must divide {ALIBI_ROWS} and the tile's width"
            choose.require(ALIBI_ROWS % height == 0 and width % height == 0, rule)
        return width

    def _row_sources(self, kv_len: int) -> list[tuple[str, int, int]]:
        """What is copied a row at a time: its name, its pitch and its element size."""
        p, sources = self._problem, []
        if p.has_pse and pse.tiling_fields(p)["pseShapeType"] == pse.FULL:
            sources.append(("pse", p.s2 if p.has_alibi_table else kv_len, p.dtype.size))
        if p.has_mask and not p.has_compressed_mask:
            sources.append(("mask", p.s2, 1))
        return sources

    def _padded_pitches(self, kv_len: int) -> list[int]:
        pitches = (pitch * size for _, pitch, size in self._row_sources(kv_len))
        return [pitch_bytes for pitch_bytes in pitches if pitch_bytes % BLOCK_BYTES]

    def _check_tiles(self, choose: Chooser, grid: Grid) -> None:
        p = self._problem
        for rows, width, kv_len in sorted(self._shapes(grid)):
            rows = grid.vec1_rows(rows, width)
            choose.fit(4 * rows * grid.padded(width), SUB_TILE_BYTES, "a sub-tile")
            if p.has_mask:
                choose.fit(rows * align_up(width, BLOCK_BYTES), MASK_BYTES, "a sub-tile's mask")
            for name, pitch, size in self._row_sources(kv_len) if rows > 1 else ():
                read = grid.padded(width) if name == "pse" and p.has_alibi_table else width
                gap, unit = (pitch - read) * size, "bytes"
                if pitch * size % BLOCK_BYTES == 0:
                    gap, unit = gap // BLOCK_BYTES, "blocks"
                rule = f"a tile of {width} columns leaves {gap} {unit} between {name} rows"
                choose.require(gap <= UINT16_MAX, f"{rule}, past a uint16", gap / UINT16_MAX)
        if p.has_mask and not p.has_compressed_mask and p.s2 % BLOCK_BYTES == 0:
            moving = grid.tiling["sparseType"] == BAND and p.s1 > grid.height
            steps = [grid.height] * moving + [grid.width] * (p.s2 > grid.width)
            rule = "tiles must start at multiples of 32 columns, or whole blocks overrun the mask"
            choose.require(all(each % BLOCK_BYTES == 0 for each in steps), rule)

    def _choose_split(self, choose: Chooser, grid: Grid) -> None:
        p, total, paired = self._problem, grid.first_items[-1], stock.reuses_l1(grid)
        most = stock.most_cores(grid, self._chip)
        all_cores = most - (paired and most % 2 and 1 < most < total)
        is_plenty = self._large or total >= 8 * most
        cores = choose("coreNum", [all_cores] if is_plenty else _core_counts(total, most, paired))
        limit = stock.usable_cores(self._chip)
        choose.require(1 <= cores <= limit, f"coreNum must be from 1 to {limit}")
        rule = "L1 reuse needs an even coreNum, or a core for each item"
        choose.require(not paired or cores % 2 == 0 or cores >= total, rule)
        takers = ceil_div(cores, 2) if paired else cores
        listed = uses_start_list(p, grid.tiling)
        shares = {stock.even_share(grid, cores)}
        if paired and not listed and cores % 2 == 0:
            shares.add(ceil_div(total, takers))
        share = choose("splitFactorSize", sorted(shares))
        if not listed:
            choose.require(share * takers >= total, f"splitFactorSize must cover {total} items")
            choose("sparseStartIdx", [stock.NO_STARTS])
            return
        starts = choose(
            "sparseStartIdx", () if "sparseStartIdx" in choose.given else self._splits(grid, cores)
        )
        seen = (*starts, *stock.NO_STARTS)[: max(len(starts), 2 * ceil_div(cores, 2))]
        rule = f"sparseStartIdx must rise from 0, and be totalSize ({total}) for unused cores"
        rises = seen[0] == 0 and list(seen[:cores]) == sorted(seen[:cores]) and max(seen) <= total
        unused = seen[cores : cores + cores % 2 * (not paired)]
        choose.require(rises and len(seen) <= MAX_CORES and set(unused) <= {total}, rule)

    def _new_splits(self, grid: Grid, cores: int) -> list[tuple[int, ...]]:
        total = grid.first_items[-1]
        vendors = padded(stock_starts(grid, cores)[:cores], total)
        if not total > cores > 1:
            return [vendors]
        balanced = padded(self._balanced(grid, cores), total)
        return [balanced] if self._large or balanced == vendors else [vendors, balanced]

    def _balanced(self, grid: Grid, cores: int) -> list[int]:
        loads = self._timed_loads(grid)
        if not stock.reuses_l1(grid):
            return lowest_peak(loads, cores)
        # The loads are of two blocks side by side, and the odd cores' entries are never read.
        blocks = grid.block_count(self._problem.s1)
        places = (divmod(each, ceil_div(blocks, 2)) for each in lowest_peak(loads, cores // 2))
        return [head * blocks + 2 * pair for head, pair in places for _ in range(2)]

    def _new_timed_loads(self, grid: Grid) -> Loads:
        """Times a few blocks, from the least work to the most, and the rest by interpolation."""
        p = self._problem

        def work(block: Block) -> int:  # a short block still pays for its keys and its steps
            return (block.rows + grid.height // 4) * (block.end - block.start)

        runs = {(each.q_len, each.kv_len): Run(each, 0, 0, ()) for each in p.sequences}
        blocks = {
            work(block): (runs[each], block) for each in p.lengths for block in grid.blocks(*each)
        }
        ranked = sorted(blocks)
        places = np.linspace(0, 1, min(_PROBES, stock.usable_cores(self._chip))) ** 2
        amounts = sorted({ranked[round(place * (len(ranked) - 1))] for place in places})
        knobs = stock.stock_knobs(p, self._chip, grid.tiling | {"coreNum": len(places)})
        tiling = stock.derive(p, self._chip, knobs | {"enableL1Reuse": int(stock.reuses_l1(grid))})
        schedule = Schedule(p, tiling, self._chip.vector_cores)
        probes = launch.record_probes(schedule, [blocks[each] for each in amounts], _PROBE_REPEATS)
        times_us = predict(probes, self._chip).group_us[: len(amounts)]

        def weigh(q_len: int, kv_len: int) -> list[int]:
            wanted = [work(block) for block in grid.blocks(q_len, kv_len)]
            weights: list[int] = (
                np.ceil(_LOAD_PER_US * np.interp(wanted, amounts, times_us)).astype(int).tolist()
            )
            together = 1 + schedule.paired
            return [max(weights[n : n + together]) for n in range(0, len(weights), together)]

        return Loads(p, weigh)


def _core_counts(items: int, most: int, paired: bool) -> list[int]:
    """The core counts worth trying: the fewest for each share, down to a quarter of all."""
    fewest = core_counts([Axis(items, 1)], most)
    counts = {align_up(cores, 1 + paired) for cores in fewest if 4 * cores >= most}
    return sorted({min(cores, most) for cores in counts} | {most})
