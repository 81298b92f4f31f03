"""Which stores to GM change what an earlier store has put there."""

import numpy as np

from tiletune.emulator import planes
from tiletune.emulator.stores import Dense, bytes_of
from tiletune.ground.dtypes import Array
from tiletune.program.memory import Region, Tensor
from tiletune.program.steps import Data, Step


class Rewrites:
    """Watches a run. Two stores that are not in `changes` may land in either order."""

    def __init__(self) -> None:
        self.changes: set[tuple[Step, Step]] = set()  # the earlier store, and the later
        self._numbers: dict[Step, int] = {}
        self._last: dict[Tensor, Array] = {}  # for each byte its last store's number, from 1

    def before_store(self, step: Step, region: Region, start: int, data: Data, old: Dense) -> None:
        tensor = region.memory
        assert isinstance(tensor, Tensor)
        if tensor not in self._last:
            self._last[tensor] = np.zeros(tensor.size_bytes, np.uint32)
        offsets = planes.byte_offsets(region, start)
        inside = (offsets >= 0) & (offsets < tensor.size_bytes)
        offsets, last = offsets[inside], self._last[tensor]
        values, undefined = (each[inside] for each in bytes_of(data, region))
        was_undefined = 0 if old.undefined is None else old.undefined[offsets]
        differs = (old.values[offsets] ^ values) & ~undefined | was_undefined ^ undefined
        if changed := set(last[offsets[differs != 0]].tolist()) - {0}:
            self.changes |= {(each, step) for each, n in self._numbers.items() if n in changed}
        last[offsets] = self._numbers.setdefault(step, len(self._numbers) + 1)
