"""All the bytes that a region touches, over the passes of its loops and over some cores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tiletune.ground.dtypes import Array
from tiletune.program.index import depends_on_data, first_value, steps
from tiletune.program.memory import Region
from tiletune.program.program import CoreGroup


class Footprint(NamedTuple):
    """Spans of bytes, in ascending order, of which no two touch."""

    starts: Array
    ends: Array

    @staticmethod
    def union(parts: "Sequence[Footprint]") -> "Footprint":
        """The parts need not be in order, or apart."""
        none = np.empty(0, np.int64)
        starts = np.sort(np.concatenate([none, *[each.starts for each in parts]]))
        ends = np.sort(np.concatenate([none, *[each.ends for each in parts]]))
        gaps = starts[1:] > ends[:-1]
        return Footprint(
            np.append(starts[:1], starts[1:][gaps]), np.append(ends[:-1][gaps], ends[-1:])
        )

    @property
    def size_bytes(self) -> int:
        return int((self.ends - self.starts).sum())

    def meets(self, other: "Footprint") -> bool:
        return Footprint.union([self, other]).size_bytes < self.size_bytes + other.size_bytes

    def covers(self, other: "Footprint") -> bool:
        return Footprint.union([self, other]).size_bytes == self.size_bytes


def footprint(region: Region, group: CoreGroup, cores: Sequence[int] | None = None) -> Footprint:
    """`cores` count from the group's first. An offset from data may reach any byte."""
    if not region.reach_bytes or cores == []:
        return Footprint.union([])
    if depends_on_data(region.start):
        return Footprint(np.array([0]), np.array([region.memory.size_bytes]))
    starts = region.run_offsets().ravel() + first_value(region.start)
    spans = Footprint.union([Footprint(starts, starts + region.run_bytes)])
    for index, step in sorted(steps(region.start).items(), key=lambda term: abs(term[1])):
        chosen = cores if index is group.index and cores else range(index.count)
        shifts = step * np.array(chosen)[:, None]
        spans = Footprint.union([Footprint(*[(edges + shifts).ravel() for edges in spans])])
    return spans
