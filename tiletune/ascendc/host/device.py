"""The device that a program's host talks to. It runs copies and launches, and notes faults."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from tiletune.ascendc.host.memory import Allocation, DeviceMemory, State
from tiletune.ascendc.host.process import Host, Place
from tiletune.ascendc.host.streams import Streams, Task, Timeline, Use
from tiletune.ascendc.host.undefined import poisoned, undefined_bytes
from tiletune.emulator.stores import Written
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Finding, FindingMerger, errors, finding
from tiletune.program.footprint import Footprint, footprint
from tiletune.program.isa.copies import Move
from tiletune.program.memory import Region, Tensor
from tiletune.program.program import CoreGroup, Program


class KernelCall(NamedTuple):
    """One `<<<>>>`. `bound` is the call with its arguments, and `pointers` their addresses."""

    name: str
    block_dim: int
    bound: bytes
    pointers: list[int]
    place: Place


class Launched(NamedTuple):
    """What a launch came to. `findings` is the list of its result, and may still grow.

    There is no `program` if the kernel did not get to its end, and no `outputs` if their values
    have no meaning.
    """

    findings: list[Finding]
    printed: str = ""
    time_us: float | None = None
    program: Program | None = None
    allocations: Mapping[Tensor, Allocation] = {}
    outputs: Mapping[Tensor, Written] = {}


class Span(NamedTuple):
    """One side of a copy: `start` bytes into an allocation, or with none, a host's address."""

    allocation: Allocation | None
    start: int


def _footprint(regions: list[tuple[Region, CoreGroup]]) -> Footprint:
    return Footprint.union([footprint(*each) for each in regions])


def _uses(launched: Launched) -> Iterator[tuple[Tensor, Use]]:
    regions: dict[tuple[Tensor, bool], list[tuple[Region, CoreGroup]]] = defaultdict(list)
    for instruction, site in launched.program.instructions if launched.program else ():
        for region in instruction.reads + instruction.writes:
            if isinstance(region.memory, Tensor) and region.memory in launched.allocations:
                writes = region in instruction.writes
                regions[region.memory, writes].append((region, site.group))
                if writes and isinstance(instruction, Move) and instruction.atomic:
                    regions[region.memory, False].append((region, site.group))
    for (tensor, writes), own in regions.items():
        yield tensor, Use(launched.allocations[tensor], writes, partial(_footprint, own))


class Device:
    """`launcher` checks and emulates a launch. `seed` picks what undefined bytes read as."""

    def __init__(
        self, host: Host, launcher: Callable[[KernelCall, DeviceMemory], Launched], seed: int
    ) -> None:
        self.memory, self.streams = DeviceMemory(), Streams()
        self.faults = FindingMerger()  # those that are no launch's
        self.has_stopped = False  # whether a kernel has not come to its end
        self._host, self._launcher, self._rng = host, launcher, np.random.default_rng(seed)
        self._writers: dict[Allocation, tuple[Launched, Tensor]] = {}
        self._has_failed = False
        self._told: set[object] = set()

    def _report(self, found: Finding, findings: list[Finding] | None, place: Place) -> None:
        if findings is None:
            self.faults.add(found, place)
        elif (key := (id(findings), found.code, found.severity, place)) not in self._told:
            self._told.add(key)
            findings.append(found)

    def issue(self, task: Task, stream: Timeline, *, harmless: bool = False) -> None:
        for earlier, allocation in islice(self.streams.rivals(task, stream), 1):
            self.memory.named()
            is_host = stream is self.streams.host
            found = finding(
                Code.RACE,
                f"{task.name} uses {allocation.name} while {earlier.name} may still be at it",
                f"first: {earlier.place}",
                f"then: {task.place}",
                fix="call aclrtSynchronizeStream between the two"
                if is_host
                else "put both on one stream, or order them with an event",
                warning=harmless,
            )
            own = task.findings if task.findings is not None else earlier.findings
            self._report(found, own, task.place)
        self.streams.issue(task, stream)

    def launch(self, call: KernelCall, stream: Timeline) -> None:
        launched = self._launcher(call, self.memory)
        self._host.print(launched.printed)
        uses = list(_uses(launched))
        self._take_outputs(launched, uses)
        self._has_failed |= bool(errors(launched.findings))
        self.has_stopped |= launched.program is None
        time_us = launched.time_us or 0
        task = Task(call.name, call.place, [use for _, use in uses], time_us, launched.findings)
        self.issue(task, stream)

    def _take_outputs(self, launched: Launched, uses: list[tuple[Tensor, Use]]) -> None:
        is_fed = all(use.writes or use.allocation.is_defined for _, use in uses)
        for tensor, use in filter(lambda pair: pair[1].writes, uses):
            self._writers[use.allocation] = launched, tensor
            if written := launched.outputs.get(tensor):
                spoilt = State.STALE if is_fed else State.FROM_UNWRITTEN
                use.allocation.take(written, use.footprint, spoilt)
            else:
                use.allocation.values = None

    def fill(self, name: str, target: Span, values: Array, stream: Timeline, place: Place) -> None:
        self._store(Task(name, place, []), target, values, None, stream)

    def copy(
        self, name: str, target: Span, source: Span, count: int, stream: Timeline, place: Place
    ) -> None:
        if allocation := source.allocation:
            values, states = allocation.read(source.start, count)
            uses = [Use.of_span(allocation, False, source.start, count)]
        else:
            self.streams.deliver(stream)
            values, states, uses = self._host.load(source.start, count), None, []
        if allocation and states is not None and not target.allocation:
            self._report_undefined(allocation, source.start, states, place)
            values = poisoned(values, states, self._rng)
        self._store(Task(name, place, uses), target, values, states, stream)

    def _store(
        self, task: Task, target: Span, values: Array, states: Array | None, stream: Timeline
    ) -> None:
        """The host gets its bytes only once it has waited for them."""
        if target.allocation:
            target.allocation.write(target.start, values, states)
            task.uses = [
                *task.uses,
                Use.of_span(target.allocation, True, target.start, values.size),
            ]
        else:
            task.on_done = partial(self._host.store, target.start, values)
            task.host_address = target.start
        self.issue(task, stream)

    def _report_undefined(
        self, allocation: Allocation, start: int, states: Array, place: Place
    ) -> None:
        if self._has_failed:  # which is the cause
            return
        self.memory.named()
        launched, tensor = self._writers.get(allocation, (Launched([]), allocation.tensor()))
        for found in undefined_bytes(tensor, start, states, launched.program, str(place)):
            self._report(found, launched.findings if launched.program else None, place)
