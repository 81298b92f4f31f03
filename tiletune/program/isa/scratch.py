"""Bytes that a call uses for its own ends, and so leaves undefined."""

import numpy as np

from tiletune.ground.dtypes import uint8
from tiletune.program.memory import Buffer, Region
from tiletune.program.recorder import Recorder
from tiletune.program.steps import Data, Instruction, Machine, Pipe
from tiletune.program.tensors import View


def leave_undefined(machine: Machine, region: Region) -> None:
    shape = (1,) * (len(region.dims) + bool(region.table) + 1)
    machine.write(region, Data(np.zeros(shape, np.uint8), np.ones(shape, bool)))


class ScratchWrite(Instruction):
    """A vector write of values that nobody may rely on. Its time is part of the call's."""

    kind, pipe, dtype = "scratch", Pipe.V, uint8

    def __init__(self, call: str, region: Region) -> None:
        self.name, self.writes = f"the scratch of {call}", (region,)

    def execute(self, machine: Machine) -> None:
        leave_undefined(machine, self.writes[0])


class Scratch(Recorder):
    def _use_scratch(self, call: str, view: View, size_bytes: int) -> None:
        """Leaves undefined so many bytes from the start of `view`, which has to hold them."""
        self._emit(ScratchWrite(call, view.region(size_bytes)))

    def _use_scratch_at(self, call: str, address: int, size_bytes: int) -> None:
        """Leaves undefined whichever buffers lie in these bytes of the UB."""
        for buffer in self._buffers:
            if buffer.end_address <= address or 0 <= buffer.generation < self._generation:
                continue
            for slot in _slots(buffer):
                start = max(address - slot.address, 0)
                end = min(address + size_bytes - slot.address, slot.size_bytes)
                if start < end:
                    self._use_scratch(call, View(slot, uint8, start), end - start)


def _slots(buffer: Buffer) -> list[Buffer]:
    """A queue's slots by their addresses, whichever tensors hold them at the time."""
    if not buffer.is_queue:
        return [buffer]
    addresses = range(buffer.address, buffer.end_address, buffer.size_bytes or 1)
    return [Buffer(buffer.name, address, buffer.size_bytes) for address in addresses]
