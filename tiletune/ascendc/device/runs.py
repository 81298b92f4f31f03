"""One run of a launch in a child process, and the Program that its trace gives."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import Any

from tiletune.ascendc.device import child
from tiletune.ascendc.device.budget import Meter
from tiletune.ascendc.device.grouping import LikeCores, addresses_of
from tiletune.ascendc.device.readback import Inputs, Readback
from tiletune.ascendc.device.replay import Replay
from tiletune.ascendc.device.tables import NewTable, Table, table_at
from tiletune.ascendc.device.trace import Trace
from tiletune.ascendc.toolchain.source_lines import quoted
from tiletune.ascendc.toolchain.symbols import symbols_of
from tiletune.ground.findings import Code, Refusal
from tiletune.program.index import Affine, Index, Int
from tiletune.program.memory import Tensor
from tiletune.program.program import CoreGroup, Program

MAX_STEPS = 500_000  # after folding

POISONS = (0, 0x7B7B_7B7B_7B7B_7B7B, 0xF5F5_F5F5_F5F5_F5F5)
"""Bits that give, as any type: 0, a large positive number and a large negative one."""


@dataclass(frozen=True)
class Runner:
    """Runs one launch, as often as it takes. The last of `tensors` is the workspace."""

    executable: Path
    launch: child.Launch
    tensors: Sequence[Tensor]
    inputs: Inputs
    _tables: list[Table] = field(default_factory=list, init=False)

    @property
    def _memories(self) -> list[Tensor]:
        return [*self.tensors, *(each.tensor for each in self._tables)]

    printed: list[str] = field(default_factory=list)  # by all runs, even those that fail

    def line(self, site: int) -> str:
        return quoted(symbols_of(self.executable).source(site))

    def _builder(self, trace: Trace, core: int, *, unroll: bool = False) -> Replay:
        symbols = symbols_of(self.executable)
        symbols.learn(trace.sites())
        return Replay(trace, symbols, self._memories, core, self.launch.block_dim, unroll=unroll)

    def run(self, meter: Meter, *, most_reads: float = inf, **changes: Any) -> Trace:
        """`changes` are to the launch. Raises Refusal and TooCostly."""
        launch = self.launch._replace(**changes, tables=[each.address for each in self._tables])
        trace = Trace(offsets_are_values=launch.offsets_are_values)
        trace.printed = self.printed
        memory = Readback(
            self._memories,
            self.inputs,
            lambda core: self._builder(trace, core),
            launch.chip.ub_bytes,
            meter,
            most_reads=most_reads,
            runs_alone=launch.only_core is not None,
        )
        try:
            child.run(self.executable, launch, self._memories, trace, memory, meter)
        except NewTable as new:
            self._tables.append(table_at(new.args[0], self.executable, launch.tiling))
            return self.run(meter, most_reads=most_reads, **changes)
        return trace

    def _groups(
        self, kinds: Iterable[LikeCores], unroll: bool, prepare: Callable[[Replay], None]
    ) -> Iterator[CoreGroup]:
        steps = 0
        for kind in kinds:
            shapes = [shape for piece in kind.pieces for shape in piece.shapes]
            for first in range(kind.first, kind.first + (kind.count if unroll else 1)):
                if (steps := steps + kind.trace.steps(shapes)) > MAX_STEPS:
                    message = f"the kernel makes over {MAX_STEPS} calls that fold into no loop"
                    raise Refusal(Code.TOO_LARGE, message)
                index = Index(1 if unroll else kind.count, 0)
                starts = addresses_of(kind.trace.cores[first])
                addresses: list[Int] = [
                    Affine(start, {index: move}) if move and index.count > 1 else start
                    for start, move in zip(starts, kind.moves, strict=True)
                ]
                prepare(builder := self._builder(kind.trace, first, unroll=unroll))
                builder.play(shapes, addresses)
                yield builder.finish(first, index)

    def program(
        self,
        kinds: Iterable[LikeCores],
        *,
        unroll: bool = False,
        prepare: Callable[[Replay], None] = lambda _: None,
    ) -> Program:
        """`prepare` is given each builder before it plays its calls."""
        groups, launch = list(self._groups(kinds, unroll, prepare)), self.launch
        program = Program(self._memories, launch.block_dim, groups, launch.auto_sync)
        program.tiling_bytes = len(launch.tiling)
        return program
