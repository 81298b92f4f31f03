"""Bank conflicts in the UB: how many cycles a repeat needs to reach its operands.

The UB has 16 bank groups, each of 3 banks. A group serves one read and one write a cycle, and a
bank serves one or the other.
"""

from collections import Counter
from functools import lru_cache
from math import gcd

from tiletune.ground.arith import BLOCK_BYTES
from tiletune.program.index import first_value, steps
from tiletune.program.isa.lanes import BLOCKS_PER_REPEAT, Lanes
from tiletune.program.memory import Buffer, Region

BANK_GROUPS = 16
_BANK_SPAN_BYTES = 64 << 10  # adjacent addresses that lie in the same bank of every group

_Walk = tuple[int, int]  # an operand's block stride and repeat stride


@lru_cache(maxsize=4096)
def fullest_group(offsets_bytes: tuple[int, ...]) -> int:
    """The most blocks that fall into one bank group."""
    return max(Counter(offset // BLOCK_BYTES % BANK_GROUPS for offset in offsets_bytes).values())


def strided_cycles(lanes: Lanes) -> int:
    """Of a repeat whose own blocks fall into the same groups."""
    return max([gcd(stride, BANK_GROUPS) // 2 for stride in lanes.block_strides if stride] or [0])


def _address(region: Region) -> int:
    home = region.memory.home
    return first_value(region.start) + (home.address if isinstance(home, Buffer) else 0)


def _distances(a: Region, b: Region) -> range:
    """How many groups `b` starts after `a`, as the loops around them go on."""
    stride = BANK_GROUPS
    if not (type(a.start) is type(b.start) is int):
        stride = gcd(stride, *[step // BLOCK_BYTES for step in steps(b.start - a.start).values()])
    return range((_address(b) - _address(a)) // BLOCK_BYTES % stride, BANK_GROUPS, stride)


def _walk(lanes: Lanes, operand: int) -> _Walk:
    operand %= len(lanes.block_strides)  # a destination that accumulates is also the last source
    repeat_stride = lanes.repeat_strides[operand] if lanes.repeat_strides else BLOCKS_PER_REPEAT
    return lanes.block_strides[operand] % BANK_GROUPS, repeat_stride % BANK_GROUPS


def _groups(first: int, walk: _Walk, repeat: int, blocks: int) -> set[int]:
    return {(first + repeat * walk[1] + block * walk[0]) % BANK_GROUPS for block in range(blocks)}


@lru_cache(maxsize=4096)
def _meeting_share(distances: range, a: _Walk, b: _Walk, blocks: int) -> float:
    meetings = [
        not _groups(0, a, repeat, blocks).isdisjoint(_groups(distance, b, repeat, blocks))
        for distance in distances
        for repeat in range(BANK_GROUPS)
    ]
    return sum(meetings) / len(meetings)


def read_conflict_share(lanes: Lanes) -> float:
    """The share of repeats in which two sources need the same bank group."""
    if len(lanes.regions) != 3 or not lanes.block_strides:
        return 0.0
    blocks = BLOCKS_PER_REPEAT
    if isinstance(lanes.active, range) and lanes.per_repeat:
        blocks = -(-blocks * len(lanes.active) // lanes.per_repeat)
    distances = _distances(*lanes.regions[1:])
    return _meeting_share(distances, _walk(lanes, 1), _walk(lanes, 2), blocks)


def write_conflict_share(lanes: Lanes) -> float:
    """The share of repeats that write to a bank that is being read.

    Writes come one repeat late, so a destination that is in step with its source is free.
    """
    dst, share = lanes.regions[0], 0.0
    for src in lanes.regions[1:]:
        if src.pattern == dst.pattern and (
            _address(src) // _BANK_SPAN_BYTES == _address(dst) // _BANK_SPAN_BYTES
        ):
            distances = _distances(src, dst)
            out_of_step = sum([each % BLOCKS_PER_REPEAT > 0 for each in distances])
            share = max(share, out_of_step / len(distances))
    return share
