"""The Program: for each group of cores, the instructions that they issue, with loops kept."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import PurePath
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from tiletune.ground.dtypes import Array, DType
from tiletune.ground.findings import Finding
from tiletune.program.index import Env, Index, Int, evaluate
from tiletune.program.memory import Buffer, Lease, Region, Tensor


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


class Instruction(Step, ABC):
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
        self.synchronises = False  # holds a flag or a queue call, at any depth


Node = Step | Loop
Body = Sequence[Node]


@dataclass(eq=False)
class CoreGroup:
    """Adjacent cores that do the same work. An all-core barrier separates its `phases`."""

    first_core: int
    index: Index
    phases: list[list[Node]]
    buffers: list[Buffer]


class Site(NamedTuple):
    """A step, the loops around it, and how often it runs on all cores together."""

    step: Step
    group: CoreGroup
    phase: int
    loops: tuple[Loop, ...]
    runs: int

    def where(self, env: Env | None = None) -> str:
        """As in `core 0, tile 3, load of 2 x 256 B (kernel.py:17)`."""
        env = env or {}
        parts = [f"core {self.group.first_core + env.get(self.group.index, 0)}"]
        if tiles := [evaluate(loop.tile, env) for loop in self.loops if loop.tile is not None]:
            parts.append(f"tile {'.'.join(map(str, tiles))}")
        return ", ".join([*parts, self.step.describe()]) + cite(self.step.source)


def cite(source: tuple[str, int]) -> str:
    return f" ({PurePath(source[0]).name}:{source[1]})" if source[0] else ""


@dataclass(eq=False)
class Program:
    """A launch. A `mixed` kernel has a cube core and two vector cores for each block."""

    tensors: Sequence[Tensor]
    block_dim: int
    groups: list[CoreGroup]
    auto_sync: bool = True
    mixed: bool = False
    tiling_bytes: int = 0
    launcher: Literal["ascendc", "triton"] = "ascendc"
    flaws: list[Finding] = field(default_factory=list)
    sites: list[Site] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        for group in self.groups:
            for phase, body in enumerate(group.phases):
                self._add_sites(body, group, phase, (), group.index.count)

    def _add_sites(
        self, body: Body, group: CoreGroup, phase: int, loops: tuple[Loop, ...], runs: int
    ) -> bool:
        """Also tells, and notes on each loop, whether the body synchronises."""
        synchronises = False
        for node in body:
            if isinstance(node, Loop):
                inner_runs = runs * node.index.count
                node.synchronises = self._add_sites(
                    node.body, group, phase, (*loops, node), inner_runs
                )
                synchronises |= node.synchronises
            else:
                self.sites.append(Site(node, group, phase, loops, runs))
                synchronises |= isinstance(node, Flag | QueueCall)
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


def ub_bytes(buffers: Sequence[Buffer]) -> int:
    return max((buffer.end_address for buffer in buffers), default=0)


def steps_in(body: Body) -> Iterator[Step]:
    for node in body:
        if isinstance(node, Loop):
            yield from steps_in(node.body)
        else:
            yield node
