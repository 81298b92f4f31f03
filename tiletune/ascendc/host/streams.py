"""The order among a program's tasks. Each is run when it is issued, so this only finds races."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from tiletune.ascendc.host.memory import Allocation
from tiletune.ascendc.host.process import Place
from tiletune.ground.findings import Finding
from tiletune.program.footprint import Footprint


class Use(NamedTuple):
    """What a task does to an allocation. Its bytes are only worked out if that may be a race."""

    allocation: Allocation
    writes: bool
    footprint: Callable[[], Footprint]

    @classmethod
    def of_span(cls, allocation: Allocation, writes: bool, start: int, size_bytes: int) -> "Use":
        span = Footprint(np.array([start]), np.array([start + size_bytes]))
        return cls(allocation, writes, lambda: span)

    def clashes(self, other: "Use") -> bool:
        shares = self.allocation is other.allocation and (self.writes or other.writes)
        return shares and self.footprint().meets(other.footprint())


@dataclass(eq=False)
class Task:
    """A launch or a copy. `findings` are a launch's own; `on_done` runs once it is waited for."""

    name: str
    place: Place
    uses: Sequence[Use]
    time_us: float = 0
    findings: list[Finding] | None = None
    on_done: Callable[[], None] | None = None
    host_address: int = 0  # that it copies to


@dataclass(eq=False)
class Timeline:
    """A stream, an event or the host: how many tasks of each stream it knows to be done."""

    done: dict["Timeline", int] = field(default_factory=dict)
    time_us: float = 0

    def wait_for(self, other: "Timeline") -> None:
        for stream, count in other.done.items():
            self.done[stream] = max(count, self.done.get(stream, 0))
        self.time_us = max(self.time_us, other.time_us)


class Streams:
    """The tasks that the host has not waited for yet."""

    def __init__(self) -> None:
        self.host = Timeline()
        self._running: dict[Timeline, list[Task]] = {}

    def _unknown_to(self, timeline: Timeline, stream: Timeline) -> list[Task]:
        tasks = self._running[stream]
        return tasks[len(tasks) - (stream.done[stream] - timeline.done.get(stream, 0)) :]

    def rivals(self, task: Task, stream: Timeline) -> Iterator[tuple[Task, Allocation]]:
        """The tasks that may still run when this one starts on `stream`, and race with it."""
        stream.wait_for(self.host)
        for other in self._running:
            for earlier in self._unknown_to(stream, other):
                pairs = product(task.uses, earlier.uses)
                if use := next((ours for ours, theirs in pairs if ours.clashes(theirs)), None):
                    yield earlier, use.allocation

    def issue(self, task: Task, stream: Timeline) -> None:
        """A task on the host's own timeline is done at once."""
        if stream is self.host:
            _finish([task])
            return
        stream.wait_for(self.host)
        stream.done[stream] = stream.done.get(stream, 0) + 1
        stream.time_us += task.time_us
        self._running.setdefault(stream, []).append(task)

    def wait(self, *timelines: Timeline) -> None:
        """The host waits for these."""
        for each in timelines:
            self.host.wait_for(each)
        for stream, tasks in self._running.items():
            self._running[stream] = left = self._unknown_to(self.host, stream)
            _finish(tasks[: len(tasks) - len(left)])

    def wait_for_all(self) -> None:
        self.wait(*self._running)

    def cancel_copies_to(self, addresses: range) -> Task | None:
        """Of the copies to the host that have not arrived. Returns one of them."""
        tasks = [task for each in self._running.values() for task in each if task.on_done]
        tasks = [task for task in tasks if task.host_address in addresses]
        for task in tasks:
            task.on_done = None
        return next(iter(tasks), None)

    def deliver(self, stream: Timeline) -> None:
        """Lets the copies to the host arrive that are done before the stream's next task."""
        for other, tasks in self._running.items():
            stream.wait_for(self.host)
            _finish(tasks[: len(tasks) - len(self._unknown_to(stream, other))])


def _finish(tasks: Sequence[Task]) -> None:
    for task in tasks:
        if task.on_done:
            task.on_done()
            task.on_done = None
