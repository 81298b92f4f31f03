"""Flags and barriers."""

from tiletune.ground.arith import INT32
from tiletune.ground.findings import Code
from tiletune.program.index import Int
from tiletune.program.recorder import Recorder
from tiletune.program.steps import Barrier, CacheFlush, Event, EventFlag, Pipe, event_name
from tiletune.program.tensors import View

EVENT_IDS = 8
LIBRARY_EVENT_ID = -1  # what a library call fetches: never one that the kernel has in use
EVENTS = {event_name((a, b)): (a, b) for a in Pipe for b in Pipe if a != b}


def event_named(name: str) -> Event:
    if name not in EVENTS:
        raise ValueError(f"unknown event {name!r}; name two pipes, as in 'MTE2_V'")
    return EVENTS[name]


class Synchronisation(Recorder):
    def SetFlag(self, event: str, event_id: Int = 0) -> None:
        """Raises a flag, such as "MTE2_V", once the first pipe has finished its earlier work."""
        self._flag(event, event_id, wait=False)

    def WaitFlag(self, event: str, event_id: Int = 0) -> None:
        """Holds the second pipe until the flag is up, and lowers it."""
        self._flag(event, event_id, wait=True)

    def SetWaitFlag(self, event: str, event_id: Int = 0) -> None:
        """SetFlag and then WaitFlag: the second pipe waits for all that the first was given."""
        self._flag(event, event_id, wait=False)
        self._flag(event, event_id, wait=True)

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
        self._emit(Barrier(None))
        self._start_phase()
