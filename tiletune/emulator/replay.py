"""Works out where a tile's instructions take each element, once, and applies that to every tile.

The tile runs through its real instructions with each loaded element holding its own number. What
is then stored says where everything went.
"""

from math import gcd
from typing import Any, NamedTuple

import numpy as np

from tiletune.emulator.independence import require_defined
from tiletune.emulator.planes import BYTE, run_type
from tiletune.ground.dtypes import Array
from tiletune.program.memory import Region
from tiletune.program.steps import Data, Machine


def _shape(region: Region) -> tuple[int, ...]:
    return tuple(count for count, _ in region.dims)


class Route(NamedTuple):
    """For each store, which pieces of all that was loaded it takes."""

    loads: list[Region]
    stores: list[tuple[Region, Array]]
    piece_bytes: int

    def replay(self, machine: Machine) -> None:
        parts = []
        for region in self.loads:
            item = run_type(region.run_bytes if region.runs > 1 else 1)
            values = np.ascontiguousarray(require_defined(machine.read(region, item))).view(BYTE)
            parts.append(values.reshape(*values.shape[: -len(region.dims) - 1], -1))
        if len(parts) > 1:
            batch = np.broadcast_shapes(*[part.shape[:-1] for part in parts])
            parts = [np.concatenate([np.broadcast_to(p, (*batch, p.shape[-1])) for p in parts], -1)]
        pieces = np.ascontiguousarray(parts[0]).view(run_type(self.piece_bytes))
        for region, picks in self.stores:
            taken = pieces.take(picks, -1, mode="clip").view(BYTE)
            machine.write(region, Data(taken.reshape(*taken.shape[:-1], *_shape(region), -1)))


class Probe:
    """Stands in for global memory while one tile runs."""

    def __init__(self) -> None:
        self._loads: list[Region] = []
        self._stores: list[tuple[Region, Array]] = []
        self._loaded = 0

    def load(self, region: Region, dtype: np.dtype[Any]) -> Data:
        count = region.size_bytes // dtype.itemsize
        numbers = np.arange(self._loaded, self._loaded + count).astype(dtype)
        self._loads.append(region)
        self._loaded += count
        return Data(numbers.reshape(*_shape(region), -1))

    def store(self, region: Region, numbers: Array) -> None:
        self._stores.append((region, numbers.flatten()))

    def route(self) -> Route:
        """Elements that stay together are moved as one piece."""
        piece, element_bytes = self._loaded, 1
        for _, numbers in self._stores:
            firsts = np.flatnonzero(numbers[1:] - numbers[:-1] != 1) + 1
            piece, element_bytes = gcd(piece, numbers.size, int(numbers[0])), numbers.itemsize
            for edges in (firsts[:16], firsts):  # the first few mostly settle it
                if piece > 1:
                    piece = gcd(
                        piece, int(np.gcd.reduce(edges)), int(np.gcd.reduce(numbers[edges]))
                    )
        stores = [
            (region, (numbers[::piece] // piece).astype(np.intp))
            for region, numbers in self._stores
        ]
        return Route(self._loads, stores, piece * element_bytes)
