"""Which steps a value that is read back can depend on. The emulator may leave the others out.

It goes by whole buffers and tensors, and ignores order. A copy makes its destination depend on its
source. All other instructions count as one, since they also pass values through registers.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from tiletune.ground.findings import errors
from tiletune.program.isa.copies import Move
from tiletune.program.isa.scalar import ScalarInstruction
from tiletune.program.memory import Memory, Tensor
from tiletune.program.steps import Body, Instruction, Loop, QueueCall, Statement, Step, steps_in

COMPUTING = "all instructions but copies"
_FAR_BYTES = 1 << 20


class _Span(NamedTuple):
    """A buffer, as it is on any core."""

    start: int
    end: int


def node_of(memory: Memory) -> Hashable:
    home = memory.home
    return home if isinstance(home, Tensor) else _Span(home.address, home.end_address)


def _is_rejected(step: Instruction) -> bool:
    """Whether the static checks will fail it, and running it may be costly or have no meaning."""
    return not isinstance(step, ScalarInstruction) and bool(
        errors(step.flaws)
        or any(
            each.reach_bytes > each.memory.size_bytes + _FAR_BYTES
            for each in step.reads + step.writes
        )
    )


def _effect(step: Step) -> Hashable:
    """The node that a step changes. None for one that changes no value."""
    if isinstance(step, QueueCall):
        return node_of(step.queue)
    if isinstance(step, Move) and step.writes:
        return node_of(step.writes[0].memory)
    return COMPUTING if isinstance(step, Instruction) else None


class Slice:
    """The nodes that are `needed` so far, and those that have missed a step."""

    def __init__(self) -> None:
        self.needed: set[Hashable] = set()
        self.neglected: set[Hashable] = set()
        self._sources: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._has_grown = False

    def need(self, node: Hashable) -> None:
        self._has_grown |= node not in self.needed
        self.needed.add(node)
        self._link(node, node)

    def _link(self, node: Hashable, source: Hashable) -> None:
        if source not in self._sources[node]:
            self._sources[node].add(source)
            self._sources[source].add(source)
            self._has_grown = True

    def learn(self, body: Body) -> None:
        for step in steps_in(body):
            node = _effect(step)
            self._link(node, node)
            if isinstance(step, Instruction):
                for region in step.reads + step.writes:
                    self._link(node, node_of(region.memory))
                for region in step.writes:
                    self._link(node_of(region.memory), node)

    def _neighbours(self, node: Hashable) -> Iterator[Hashable]:
        yield from self._sources[node]
        if isinstance(node, _Span):
            spans = (each for each in self._sources if isinstance(each, _Span))
            yield from (each for each in spans if each.start < node.end and node.start < each.end)

    def is_whole(self) -> bool:
        """Adds what the needed nodes depend on. False if one of those has missed a step."""
        unvisited = list(self.needed) if self._has_grown else []
        while unvisited:
            fresh = set(self._neighbours(unvisited.pop())) - self.needed
            self.needed |= fresh
            unvisited += fresh
        self._has_grown = False
        return self.needed.isdisjoint(self.neglected)

    def kept(self, body: Body) -> list[Statement]:
        """The body with only the steps that are needed. Its loops are cut down in place."""
        kept: list[Statement] = []
        for step in body:
            if isinstance(step, Loop):
                step.body = self.kept(step.body)
                kept += [step] if step.body else []
            elif self._takes(step) and not (isinstance(step, Instruction) and _is_rejected(step)):
                kept.append(step)
        return kept

    def _takes(self, step: Step) -> bool:
        if (node := _effect(step)) not in self.needed:
            self.neglected.add(node)
        return node in self.needed


class Everything(Slice):
    """For a launch so small that to run a step costs less than to ask whether it is needed."""

    def learn(self, body: Body) -> None:
        pass

    def _takes(self, step: Step) -> bool:
        return True
