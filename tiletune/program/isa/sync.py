"""Flags and barriers."""

import numpy as np

from tiletune.ground.arith import BLOCK_BYTES, INT32
from tiletune.ground.dtypes import int32
from tiletune.ground.findings import Code
from tiletune.program.index import Int, first_value
from tiletune.program.isa.copies import Move
from tiletune.program.memory import Region
from tiletune.program.recorder import Recorder
from tiletune.program.steps import (
    EVENT_IDS,
    LIBRARY_EVENT_ID,
    Barrier,
    CacheFlush,
    Data,
    Event,
    EventFlag,
    Machine,
    Pipe,
    event_name,
)
from tiletune.program.tensors import View

__all__ = ["LIBRARY_EVENT_ID", "CoreBarrier", "Synchronisation", "event_named"]

EVENTS = {event_name((a, b)): (a, b) for a in Pipe for b in Pipe if a != b}


def event_named(name: str) -> Event:
    if name not in EVENTS:
        raise ValueError(f"unknown event {name!r}; name two pipes, as in 'MTE2_V'")
    return EVENTS[name]


class CoreBarrier(Barrier):
    """SyncAll. The software form has `counters` in GM, and may wait for only the first `cores`."""

    name = "SyncAll"

    def __init__(self, counters: Region | None = None, cores: int = 0) -> None:
        super().__init__(None)
        self.counters, self.cores = counters, cores

    @property
    def meeting_point(self) -> object:
        """Equal for calls that can wait for each other."""
        region = self.counters
        return region and (region.memory, first_value(region.start), region.runs)


class CrossCoreFlag(CoreBarrier):
    """A flag that each core sets after its stores, and then waits for. Other pipes run on."""

    name = "CrossCoreWaitFlag"

    def __init__(self, flag_id: int) -> None:
        super().__init__()
        self.pipe, self.flag_id = Pipe.MTE3, flag_id

    @property
    def meeting_point(self) -> object:
        return self.flag_id


class Poll(Move):
    """The load of a software SyncAll's counters. They stay 0 here, and so serve the next one."""

    only_moves = False

    def describe(self) -> str:
        return self.name

    def execute(self, machine: Machine) -> None:
        values, undefined = machine.read(self.reads[0], int32.bits)
        if values[..., 0].any() or (undefined is not None and undefined[..., 0].any()):
            message = "the counters of a software SyncAll are not all 0, so it may hang or not wait"
            machine.fault(Code.SYNC, message, fix="clear 32 B for each core first, on every core")
        machine.write(self.writes[0], Data(values, np.ones(values.shape, bool)))


class Synchronisation(Recorder):
    def SetFlag(self, event: str, event_id: Int = 0) -> None:
        """Raises a flag, such as "MTE2_V", once the first pipe has finished its earlier work."""
        self._flag(event, event_id, wait=False)

    def WaitFlag(self, event: str, event_id: Int = 0) -> None:
        """Holds the second pipe until the flag is up, and lowers it."""
        self._flag(event, event_id, wait=True)

    def SetWaitFlag(self, event: str, event_id: Int | None = None) -> None:
        """SetFlag and then WaitFlag: the second pipe waits for all that the first was given.

        With no id it takes one that no queue holds, as FetchEventID does.
        """
        for wait in (False, True):
            if event_id is None:
                self._emit(EventFlag(event_named(event), 0, wait=wait, fetched=True))
            else:
                self._flag(event, event_id, wait=wait)

    def _flag(self, event: str, event_id: Int, *, wait: bool) -> None:
        number = self._param("the event id", event_id, INT32, EVENT_IDS - 1)
        self._emit(EventFlag(event_named(event), number, wait=wait))

    def PipeBarrier(self, pipe: str) -> None:
        """Earlier work of this pipe ("V", "MTE2", "MTE3" or "ALL") ends before more starts."""
        if pipe == "S":
            self._flaw(Code.PARAM_RANGE, "PipeBarrier<PIPE_S> is illegal", fix="delete the call")
        self._emit(Barrier(None if pipe == "ALL" else Pipe[pipe]))

    def DataCacheCleanAndInvalid(self, line: View | None = None) -> None:
        """Lets other cores and DMA see what SetValue wrote, and GetValue see what they wrote."""
        self._emit(CacheFlush(line))

    def SyncAll(self) -> None:
        """Drains this core's pipes, and waits for every other core to do the same."""
        self._emit(CoreBarrier())
        self._start_phase()

    def _meet_after_stores(self, flag_id: int) -> None:
        self.SetWaitFlag("MTE3_S")
        self._emit(CrossCoreFlag(flag_id))
        self._start_phase()

    def _software_sync_all(self, counters: View, work: View, cores: int) -> None:
        """Each core counts up in its own block of `counters`, and polls those of `cores` cores."""
        if atomic := self._registers.atomic:
            message = "a software SyncAll stores its counters with an atomic mode still on"
            is_certain = atomic == ("add", int32)  # they then count too fast
            self._flaw(Code.SYNC, message, warning=not is_certain, fix="call SetAtomicNone first")
        polled, landing = (
            each.region(BLOCK_BYTES, (cores, BLOCK_BYTES)) for each in (counters, work)
        )
        self._emit(CoreBarrier(counters.region(int32.size, (cores, BLOCK_BYTES)), cores))
        self._start_phase()
        self._emit(Poll("SyncAll", int32, landing, polled))
        for event in (*("MTE2_S", "S_MTE3", "MTE3_MTE2") * 2, "S_MTE2"):
            self._inner_flags(EVENTS[event])
