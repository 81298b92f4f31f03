"""Cutting the items into a run for each core: the vendor's two ways, from any weights."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, groupby, pairwise

from tiletune.kernel import ceil_div
from tiletune.ops.flash_attention.problem import AttentionProblem
from tiletune.ops.flash_attention.rules import CAUSAL, VAR_LEN_BAND
from tiletune.ops.flash_attention.schedule import MAX_CORES, Grid

_EMPTY_BLOCK_WEIGHT = 6
_TAIL_WEIGHTS = (0, 256, 384, 512, 640, 768, 896, 960, 1024)  # by the tail's 128-column pieces


class Loads:
    """Running sums of the items' weights. Every head of a sequence repeats the same ones."""

    def __init__(
        self, problem: AttentionProblem, weigh: Callable[[int, int], Sequence[int]]
    ) -> None:
        self._sums: list[list[int]] = []
        self._items, self._loads = [0], [0]
        self.heaviest = 0
        pairs = zip(problem.q_lens, problem.kv_lens, strict=True)
        weights = {lengths: weigh(*lengths) for lengths in problem.lengths}
        for lengths, alike in groupby(pair for pair in pairs if pair[0]):
            heads = problem.n1 * len(list(alike))
            self._sums.append(sums := list(accumulate(weights[lengths], initial=0)))
            self._items.append(self._items[-1] + heads * (len(sums) - 1))
            self._loads.append(self._loads[-1] + heads * sums[-1])
            self.heaviest = max(self.heaviest, *weights[lengths])
        self.count, self.total = self._items[-1], self._loads[-1]

    def before(self, item: int) -> int:
        if item >= self.count:
            return self.total
        part = bisect_right(self._items, item) - 1
        sums = self._sums[part]
        heads, block = divmod(item - self._items[part], len(sums) - 1)
        return self._loads[part] + heads * sums[-1] + sums[block]

    def between(self, first: int, stop: int) -> int:
        return self.before(stop) - self.before(first)

    def stop_within(self, first: int, load: int) -> int:
        """Where the longest run from `first` ends that weighs no more than `load`."""
        limit = self.before(first) + load
        if limit >= self.total:
            return self.count
        part = bisect_right(self._loads, limit) - 1
        sums = self._sums[part]
        heads, rest = divmod(limit - self._loads[part], sums[-1])
        return self._items[part] + heads * (len(sums) - 1) + bisect_right(sums, rest) - 1

    def peak(self, starts: Sequence[int]) -> int:
        return max(self.between(*run) for run in pairwise([*starts, self.count]))


def padded(starts: Sequence[int], count: int) -> tuple[int, ...]:
    return (*starts, *[count] * MAX_CORES)[:MAX_CORES]


def lowest_peak(loads: Loads, cores: int) -> list[int]:
    """Each core's first item, when they are filled in turn up to the lowest cap that will do."""
    if loads.count <= cores:
        return list(range(loads.count))

    def filled(cap: int) -> list[int]:
        return list(accumulate(range(cores), lambda at, _: loads.stop_within(at, cap), initial=0))

    too_low = loads.total // cores - 1
    enough = too_low + 2 + loads.heaviest
    while too_low + 1 < enough:
        cap = (too_low + enough) // 2
        too_low, enough = (too_low, cap) if filled(cap)[-1] == loads.count else (cap, enough)
    return filled(enough)[:-1]


def stock_weights(grid: Grid, q_len: int, kv_len: int) -> list[int]:
    """What the vendor's host takes each block of a head to cost."""
    rows = range(0, q_len, grid.height)
    if grid.problem.is_tnd:
        spans = [_var_len_span(grid, row, q_len, kv_len) for row in rows]
        return [span - span % 1024 + _TAIL_WEIGHTS[ceil_div(span % 1024, 128)] for span in spans]
    before, after = grid.tiling["s1SparseValidSize"], grid.tiling["s2SparseValidSize"]
    weights = []
    for row in rows:
        high = ceil_div(min(kv_len, row + grid.height + after), 128)
        low = 0 if row < before else ceil_div(row + grid.height - before, 128) - 1
        weights.append(high - low if high > low else _EMPTY_BLOCK_WEIGHT)
    return weights


def _var_len_span(grid: Grid, row: int, q_len: int, kv_len: int) -> int:
    """The keys that the host counts for a TND block.

    The host forgets that right-down causal masks and plain bands skip tiles too.
    """
    if grid.tiling["sparseType"] not in (CAUSAL, VAR_LEN_BAND):
        return kv_len
    start, end = grid.reach(row, q_len, kv_len)
    return end - start if start < end else kv_len


def stock_starts(grid: Grid, cores: int) -> tuple[int, ...]:
    loads = Loads(grid.problem, lambda *lengths: stock_weights(grid, *lengths))
    if not grid.problem.is_tnd or not loads.count:
        return padded(lowest_peak(loads, cores), loads.count)
    starts = _coarse_starts(loads, cores)
    while _nudge(loads, starts, cores):
        pass
    share = ceil_div(loads.count, cores)
    even = [min(core * share, loads.count) for core in range(MAX_CORES)]
    return tuple(starts if loads.peak(starts[:cores]) < loads.peak(even[:cores]) else even)


def _coarse_starts(loads: Loads, cores: int) -> list[int]:
    """A first split, in which each core takes about an equal part of what is left."""
    starts, left = [0], loads.total
    target = ceil_div(left, cores)
    for core in range(1, MAX_CORES):
        first = starts[-1]
        stop = min(loads.stop_within(first, target - 1) + 1, loads.count) if target > 0 else first
        if stop > first + 1:
            if loads.between(first, stop) - target > target - loads.between(first, stop - 1):
                stop -= 1
            left -= loads.between(first, stop)
            target = ceil_div(left, cores - core) if core < cores else 0
        starts.append(stop)
    return starts


def _nudge(loads: Loads, starts: list[int], cores: int) -> bool:
    """Moves single items to a neighbour, one way and then the other. Tells if the peak fell."""
    opening = loads.peak(starts[:cores])
    for core in range(1, cores):
        if starts[core] == loads.count:
            break
        if starts[core] and loads.between(starts[core - 1], starts[core] + 1) < opening:
            starts[core] += 1
    peak = loads.peak(starts[:cores])
    for core in range(cores - 1, 0, -1):
        stop = starts[core + 1] if core + 1 < cores else loads.count
        if not starts[core]:
            break
        if starts[core] == loads.count:
            starts[core] -= starts[core - 1] != loads.count
        elif loads.between(starts[core] - 1, stop) < peak:
            starts[core] -= 1
    return loads.peak(starts[:cores]) < opening
