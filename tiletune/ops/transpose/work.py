"""Counts the vector work of trans mode, by which a search rules most tilings out.

It mirrors `compute_trans_mode`, and may count less than that does, but never more.
"""

from collections.abc import Sequence
from functools import lru_cache

from tiletune.ground.arith import REPEAT_BYTES, align_up, ceil_div
from tiletune.ops.transpose.kernel import LIST, Lists
from tiletune.ops.transpose.tiling import ROWS
from tiletune.timing.costs import fullest_group

_COUNTS = ("trans5hd_repeats", "trans5hd_bank_turns", "ub_copy_bursts", "ub_copy_repeats")


@lru_cache(maxsize=4096)
def _to_columns_turns(size: int, height: int, width: int) -> int:
    return _turns(size, [n * width for n in LIST], Lists(size).rows(height))


@lru_cache(maxsize=4096)
def _to_rows_turns(size: int, height: int, width: int) -> int:
    return _turns(size, Lists(size).halves_apart(height), Lists(size).interleaved(width))


def _turns(size: int, *lists: Sequence[int]) -> int:
    """That the banks take over one repeat between these lists."""
    return max(fullest_group(tuple([size * offset for offset in each])) for each in lists)


@lru_cache(maxsize=16384)
def _of_tile(p: int, q: int, dim3: int, size: int) -> tuple[int, ...]:
    block = Lists(size).block
    row, p16 = align_up(dim3, block), align_up(p, ROWS)
    transposes = [
        (_to_columns_turns, p16, align_up(q * dim3, block)),
        (_to_rows_turns, q * p16, row),
    ]
    copies = [(q * dim3, p16), (q, p * row)]  # bursts, and the elements of each
    if p != 1 and dim3 != row:
        q16 = align_up(q, ROWS)
        transposes += [(_to_columns_turns, q16, p * row), (_to_rows_turns, q16, p * row)]
        copies.append((p, dim3 * q16))
    else:
        copies.append((1, q * p * row))
    repeats = [(h * w // (ROWS * block), turns(size, h, w)) for turns, h, w in transposes]
    return (
        sum(count for count, _ in repeats),
        sum(count * turns for count, turns in repeats),
        sum(bursts for bursts, _ in copies),
        sum(bursts * ceil_div(elements * size, REPEAT_BYTES) for bursts, elements in copies),
    )


def _tiles(extent: int, once: int) -> list[tuple[int, int]]:
    """Each length of tile along an axis, and how many have it."""
    full, tail = divmod(extent, once)
    return [(once, full), (tail, 1)] if tail else [(once, full)]


def trans_work(extents: list[int], tile: tuple[int, int], dim3: int, size: int) -> dict[str, int]:
    totals = dict.fromkeys(_COUNTS, 0)
    for p, down in _tiles(extents[0], tile[0]):
        for q, across in _tiles(extents[1], tile[1]):
            for name, count in zip(_COUNTS, _of_tile(p, q, dim3, size), strict=True):
                totals[name] += down * across * count
    return totals
