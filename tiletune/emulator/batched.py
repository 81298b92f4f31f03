"""The fast emulator: many cores and loop passes in each NumPy operation.

It runs the same instructions as the plain one, with a leading array axis for each loop whose
passes are independent. It never reports a fault: at any sign of one it raises `Doubt`.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from itertools import chain, combinations
from math import prod
from typing import NamedTuple, Self, assert_never

import numpy as np

from tiletune.emulator import planes, scatter
from tiletune.emulator.batch_memory import BatchMemory, Tensors
from tiletune.emulator.copies import BufferCopies
from tiletune.emulator.independence import (
    Doubt,
    Independent,
    independence,
    is_pure_move,
    rounds_in_order,
)
from tiletune.emulator.replay import Probe, Route
from tiletune.emulator.stores import Written
from tiletune.ground.dtypes import Array
from tiletune.program.index import Index, steps
from tiletune.program.isa.scalar import Address, Compute, Load
from tiletune.program.memory import UB, Buffer, Memory, Tensor
from tiletune.program.program import CoreGroup, Program
from tiletune.program.steps import (
    Assign,
    Barrier,
    Body,
    CacheFlush,
    EventFlag,
    Instruction,
    Loop,
    QueueCall,
    RoutineCall,
    Setup,
    steps_in,
)

BATCH_BYTES = 6 << 20  # enough to hide Python's overhead, and still in the processor's cache
_LEAST_WEIGHT_BYTES = 64


class _Plan(NamedTuple):
    """How to batch a loop. `weight_bytes` is about how much memory each pass takes."""

    independent: Independent
    weight_bytes: int
    replays: bool


class Batch(BatchMemory):
    def __init__(self, tensors: Tensors) -> None:
        super().__init__(tensors)
        self._fifos: dict[Buffer, list[BufferCopies]] = {}
        self._plans: dict[Loop, _Plan | None] = {}
        self._routes: dict[Loop, Route] = {}

    def run_cores(self, group: CoreGroup, phase: int) -> None:
        body = group.phases[phase]
        together = not any(
            region.memory.space is UB and group.index in steps(region.start)
            for step in _instructions(body)
            for region in step.reads + step.writes
        )
        weight_bytes = self._weight_bytes(body, group.buffers) if together else BATCH_BYTES
        for batch in self._batches(group.index, weight_bytes, np.arange(group.index.count)):
            for buffer in group.buffers:
                batch._copies[buffer] = batch._fresh(buffer)
            batch.run(body)

    def run(self, body: Body) -> None:
        for node in body:
            match node:
                case Instruction():
                    self._execute(node)
                case Loop():
                    self._loop(node)
                case QueueCall():
                    self._queue_call(node)
                case EventFlag() | Barrier() | Setup() | CacheFlush():
                    pass  # scalar stores to GM, which a flush is for, are left to the plain run
                case RoutineCall() | Assign():
                    raise Doubt("routines and variables run one call at a time")
                case _:
                    assert_never(node)

    def _execute(self, instruction: Instruction) -> None:
        if all(region.reach_bytes for region in instruction.writes + instruction.reads):
            instruction.execute(self)
        load = self._tensors.loads.get(instruction)
        if load and self._copies_of(load.writes[0]) is not self._copies_of(instruction.reads[0]):
            raise Doubt("nothing orders an update after its load")

    def _queue_call(self, call: QueueCall) -> None:
        fifo = self._fifos.setdefault(call.queue, [])
        if call.name == "AllocTensor":
            self._copies[call.lease] = self._fresh(call.queue)
        elif call.name == "FreeTensor":  # a later use has to be watched, as its slot may be taken
            freed = self._copies[call.lease]
            self._copies = {key: each for key, each in self._copies.items() if each is not freed}
        elif call.name == "EnQue" and call.depth:
            fifo.append(self._copies[call.lease])
        elif call.name == "DeQue" and call.depth:
            self._copies[call.lease] = fifo.pop(0)

    def _loop(self, loop: Loop) -> None:
        plan = self._plan(loop)
        if plan and (turns := self._turns(loop, plan.independent)):
            self._in_batches(loop, plan, turns)
            return
        if plan and len(self.shape) > 1 and rounds_in_order(loop.body):
            raise Doubt("atomic additions would change their order")
        for number in range(loop.index.count):
            self.env[loop.index] = number
            self.run(loop.body)

    def _in_batches(self, loop: Loop, plan: _Plan, turns: list[Array]) -> None:
        private = {self._copies[memory]: memory.home for memory in plan.independent.private}
        for turn in turns:
            for batch in self._batches(loop.index, plan.weight_bytes, turn):
                if plan.replays:
                    self._route(loop).replay(batch)
                    continue
                for outer, home in private.items():
                    own = batch._fresh(home)
                    batch._copies |= {key: own for key, old in self._copies.items() if old is outer}
                batch.run(loop.body)
        for outer in private:
            outer.undefined[:] = planes.UNDEFINED
        self.env[loop.index] = loop.index.count - 1  # as after any Python loop

    def _batches(self, index: Index, weight_bytes: int, numbers: Array) -> Iterator[Self]:
        size = max(BATCH_BYTES // (weight_bytes * prod(self.shape)), 1)
        for first in range(0, numbers.size, size):
            batch = self._with_passes(index, numbers[first : first + size])
            batch._fifos = {}
            yield batch

    def _turns(self, loop: Loop, independent: Independent) -> list[Array] | None:
        """Sets of passes that can run together, one set after another."""
        if any(self._fifos.get(queue) for queue in independent.queues):
            return None
        if independent.scattered is None:
            return [np.arange(loop.index.count)]
        scout = self._with_passes(loop.index, np.arange(loop.index.count))
        scout.registers = {}
        try:
            lows, highs = zip(*scout._spans(loop.body, independent.scattered), strict=True)
        except KeyError:  # an offset comes from before the loop
            return None
        return scatter.schedule(
            *(
                np.broadcast_to(reduce(best, ends), scout.shape).reshape(-1, loop.index.count)
                for best, ends in ((np.minimum, lows), (np.maximum, highs))
            )
        )

    def _spans(self, body: Body, home: Buffer) -> Iterator[tuple[Array, Array]]:
        """Where each access to `home` starts and ends. Only the offsets are worked out."""
        for node in body:
            if isinstance(node, Loop):
                inner = self._with_passes(node.index, np.arange(node.index.count))
                for low, high in inner._spans(node.body, home):
                    yield np.atleast_1d(low).min(-1), np.atleast_1d(high).max(-1)
            elif isinstance(node, Load | Compute | Address):
                node.execute(self)
            if isinstance(node, Instruction):
                for region in node.reads + node.writes:
                    if region.memory.home is home:
                        yield (starts := self._starts(region)), starts + region.reach_bytes

    def _plan(self, loop: Loop) -> _Plan | None:
        """None where the passes have to run one at a time, or there is only one."""
        if loop not in self._plans:
            replays = self._probe is None and is_pure_move(loop)
            found = independence(loop) if loop.index.count > 1 or replays else None
            self._plans[loop] = found and _Plan(
                found,
                self._weight_bytes(loop.body, [*found.private, *found.queues]),
                replays and bool(found.queues),
            )
        return self._plans[loop]

    def _weight_bytes(self, body: Body, memories: Iterable[Memory]) -> int:
        """About how much memory one more member of a batch takes, with all its inner passes.

        So a loop is cut into batches only where the loops around it are not batched. That keeps
        atomic additions in their order, and the members of a batch close together.
        """
        homes, filled_bytes = {memory.home for memory in memories}, self._tensors.filled_bytes
        return max(
            sum(filled_bytes.get(home, 0) for home in homes),
            *(region.size_bytes for step in _instructions(body) for region in step.writes),
            *self._inner_bytes(body),
            _LEAST_WEIGHT_BYTES,
        )

    def _inner_bytes(self, body: Body) -> Iterator[int]:
        for loop in (node for node in body if isinstance(node, Loop)):
            if (plan := self._plan(loop)) and not plan.independent.scattered:
                yield loop.index.count * plan.weight_bytes
            elif loop.index.count == 1:
                yield from self._inner_bytes(loop.body)

    def _route(self, loop: Loop) -> Route:
        if loop not in self._routes:
            alone = Batch(self._tensors)
            alone._probe = probe = Probe()
            alone.run(loop.body)
            self._routes[loop] = probe.route()
        return self._routes[loop]


def _instructions(body: Body) -> Iterator[Instruction]:
    return (step for step in steps_in(body) if isinstance(step, Instruction))


def _buffers_alias(group: CoreGroup) -> bool:
    """Whether two buffers share addresses, and one is still in use once the other is."""
    if not any(buffer.generation for buffer in group.buffers):
        return False
    first: dict[object, int] = {}
    last: dict[object, int] = {}
    for n, statement in enumerate(chain.from_iterable(group.phases)):
        for step in _instructions([statement]):
            for region in step.reads + step.writes:
                first.setdefault(region.memory.home, n)
                last[region.memory.home] = n
    return any(
        max(a.address, b.address) < min(a.end_address, b.end_address)
        and max(first[a], first[b]) <= min(last[a], last[b])
        for a, b in combinations([each for each in group.buffers if each in first], 2)
    )


def run_batched(program: Program, inputs: Mapping[str, Array]) -> dict[Tensor, Written]:
    """The outputs of a Program that has passed the static checks."""
    if any(isinstance(site.step, RoutineCall | Assign) for site in program.sites):
        raise Doubt("routines and variables run one call at a time")
    if any(map(_buffers_alias, program.groups)):
        raise Doubt("buffers share addresses")
    tensors = Tensors(program, inputs)
    with np.errstate(all="ignore"):
        for phase in range(program.phase_count):
            for group in program.groups:
                try:
                    Batch(tensors).run_cores(group, phase)
                except (KeyError, IndexError):
                    raise Doubt("a value or a queue tensor outlives its loop or phase") from None
    tensors.require_stored_once()
    return {tensor: tensors.result(tensor) for tensor in program.tensors if tensor.is_result}
