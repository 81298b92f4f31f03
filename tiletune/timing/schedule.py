"""Reduces a body to what timing needs: stretches of work, and the waits between them.

Between two waits the pipes do not interact, so all the instructions there, loops included, fold
into one `Stretch`.
"""

from math import lcm
from typing import Any, assert_never
from weakref import WeakKeyDictionary

from tiletune.program.index import steps
from tiletune.program.isa.results import ReadResult
from tiletune.program.isa.scalar import Load, ScalarInstruction, Store
from tiletune.program.memory import UB
from tiletune.program.reach import Routine
from tiletune.program.steps import (
    Assign,
    Barrier,
    Body,
    CacheFlush,
    EventFlag,
    Instruction,
    Loop,
    Pipe,
    QueueCall,
    RoutineCall,
    Setup,
)
from tiletune.timing.cost import Cost
from tiletune.timing.costs import Costs


class PipeShare:
    """A pipe's share of a stretch. At best it ends `reach_ns` after the stretch is first issued."""

    __slots__ = ("busy_ns", "label", "latency_ns", "reach_ns")

    def __init__(self, label: Instruction) -> None:
        self.label = label
        self.busy_ns = self.reach_ns = self.latency_ns = 0.0


class Stretch:
    __slots__ = ("issue_ns", "work")

    def __init__(self) -> None:
        self.issue_ns = 0.0
        self.work: dict[Pipe, PipeShare] = {}

    def add(self, instruction: Instruction, cost: Cost) -> None:
        self.issue_ns += cost.issue_ns
        if instruction.pipe != Pipe.S:
            self._extend(instruction.pipe, instruction, cost.busy_ns, cost.busy_ns, cost.latency_ns)

    def add_repeated(self, body: "Stretch", count: int) -> None:
        for pipe, work in body.work.items():
            reach_ns = work.reach_ns + (count - 1) * max(work.busy_ns, body.issue_ns)
            self._extend(pipe, work.label, count * work.busy_ns, reach_ns, work.latency_ns)
        self.issue_ns += count * body.issue_ns

    def _extend(
        self, pipe: Pipe, label: Instruction, busy_ns: float, reach_ns: float, latency_ns: float
    ) -> None:
        work = self.work.get(pipe)
        if work is None:
            work = self.work[pipe] = PipeShare(label)
        work.busy_ns += busy_ns
        work.reach_ns = max(work.reach_ns + busy_ns, self.issue_ns + reach_ns)
        work.latency_ns = latency_ns

    def drain(self, pipe: Pipe) -> None:
        work = self.work[pipe]
        work.busy_ns += work.latency_ns
        work.reach_ns += work.latency_ns
        work.latency_ns = 0.0


class Await:
    """`waiter` goes on once all that `pipe` was given has finished."""

    __slots__ = ("pipe", "waiter")

    def __init__(self, pipe: Pipe, waiter: Pipe) -> None:
        self.pipe, self.waiter = pipe, waiter


class TimedLoop:
    """A loop with waits in it. Its queues come round every `period` passes."""

    __slots__ = ("body", "count", "period")

    def __init__(self, body: "list[Event]", count: int) -> None:
        self.body, self.count = body, count
        periods = [each.queue.slots for each in body if isinstance(each, QueueCall)]
        self.period: int = lcm(
            *periods, *[each.period for each in body if isinstance(each, TimedLoop)]
        )


class Subroutine:
    """A routine's events, which all its calls share."""

    __slots__ = ("body", "effects")

    def __init__(self, body: "list[Event]") -> None:
        self.body = body
        self.effects: dict[int, Any] = {}  # of so many calls in a row, kept here by effects.py


Event = Stretch | Await | TimedLoop | Subroutine | EventFlag | QueueCall

_SUBROUTINES: WeakKeyDictionary[Costs, dict[Routine, Subroutine]] = WeakKeyDictionary()


class Scheduler:
    """Turns the bodies of one core into events, adding the waits that auto-sync would."""

    def __init__(self, costs: Costs, auto_sync: bool) -> None:
        self._costs, self._auto_sync = costs, auto_sync
        self._unsettled: set[object] = set()  # written by V since its last barrier
        self._last_pipe: dict[object, Pipe] = {}
        self._last_access: type | None = None  # Load or Store, if the scalar unit has just done one

    def events(self, body: Body) -> list[Event]:
        events: list[Event] = []
        self._extend(events, body)
        return events

    def _extend(self, events: list[Event], body: Body) -> None:
        for node in body:
            match node:
                case Instruction():
                    if self._auto_sync:
                        self._insert_waits(events, node)
                    if type(node) is ReadResult and node.waits:
                        events.append(Await(Pipe.V, Pipe.S))
                    _stretch(events).add(node, self._cost(node))
                case QueueCall():
                    events.append(node)
                    if node.name in ("AllocTensor", "DeQue"):
                        self._last_pipe[node.lease] = node.event[1]
                        self._unsettled.discard(node.lease)
                case Loop():
                    self._loop(events, node)
                case EventFlag():
                    events.append(node)
                case Barrier():
                    self._barrier(events, node.pipe)
                case RoutineCall():
                    events.append(self._subroutine(node.routine))
                case Assign() | CacheFlush() | Setup():
                    pass  # they take no predicted time
                case _:
                    assert_never(node)

    def _cost(self, instruction: Instruction) -> Cost:
        if isinstance(instruction, Load | Store):
            follows, self._last_access = self._last_access is type(instruction), type(instruction)
            if follows:
                return self._costs.after_its_like(instruction)
        elif not isinstance(instruction, ScalarInstruction):
            self._last_access = None
        return self._costs.of(instruction)

    def _subroutine(self, routine: Routine) -> Subroutine:
        known = _SUBROUTINES.setdefault(self._costs, {})
        if routine not in known:
            events = Scheduler(self._costs, self._auto_sync).events(routine.body)
            known[routine] = Subroutine(events)
        return known[routine]

    def _loop(self, events: list[Event], loop: Loop) -> None:
        count = loop.index.count
        if count == 1:
            self._extend(events, loop.body)
            return
        if self._auto_sync and not loop.synchronises:
            self._hoist_waits(events, loop.body)
        self._enter(events, loop.body)
        body = self.events(loop.body)
        needs_barrier = self._auto_sync and not loop.synchronises
        if needs_barrier and (self._reads_unsettled(loop.body) or self._writes_again(loop)):
            self._barrier(body, Pipe.V)
        if len(body) == 1 and isinstance(body[0], Stretch):
            _stretch(events).add_repeated(body[0], count)
        elif body:
            events.append(TimedLoop(body, count))

    def _enter(self, events: list[Event], body: Body) -> None:
        """A pass follows the end of the one before. Only the first follows what led to the loop.

        What a pass loads from the UB it also uses, so those loads do not overlap the next pass's.
        """
        accesses = [each for each in body if isinstance(each, Load | Store)]
        if accesses:
            last = accesses[-1]
            is_awaited = isinstance(last, Load) and last.reads[0].memory.space is UB
            before, self._last_access = self._last_access, None if is_awaited else type(last)
            if before is not self._last_access and type(first := accesses[0]) is self._last_access:
                whole, overlapped = self._costs.of(first), self._costs.after_its_like(first)
                _stretch(events).issue_ns += whole.issue_ns - overlapped.issue_ns

    def _writes_again(self, loop: Loop) -> bool:
        """Whether each pass writes over a result of the pass before, which has to settle first."""
        return any(
            region.memory in self._unsettled and loop.index not in steps(region.start)
            for node in loop.body
            if isinstance(node, Instruction) and node.pipe == Pipe.V
            for region in node.writes
        )

    def _barrier(self, events: list[Event], pipe: Pipe | None) -> None:
        if pipe in (Pipe.V, None):
            self._unsettled.clear()
        last = events[-1] if events else None
        if pipe is None:
            events += [Await(each, Pipe.S) for each in Pipe if each != Pipe.S]
        elif isinstance(last, Stretch) and pipe in last.work:
            last.drain(pipe)
        else:
            events.append(Await(pipe, pipe))

    def _reads_unsettled(self, body: Body) -> bool:
        return any(
            region.memory in self._unsettled
            for node in body
            if isinstance(node, Instruction) and node.pipe == Pipe.V
            for region in node.reads
        )

    def _hoist_waits(self, events: list[Event], body: Body) -> None:
        """A wait for what came before a loop is needed once, not on every pass."""
        if self._reads_unsettled(body):
            self._barrier(events, Pipe.V)

    def _insert_waits(self, events: list[Event], instruction: Instruction) -> None:
        pipe = instruction.pipe
        if pipe == Pipe.V:
            if self._unsettled and self._reads_unsettled((instruction,)):
                self._barrier(events, Pipe.V)
            for region in instruction.writes:
                self._unsettled.add(region.memory)
        for region in instruction.reads + instruction.writes:
            if region.memory.space is UB:
                last = self._last_pipe.get(region.memory, Pipe.S)
                if pipe == Pipe.S != last:
                    events.append(Await(last, Pipe.S))
                self._last_pipe[region.memory] = pipe


def _stretch(events: list[Event]) -> Stretch:
    if not events or not isinstance(last := events[-1], Stretch):
        events.append(last := Stretch())
    return last
