"""The device's memory, as a program's host allocates it. What nothing has written is undefined."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from tiletune.ascendc.device.protocol import GM_BASE, GM_END, argument_address
from tiletune.ascendc.host.process import Place
from tiletune.ascendc.toolchain.source_lines import line_text
from tiletune.ascendc.toolchain.symbols import symbols_of
from tiletune.emulator.stores import Written
from tiletune.ground.dtypes import Array, uint8
from tiletune.program.footprint import Footprint
from tiletune.program.memory import Role, Tensor

WINDOW_BITS = 33
MAX_ALLOCATION_BYTES = 1 << (WINDOW_BITS - 1)
MAX_ALLOCATIONS = 1500  # at one time: each takes a window

_POINTER = re.compile(r"aclrtMalloc\w*\s*\([^,&]*&\W*([\w.]+(?:->\w+)?)")


class State(IntEnum):
    """Whether a byte of device memory is defined, or why not.

    Fresh memory tends to hold zeros, and programs pass their checks on that. So the emulator's
    values stand for the bytes that come of it. A `STALE` one has no likely value.
    """

    DEFINED = 0
    UNWRITTEN = 1
    FROM_UNWRITTEN = 2  # stored by a kernel that has read undefined device memory
    STALE = 3  # stored from the UB


@dataclass(eq=False)
class Allocation:
    """What one aclrtMalloc gave. It has no `values` until something writes it, or once it is freed.

    `states` has each byte's State, and is None where all are defined.
    """

    address: int
    size_bytes: int
    made_at: Place
    freed_at: Place | None = None
    values: Array | None = None
    states: Array | None = None
    is_input: bool = True  # until a kernel stores into it
    name: str = field(default="", init=False)

    @property
    def is_defined(self) -> bool:
        return self.values is not None and (self.states is None or not self.states.any())

    def read(self, start: int, size_bytes: int) -> tuple[Array, Array | None]:
        """Some values, and their states."""
        if self.values is None:
            return np.zeros(size_bytes, np.uint8), np.full(size_bytes, State.UNWRITTEN, np.uint8)
        own = slice(start, start + size_bytes)
        states = None if self.states is None or not self.states[own].any() else self.states[own]
        return self.values[own].copy(), None if states is None else states.copy()

    def write(self, start: int, values: Array, states: Array | None = None) -> None:
        if values.size == self.size_bytes:
            self.values, self.states = values, states
            return
        if self.values is None:
            self.values, self.states = self.read(0, self.size_bytes)
        if self.states is None:
            self.states = np.zeros(self.size_bytes, np.uint8)
        self.values[start : start + values.size] = values
        self.states[start : start + values.size] = State.DEFINED if states is None else states

    def given(self) -> Array:
        """The values, for a launch: masked where they are undefined."""
        assert self.values is not None
        if self.states is None or self.is_defined:
            return self.values[:]
        return np.ma.array(self.values, mask=self.states != State.DEFINED)

    def take(self, written: Written, stored: Callable[[], Footprint], spoilt: State) -> None:
        """What a launch has left in it. Undefined bytes among those `stored` become `spoilt`."""
        states = None
        if written.undefined is not None:
            _, before = self.read(0, self.size_bytes)
            edges, spans = np.zeros(self.size_bytes + 1, np.int8), stored()
            np.add.at(edges, spans.starts.clip(0, self.size_bytes), 1)
            np.add.at(edges, spans.ends.clip(0, self.size_bytes), -1)
            is_stored = np.cumsum(edges[:-1], dtype=np.int8) > 0
            states = np.where(
                is_stored, np.uint8(spoilt), np.uint8(0) if before is None else before
            )
            states *= written.undefined
        self.write(0, np.require(written.values, requirements="W"), states)

    def tensor(self) -> Tensor:
        """ACL allocates whole 32 B blocks. A freed allocation has no bytes."""
        if self.freed_at:
            return Tensor(f"the freed {self.name}", uint8, (0,), "workspace")
        role: Role = "output" if self.values is None else "input" if self.is_input else "inout"
        return Tensor(self.name, uint8, (self.size_bytes,), role, sparse=True, padded=True)


def is_on_device(address: int) -> bool:
    return GM_BASE <= address < GM_END


class DeviceMemory:
    """The allocations, by window. A window is reused as late as can be, to catch a stale one."""

    def __init__(self) -> None:
        self._windows: list[Allocation] = []
        self._freed: list[int] = []
        self._names: Counter[str] = Counter()

    def allocate(self, size_bytes: int, place: Place) -> Allocation | None:
        """None if there is no window left."""
        if len(self._windows) < MAX_ALLOCATIONS:
            number = len(self._windows)
        elif self._freed:
            number = self._freed.pop(0)
        else:
            return None
        allocation = Allocation(argument_address(number, WINDOW_BITS), size_bytes, place)
        self._windows[number : number + 1] = [allocation]
        return allocation

    def free(self, allocation: Allocation, place: Place) -> None:
        allocation.freed_at, allocation.values, allocation.states = place, None, None
        self._freed.append(self._windows.index(allocation))

    def at(self, address: int) -> Allocation | None:
        """The allocation in whose window an address lies."""
        number = ((address - GM_BASE + (1 << (WINDOW_BITS - 2))) >> WINDOW_BITS) - 1
        return self._windows[number] if 0 <= number < len(self._windows) else None

    def named(self) -> list[Allocation]:
        """All of them, each called after the pointer that its aclrtMalloc filled."""
        new = [each for each in self._windows if not each.name]
        if new:
            frames = [frame for each in new for frame in each.made_at.stack]
            symbols_of(new[0].made_at.executable).learn(frames)
        for each in new:
            pointer = _POINTER.search(line_text(each.made_at.source))
            name = pointer[1] if pointer else "allocation"
            self._names[name] += 1
            each.name = name if self._names[name] == 1 else f"{name}#{self._names[name]}"
        return self._windows
