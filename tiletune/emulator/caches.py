"""The scalar units' data caches, which nothing keeps in step with GM or with each other."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tiletune.program.memory import Region, Tensor

CACHE_LINE_BYTES = 64
FLUSH = "call DataCacheCleanAndInvalid on that line between the two, or go through the UB"


class Stale(NamedTuple):
    """A fault, and a byte of the earlier store that has led to it, with that store's core."""

    message: str
    cause_bytes: int
    core: int


def _first_byte(line: int, bytes_mask: int) -> int:
    return line * CACHE_LINE_BYTES + (bytes_mask & -bytes_mask).bit_length() - 1


class _Line:
    """One core's copy. `dirty` and `stale` have a bit for each byte."""

    __slots__ = ("dirty", "dirty_at_barrier", "stale")

    def __init__(self) -> None:
        self.dirty = self.stale = self.dirty_at_barrier = 0


def _lines(region: Region, start: int) -> Iterator[tuple[int, int]]:
    """The number of each line that the region touches, and a bit for each byte of it there."""
    for offset in region.run_offsets().ravel().tolist() if region.runs > 1 else [0]:
        low, end = start + offset, start + offset + region.run_bytes
        while low < end:
            line, first = divmod(low, CACHE_LINE_BYTES)
            count = min(CACHE_LINE_BYTES - first, end - low)
            yield line, (1 << count) - 1 << first
            low += count


class DataCaches:
    """Of one tensor. A line may stay until it is flushed, as eviction is unspecified."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor
        self._copies: dict[int, dict[int, _Line]] = defaultdict(dict)  # by line, then by core
        # Flushed since the last all-core barrier, but set before it. Other cores may come first.
        self._flushed_late: dict[int, dict[int, _Line]] = defaultdict(dict)

    def barrier(self) -> None:
        self._flushed_late.clear()
        for copies in self._copies.values():
            for copy in copies.values():
                copy.dirty_at_barrier = copy.dirty

    def is_dirty_before(self, core: int, offset_bytes: int) -> bool:
        """Whether the core has set a byte that lies before this one in its line."""
        line, within = divmod(offset_bytes, CACHE_LINE_BYTES)
        own = self._copies.get(line, {}).get(core)
        return bool(own and own.dirty % (1 << within))

    def flush(self, core: int, offset_bytes: int | None) -> None:
        every = offset_bytes is None
        for line in list(self._copies) if every else [(offset_bytes or 0) // CACHE_LINE_BYTES]:
            if (copy := self._copies[line].pop(core, None)) and copy.dirty_at_barrier:
                copy.dirty = copy.dirty_at_barrier
                self._flushed_late[line][core] = copy
            if not self._copies[line]:
                del self._copies[line]

    def touch(
        self, region: Region, start: int, core: int, *, writes: bool, scalar: bool
    ) -> Stale | None:
        """What is wrong with this access, if anything."""
        fault = None
        is_cached = scalar or self._copies or self._flushed_late
        for line, bytes_mask in _lines(region, start) if is_cached else ():
            if scalar:
                own = self._copies[line].setdefault(core, _Line())
                if lost := own.stale & (~bytes_mask if writes else bytes_mask):
                    verb = "write back" if writes else "read"
                    message = f"core {core} may {verb} an old {self._at(line, lost)} from its cache"
                    fault = Stale(message, _first_byte(line, lost), core)
                own.dirty |= bytes_mask * writes
                own.stale &= ~(bytes_mask * writes)
            late = [x for x in self._flushed_late.get(line, {}).items() if x[0] != core]
            for holder, copy in (*self._copies.get(line, {}).items(), *late):
                if scalar and holder == core:
                    continue
                if writes and copy.dirty:
                    element = self._at(line, bytes_mask)
                    message = f"core {holder}'s cache may later write an old {element} over this"
                    fault = Stale(message, _first_byte(line, copy.dirty), holder)
                elif unseen := copy.dirty & bytes_mask:
                    element = self._at(line, unseen)
                    message = f"what core {holder} has set {element} to may still be in its cache"
                    fault = Stale(message, _first_byte(line, unseen), holder)
                copy.stale |= bytes_mask * writes
        return fault

    def _at(self, line: int, bytes_mask: int) -> str:
        offset = _first_byte(line, bytes_mask)
        return self._tensor.element_at(min(max(offset, 0), self._tensor.size_bytes - 1))
