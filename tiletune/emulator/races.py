"""Finds accesses of one core that no flag, queue event or barrier orders.

Each pipe has a vector clock, so order is transitive. Of a long loop only the first passes and the
last are followed as they are. A few more stand for the whole middle, with their addresses widened
over it. If one of those seems to race, every pass is followed.
"""

from math import lcm
from typing import NamedTuple, assert_never

from tiletune.emulator.independence import Doubt
from tiletune.emulator.plain import passes, sample_of
from tiletune.ground.findings import Code, Finding, FindingMerger, finding
from tiletune.program.index import Affine, Index, Variable, depends_on_data
from tiletune.program.memory import Region, Tensor, first_shared_byte
from tiletune.program.program import CORE, CoreGroup, Program
from tiletune.program.queues import Queues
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
    steps_in,
)

Clock = tuple[int, ...]

_MAX_WIDENED_RUNS = 100_000
_ENOUGH_RACES = 1000


class _Access(NamedTuple):
    low: int
    high: int
    region: Region
    widening: tuple[tuple[int, int], ...]
    instruction: Instruction
    env: dict[Index, int]

    def widened(self) -> Region:
        region = self.region
        if depends_on_data(region.start):
            return Region(region.memory, 0, self.high - self.low)
        return Region(region.memory, 0, region.run_bytes, self.widening + region.dims, region.table)


class _Epoch:
    """A pipe's accesses between two of its flags: all ordered, or none, for any other pipe."""

    __slots__ = ("accesses", "high", "low", "number")

    def __init__(self, number: int, first: _Access) -> None:
        self.number, self.low, self.high, self.accesses = number, first.low, first.high, [first]


_Log = dict[tuple[Pipe, bool], list[_Epoch]]  # by pipe, and by whether it wrote


class _Enough(Exception):
    pass


class _Core:
    def __init__(
        self,
        program: Program,
        merger: FindingMerger,
        watched: set[Tensor],
        widen: bool,
        sampled: bool,
    ) -> None:
        self._program, self._merger, self._watched = program, merger, watched
        self._widen, self._sampled = widen, sampled
        self._epochs = [1] * len(Pipe)
        self._finished: list[Clock] = [(0,) * len(Pipe)] * len(Pipe)  # as each pipe knows it
        self._flags: dict[object, Clock] = {}
        self._queues: Queues[Clock] = Queues()
        self._logs: dict[object, _Log] = {}
        self._env: dict[Index, int] = {}
        self._widened: dict[Index, int] = {}
        self._pending: list[tuple[_Log, bool, _Access]] = []  # an instruction never races itself
        self._race_count = 0
        self._buffers_alias = False

    def run(self, group: CoreGroup) -> None:
        self._buffers_alias = any(buffer.generation for buffer in group.buffers)
        self._env = {CORE: group.first_core}
        for phase in group.phases:
            self._body(phase)

    def _set(self, pipe: Pipe) -> Clock:
        clock = list(map(max, self._finished[pipe], self._finished[Pipe.S]))
        clock[pipe] = self._epochs[pipe]
        self._epochs[pipe] += 1
        return tuple(clock)

    def _wait(self, pipe: Pipe, clock: Clock) -> None:
        self._finished[pipe] = tuple(map(max, self._finished[pipe], clock))

    def _body(self, body: Body) -> None:
        for node in body:
            match node:
                case Instruction():
                    for region in node.reads:
                        self._access(node, region, False)
                    for region in node.writes:
                        self._access(node, region, True)
                    self._log(node)
                case Loop():
                    self._loop(node)
                case QueueCall():
                    sets = node.name in ("EnQue", "FreeTensor")
                    if clock := self._queues.apply(node, self._set(node.event[0]) if sets else ()):
                        self._wait(node.event[1], clock)
                case EventFlag(wait=True):
                    self._wait(node.event[1], self._flags.pop(node.key))
                case EventFlag():
                    self._flags[node.key] = self._set(node.event[0])
                case Barrier():
                    self._barrier(node.pipe)
                case Assign():
                    self._env = self._env | node.bound(self._env)
                case RoutineCall():
                    self._call(node)
                case CacheFlush() | Setup():
                    pass
                case _:
                    assert_never(node)

    def _call(self, call: RoutineCall) -> None:
        outer = self._env
        self._env = outer | call.bound(outer)
        self._body(call.routine.body)
        # Each access keeps its env, which would otherwise grow with every routine.
        self._env = outer | {i: n for i, n in self._env.items() if isinstance(i, Variable)}

    def _barrier(self, pipe: Pipe | None) -> None:
        if pipe is None:
            self._finished = [tuple(self._epochs)] * len(Pipe)
            self._epochs = [epoch + 1 for epoch in self._epochs]
        elif pipe != Pipe.V or not self._program.auto_sync:
            self._wait(pipe, self._set(pipe))

    def _schedule(self, loop: Loop) -> list[tuple[int, int]] | None:
        """The passes to follow, each with the number that it stands for. None is all of them."""
        count = loop.index.count
        if not self._widen or count == 1:
            return None
        steps = list(steps_in(loop.body))
        if any(isinstance(step, RoutineCall | Assign) for step in steps):
            return None
        if (
            self._program.auto_sync
            and not loop.synchronises
            and all(getattr(step, "pipe", None) == Pipe.V for step in steps)
        ):
            return [(0, count)]
        period = lcm(*[step.queue.slots for step in steps if isinstance(step, QueueCall)])
        if count <= 3 * period:
            return None
        middle = range(period, 2 * period + (count - 1) % period)
        return [
            *((n, 1) for n in range(period)),
            *((n, count - 1 - n) for n in middle),
            (count - 1, 1),
        ]

    def _loop(self, loop: Loop) -> None:
        everything = ((n, 1) for n in passes(loop.index, self._sampled and loop.independent))
        for number, span in self._schedule(loop) or everything:
            self._env = {**self._env, loop.index: number}
            self._widened[loop.index] = span
            self._body(loop.body)

    def _access(self, instruction: Instruction, region: Region, writes: bool) -> None:
        memory, start = region.memory, region.start
        if not region.reach_bytes or (isinstance(memory, Tensor) and memory not in self._watched):
            return
        base = self._queues.address(memory)
        widening: tuple[tuple[int, int], ...] = ()
        if not isinstance(start, Affine):
            low = high = base + start
        elif depends_on_data(start):
            low, high = base, base + memory.size_bytes - region.reach_bytes
        else:
            low = high = base + start.first
            for index, step in start.terms.items():
                low += step * self._env.get(index, 0)
                high += step * self._env.get(index, 0)
                if (span := self._widened.get(index, 1)) > 1:
                    low, high = low + min(step, 0) * (span - 1), high + max(step, 0) * (span - 1)
                    widening += ((span, abs(step)),)
        access = _Access(low, high + region.reach_bytes, region, widening, instruction, self._env)
        key = memory if isinstance(memory, Tensor) else 0 if self._buffers_alias else base
        log = self._logs.setdefault(key, {})
        for (pipe, wrote), epochs in log.items():
            if writes or wrote:
                self._look_back(access, writes, pipe, wrote, epochs)
        self._pending.append((log, writes, access))

    def _log(self, instruction: Instruction) -> None:
        pipe = instruction.pipe
        for log, writes, access in self._pending:
            epochs = log.setdefault((pipe, writes), [])
            if epochs and (epoch := epochs[-1]).number == self._epochs[pipe]:
                epoch.low, epoch.high = min(epoch.low, access.low), max(epoch.high, access.high)
                epoch.accesses.append(access)
            else:
                epochs.append(_Epoch(self._epochs[pipe], access))
        self._pending.clear()

    def _look_back(
        self, access: _Access, writes: bool, other: Pipe, wrote: bool, epochs: list[_Epoch]
    ) -> None:
        pipe = access.instruction.pipe
        if pipe == other and (
            pipe in (Pipe.S, Pipe.M) or (pipe == Pipe.V and self._program.auto_sync)
        ):
            return
        finished = self._finished[pipe][other]
        if other != Pipe.S:  # nothing is issued while the scalar unit waits
            finished = max(finished, self._finished[Pipe.S][other])
        for epoch in reversed(epochs):
            if epoch.number <= finished:
                return
            if epoch.low < access.high and access.low < epoch.high:
                for earlier in epoch.accesses:
                    if self._conflict(earlier, access):
                        self._unordered(earlier, wrote, access, writes)
                        return

    @staticmethod
    def _conflict(earlier: _Access, later: _Access) -> bool:
        if earlier.high <= later.low or later.high <= earlier.low:
            return False
        if earlier.instruction.atomic and later.instruction.atomic:
            return False
        first, second = earlier.widened(), later.widened()
        if first.runs + second.runs > _MAX_WIDENED_RUNS:
            return True
        return first_shared_byte(first, earlier.low, second, later.low) is not None

    def _unordered(self, earlier: _Access, wrote: bool, later: _Access, writes: bool) -> None:
        first, second = earlier.instruction.pipe, later.instruction.pipe
        if self._program.auto_sync and Pipe.S in (first, second) and Pipe.M not in (first, second):
            self._wait(second, self._set(first))  # as the compiler would
            return
        if earlier.widening or later.widening:
            raise Doubt("a widened access seems to race")
        subject = (first, second, later.region.memory.home.name, wrote, writes)
        self._merger.add(self._race(earlier, wrote, later, writes), subject)
        self._race_count += 1
        if self._race_count > _ENOUGH_RACES:
            raise _Enough

    def _race(self, earlier: _Access, wrote: bool, later: _Access, writes: bool) -> Finding:
        first, second = earlier.instruction.pipe.name, later.instruction.pipe.name
        name = later.region.memory.home.name
        verbs = "overwrite" if writes else "read", "written" if wrote else "read"
        event = f"{first}_{second}"
        fix = f"PipeBarrier<PIPE_{first}>" if first == second else f"SetFlag and WaitFlag<{event}>"
        return finding(
            Code.RACE,
            f"{second} may {verbs[0]} {name} before {first} has {verbs[1]} it",
            f"first: {self._program.site_of(earlier.instruction).where(earlier.env)}",
            f"then: {self._program.site_of(later.instruction).where(later.env)}",
            fix=f"put {fix} between the two",
            # The vendor documents only read-after-write as a hazard within the vector pipe.
            warning=first == second == "V" and writes,
        )


def find_races(
    program: Program, *, stored_once: bool = False, sampled: bool = False, widen: bool = True
) -> list[Finding]:
    """`stored_once` says that no byte of GM is stored twice, so that only the UB can race."""
    program = sample_of(program) if sampled else program
    stored = {region.memory for each, _ in program.instructions for region in each.writes}
    watched = set() if stored_once else {each for each in program.tensors if each in stored}
    merger = FindingMerger()
    for group in program.groups:
        try:
            _Core(program, merger, watched, widen, sampled).run(group)
        except Doubt:
            return find_races(program, stored_once=stored_once, sampled=sampled, widen=False)
        except _Enough:
            break
    return merger.findings
