"""Finds the cores and tiles that touch a given byte, to tell the user where to look."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple, assert_never

import numpy as np

from tiletune.ground.dtypes import Array
from tiletune.program.index import Index, depends_on_data, evaluate, extremes, steps
from tiletune.program.memory import Region, Tensor
from tiletune.program.program import CORE, Program, Site
from tiletune.program.reach import Routine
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
    Step,
    steps_in,
)

_MAX_PASSES = 1 << 22
_MAX_CALLS = 50_000


class Occurrence(NamedTuple):
    """One run of a step: its site, and the core and the passes of its loops."""

    site: Site
    env: dict[Index, int]

    def where(self) -> str:
        return self.site.where(self.env)

    @property
    def is_atomic(self) -> bool:
        return isinstance(self.site.step, Instruction) and bool(self.site.step.atomic)

    @property
    def core(self) -> int:
        group = self.site.group
        return self.env.get(CORE, group.first_core + self.env.get(group.index, 0))


def stores_to(program: Program, tensor: Tensor, offset_bytes: int) -> Iterator[Occurrence]:
    """Each store that covers this byte."""
    return accesses_to(program, tensor, offset_bytes, reads=False)


def accesses_to(
    program: Program, tensor: Tensor, offset_bytes: int, *, reads: bool
) -> Iterator[Occurrence]:
    """Each store that covers this byte, or each load outside a routine."""
    for instruction, site in program.instructions:
        if site.routine:
            continue
        for region in instruction.reads if reads else instruction.writes:
            if region.memory is not tensor or depends_on_data(region.start):
                continue
            low, high = extremes(region.start)
            indices = list(steps(region.start))
            counts = [index.count for index in indices]
            if not low <= offset_bytes < high + region.reach_bytes or prod(counts) > _MAX_PASSES:
                continue
            grid = dict(zip(indices, np.indices(counts, sparse=True), strict=True))
            within = np.atleast_1d(offset_bytes - evaluate(region.start, grid))
            for passes in np.argwhere(_covers(region, within))[:2]:
                yield Occurrence(site, dict(zip(indices, passes.tolist(), strict=False)))
    if program.routines and not reads:
        yield from _Walk(program, tensor, offset_bytes).places()


def _covers(region: Region, within: Array) -> Array:
    runs = np.sort(region.run_offsets(), axis=None)
    nearest = runs[np.searchsorted(runs, within, "right") - 1]
    return np.asarray((within >= 0) & (within < nearest + region.run_bytes))


class _Walk:
    """Follows the calls that lead to a store to the tensor, as far as patience goes."""

    def __init__(self, program: Program, tensor: Tensor, offset_bytes: int) -> None:
        self._program, self._tensor, self._offset_bytes = program, tensor, offset_bytes
        self._calls_left = _MAX_CALLS
        self._storing: set[Routine] = set()
        for routine in program.routines:
            if any(map(self._leads_there, steps_in(routine.body))):
                self._storing.add(routine)

    def _leads_there(self, step: Step) -> bool:
        if isinstance(step, Instruction):
            return any(region.memory is self._tensor for region in step.writes)
        return isinstance(step, RoutineCall) and step.routine in self._storing

    def places(self) -> Iterator[Occurrence]:
        for group in self._program.groups:
            for n in range(min(group.index.count, _MAX_CALLS)):
                env = {CORE: group.first_core + n, group.index: n}
                for phase in group.phases:
                    yield from self._body(phase, env, in_routine=False)

    def _body(self, body: Body, env: dict[Index, int], in_routine: bool) -> Iterator[Occurrence]:
        for node in body:
            if self._calls_left <= 0:
                return
            match node:
                case Loop():
                    if any(map(self._leads_there, steps_in(node.body))):
                        for n in range(min(node.index.count, self._calls_left)):
                            yield from self._body(node.body, env | {node.index: n}, in_routine)
                case RoutineCall() if node.routine in self._storing:
                    self._calls_left -= 1
                    yield from self._body(node.routine.body, env | node.bound(env), in_routine=True)
                case Instruction() if in_routine:
                    yield from self._stores(node, env)
                case Instruction() | RoutineCall() | Assign() | QueueCall():
                    pass
                case EventFlag() | Barrier() | CacheFlush() | Setup():
                    pass
                case _:
                    assert_never(node)

    def _stores(self, instruction: Instruction, env: dict[Index, int]) -> Iterator[Occurrence]:
        for region in instruction.writes:
            within = self._offset_bytes - evaluate(region.start, env)
            near = region.memory is self._tensor and 0 <= within < region.reach_bytes
            if near and _covers(region, np.asarray(within)):
                yield Occurrence(self._program.site_of(instruction), env)
