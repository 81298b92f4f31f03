"""The Program: for each group of cores, the instructions that they issue, with loops kept."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import PurePath
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from tiletune.ground.dtypes import Array, DType
from tiletune.ground.findings import Finding
from tiletune.program.index import (
    CoreNumber,
    Env,
    Index,
    Int,
    evaluate,
    substitute,
)
from tiletune.program.memory import Buffer, Lease, Region, Tensor
from tiletune.program.reach import Caller, Routine


class Pipe(IntEnum):
    S = 0
    V = 1
    MTE2 = 2
    MTE3 = 3
    M = 4  # the cube core, as its vector cores see it


Event = tuple[Pipe, Pipe]


def event_name(event: Event) -> str:
    return f"{event[0].name}_{event[1].name}"


class Data(NamedTuple):
    """Values, and which are undefined: a mask of bits or a bool for each, or None if none is."""

    values: Array
    undefined: Array | None = None


def any_undefined(*parts: Data) -> Array | None:
    """True for each element that has an undefined bit in one of the parts."""
    union = None
    for part in parts:
        if part.undefined is not None:
            union = part.undefined != 0 if union is None else union | (part.undefined != 0)
    return union


class Machine(Protocol):
    """What an instruction runs on. Arrays may have leading axes, for many passes at once."""

    env: dict[Index, Any]
    registers: dict[object, Data]

    def fault(self, code: str, message: str) -> None:
        """Reports what only the data can show."""

    def read(self, region: Region, dtype: np.dtype[Any]) -> Data:
        """An array of shape (..., *the region's runs, elements per run)."""

    def pick(self, region: Region, offsets_bytes: Array, dtype: np.dtype[Any]) -> Data:
        """One element at each of the offsets (their last axis) from the start of an input."""

    def write(self, region: Region, data: Data) -> None: ...

    def combine(self, region: Region, data: Data, operation: str) -> None:
        """Adds to what is there (or takes the "max" or "min"), one run after another."""


class Step:
    """One call in a kernel. `flaws` are what its parameters alone show to be wrong."""

    name: str
    source: tuple[str, int] = ("", 0)
    flaws: Sequence[Finding] = ()

    def describe(self) -> str:
        return self.name


class Instruction(Step):  # not an ABC, which would slow every reader's isinstance
    """A step that touches memory. `kind` is what counts and timing know it by."""

    kind: str
    pipe: Pipe
    reads: tuple[Region, ...] = ()
    writes: tuple[Region, ...] = ()
    align_bytes = 32  # of its UB operands
    unaligned: tuple[Region, ...] = ()  # operands that are exempt
    dtype: DType
    atomic: str | None = None  # how a store combines with what is there
    only_moves = False  # never looks at the values
    bypasses_l2 = False
    read_shares: tuple[float, ...] = ()  # of each of `reads`, where some comes from the L1 buffer
    may_overlap = False  # is exempt from the rule on overlapping operands

    @abstractmethod
    def execute(self, machine: Machine) -> None: ...


class Flag(Step):
    """SetFlag, or WaitFlag."""

    def __init__(self, event: Event, event_id: int, *, wait: bool) -> None:
        self.name = "WaitFlag" if wait else "SetFlag"
        self.event, self.key, self.wait = event, (*event, event_id), wait

    def describe(self) -> str:
        return f"{self.name}<{event_name(self.event)}>({self.key[2]})"


class Barrier(Step):
    """Drains one pipe, or with None all of them."""

    name = "PipeBarrier"

    def __init__(self, pipe: Pipe | None) -> None:
        self.pipe = pipe


QueueAction = Literal["AllocTensor", "EnQue", "DeQue", "FreeTensor"]


class QueueCall(Step):
    """A call on a queue, with the event that it sets or waits for."""

    def __init__(
        self, name: QueueAction, queue: Buffer, lease: Lease, event: Event, depth: int
    ) -> None:
        self.name, self.queue, self.lease, self.event, self.depth = name, queue, lease, event, depth

    def describe(self) -> str:
        return f"{self.queue.name}.{self.name}"


class Loop:
    """`body`, once for each value of `index`.

    Passes of an `independent` loop can be run without each other. `tile` numbers them for people.
    """

    __slots__ = ("body", "independent", "index", "synchronises", "tile")

    def __init__(self, index: Index, independent: bool = False, tile: Int | None = None) -> None:
        self.index, self.independent, self.tile = index, independent, tile
        self.body: list[Node] = []
        self.synchronises = False  # holds a flag, a queue call or a routine, at any depth


Node = Step | Loop
Body = Sequence[Node]


class Call(Step):
    """`number` counts the calls of a launch in the order of recording."""

    def __init__(self, routine: Routine, arguments: tuple[Int, ...], number: int) -> None:
        self.name, self.routine = routine.name, routine
        self.arguments, self.number = arguments, number

    def bound(self, env: Env) -> dict[Index, Any]:
        """What the routine's body adds to the caller's `env`."""
        routine, values = self.routine, [evaluate(each, env) for each in self.arguments]
        bound: dict[Index, Any] = {
            p: values[p.position] - routine.example[p.position] for p in routine.parameters
        }
        for form, reach in routine.reaches.items():
            bound[reach] = (substitute(form, values) - reach.low) // (reach.stride or 1)
        return bound


class Assign(Step):
    name = "an assignment"

    def __init__(self, variable: Index, value: Int) -> None:
        self.variable, self.value = variable, value

    def bound(self, env: Env) -> dict[Index, Any]:
        return {self.variable: evaluate(self.value, env) % self.variable.count}


CORE = Index(1, 0)
"""In an env, the number of the core that runs. Within a routine nothing else tells it."""


@dataclass(eq=False)
class CoreGroup:
    """Adjacent cores that do the same work. An all-core barrier separates its `phases`."""

    first_core: int
    index: Index
    phases: list[list[Node]]
    buffers: list[Buffer]


class Site(NamedTuple):
    """A step, the loops around it, and how often it runs on all cores together.

    In a `routine`, `loops` are the routine's own, and `group` is that of some caller.
    """

    step: Step
    group: CoreGroup
    phase: int
    loops: tuple[Loop, ...]
    runs: int
    routine: Routine | None = None

    def where(self, env: Env | None = None) -> str:
        """As in `core 0, tile 3, load of 2 x 256 B (kernel.py:17)`."""
        env = env or {}
        if self.routine and CORE not in env:
            for index, number in env.items():
                if type(index) is CoreNumber:  # whichever tile it is
                    return f"core {number}, {self.step.describe()}{cite(self.step.source)}"
            env = self._with_a_call(dict(env))
        parts = [f"core {env.get(CORE, self.group.first_core + env.get(self.group.index, 0))}"]
        if tiles := [evaluate(loop.tile, env) for loop in self.loops if loop.tile is not None]:
            parts.append(f"tile {'.'.join(map(str, tiles))}")
        return ", ".join([*parts, self.step.describe()]) + cite(self.step.source)

    def _with_a_call(self, env: dict[Index, Any]) -> dict[Index, Any]:
        """Adds the arguments and core of a call: one that takes a Reach in `env` to its end."""
        if self.routine is None:
            return env | {CORE: self.group.first_core + env.get(self.group.index, 0)}
        (call, site), outer = self.routine.caller_at(env)
        outer = site._with_a_call(outer)
        return outer | env | call.bound(outer)


def cite(source: tuple[str, int]) -> str:
    return f" ({PurePath(source[0]).name}:{source[1]})" if source[0] else ""


_SYNCHRONISING = (Flag, QueueCall, Call)


@dataclass(eq=False)
class Program:
    """A launch. A `mixed` kernel has a cube core and two vector cores for each block.

    `excerpt` records the same launch with only some of its tiles. A sampled run takes that, for a
    kernel whose tiles overlap in a pipeline and so cannot be skipped afterwards.
    """

    tensors: Sequence[Tensor]
    block_dim: int
    groups: list[CoreGroup]
    auto_sync: bool = True
    mixed: bool = False
    tiling_bytes: int = 0
    launcher: Literal["ascendc", "triton"] = "ascendc"
    flaws: list[Finding] = field(default_factory=list)
    routines: Sequence[Routine] = ()  # each before those that call it
    excerpt: "Callable[[], Program] | None" = None
    sites: list[Site] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        for group in self.groups:
            for phase, body in enumerate(group.phases):
                self._add_sites(body, group, phase, (), group.index.count)
        for routine in reversed(self.routines):
            first, runs = routine.callers[0].site, sum([site.runs for _, site in routine.callers])
            self._add_sites(routine.body, first.group, first.phase, (), runs, routine)

    def _add_sites(
        self,
        body: Body,
        group: CoreGroup,
        phase: int,
        loops: tuple[Loop, ...],
        runs: int,
        routine: Routine | None = None,
    ) -> bool:
        """Also tells, and notes on each loop, whether the body synchronises."""
        synchronises = False
        for node in body:
            if isinstance(node, Loop):
                inner_runs = runs * node.index.count
                node.synchronises = self._add_sites(
                    node.body, group, phase, (*loops, node), inner_runs, routine
                )
                synchronises |= node.synchronises
            else:
                self.sites.append(site := Site(node, group, phase, loops, runs, routine))
                if type(node) is Call:
                    node.routine.callers.append(Caller(node, site))
                elif routine and isinstance(node, Instruction):
                    for region in node.reads + node.writes:
                        region.start = routine.over_all_calls(region.start)
                synchronises |= isinstance(node, _SYNCHRONISING)
        return synchronises

    @property
    def core_count(self) -> int:
        return self.block_dim * (2 if self.mixed else 1)

    @property
    def phase_count(self) -> int:
        return max(len(group.phases) for group in self.groups)

    @property
    def buffers(self) -> list[Buffer]:
        """Those of the core that takes the most UB."""
        return max((group.buffers for group in self.groups), key=ub_bytes)

    def instructions(self) -> Iterator[tuple[Instruction, Site]]:
        return ((site.step, site) for site in self.sites if isinstance(site.step, Instruction))

    def site_of(self, step: Step) -> Site:
        return next(site for site in self.sites if site.step is step)

    def per_core(self, measure: Callable[[Step], float]) -> list[Any]:
        """For each group, the sum of a measure over all that one of its cores runs."""
        known: dict[Routine, float] = {}

        def total(body: Body) -> float:
            amount: float = 0
            for node in body:
                if isinstance(node, Call):
                    amount += known[node.routine]
                elif isinstance(node, Loop):
                    amount += node.index.count * total(node.body)
                else:
                    amount += measure(node)
            return amount

        for routine in self.routines:
            known[routine] = total(routine.body)
        return [sum(map(total, group.phases)) for group in self.groups]


def ub_bytes(buffers: Sequence[Buffer]) -> int:
    return max((buffer.end_address for buffer in buffers), default=0)


def steps_in(body: Body) -> Iterator[Step]:
    for node in body:
        if isinstance(node, Loop):
            yield from steps_in(node.body)
        else:
            yield node
