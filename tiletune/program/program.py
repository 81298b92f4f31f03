"""The Program: for each group of cores, the instructions that they issue, with loops kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple, assert_never

from tiletune.chips.cores import BlockKind
from tiletune.ground.findings import Finding
from tiletune.program.index import (
    CoreNumber,
    Env,
    Index,
    evaluate,
)
from tiletune.program.memory import Buffer, Tensor
from tiletune.program.reach import Caller, Routine
from tiletune.program.steps import (
    Assign,
    Barrier,
    Body,
    CacheFlush,
    EventFlag,
    EventIdCall,
    Instruction,
    Loop,
    QueueCall,
    RoutineCall,
    Setup,
    Statement,
    Step,
    Turn,
)

CORE = Index(1, 0)
"""In an env, the number of the core that runs. Within a routine nothing else tells it."""


@dataclass(eq=False)
class CoreGroup:
    """Adjacent cores that do the same work. An all-core barrier separates its `phases`."""

    first_core: int
    index: Index
    phases: list[list[Statement]]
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


def _enrol(site: Site) -> bool:
    """Ties a step to the routine that it calls or is in. Returns whether it synchronises."""
    match step := site.step:
        case Instruction():
            if routine := site.routine:
                for region in step.reads + step.writes:
                    region.start = routine.over_all_calls(region.start)
            return False
        case QueueCall() | EventFlag() | EventIdCall():
            return True
        case RoutineCall():
            step.routine.callers.append(Caller(step, site))
            return True
        case Barrier() | Assign() | CacheFlush() | Setup():
            return False
        case _:
            assert_never(step)


@dataclass(eq=False)
class Program:
    """One launch of a kernel: the steps that each of its vector cores takes.

    `excerpt` records the same launch with only some of its tiles. A sampled run takes that, for a
    kernel whose tiles overlap in a pipeline and so cannot be skipped afterwards.

    One that `is_outline` was recorded with guesses for values, or from only some of its cores. It
    serves the static checks and timing, but not the emulator. `notes` are for the report.
    """

    tensors: Sequence[Tensor]
    block_dim: int
    groups: list[CoreGroup]
    auto_sync: bool = True
    block_kind: BlockKind = BlockKind.VECTOR
    tiling_bytes: int = 0
    flaws: list[Finding] = field(default_factory=list)
    routines: Sequence[Routine] = ()  # each before those that call it
    excerpt: "Callable[[], Program] | None" = None
    is_outline: bool = False
    notes: list[str] = field(default_factory=list)
    sites: list[Site] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        phase_count = self.phase_count
        for group in self.groups:
            group.phases += [[] for _ in range(phase_count - len(group.phases))]  # it has ended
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
                synchronises |= _enrol(site)
        return synchronises

    @property
    def core_count(self) -> int:
        return self.block_kind.vector_cores(self.block_dim)

    @property
    def phase_count(self) -> int:
        return max((len(group.phases) for group in self.groups), default=0)

    @property
    def buffers(self) -> list[Buffer]:
        """Those of the core that takes the most UB."""
        return max((group.buffers for group in self.groups), key=ub_bytes)

    @cached_property
    def instructions(self) -> list[tuple[Instruction, Site]]:
        return [(site.step, site) for site in self.sites if isinstance(site.step, Instruction)]

    def turns(self, phase: int) -> list[tuple[CoreGroup, Body, bool]]:
        """The stretches of a phase in the order that they run, and whether each ends its cores."""
        turns = []
        for group in self.groups:
            body, end = group.phases[phase], len(group.phases[phase])
            starts = {0: 0} | {n: x.number for n, x in enumerate(body) if isinstance(x, Turn)}
            for (start, number), stop in zip(starts.items(), [*starts, end][1:], strict=True):
                is_last = stop == end and phase + 1 == self.phase_count
                turns.append((number, (group, body[start:stop], is_last)))
        return [turn for _, turn in sorted(turns, key=lambda each: each[0])]

    def site_of(self, step: Step) -> Site:
        return next(site for site in self.sites if site.step is step)

    def per_core(self, measure: Callable[[Step], float]) -> list[Any]:
        """For each group, the sum of a measure over all that one of its cores runs."""
        known: dict[Routine, float] = {}

        def total(body: Body) -> float:
            amount: float = 0
            for node in body:
                if isinstance(node, RoutineCall):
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
