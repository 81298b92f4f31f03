"""The steps that a Program is made of, and the loops around them.

The set is closed. Code that follows a body matches on `Statement` and ends in `assert_never`, so a
new kind of step fails mypy, and fails at run time, until each such walker handles it.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from tiletune.chips.cores import CoreKind
from tiletune.ground.dtypes import Array, DType
from tiletune.ground.findings import Code, Finding
from tiletune.program.index import (
    Env,
    Index,
    Int,
    evaluate,
    substitute,
)
from tiletune.program.memory import Buffer, Lease, Memory, Region
from tiletune.program.reach import Routine
from tiletune.program.tensors import View


class Pipe(IntEnum):
    """A unit that works through its own instructions in order, concurrently with the others."""

    S = 0
    V = 1
    MTE2 = 2
    MTE3 = 3
    M = 4  # the cube core, as its vector cores see it

    @property
    def core_kind(self) -> CoreKind:
        return CoreKind.CUBE if self is Pipe.M else CoreKind.VECTOR


Event = tuple[Pipe, Pipe]

EVENT_IDS = 8
LIBRARY_EVENT_ID = -1  # the lowest id that is free just then, which is what a library call takes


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

    def fault(self, code: Code, message: str, *, fix: str = "", warning: bool = False) -> None:
        """Reports what only the data can show."""

    def read(self, region: Region, dtype: np.dtype[Any]) -> Data:
        """An array of shape (..., *the region's runs, elements per run)."""

    def pick(self, region: Region, offsets_bytes: Array, dtype: np.dtype[Any]) -> Data:
        """One element at each of the offsets (their last axis) from the start of an input."""

    def write(self, region: Region, data: Data) -> None: ...

    def combine(self, region: Region, data: Data, operation: str) -> None:
        """Adds to what is there (or takes the "max" or "min"), one run after another."""


class Placement(NamedTuple):
    """A tile that a kernel has put into the UB by hand. Its views have its `number`."""

    number: int
    name: str
    source: tuple[str, int]
    region: Region


class _Step:
    """What every step has. `flaws` are the findings that its parameters alone give."""

    name: str
    source: tuple[str, int] = ("", 0)
    flaws: Sequence[Finding] = ()

    def describe(self) -> str:
        return self.name


class Instruction(_Step):  # not an ABC, which would slow every reader's isinstance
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
    polls = False  # is a load that waits for what another core stores
    read_shares: tuple[float, ...] = ()  # of each of `reads`, where some comes from the L1 buffer
    by_pointer = False  # is a scalar access through a raw pointer
    may_overlap = False  # is exempt from the rule on overlapping operands
    part_of: object = None  # what the instructions of one tile operation share
    tiles: Sequence[Sequence[Placement]] = ()  # those that hold each of `reads`, then of `writes`

    @abstractmethod
    def execute(self, machine: Machine) -> None: ...

    def computes_from(self, memory: Memory) -> bool:
        """Whether it makes other values from those in `memory`, which it leaves as they are."""
        return (
            self.pipe in (Pipe.V, Pipe.S)
            and memory not in [each.memory for each in self.writes]
            and memory in [each.memory for each in self.reads]
        )

    def commutes_with(self, other: "Instruction") -> bool:
        """Whether both are atomic stores of one kind, which may land in any order."""
        return bool(self.atomic) and (self.atomic, self.dtype) == (
            other.atomic,
            other.atomic and other.dtype,
        )


class EventFlag(_Step):
    """SetFlag, or WaitFlag. A `fetched` one has the lowest free id, whatever `event_id` says."""

    def __init__(self, event: Event, event_id: int, *, wait: bool, fetched: bool = False) -> None:
        self.fetched = fetched or event_id == LIBRARY_EVENT_ID
        self.name = "WaitFlag" if wait else "SetFlag"
        self.event, self.key, self.wait = event, (*event, event_id), wait

    def describe(self) -> str:
        if self.key[2] == LIBRARY_EVENT_ID:
            return f"the {self.name}<{event_name(self.event)}> inside a call"
        return f"{self.name}<{event_name(self.event)}>({self.key[2]})"


class Barrier(_Step):
    """Drains one pipe, or with None all of them."""

    name = "PipeBarrier"

    def __init__(self, pipe: Pipe | None) -> None:
        self.pipe = pipe


QueueAction = Literal["AllocTensor", "EnQue", "DeQue", "FreeTensor", "FreeAllEvent", "InitBuffer"]


class QueueCall(_Step):
    """A call on a queue, with the event that it sets or waits for.

    InitBuffer is a step only for a queue of depth 0, which takes its event ids there and then.
    """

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
        self.body: list[Statement] = []
        self.synchronises = False  # holds a flag, a queue call or a routine, at any depth


class RoutineCall(_Step):
    """A call of a routine. `number` counts the calls of a launch in the order of recording."""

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


class Assign(_Step):
    """An assignment to a variable that addresses may use."""

    name = "an assignment"

    def __init__(self, variable: Index, value: Int) -> None:
        self.variable, self.value = variable, value

    def bound(self, env: Env) -> dict[Index, Any]:
        return {self.variable: evaluate(self.value, env) % self.variable.count}


class CacheFlush(_Step):
    """A write-back of one line of the scalar unit's data cache, or with None of all of them."""

    name = "DataCacheCleanAndInvalid"

    def __init__(self, line: View | None) -> None:
        self.line = line


class Setup(_Step):
    """A call that only configures the core. It is recorded to carry its flaws."""

    def __init__(self, name: str) -> None:
        self.name = name


class Turn(Setup):
    """Where a core starts or goes on, among cores that poll. Turns run in the order of `number`."""

    def __init__(self, number: int) -> None:
        self.name, self.number = "a turn", number


class EventIdCall(Setup):
    """AllocEventID or ReleaseEventID. With no event, a TPipe frees all ids as it starts anew."""

    def __init__(self, name: str, event: Event | None = None, event_id: int = 0) -> None:
        self.name, self.event, self.event_id = name, event, event_id


Step = Instruction | EventFlag | Barrier | QueueCall | RoutineCall | Assign | CacheFlush | Setup
Statement = Step | Loop
Body = Sequence[Statement]


def steps_in(body: Body) -> Iterator[Step]:
    for node in body:
        if isinstance(node, Loop):
            yield from steps_in(node.body)
        else:
            yield node
