"""Runs cores that wait for one another by polling GM, and finds what that leaves unordered.

A poll that sees a store learns all that had finished on the storing core by then, and all that
that core had learnt in turn. Accesses of two cores clash unless the later core has learnt of the
earlier access in this way.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from tiletune.emulator.caches import CACHE_LINE_BYTES
from tiletune.emulator.owners import READS, WRITES, Access, Clash, Owners, graver
from tiletune.emulator.plain import CoreMachine, Emulated, Inputs, PlainRun
from tiletune.emulator.planes import byte_offsets
from tiletune.emulator.races import PipeOrder
from tiletune.ground.dtypes import Array
from tiletune.program.memory import Region, Tensor, first_shared_byte
from tiletune.program.program import CoreGroup, Program, ub_bytes
from tiletune.program.steps import Body, Instruction, Loop, Pipe

_BUCKET_BYTES = 4096

Knowledge = Mapping[Hashable, int]
"""How far each core's pipes are known to have got, and 1 for each store that was seen."""


@dataclass(eq=False, slots=True)
class _Entry:
    """An access to GM. `known` is what had finished when it started."""

    region: Region
    start: int
    access: Access
    core: int
    pipe: Pipe
    stamp: int
    known: Knowledge

    def precedes(self, later: "_Entry") -> bool:
        known = later.known
        return self in known or known.get((self.core, self.pipe), 0) >= self.stamp

    def shared_byte(self, region: Region, start: int) -> int | None:
        return first_shared_byte(self.region, self.start, region, start)


class _PollingCore(CoreMachine):
    def __init__(self, run: "_PollingRun", group: CoreGroup, number: int) -> None:
        super().__init__(run.memory, group.first_core + number, ub_bytes(group.buffers))
        self._run, self._pipes = run, PipeOrder(run.program, group, number)
        self._learnt: dict[Hashable, int] = {}
        self._steps_taken = 0

    def run(self, body: Body) -> None:
        self._run.core = self
        for node in body:
            if not isinstance(node, Loop):
                self._steps_taken += 1
                self._pipes.follow(node, self.env)
            super().run((node,))

    @property
    def instruction(self) -> Instruction:
        assert isinstance(self._step, Instruction)
        return self._step

    def entry(self, region: Region, start: int, access: Access) -> _Entry:
        pipe = self.instruction.pipe
        own = dict(zip(Pipe, self._pipes.finished_before(pipe), strict=True))
        own[Pipe.S] = self._steps_taken  # the scalar unit works in program order
        known = self._learnt | {(self.number, each): stamp for each, stamp in own.items()}
        stamp = self._steps_taken if pipe is Pipe.S else self._pipes.epoch(pipe)
        return _Entry(region, start, access, self.number, pipe, stamp, known)

    def sees(self, store: _Entry) -> None:
        if store not in self._learnt:
            for key, stamp in {**store.known, store: 1}.items():
                self._learnt[key] = max(stamp, self._learnt.get(key, 0))


class _History(Owners):
    """Every access to a tensor since the last all-core barrier."""

    def __init__(self, tensor: Tensor, granule_bytes: int, run: "_PollingRun") -> None:
        super().__init__(tensor, granule_bytes)
        self._run = run
        self._buckets: dict[int, list[_Entry]] = defaultdict(list)
        self._rivals: dict[int, set[int]] = defaultdict(set)  # unordered writers of each line
        self._clashing: list[_Entry] = []

    def _near(self, entry: _Entry) -> list[list[_Entry]]:
        last = (entry.start + entry.region.reach_bytes - 1) // _BUCKET_BYTES
        return [self._buckets[n] for n in range(entry.start // _BUCKET_BYTES, last + 1)]

    def _unordered(self, entry: _Entry) -> Iterator[_Entry]:
        """The earlier accesses nearby that would clash with this one, if they shared a byte."""
        for earlier in dict.fromkeys(each for bucket in self._near(entry) for each in bucket):
            conflicts = earlier.access != entry.access or entry.access == WRITES
            if conflicts and earlier.core != entry.core and not earlier.precedes(entry):
                yield earlier

    def _touch_within(self, region: Region, start: int, access: Access, core: int) -> Clash | None:
        super()._touch_within(region, start, access, core)
        machine, clash = self._run.core, None
        entry, self._clashing = machine.entry(region, start, access), []
        for earlier in self._unordered(entry):
            if (offset := earlier.shared_byte(region, start)) is None:
                self._note_shared_line(earlier, entry)
            elif machine.instruction.polls:
                machine.sees(earlier)
            else:
                clash = graver(clash, Clash(earlier.access, earlier.core, offset))
                self._clashing.append(earlier)
        for bucket in [] if machine.instruction.polls else self._near(entry):
            bucket.append(entry)
        return clash

    def _note_shared_line(self, first: _Entry, second: _Entry) -> None:
        line = Region(first.region.memory, 0, CACHE_LINE_BYTES)
        for scalar, other in ((first, second), (second, first)):
            offset = scalar.start - scalar.start % CACHE_LINE_BYTES
            both_write = scalar.pipe is Pipe.S and READS not in (scalar.access, other.access)
            if both_write and other.shared_byte(line, offset) is not None:
                self._rivals[offset] |= {scalar.core, other.core}

    def are_written_by_others(self, offsets_bytes: Array, core: int) -> Array:
        spans = [byte_offsets(each.region, each.start).ravel() for each in self._clashing]
        return np.isin(offsets_bytes, np.concatenate(spans))

    def other_writer_of_line(self, line_offset: int, core: int) -> int | None:
        return min(self._rivals[line_offset] - {core}, default=None)

    def barrier(self) -> None:
        super().barrier()
        self._buckets.clear()
        self._rivals.clear()


class _PollingRun(PlainRun):
    core: _PollingCore  # the one that is running
    _only_barriers_order_cores = False

    def _new_owners(self, tensor: Tensor, granule_bytes: int) -> Owners:
        return _History(tensor, granule_bytes, self)

    def _new_core(self, group: CoreGroup, number: int) -> CoreMachine:
        return _PollingCore(self, group, number)


def run_polling(program: Program, inputs: Inputs) -> Emulated:
    """Outputs and faults, as from `run_plain`."""
    return _PollingRun(program, inputs).results()
