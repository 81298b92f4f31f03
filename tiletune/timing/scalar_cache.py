"""How often the scalar unit's accesses to global memory miss its core's data cache."""

from math import prod

import numpy as np

from tiletune.ground.arith import ceil_div
from tiletune.program.index import (
    Tabulated,
    depends_on_data,
    evaluate,
    first_value,
    steps,
    tabulated,
)
from tiletune.program.memory import Region
from tiletune.program.program import Site

_LINE_BYTES = 64
_LINES = 256  # 16 KiB
_SAMPLED_RUNS = 1024


def _sampled_miss_share(offset: Tabulated, site: Site) -> float:
    """For irregular offsets that were recorded: how many of the first runs reach a new line."""
    loops = [loop.index for loop in site.loops]
    counts = [index.count for index in loops] or [1]
    runs = np.arange(min(prod(counts), _SAMPLED_RUNS))
    env = dict(zip(loops, np.unravel_index(runs, counts), strict=False))
    lines = np.unique(offset.table[evaluate(offset.position, env)] // _LINE_BYTES)
    return lines.size / runs.size


def _misses(region: Region, site: Site, passes: int) -> float:
    """Of all of one core's runs. A loop finds its lines again if one pass has few enough."""
    if depends_on_data(region.start):
        lines = ceil_div(region.memory.size_bytes, _LINE_BYTES)
        accesses = passes * prod(loop.index.count for loop in site.loops)
        return max(min(lines, accesses), accesses * (1 - _LINES / max(lines, 1)))
    moves = steps(region.start)
    misses: float = min(passes, ceil_div(region.reach_bytes, _LINE_BYTES))
    windows = [(1, max(region.reach_bytes, _LINE_BYTES))]  # pitch and length, of what a pass covers
    for loop in reversed(site.loops):
        count, step = loop.index.count, abs(moves.get(loop.index, 0))
        slid = [step / length for pitch, length in windows if not step % pitch]
        misses *= 1 + (count - 1) * (1 if misses > _LINES else min(*slid, 1))
        if step:
            windows.append((step if step > _LINE_BYTES else 1, count * step))
    return misses


class ScalarCache:
    """Is told of each access. Of several that move through the same lines, the first misses."""

    def __init__(self) -> None:
        self._seen: set[object] = set()

    def miss_share(self, region: Region, site: Site, passes: int) -> float:
        if offset := tabulated(region.start):
            return _sampled_miss_share(offset, site)
        if not depends_on_data(region.start):
            line = first_value(region.start) // _LINE_BYTES
            walk = site.group, site.loops, region.memory, line, *steps(region.start).items()
            if walk in self._seen:
                return 0.0
            self._seen.add(walk)
        accesses = passes * prod(loop.index.count for loop in site.loops)
        return _misses(region, site, passes) / max(accesses, 1)
