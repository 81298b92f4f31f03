"""Deals a grid of tiles out to the cores."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from tiletune.kernel import Core, Int, ceil_div


class Axis(NamedTuple):
    """`extent` elements, in tiles of `tile`."""

    extent: int
    tile: int

    @property
    def tiles(self) -> int:
        return ceil_div(self.extent, self.tile)

    def span(self, number: Int) -> tuple[Int, int]:
        """Where a tile starts, and its length."""
        start = number * self.tile
        return start, int(min(self.tile, self.extent - start))


def _parts(axes: Sequence[Axis], cores: int) -> list[tuple[int, int, int]]:
    """Each axis's position, its number of parts and the tiles in each, the longest axis first.

    That one is shared out among the cores, and the next only among those left over. So few cores
    differ in their work, whatever the size.
    """
    parts = []
    for position in sorted(range(len(axes)), key=lambda each: -axes[each].tiles):
        share = ceil_div(axes[position].tiles, cores)
        count = ceil_div(axes[position].tiles, share)
        parts.append((position, count, share))
        cores //= count
    return parts


def busy_cores(axes: Sequence[Axis], cores: int) -> int:
    """How many of the cores get work. An empty grid is launched on one."""
    if not all(axis.extent and axis.tile for axis in axes):
        return 1
    return prod(count for _, count, _ in _parts(axes, max(cores, 1)))


def core_counts(axes: Sequence[Axis], cores: int) -> list[int]:
    """The core counts, up to `cores`, that leave no core idle."""
    return sorted({busy_cores(axes, count) for count in range(1, cores + 1)})


class Share(NamedTuple):
    """One core's tiles along an axis."""

    core: Core
    axis: Axis
    first: Int
    tiles: int

    def spans(self) -> Iterator[tuple[Int, int]]:
        for number in self.core.tiles(self.tiles):
            yield self.axis.span(self.first + number)


def shares(core: Core, axes: Sequence[Axis]) -> list[Share] | None:
    """This core's tiles along each axis, or None if it has no work."""
    if not all(axis.extent for axis in axes):
        return None
    parts, number = _parts(axes, core.GetBlockNum()), core.GetBlockIdx()
    if number >= prod(count for _, count, _ in parts):
        return None
    own = {}
    for position, count, share in parts:
        number, part = divmod(number, count)
        axis, first = axes[position], part * share
        own[position] = Share(core, axis, first, int(min(share, axis.tiles - first)))
    return [own[position] for position in range(len(axes))]
