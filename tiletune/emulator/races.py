"""Finds accesses of one core that no flag, queue event or barrier orders.

Each pipe has a vector clock, so order is transitive. A long loop is followed until its flags and
queues come round, and once more round. Those passes stand for all after the first, with their
addresses widened. That misses nothing: if two passes are not ordered, neither are the two nearest
that use the same slots. If a widened access seems to race, every pass is followed.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from math import lcm
from typing import assert_never

from tiletune.emulator.accesses import Access, Stretch, access_of, conflict
from tiletune.emulator.independence import Doubt
from tiletune.emulator.plain import passes, sample_of
from tiletune.emulator.rewrites import gathers_in_place
from tiletune.ground.findings import Code, Finding, FindingMerger, finding
from tiletune.program.events import Events, contested_events
from tiletune.program.index import Index, Variable, steps, tabulated
from tiletune.program.memory import Region, Tensor
from tiletune.program.program import CORE, CoreGroup, Program
from tiletune.program.steps import (
    Assign,
    Barrier,
    Body,
    CacheFlush,
    EventFlag,
    EventIdCall,
    Instruction,
    Loop,
    Pipe,
    QueueCall,
    RoutineCall,
    Setup,
    Step,
    steps_in,
)

Clock = tuple[int, ...]
ChangingStores = Callable[[], set[tuple[Step, Step]]]
"""Gives each store with each later step that changes a byte that it stores."""

_ENOUGH_RACES = 1000


class _Epoch:
    """A pipe's accesses between two of its flags: all ordered, or none, for any other pipe."""

    __slots__ = ("accesses", "high", "low", "number")

    def __init__(self, number: int, first: Access) -> None:
        self.number, self.low, self.high, self.accesses = number, first.low, first.high, [first]


_Log = dict[tuple[Pipe, bool], list[_Epoch]]  # by pipe, and by whether it wrote


class _Stuck(Exception):
    pass


class _Enough(Exception):
    pass


class _Search:
    """What the cores of one Program have in common. Of GM, only the `watched` tensors can race."""

    def __init__(self, program: Program, watched: set[Tensor], sampled: bool) -> None:
        self.program, self.watched, self.sampled = program, watched, sampled
        self.contested = contested_events(program)
        self.races: list[tuple[Finding, object]] = []  # each with its subject
        self.error_count = 0
        self.changing_stores: ChangingStores | None = None

    def follow(self, group: CoreGroup, widen: bool) -> None:
        differ = group.index.count > 1 and self._cores_differ(group)
        for number in passes(group.index, self.sampled) if differ else [0]:
            with suppress(_Stuck):
                _Core(self, group, number, widen).run()

    def store_the_same(self, earlier: Instruction, later: Instruction) -> bool:
        """Whether a store's bytes stay the same under another plain one, or a gather in place."""
        are_plain = all(each.kind == "store" and not each.atomic for each in (earlier, later))
        is_watched = are_plain or (earlier.kind == "store" and gathers_in_place(later))
        changes = self.changing_stores
        return bool(is_watched and changes and (earlier, later) not in changes())

    def _cores_differ(self, group: CoreGroup) -> bool:
        """They cannot, if all accesses that may meet move equally far from core to core."""
        moves: dict[object, set[int]] = defaultdict(set)
        for site in self.program.sites:
            if site.group is not group:
                continue
            if isinstance(step := site.step, RoutineCall | Assign):
                return True
            for region in step.reads + step.writes if isinstance(step, Instruction) else ():
                tensor = region.memory if isinstance(region.memory, Tensor) else None
                if tabulated(region.start):
                    return True
                if tensor is None or tensor in self.watched:
                    moves[site.phase, tensor].add(steps(region.start).get(group.index, 0))
        return any(len(each) > 1 for each in moves.values())


class _Core:
    def __init__(self, search: _Search, group: CoreGroup, number: int, widen: bool) -> None:
        self._search, self._program, self._group = search, search.program, group
        self._widen = widen
        self._epochs = [1] * len(Pipe)
        self._finished: list[Clock] = [(0,) * len(Pipe)] * len(Pipe)  # as each pipe knows it
        self._events: Events[Clock] = Events(search.contested)
        self._logs: dict[object, _Log] = {}
        self._env: dict[Index, int] = {CORE: group.first_core + number, group.index: number}
        self._stretches: dict[Index, Stretch] = {}
        self._pending: list[tuple[_Log, bool, Access]] = []  # an instruction never races itself
        self._buffers_alias = any(buffer.generation for buffer in group.buffers)
        self._lacks_waits = False  # that auto-sync may add on only some of a stretch's passes
        self._last_scalar_accesses: list[Access] = []  # since the last vector instruction
        self._next_vector_epoch: dict[int, int] = {}  # by the `id` of a scalar access

    def run(self) -> None:
        for phase in self._group.phases:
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
                    token = self._set(node.event[0]) if sets else ()
                    if clock := self._events.queue_call(node, token):
                        self._wait(node.event[1], clock)
                    if self._events.queues.is_stuck:
                        raise _Stuck
                case EventFlag():
                    token = () if node.wait else self._set(node.event[0])
                    if clock := self._events.flag(node, token):
                        self._wait(node.event[1], clock)
                case EventIdCall():
                    self._events.id_call(node)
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

    def _loop(self, loop: Loop) -> None:
        index = loop.index
        body = list(steps_in(loop.body)) if self._widen and index.count > 1 else []
        may_widen = body and not any(isinstance(step, RoutineCall | Assign) for step in body)
        period = lcm(*[step.queue.slots for step in body if isinstance(step, QueueCall)])
        if may_widen and self._program.auto_sync and all(map(_is_vector_work, body)):
            self._stretches[index] = Stretch(index, 0)  # its passes are ordered anyway
            self._pass(loop, 0)
        elif may_widen and index.count > 3 * period:
            self._pass(loop, 0)
            self._stretches[index] = Stretch(index, 1)
            self._two_rounds(loop)
        else:
            for number in passes(index, self._search.sampled and loop.independent):
                self._pass(loop, number)
        if self._stretches.pop(index, None):
            self._env = {**self._env, index: index.count - 1}  # as after any Python loop

    def _two_rounds(self, loop: Loop) -> None:
        """From the second pass on. It ends at the place in a round where the whole loop does."""
        seen: dict[Hashable, int] = {}
        done, end = 1, loop.index.count
        while done < end:
            if period := done - seen.setdefault(self._events.state(), done):
                end = min(end, done + period + (end - done) % period)
            self._pass(loop, done)
            done += 1

    def _pass(self, loop: Loop, number: int) -> None:
        self._env = {**self._env, loop.index: number}
        self._body(loop.body)

    def _access(self, instruction: Instruction, region: Region, writes: bool) -> None:
        memory = region.memory
        if not region.reach_bytes or (
            isinstance(memory, Tensor) and memory not in self._search.watched
        ):
            return
        base = self._events.queues.address(memory)
        access = access_of(instruction, region, base, self._env, self._stretches)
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
            if pipe == Pipe.S:
                self._last_scalar_accesses.append(access)
        self._pending.clear()
        if pipe == Pipe.V and self._last_scalar_accesses:
            ids = map(id, self._last_scalar_accesses)
            self._next_vector_epoch |= dict.fromkeys(ids, self._epochs[pipe])
            self._last_scalar_accesses.clear()

    def _waits_for_later_work(self, earlier: Access, later: Access) -> bool:
        """Whether a transfer waits for vector work that was issued after a scalar access.

        Shipped norms rely on that in place of the flag that the manual asks for.
        """
        epoch, pipe = self._next_vector_epoch.get(id(earlier)), later.instruction.pipe
        is_transfer = pipe in (Pipe.MTE2, Pipe.MTE3)
        return is_transfer and epoch is not None and epoch <= self._finished[pipe][Pipe.V]

    def _has_issued_since(self, read: Access, later: Access) -> bool:
        """Whether the scalar unit has gone on to issue vector work. Shipped norms rely on that."""
        return later.instruction.pipe == Pipe.V or id(read) in self._next_vector_epoch

    def _look_back(
        self, access: Access, writes: bool, other: Pipe, wrote: bool, epochs: list[_Epoch]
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
                    if conflict(earlier, access) and self._unordered(
                        earlier, wrote, access, writes
                    ):
                        return

    def _unordered(self, earlier: Access, wrote: bool, later: Access, writes: bool) -> bool:
        """Returns whether that settles the later access, or else others may do it more harm."""
        first, second = earlier.instruction.pipe, later.instruction.pipe
        is_widened = bool(earlier.moves or later.moves)
        whole = later.instruction.part_of
        if first == second == Pipe.V and writes and whole and earlier.instruction.part_of is whole:
            return False  # a mere warning, on which the kernel's author could not act
        if self._program.auto_sync and Pipe.S in (first, second) and Pipe.M not in (first, second):
            if earlier.instruction.by_pointer or later.instruction.by_pointer:
                self._through_pointer(earlier, wrote, later, writes)
            self._lacks_waits |= is_widened and second == Pipe.S
            if first == Pipe.S or not self._lacks_waits:
                self._wait(second, self._set(first))  # as the compiler would
            return True
        if is_widened or self._lacks_waits:
            raise Doubt("a widened access seems to race")
        search, race = self._search, self._race(earlier, wrote, later, writes)
        is_harmless = search.store_the_same(earlier.instruction, later.instruction)
        if is_harmless:
            race = replace(race, severity="warning", message=f"{race.message}, with the same bytes")
        elif is_harmless := self._waits_for_later_work(earlier, later):
            message = f"{race.message}, though it waits for later vector work"
            race = replace(race, severity="warning", message=message)
        elif (
            is_harmless := first == Pipe.S and not wrote and self._has_issued_since(earlier, later)
        ):
            race = replace(race, severity="warning")
        search.races.append((race, (first, second, later.region.memory.home.name, wrote, writes)))
        search.error_count += race.severity == "error"
        if search.error_count > _ENOUGH_RACES:
            raise _Enough
        return not is_harmless

    def _through_pointer(self, earlier: Access, wrote: bool, later: Access, writes: bool) -> None:
        """The manual promises auto-sync for tensors, and denies it to code on pointers alone."""
        if earlier.moves or later.moves or self._lacks_waits:
            raise Doubt("a widened access seems to race")
        race = self._race(earlier, wrote, later, writes)
        message = f"{race.message}, as auto-sync may not see an access through a raw pointer"
        self._search.races.append((replace(race, severity="warning", message=message), "pointer"))

    def _race(self, earlier: Access, wrote: bool, later: Access, writes: bool) -> Finding:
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


class PipeOrder(_Core):
    """Which of a core's work has finished, for a reader that hands it one step at a time."""

    def __init__(self, program: Program, group: CoreGroup, number: int) -> None:
        super().__init__(_Search(program, set(), sampled=False), group, number, widen=False)

    def follow(self, step: Step, env: dict[Index, int]) -> None:
        self._env = dict(env)
        with suppress(_Stuck, _Enough):
            self._body((step,))

    def epoch(self, pipe: Pipe) -> int:
        """The number of the pipe's work since its last flag."""
        return self._epochs[pipe]

    def finished_before(self, pipe: Pipe) -> Clock:
        """For each pipe, the last epoch that ends before this one's next instruction starts."""
        return tuple(map(max, self._finished[pipe], self._finished[Pipe.S]))


def _is_vector_work(step: Step) -> bool:
    return isinstance(step, Instruction | Barrier) and step.pipe == Pipe.V


def find_races(
    program: Program,
    *,
    stored_once: bool = False,
    sampled: bool = False,
    widen: bool = True,
    changing_stores: ChangingStores | None = None,
) -> list[Finding]:
    """`stored_once` says that no byte of GM is stored twice, so that only the UB can race."""
    program = sample_of(program) if sampled else program
    stored = {region.memory for each, _ in program.instructions for region in each.writes}
    watched = set() if stored_once else {each for each in program.tensors if each in stored}
    search, merger = _Search(program, watched, sampled), FindingMerger()
    search.changing_stores = changing_stores
    with suppress(_Enough):
        for group in program.groups:
            known = len(search.races)
            try:
                search.follow(group, widen)
            except Doubt:
                del search.races[known:]
                search.follow(group, widen=False)
    if stored_once and search.races:  # which may let a store overtake the load of its bytes
        return find_races(program, sampled=sampled, widen=widen)
    for race, subject in search.races:
        merger.add(race, subject)
    return merger.findings
