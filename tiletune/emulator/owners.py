"""Which core has touched which bytes of a tensor since the last all-core barrier."""

from typing import NamedTuple

import numpy as np

from tiletune.emulator import planes
from tiletune.emulator.caches import CACHE_LINE_BYTES, DataCaches
from tiletune.ground.dtypes import Array
from tiletune.program.memory import Region, Tensor

Access = str
"""What a core does to some bytes: READS, WRITES, or an atomic update, such as "adds float16 to"."""
READS, WRITES = "reads", "writes"

_STAMP = np.dtype(np.uint16)
_FIRST_STAMP = 65535  # cores run in ascending order, so an earlier core has the greater stamp


class Clash(NamedTuple):
    """What an earlier core did to a byte that this one touches."""

    access: Access
    core: int
    offset_bytes: int


def graver(first: Clash | None, second: Clash | None) -> Clash | None:
    """A clash with a plain write may turn out to be harmless, so any other goes before it."""
    return second if first is None or (second and first.access == WRITES) else first


class Owners:
    """For each kind of access, the first core that has made it to each granule of a tensor."""

    def __init__(self, tensor: Tensor, granule_bytes: int) -> None:
        self._tensor, self._granule_bytes = tensor, granule_bytes
        self._cells = tensor.size_bytes // granule_bytes
        self._stamps: dict[Access, Array] = {}
        self._written = np.zeros(self._cells, bool)
        self.caches = DataCaches(tensor)
        self.dirty_lines: dict[int, int] = {}  # the core whose data cache holds each, by offset

    def touch(self, region: Region, start: int, access: Access, core: int) -> Clash | None:
        if start < 0 or start + region.reach_bytes > self._tensor.size_bytes:
            return self._touch_clipped(region, start, access, core)
        return self._touch_within(region, start, access, core)

    def _touch_within(self, region: Region, start: int, access: Access, core: int) -> Clash | None:
        if access not in self._stamps:
            self._stamps[access] = np.zeros(self._cells, _STAMP)
        cells = planes.in_granules(region, self._granule_bytes, _STAMP.itemsize)
        first_cell = start // self._granule_bytes * _STAMP.itemsize
        stamp, clash = _FIRST_STAMP - core, None
        for earlier, plane in self._stamps.items():
            stamps = planes.read(plane, cells, first_cell, _STAMP)
            if (earlier != access or access == WRITES) and stamps.max() > stamp:
                *run, cell = np.unravel_index((stamps > stamp).argmax(), stamps.shape)
                offset = start + region.run_offsets()[tuple(run)] + cell * self._granule_bytes
                found = Clash(earlier, _FIRST_STAMP - int(stamps[(*run, cell)]), int(offset))
                clash = graver(clash, found)
            if earlier == access:
                np.maximum(stamps, stamp, out=stamps)
        return clash

    def _touch_clipped(self, region: Region, start: int, access: Access, core: int) -> Clash | None:
        clash = None
        for offset in (region.run_offsets().ravel() + start).tolist():
            low, high = max(offset, 0), min(offset + region.run_bytes, self._tensor.size_bytes)
            if low < high:
                found = self.touch(Region(self._tensor, 0, high - low), low, access, core)
                clash = graver(clash, found)
        return clash

    def are_written_by_others(self, offsets_bytes: Array, core: int) -> Array:
        """For each of these bytes of the tensor, whether an earlier core has written it."""
        stamps = self._stamps[WRITES][offsets_bytes // self._granule_bytes]
        return np.asarray(stamps > _FIRST_STAMP - core)

    def other_writer_of_line(self, line_offset: int, core: int) -> int | None:
        """A core other than `core` that has written into this cache line."""
        first, last = (
            each // self._granule_bytes
            for each in (line_offset, line_offset + CACHE_LINE_BYTES - 1)
        )
        for access, plane in self._stamps.items():
            others = set(plane[first : last + 1].tolist()) - {0, _FIRST_STAMP - core}
            if others and access != READS:
                return _FIRST_STAMP - int(max(others))
        return None

    def barrier(self) -> None:
        if WRITES in self._stamps:
            self._written |= self._stamps[WRITES] != 0
        self._stamps.clear()

    def unwritten(self) -> Array | None:
        """For each element, whether some of it was never written. Call `barrier` first."""
        if self._written.all():
            return None
        by_byte = np.repeat(~self._written, self._granule_bytes)
        return np.asarray(by_byte.view(self._tensor.dtype.bits) != 0)
