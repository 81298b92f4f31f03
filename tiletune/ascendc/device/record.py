"""From a compiled kernel and a tiling to a Program."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from tiletune.ascendc.device import child
from tiletune.ascendc.device.readback import Readback
from tiletune.ascendc.device.replay import Replay
from tiletune.ascendc.device.trace import Piece, Trace
from tiletune.ascendc.device.unset import first_difference
from tiletune.ascendc.device.wraps import wrapped_offsets, wrapped_repeats
from tiletune.ascendc.toolchain.source_lines import quoted
from tiletune.ascendc.toolchain.symbols import symbols_of
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Finding, Refusal, finding
from tiletune.program.index import Affine, Index, Int
from tiletune.program.memory import Tensor
from tiletune.program.program import CoreGroup, Program

MAX_STEPS = 500_000  # after folding

# With 0, which comes first: as any type, a large positive and a large negative number.
_OTHER_POISONS = (0x7B, 0xF5)


def _addresses(core: Sequence[Piece]) -> list[int]:
    return list(chain.from_iterable(piece.addresses for piece in core))


def _alike(cores: Sequence[Sequence[Piece]], first: int) -> tuple[int, list[int]]:
    """How many cores from `first` on do the same, and how far each address moves per core."""
    shapes, previous = [piece.shapes for piece in cores[first]], _addresses(cores[first])
    count, moves = 1, [0] * len(previous)
    while first + count < len(cores) and shapes == [each.shapes for each in cores[first + count]]:
        addresses = _addresses(cores[first + count])
        gaps = [later - earlier for earlier, later in zip(previous, addresses, strict=True)]
        if count > 1 and gaps != moves:
            break
        count, moves, previous = count + 1, gaps, addresses
    return count, moves


@dataclass
class Recording:
    """The last of `tensors` is the workspace. `values_of` gives an input's values."""

    executable: Path
    launch: child.Launch
    tensors: Sequence[Tensor]
    values_of: Callable[[Tensor], Array]

    def _builder(self, trace: Trace, core: Int, *, unroll: bool = False) -> Replay:
        symbols, launch = symbols_of(self.executable), self.launch
        symbols.learn(trace.sites())
        return Replay(
            trace,
            symbols,
            self.tensors,
            core,
            launch.block_dim,
            offsets_are_values=launch.auto_sync,
            unroll=unroll,
        )

    def _run(self, poison_byte: int) -> Trace:
        trace = Trace()
        memory = Readback(
            self.tensors, self.values_of, lambda n: self._builder(trace, n), self.launch.ub_bytes
        )
        child.run(self.executable, self.launch._replace(poison_byte=poison_byte), trace, memory)
        return trace

    @cached_property
    def _trace(self) -> Trace:
        return self._run(0)

    def _outcome(self) -> Trace | Finding:
        try:
            return self._trace
        except Refusal as refusal:
            return refusal.finding

    def same_as(self, other: "Recording") -> bool:
        """Whether both launches get to their end, with the same calls."""
        ours, theirs = self._outcome(), other._outcome()
        both_end = isinstance(ours, Trace) and isinstance(theirs, Trace)
        return both_end and first_difference(self._trace, other._trace) is None

    def unset_variables(self, zeroed: Path) -> Iterator[Finding]:
        """`zeroed` is a build of the same kernel whose variables all start as 0."""
        ours, theirs = self._outcome(), replace(self, executable=zeroed)._outcome()
        if isinstance(ours, Trace) and isinstance(theirs, Trace):
            if not (place := first_difference(ours, theirs)):
                return
            line = quoted(symbols_of(self.executable).source(place[1]))
            where: Sequence[str] = [f"core {place[0]}, {line}"]
        else:
            ends = [each for each in (ours, theirs) if isinstance(each, Finding)]
            if ends[1:] and ends[0].code == ends[1].code:
                return
            where = ends[0].where
        yield finding(
            Code.UNINITIALIZED,
            "the kernel uses one of its own variables before it is set",
            *[f"it first shows at {each}" for each in where[:1]],
            fix="initialise the variables and members on which that call depends",
        )

    def _follow_undefined(self, trace: Trace) -> Iterator[Finding]:
        """Whatever changes with what undefined memory reads as depends on it."""
        if trace.undefined_read is None:
            return
        undefined = np.zeros(trace.values.size, bool)
        for poison_byte in _OTHER_POISONS:
            try:
                other = self._run(poison_byte)
            except Refusal:
                break
            if not trace.same_calls(other):
                break
            undefined |= trace.values != other.values
        else:
            trace.undefined = undefined
            return
        site, core = trace.undefined_read
        yield finding(
            Code.UNINITIALIZED,
            "the kernel reads an undefined value, and a branch, an index or a count depends on it",
            f"first read: core {core}, {quoted(symbols_of(self.executable).source(site))}",
            fix="read only what was loaded or computed, not padding or a stale buffer",
        )

    def _groups(self, trace: Trace, unroll: bool) -> Iterator[CoreGroup]:
        first = steps = 0
        while first < len(trace.cores):
            count, moves = _alike(trace.cores, first)
            pieces, index = trace.cores[first], Index(1 if unroll else count, 0)
            shapes = [shape for piece in pieces for shape in piece.shapes]
            if (steps := steps + trace.steps(shapes)) > MAX_STEPS:
                message = f"the kernel makes over {MAX_STEPS} calls that fold into no loop"
                raise Refusal(Code.TIMEOUT, message, fix="use larger tiles, or a smaller shape")
            addresses: list[Int] = [
                Affine(address, {index: move}) if move and index.count > 1 else address
                for address, move in zip(_addresses(pieces), moves, strict=True)
            ]
            builder = self._builder(trace, first, unroll=unroll)
            builder.play(shapes, addresses)
            yield builder.finish(first, index)
            first += index.count

    def program(self, *, unroll: bool = False) -> Program:
        trace = self._trace
        flaws = list(self._follow_undefined(trace))
        groups = list(self._groups(trace, unroll))
        program = Program(self.tensors, self.launch.block_dim, groups, self.launch.auto_sync)
        program.flaws += [*flaws, *wrapped_offsets(program), *wrapped_repeats(program)]
        program.tiling_bytes = len(self.launch.tiling)
        return program
