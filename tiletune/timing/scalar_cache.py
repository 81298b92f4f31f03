"""How often the scalar unit's accesses to global memory miss its core's data cache."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import prod
from typing import NamedTuple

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
from tiletune.program.steps import Loop

_LINE_BYTES = 64
_LINES = 256  # 16 KiB
_SAMPLED_RUNS = 1024
_SAMPLED_PASSES = 128
_GRAIN_BYTES = 16  # addresses that are closer than this count as one


class Access(NamedTuple):
    """One run of it touches so many `elements` of the region."""

    region: Region
    site: Site
    elements: int

    @property
    def total(self) -> int:
        """On one core."""
        return self.elements * prod(loop.index.count for loop in self.site.loops)


# For each access, the addresses that it touches in some part of a kernel
_Footprint = list[tuple[Access, set[int]]]


def _sampled_miss_share(offsets: Sequence[Tabulated], loops: Sequence[Loop]) -> float:
    """For irregular offsets that were recorded: how many of the first runs reach a new line."""
    indices = [loop.index for loop in loops]
    counts = [index.count for index in indices] or [1]
    runs = np.arange(min(prod(counts), _SAMPLED_RUNS))
    env = dict(zip(indices, np.unravel_index(runs, counts), strict=False))
    addresses = np.hstack([each.table[evaluate(each.position, env)] for each in offsets])
    return np.unique(addresses // _LINE_BYTES).size / (runs.size * len(offsets))


def _random_miss_share(access: Access) -> float:
    lines = max(ceil_div(access.region.memory.size_bytes, _LINE_BYTES), 1)
    return max(min(lines / max(access.total, 1), 1), 1 - _LINES / lines)


def _lines(footprint: _Footprint) -> int:
    return len({each // _LINE_BYTES for _, addresses in footprint for each in addresses})


def _in_a_run(access: Access) -> tuple[float, _Footprint | None]:
    start, reach_bytes = first_value(access.region.start), access.region.reach_bytes
    if (lines := min(access.elements, ceil_div(reach_bytes, _LINE_BYTES))) > _LINES:
        return lines, None
    pitch = max(reach_bytes // max(access.elements, 1), _GRAIN_BYTES)
    return lines, [(access, set(range(start, start + reach_bytes, pitch)))]


def _in_a_body(accesses: Sequence[Access], depth: int) -> tuple[float, _Footprint | None]:
    """The misses in one pass, from an empty cache; and what it touches, if the cache holds that."""
    by_loop = defaultdict[Loop | None, list[Access]](list)
    for access in accesses:
        loops = access.site.loops
        by_loop[loops[depth] if depth < len(loops) else None].append(access)
    parts = [_in_a_run(each) for each in by_loop.pop(None, ())]
    parts += [_in_a_loop(loop, inner, depth) for loop, inner in by_loop.items() if loop]
    small = [each for _, footprint in parts for each in footprint or ()]
    large_misses = sum(misses for misses, footprint in parts if footprint is None)
    lines = _lines(small)
    return lines + large_misses, None if large_misses or lines > _LINES else small


def _in_a_loop(
    loop: Loop, accesses: Sequence[Access], depth: int
) -> tuple[float, _Footprint | None]:
    """Each pass finds the lines of those before it, unless one pass alone fills the cache."""
    misses, first = _in_a_body(accesses, depth + 1)
    count = loop.index.count
    if first is None:
        return count * misses, None
    moves = [steps(access.region.start).get(loop.index, 0) for access, _ in first]
    if not any(moves):
        return misses, first
    lines, totals = set[int](), list[int]()
    for number in range(min(count, _SAMPLED_PASSES)):
        for (_, addresses), step in zip(first, moves, strict=True):
            lines.update([(each + number * step) // _LINE_BYTES for each in addresses])
        totals.append(len(lines))
        if number >= 2 and len(lines) > 2 * _LINES:
            break
    if later := len(totals) // 2:  # the early passes have less to find again
        misses = totals[-1] + (count - len(totals)) * (totals[-1] - totals[-1 - later]) / later
    if misses > _LINES:
        return misses, None
    return misses, [
        (access, _swept(addresses, step, count))
        for (access, addresses), step in zip(first, moves, strict=True)
    ]


def _swept(addresses: set[int], step: int, count: int) -> set[int]:
    every = max(_GRAIN_BYTES // abs(step), 1) if step else count
    shifts = {number * step for number in (*range(0, count, every), count - 1)}
    return {(each + by) // _GRAIN_BYTES * _GRAIN_BYTES for each in addresses for by in shifts}


def _miss_share(alike: Sequence[Access]) -> float:
    if offsets := [offset for each in alike if (offset := tabulated(each.region.start))]:
        return _sampled_miss_share(offsets, alike[0].site.loops)
    return min(_in_a_body(alike, 0)[0] / max(sum(each.total for each in alike), 1), 1)


def miss_shares(accesses: Iterable[Access]) -> dict[Region, float]:
    """A core's accesses to one tensor bring in lines for one another, so they share a figure."""
    shares, kinds = {}, defaultdict[object, list[Access]](list)
    for access in accesses:
        region, site, _ = access
        if tabulated(region.start):
            kinds[site.group, region.memory, site.loops].append(access)
        elif depends_on_data(region.start):
            shares[region] = _random_miss_share(access)
        else:
            kinds[site.group, region.memory].append(access)
    for alike in kinds.values():
        shares |= dict.fromkeys([each.region for each in alike], _miss_share(alike))
    return shares
