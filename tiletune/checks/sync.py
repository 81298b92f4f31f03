"""Flag pairing, event ids and queue state. A loop is followed only until its state repeats."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, assert_never

from tiletune.ground.findings import Code, Finding, FindingMerger, finding
from tiletune.program.events import Events, contested_events
from tiletune.program.index import Index
from tiletune.program.memory import Lease
from tiletune.program.program import CoreGroup, Program, cite
from tiletune.program.reach import Routine
from tiletune.program.steps import (
    Assign,
    Barrier,
    Body,
    CacheFlush,
    Event,
    EventFlag,
    EventIdCall,
    Instruction,
    Loop,
    QueueCall,
    RoutineCall,
    Setup,
    Step,
)

_RESERVED_IDS = 6, 7
_AfterCalls = dict[tuple[Routine, Hashable], dict[Any, Any]]  # the flags that are then set


class _Core:
    def __init__(self, program: Program, contested: set[Event], after_calls: _AfterCalls) -> None:
        self.findings: dict[str, Finding] = {}  # the first with each message
        self._program, self._after_calls = program, after_calls
        self._events: Events[None] = Events(contested)
        self._env: dict[Index, int] = {}
        self._last_calls: dict[tuple[object, str], QueueCall] = {}
        self._unused: set[Lease] = set()  # since their AllocTensor

    def run(self, group: CoreGroup) -> None:
        for phase in group.phases:
            self._body(phase)
        if self._events.queues.is_stuck:
            return
        left_set = "is still set at the end, for the next kernel"
        for flag in self._events.left_by_the_kernel():
            self._add(finding(Code.SYNC, f"a flag {left_set}"), flag)
        for buffer, (held, enqueued) in self._events.queues.left_over().items():
            if enqueued:
                message = f"a tensor of {buffer.name} is never dequeued, so its flag {left_set}"
                self._add(finding(Code.QUEUE_MISUSE, message), self._last_calls[buffer, "EnQue"])
            elif held:
                message = f"a leak: {held} tensor{'s' * (held > 1)} of {buffer.name} never freed"
                leak = finding(Code.QUEUE_MISUSE, message, warning=True)
                self._add(leak, self._last_calls[buffer, "AllocTensor"])

    def _add(self, found: Finding, step: Step) -> None:
        if found.message not in self.findings:
            place = self._program.site_of(step).where(self._env)
            self.findings[found.message] = replace(found, where=(place, *found.where))

    def _body(self, body: Body) -> None:
        events = self._events
        for node in body:
            if events.queues.is_stuck:
                return
            match node:
                case QueueCall():
                    self._queue_call(node)
                case Loop():
                    self._loop(node)
                case Instruction():
                    self._use(node)
                case EventFlag():
                    self._check_id(node)
                    events.flag(node, None)
                case Barrier():
                    if node.pipe is None:
                        events.drain(node)
                case RoutineCall():
                    self._call(node.routine)
                case EventIdCall():
                    events.id_call(node)
                case Assign() | CacheFlush() | Setup():
                    pass
                case _:
                    assert_never(node)
            while events.faults:
                self._add(*events.faults.pop(0))

    def _check_id(self, flag: EventFlag) -> None:
        is_reserved = flag.key[2] in _RESERVED_IDS and self._program.auto_sync
        if is_reserved and not flag.wait and not self._events.may_come_from_pool(flag):
            message = "the manual keeps the event ids 6 and 7 for the system and for auto-sync"
            fix = "use an id from 0 to 5, or take one from AllocEventID"
            self._add(finding(Code.SYNC, message, fix=fix, warning=True), flag)

    def _call(self, routine: Routine) -> None:
        before = (routine, self._events.state())
        if before not in self._after_calls:
            self._body(routine.body)
            self._after_calls[before] = self._events.raised
        self._events.raised = self._after_calls[before].copy()

    def _loop(self, loop: Loop) -> None:
        count = loop.index.count if loop.synchronises else 1
        seen: dict[object, int] = {}
        done = 0
        while done < count:
            if count > 1:
                state = self._events.state()
                if state in seen:
                    done = count - (count - done) % (done - seen[state])
                    seen.clear()
                    continue
                seen[state] = done
            self._env[loop.index] = done
            self._body(loop.body)
            done += 1

    def _use(self, instruction: Instruction) -> None:
        """Where something does take a freed slot again, a race or a wrong value will show."""
        for region in instruction.reads + instruction.writes:
            if not isinstance(lease := region.memory, Lease):
                continue
            if not self._events.queues.is_held(lease):
                message = f"a tensor of {lease.home.name} is used after FreeTensor"
                fix = "call FreeTensor after the tensor's last use"
                self._add(finding(Code.QUEUE_MISUSE, message, fix=fix, warning=True), instruction)
            if lease in self._unused:
                self._unused.remove(lease)
                if instruction.computes_from(lease):
                    message = f"a new tensor of {lease.home.name} is read before it is written"
                    fix = "keep the earlier tensor until its last use, if its values are meant"
                    found = finding(Code.QUEUE_MISUSE, message, fix=fix, warning=True)
                    self._add(found, instruction)

    def _queue_call(self, call: QueueCall) -> None:
        events, name = self._events, call.name
        events.queue_call(call, None)
        if name == "AllocTensor":
            if events.queues.is_stuck:
                earlier = self._last_calls[call.queue, name]
                leak = f"an earlier tensor was never freed{cite(earlier.source)}"
                self._add(replace(events.faults.pop()[0], where=(leak,)), call)
            self._unused.add(call.lease)
        elif self._unused:
            self._unused.discard(call.lease)
        self._last_calls[call.queue, name] = call


def check_sync(program: Program) -> list[Finding]:
    """Each fault of each group of cores, as far as its cores get."""
    merger = FindingMerger()
    contested = contested_events(program)
    after_calls: _AfterCalls = {}
    for group in program.groups:
        core = _Core(program, contested, after_calls)
        core.run(group)
        for message, found in core.findings.items():
            merger.add(replace(found, count=group.index.count), message)
    return merger.findings
