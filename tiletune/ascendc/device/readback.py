"""Values for a kernel that reads memory: the calls so far are run on the emulator, on demand."""

from collections.abc import Callable, Hashable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from tiletune.ascendc.device.budget import Meter, TooCostly
from tiletune.ascendc.device.replay import Replay
from tiletune.ascendc.device.slicing import COMPUTING, Everything, Slice, node_of
from tiletune.ascendc.device.trace import Piece, Place
from tiletune.emulator.independence import weighted_steps
from tiletune.emulator.paged import PAGE_ELEMENTS, Paged, Pages
from tiletune.emulator.plain import CoreMachine, GlobalMemory, given_store
from tiletune.emulator.stores import Dense
from tiletune.ground.dtypes import Array
from tiletune.program.isa.results import ResultRegister, result_bytes
from tiletune.program.memory import Region, Tensor
from tiletune.program.steps import Body, Instruction

_BYTE = np.dtype(np.uint8)
_BYTES_AS_COSTLY_AS_A_READ = 1 << 18
_STEPS_AS_COSTLY_AS_A_READ = 64


def is_small(tensors: Sequence[Tensor]) -> bool:
    return sum(each.size_bytes for each in tensors) <= 128 << 10


class Inputs(NamedTuple):
    """The values with which a tensor starts: all at once, or by page where that can be done."""

    values_of: Callable[[Tensor], Array]
    pages_of: Callable[[Tensor], Pages | None] = lambda _: None


class _Stores(dict[Tensor, Dense | Paged]):
    """A tensor takes memory only where it is touched."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs

    def __missing__(self, tensor: Tensor) -> Dense | Paged:
        is_large = tensor.size_bytes > PAGE_ELEMENTS * tensor.dtype.size
        if tensor.role not in ("input", "inout"):
            self[tensor] = Paged(tensor, None) if is_large else Dense.fresh(tensor.size_bytes)
        elif (values := tensor.constant_values) is not None:
            self[tensor] = given_store(values)
        elif pages := is_large and self._inputs.pages_of(tensor):
            self[tensor] = Paged(tensor, pages)
        else:
            self[tensor] = given_store(self._inputs.values_of(tensor))
        return self[tensor]


class _MeteredMachine(CoreMachine):
    meter: Meter

    def run(self, body: Body) -> None:
        self.meter.check()
        super().run(body)


def _cost_in_reads(body: Body) -> float:
    return sum(
        runs / _STEPS_AS_COSTLY_AS_A_READ
        + runs * sum(each.size_bytes for each in step.writes) / _BYTES_AS_COSTLY_AS_A_READ
        for step, runs in weighted_steps(body)
        if isinstance(step, Instruction)
    )


class Readback:
    """An emulator that trails the child process, and catches up when the kernel reads memory.

    It raises TooCostly once it has done the work of `most_reads` reads; and, for a core that
    `runs_alone`, once a value may come from another core.
    """

    def __init__(
        self,
        tensors: Sequence[Tensor],
        inputs: Inputs,
        new_builder: Callable[[int], Replay],
        ub_bytes: int,
        meter: Meter,
        *,
        most_reads: float = inf,
        runs_alone: bool = False,
    ) -> None:
        self._tensors, self._inputs, self._new_builder = tensors, inputs, new_builder
        self._ub_bytes, self._meter = ub_bytes, meter
        self._reads_left, self._runs_alone = most_reads, runs_alone
        self._history: list[tuple[int, Piece, bool]] = []
        self._slice = Everything() if is_small(tensors) and not runs_alone else Slice()
        self._start_over()

    def _start_over(self) -> None:
        self._memory = GlobalMemory([], {})
        self._memory.stores = self._stores = _Stores(self._inputs)  # type: ignore[assignment]
        self._cores: dict[int, tuple[Replay, CoreMachine]] = {}
        self._pieces_run = 0
        self._slice.neglected.clear()

    def advance(self, core: int, piece: Piece, is_last: bool) -> None:
        self._history.append((core, piece, is_last))

    def _core(self, number: int) -> tuple[Replay, CoreMachine]:
        if number not in self._cores:
            machine = _MeteredMachine(self._memory, number, self._ub_bytes)
            machine.meter = self._meter
            self._cores[number] = self._new_builder(number), machine
            self._cores[number][0].skips_reads = True
        return self._cores[number]

    def _spend(self, reads: float) -> None:
        self._reads_left -= reads
        if self._reads_left < 0:
            raise TooCostly

    def _catch_up(self, wanted: Callable[[], Hashable]) -> None:
        """`wanted` gives the node that is read, once the last piece has set its buffer up."""
        self._spend(1)
        while True:
            bodies = []
            for core, piece, is_last in self._history[self._pieces_run :]:
                builder, machine = self._core(core)
                builder.play(*piece)
                bodies.append((machine, builder.take_steps()))
                self._slice.learn(bodies[-1][1])
                if is_last:
                    del self._cores[core]
            self._pieces_run = len(self._history)
            self._slice.need(wanted())
            if self._slice.is_whole():
                break
            self._start_over()
        if self._runs_alone and any(
            isinstance(each, Tensor) and each.role != "input" for each in self._slice.needed
        ):
            raise TooCostly
        with np.errstate(all="ignore"):
            while bodies:  # which lets go of each core that has ended
                machine, body = bodies.pop(0)
                self._spend(_cost_in_reads(body := self._slice.kept(body)))
                machine.run(body)

    def read(self, core: int, written: bool, place: Place, start: int, size_bytes: int) -> bytes:
        if place.memory < 0:
            tensor = self._tensors[-place.memory - 1]
            if written:
                self._catch_up(lambda: tensor)
            data = self._stores[tensor].read(Region(tensor, start, size_bytes), start, _BYTE)
        else:
            self._catch_up(lambda: node_of(self._cores[core][0].memory(*place)))
            builder, machine = self._cores[core]
            data = machine.read(Region(builder.memory(*place), start, size_bytes), _BYTE)
        undefined = bytes(size_bytes) if data.undefined is None else data.undefined.tobytes()
        return data.values.tobytes() + undefined

    def read_result(self, core: int, register: int) -> bytes:
        self._catch_up(lambda: COMPUTING)
        return result_bytes(self._cores[core][1], ResultRegister(register))
