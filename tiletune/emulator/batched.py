"""The fast emulator: many cores and loop passes in each NumPy operation.

It runs the same instructions as the plain one, with a leading array axis for each loop whose
passes are independent. It never reports a fault: at any sign of one it raises `Doubt`.
"""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from functools import reduce
from math import prod
from typing import Any, NamedTuple, Self

import numpy as np

from tiletune.emulator import planes, scatter
from tiletune.emulator.independence import (
    Doubt,
    Independent,
    independence,
    is_pure_move,
    rounds_in_order,
    weighted_steps,
)
from tiletune.emulator.plain import flat_bytes
from tiletune.emulator.replay import Probe, Route
from tiletune.emulator.sharing import sharing
from tiletune.emulator.stores import Written
from tiletune.ground.arith import BLOCK_BYTES, align_up
from tiletune.ground.dtypes import Array
from tiletune.program.index import Index, depends_on_data, evaluate, extremes, steps
from tiletune.program.isa.scalar import Address, Compute, Load
from tiletune.program.memory import Buffer, Memory, Region, Tensor
from tiletune.program.nodes import Body, CoreGroup, Data, Instruction, Loop, Program, QueueCall

BATCH_BYTES = 2 << 20  # enough to hide Python's overhead, and still in the processor's cache


@dataclass(eq=False)
class _Copies:
    """A buffer's copy for each member of a batch, at `bases`. They share one undefined plane."""

    values: Array
    undefined: Array
    bases: Any


class _Plan(NamedTuple):
    """How to run a loop. `weight_bytes` is about how much memory each pass takes in a batch."""

    independent: Independent | None
    weight_bytes: int
    replayable: bool


class _Shared:
    """What all batches of a run have in common."""

    def __init__(self, program: Program, inputs: Mapping[str, Array]) -> None:
        self.stored_bytes, self.loads = sharing(program)
        self.used_bytes: dict[Buffer | Tensor, int] = {}
        self.tensors: dict[Memory, Array] = {}
        self.written: dict[Memory, tuple[Array, int]] = {}
        self.plans: dict[Loop, _Plan] = {}
        self.routes: dict[Loop, Route] = {}
        for instruction, _ in program.instructions():
            for region in instruction.reads + instruction.writes:
                home, end = region.memory.home, extremes(region.start)[1] + region.reach_bytes
                end = home.size_bytes if depends_on_data(region.start) else end
                self.used_bytes[home] = max(
                    self.used_bytes.get(home, 0), align_up(end, BLOCK_BYTES)
                )
        for tensor in self.stored_bytes:
            granule = planes.granule_bytes(program, tensor)
            self.written[tensor] = np.zeros(tensor.size_bytes // granule, np.uint8), granule
        for tensor in program.tensors:
            if tensor.role == "output":
                self.tensors[tensor] = np.empty(tensor.size_bytes, np.uint8)
            elif tensor.role != "workspace":
                given = flat_bytes(inputs[tensor.name])
                self.tensors[tensor] = given.copy() if tensor.is_result else given


class Batch:
    """Some cores, at some passes of their open loops. `shape` has an axis for each batched one."""

    def __init__(self, shared: _Shared) -> None:
        self.env: dict[Index, Any] = {}
        self.registers: dict[object, Data] = {}
        self.shape: tuple[int, ...] = ()
        self._shared = shared
        self._copies: dict[Memory, _Copies] = {}
        self._fifos: dict[Buffer, list[_Copies]] = {}
        self._probe: Probe | None = None

    def fault(self, code: str, message: str) -> None:
        raise Doubt(message)

    def run_cores(self, group: CoreGroup, phase: int) -> None:
        body = group.phases[phase]
        together = not any(
            region.memory.on_chip and group.index in steps(region.start)
            for region in _regions(body)
        )
        weight_bytes = self._weight_bytes(body, group.buffers) if together else BATCH_BYTES
        for batch in self._batches(group.index, weight_bytes, np.arange(group.index.count)):
            for buffer in group.buffers:
                batch._copies[buffer] = batch._fresh(buffer)
            batch.run(body)

    def run(self, body: Body) -> None:
        for node in body:
            if isinstance(node, Instruction):
                if all(region.reach_bytes for region in node.writes + node.reads):
                    node.execute(self)
                if load := self._shared.loads.get(node):
                    self._check_same_slot(load.writes[0], node.reads[0])
            elif isinstance(node, Loop):
                self._loop(node)
            elif isinstance(node, QueueCall):
                self._queue_call(node)

    def _check_same_slot(self, loaded: Region, stored: Region) -> None:
        if self._on_chip(loaded).values is not self._on_chip(stored).values:
            raise Doubt("nothing orders an update after its load")

    def _queue_call(self, call: QueueCall) -> None:
        fifo = self._fifos.setdefault(call.queue, [])
        if call.name == "AllocTensor":
            self._copies[call.lease] = self._fresh(call.queue)
        elif call.name == "EnQue":
            fifo.append(self._copies[call.lease])
        elif call.name == "DeQue":
            self._copies[call.lease] = fifo.pop(0)

    def _loop(self, loop: Loop) -> None:
        independent, weight_bytes, replayable = self._plan(loop)
        turns = self._turns(loop, independent) if independent else None
        if independent is None or turns is None:
            if independent and len(self.shape) > 1 and rounds_in_order(loop.body):
                raise Doubt("atomic additions would change their order")
            for number in range(loop.index.count):
                self.env[loop.index] = number
                self.run(loop.body)
            return
        private = {self._copies[memory]: memory.home for memory in independent.private}
        for turn in turns:
            for batch in self._batches(loop.index, weight_bytes, turn):
                if replayable:
                    self._route(loop).replay(batch)
                    continue
                for outer, home in private.items():
                    fresh, values = batch._fresh(home), outer.values
                    batch._copies |= {
                        key: fresh for key, each in self._copies.items() if each.values is values
                    }
                batch.run(loop.body)
        for outer in private:
            outer.undefined[:] = planes.UNDEFINED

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
            elif isinstance(node, Instruction):
                for region in node.reads + node.writes:
                    if region.memory.home is home:
                        start = np.asarray(self._start(region))
                        yield start, start + region.reach_bytes

    def _plan(self, loop: Loop) -> _Plan:
        if loop in self._shared.plans:
            return self._shared.plans[loop]
        independent = independence(loop)
        replayable = bool(
            independent and independent.queues and self._probe is None and is_pure_move(loop)
        )
        homes = [*independent.private, *independent.queues] if independent else []
        weight_bytes = self._weight_bytes(loop.body, [memory.home for memory in homes])
        for inner in loop.body:  # to stay in order, such a loop has to fit into one batch
            if isinstance(inner, Loop) and rounds_in_order(inner.body):
                weight_bytes = max(weight_bytes, inner.index.count * self._plan(inner).weight_bytes)
        is_batched = loop.index.count > 1 or replayable
        plan = _Plan(independent if is_batched else None, weight_bytes, replayable)
        return self._shared.plans.setdefault(loop, plan)

    def _weight_bytes(self, body: Body, homes: Any) -> int:
        """About how much memory one more member of a batch takes."""
        largest = max((region.size_bytes for region in _regions(body)), default=0)
        return max(largest, sum(self._shared.used_bytes.get(home, 0) for home in set(homes)), 64)

    def _route(self, loop: Loop) -> Route:
        if loop not in self._shared.routes:
            alone = Batch(self._shared)
            alone._probe = probe = Probe()
            alone.run(loop.body)
            self._shared.routes[loop] = probe.route()
        return self._shared.routes[loop]

    def _batches(self, index: Index, weight_bytes: int, numbers: Array) -> Iterator[Self]:
        size = max(BATCH_BYTES // (weight_bytes * prod(self.shape)), 1)
        for first in range(0, numbers.size, size):
            yield self._with_passes(index, numbers[first : first + size])

    def _with_passes(self, index: Index, numbers: Array) -> Self:
        batch = copy(self)
        batch.shape, batch._fifos = (*self.shape, numbers.size), {}
        batch.env = {key: _with_axis(value) for key, value in self.env.items()}
        batch.env[index] = numbers.reshape(*[1] * len(self.shape), -1)
        batch.registers = {
            key: Data(*map(_with_axis, data)) for key, data in self.registers.items()
        }
        batch._copies = {
            key: _Copies(each.values, each.undefined, _with_axis(each.bases))
            for key, each in self._copies.items()
        }
        return batch

    def _fresh(self, home: Buffer | Tensor) -> _Copies:
        size_bytes, members = self._shared.used_bytes.get(home, 0), prod(self.shape)
        bases = np.arange(members).reshape(self.shape) * size_bytes if members > 1 else 0
        undefined = np.full(size_bytes, planes.UNDEFINED, np.uint8)
        return _Copies(np.empty(members * size_bytes, np.uint8), undefined, bases)

    def _start(self, region: Region) -> Any:
        start = evaluate(region.start, self.env)
        if depends_on_data(region.start) and not (
            np.min(start) >= 0 and np.max(start) <= region.memory.size_bytes - region.reach_bytes
        ):
            raise Doubt("an offset from data is out of range")
        return start.item() if isinstance(start, np.ndarray) and start.size == 1 else start

    def _on_chip(self, region: Region) -> _Copies:
        if region.memory not in self._copies:
            raise Doubt("a queue tensor outlives its loop")
        return self._copies[region.memory]

    def read(self, region: Region, dtype: np.dtype[Any]) -> Data:
        if not region.memory.on_chip:
            if self._probe:
                return self._probe.load(region, dtype)
            plane = self._shared.tensors[region.memory]
            return Data(planes.read(plane, region, self._start(region), dtype))
        copies, start = self._on_chip(region), self._start(region)
        return Data(
            planes.read(copies.values, region, copies.bases + start, dtype),
            planes.read_undefined(copies.undefined, region, start, dtype),
        )

    def pick(self, region: Region, offsets_bytes: Array, dtype: np.dtype[Any]) -> Data:
        starts = np.asarray(self._start(region))[..., None] + offsets_bytes
        element = Region(region.memory, 0, dtype.itemsize)
        return Data(
            planes.read(self._shared.tensors[region.memory], element, starts, dtype)[..., 0]
        )

    def write(self, region: Region, data: Data) -> None:
        if not region.memory.on_chip:
            self._store(region, data)
            return
        copies, start = self._on_chip(region), self._start(region)
        run_axes = len(region.dims) + bool(region.table) + 1
        target = copies.bases + start
        planes.write(copies.values, region, target, _fitted(data.values, target, run_axes))
        undefined = planes.undefined_bits(data.undefined, data.values.itemsize)
        if not depends_on_data(region.start):
            planes.write(copies.undefined, region, start, _fitted(undefined, start, run_axes))
        elif undefined.any():
            scatter.taint(copies.undefined, region, start, undefined)

    def _store(self, region: Region, data: Data) -> None:
        if data.undefined is not None and data.undefined.any():
            raise Doubt("undefined data is stored")
        if self._probe:
            self._probe.store(region, data.values)
            return
        start = self._start(region)
        values = _fitted(data.values, start, len(region.dims) + 1)
        planes.write(self._shared.tensors[region.memory], region, start, values)
        written, granule = self._shared.written[region.memory]
        planes.write(written, planes.in_granules(region, granule), start // granule, _ONE)

    def combine(self, region: Region, data: Data, operation: str) -> None:
        if data.undefined is not None and data.undefined.any():
            raise Doubt("undefined data is stored")
        starts = np.broadcast_to(self._start(region), self.shape)[(..., *[None] * len(region.dims))]
        starts = starts + region.run_offsets()
        length, skew = divmod(region.run_bytes, data.values.itemsize)
        if skew or np.any(starts % data.values.itemsize):
            raise Doubt("an atomic store splits elements")
        values = np.broadcast_to(data.values, (*starts.shape, length)).reshape(-1, length)
        run = Region(region.memory, 0, region.run_bytes)
        scatter.combine(self._shared.tensors[region.memory], run, starts.ravel(), values, operation)


_ONE = np.ones(1, np.uint8)


def _with_axis(value: Any) -> Any:
    return value[..., None] if isinstance(value, np.ndarray) and value.ndim else value


def _fitted(values: Array, start: Any, run_axes: int) -> Array:
    """Joins, by or, the batch axes along which `start` does not move."""
    batch_axes = values.ndim - run_axes
    if batch_axes <= 0:
        return values
    moving = np.shape(start) or (1,) * batch_axes
    surplus = tuple(n for n in range(batch_axes) if moving[n] == 1 < values.shape[n])
    if surplus:
        values = np.bitwise_or.reduce(
            values.view(planes.run_type(values.itemsize)), surplus, keepdims=True
        )
    return values if np.ndim(start) else values[(0,) * batch_axes]


def _regions(body: Body) -> Iterator[Region]:
    for step, _ in weighted_steps(body):
        if isinstance(step, Instruction):
            yield from step.reads + step.writes


def run_batched(program: Program, inputs: Mapping[str, Array]) -> dict[Tensor, Written]:
    """The outputs of a Program that has passed the static checks."""
    if any(buffer.generation for group in program.groups for buffer in group.buffers):
        raise Doubt("buffers share addresses")
    shared = _Shared(program, inputs)
    with np.errstate(all="ignore"):
        for phase in range(program.phase_count):
            for group in program.groups:
                try:
                    Batch(shared).run_cores(group, phase)
                except (KeyError, IndexError):
                    raise Doubt("a value or a queue tensor outlives its loop or phase") from None
    for tensor, stored_bytes in shared.stored_bytes.items():
        written, granule = shared.written[tensor]
        if np.count_nonzero(written) * granule != stored_bytes:
            raise Doubt("some bytes are stored twice")
    return {
        tensor: Written(shared.tensors[tensor].view(tensor.dtype.bits))
        for tensor in program.tensors
        if tensor.is_result
    }
