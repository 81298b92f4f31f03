"""Flag pairing and queue state. A loop is followed only until its state repeats."""

from typing import assert_never

from tiletune.ground.findings import Code, Finding, FindingMerger, Refusal, finding
from tiletune.program.index import Index
from tiletune.program.memory import Lease
from tiletune.program.program import CoreGroup, Program, cite
from tiletune.program.queues import QueueMisuse, Queues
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
    Step,
)

_Raised = dict[tuple[Pipe, Pipe, int], EventFlag]
_AfterCalls = dict[tuple[Routine, frozenset[object]], _Raised]


class _Core:
    def __init__(self, program: Program, after_calls: _AfterCalls) -> None:
        self._program, self._after_calls = program, after_calls
        self._queues: Queues[None] = Queues()
        self._raised: _Raised = {}
        self._env: dict[Index, int] = {}
        self._last_alloc: dict[object, QueueCall] = {}

    def run(self, group: CoreGroup) -> None:
        for phase in group.phases:
            self._body(phase)
        for flag in self._raised.values():
            raise self._fault(
                Code.SYNC, "a flag is still set at the end, for the next kernel", flag
            )
        for buffer, count in self._queues.still_held().items():
            message = f"{count} tensor{'s' * (count > 1)} of {buffer.name} never freed"
            raise self._fault(Code.QUEUE_MISUSE, f"a leak: {message}", self._last_alloc[buffer])

    def _fault(self, code: Code, message: str, step: Step, *more: str) -> Refusal:
        return Refusal(code, message, self._program.site_of(step).where(self._env), *more)

    def _body(self, body: Body) -> None:
        for node in body:
            match node:
                case Instruction():
                    self._use(node)
                case Loop():
                    self._loop(node)
                case QueueCall():
                    self._queue_call(node)
                case EventFlag():
                    self._flag(node)
                case RoutineCall():
                    self._call(node.routine)
                case Barrier() | Assign() | CacheFlush() | Setup():
                    pass
                case _:
                    assert_never(node)

    def _call(self, routine: Routine) -> None:
        before = (routine, frozenset(self._raised))
        if before not in self._after_calls:
            self._body(routine.body)
            self._after_calls[before] = self._raised
        self._raised = self._after_calls[before].copy()

    def _loop(self, loop: Loop) -> None:
        count = loop.index.count if loop.synchronises else 1
        seen: dict[object, int] = {}
        done = 0
        while done < count:
            if count > 1:
                state = (frozenset(self._raised), self._queues.state())
                if state in seen:
                    done = count - (count - done) % (done - seen[state])
                    seen.clear()
                    continue
                seen[state] = done
            self._env[loop.index] = done
            self._body(loop.body)
            done += 1

    def _use(self, instruction: Instruction) -> None:
        for region in instruction.reads + instruction.writes:
            if isinstance(region.memory, Lease) and not self._queues.is_held(region.memory):
                message = f"a tensor of {region.memory.home.name} is used after FreeTensor"
                raise self._fault(Code.QUEUE_MISUSE, message, instruction)

    def _queue_call(self, call: QueueCall) -> None:
        try:
            self._queues.apply(call, None)
        except QueueMisuse as misuse:
            earlier = self._last_alloc.get(call.queue) if call.name == "AllocTensor" else None
            leak = [f"an earlier tensor was never freed{cite(earlier.source)}"] if earlier else []
            raise self._fault(
                Code.QUEUE_MISUSE, f"{call.describe()}: {misuse}", call, *leak
            ) from None
        if call.name == "AllocTensor":
            self._last_alloc[call.queue] = call

    def _flag(self, flag: EventFlag) -> None:
        earlier = self._raised.pop(flag.key, None)
        if flag.wait:
            if earlier is None:
                raise self._fault(
                    Code.SYNC, "a wait with no set before it, so the core hangs", flag
                )
        elif earlier is None:
            self._raised[flag.key] = flag
        else:
            message = "a flag is set twice with no wait between, which may hang"
            raise self._fault(Code.SYNC, message, flag, f"first set{cite(earlier.source)}")


def check_sync(program: Program) -> list[Finding]:
    """The first fault of each group of cores: what follows it has no meaning."""
    merger = FindingMerger()
    after_calls: _AfterCalls = {}
    for group in program.groups:
        try:
            _Core(program, after_calls).run(group)
        except Refusal as refusal:
            fault = refusal.finding
            folded = finding(fault.code, fault.message, *fault.where, count=group.index.count)
            merger.add(folded, fault.message)
    return merger.findings
