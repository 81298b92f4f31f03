"""Which steps change the bytes of an earlier store to GM: at its destination, or at its source."""

import numpy as np

from tiletune.emulator import planes
from tiletune.emulator.stores import Dense, bytes_of
from tiletune.ground.dtypes import Array
from tiletune.program.isa.rearrange import VectorGather
from tiletune.program.memory import Region, Tensor
from tiletune.program.steps import Data, Instruction, Step


def gathers_in_place(step: Step) -> bool:
    """Only such a step is watched in the UB. Arithmetic keeps a value by luck of the data."""
    return isinstance(step, VectorGather) and step.writes[0].memory is step.reads[1].memory


def _written(region: Region, start: int, data: Data, old: Dense) -> tuple[Array, Array]:
    """The offsets of the bytes that a write is about to give values, and of those that change."""
    offsets = planes.byte_offsets(region, start)
    inside = (offsets >= 0) & (offsets < old.values.size)
    offsets = offsets[inside]
    values, undefined = (each[inside] for each in bytes_of(data, region))
    was_undefined = 0 if old.undefined is None else old.undefined[offsets]
    differs = (old.values[offsets] ^ values) & ~undefined | was_undefined ^ undefined
    return offsets, offsets[differs != 0]


class Rewrites:
    """Watches a run. A store and a later step that are not in `changes` may go in either order."""

    def __init__(self) -> None:
        self.changes: set[tuple[Step, Step]] = set()  # the earlier store, and the later step
        self._numbers: dict[Step, int] = {}
        self._last: dict[Tensor, Array] = {}  # for each byte its last store's number, from 1
        self._sources: dict[Step, Array] = {}  # the bytes of the UB that a store has ever read

    def before_store(self, step: Step, region: Region, start: int, data: Data, old: Dense) -> None:
        tensor = region.memory
        assert isinstance(tensor, Tensor)
        if tensor not in self._last:
            self._last[tensor] = np.zeros(tensor.size_bytes, np.uint32)
        (offsets, changing), last = _written(region, start, data, old), self._last[tensor]
        if changed := set(last[changing].tolist()) - {0}:
            self.changes |= {(each, step) for each, n in self._numbers.items() if n in changed}
        last[offsets] = self._numbers.setdefault(step, len(self._numbers) + 1)

    def after_ub_read(self, step: Step, region: Region, start: int, ub: Dense) -> None:
        if isinstance(step, Instruction) and step.kind == "store":
            offsets = planes.byte_offsets(region, start).clip(0, ub.values.size - 1)
            self._sources.setdefault(step, np.zeros(ub.values.size, bool))[offsets] = True

    def before_ub_write(
        self, step: Step, region: Region, start: int, data: Data, ub: Dense
    ) -> None:
        if gathers_in_place(step):
            _, changing = _written(region, start, data, ub)
            self.changes |= {(x, step) for x, read in self._sources.items() if read[changing].any()}
