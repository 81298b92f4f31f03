"""What library calls have in common: scratch, rules on overlap, and a few steps for many."""

from collections.abc import Sequence
from typing import NamedTuple

from tiletune.ground.dtypes import uint8
from tiletune.ground.findings import Code
from tiletune.program.index import Int, depends_on_data
from tiletune.program.isa.lanes import VectorInstruction, Vectors
from tiletune.program.isa.scratch import leave_undefined
from tiletune.program.isa.sync import LIBRARY_EVENT_ID
from tiletune.program.library.accuracy import Deviation
from tiletune.program.library.figures import Span
from tiletune.program.library.stack import STACK_END_ADDRESS, Stack, Stacks
from tiletune.program.library.work import Work
from tiletune.program.memory import Buffer, Region, first_shared_byte
from tiletune.program.steps import Barrier, Event, EventFlag, Instruction, Machine, Pipe
from tiletune.program.tensors import LocalTensor, View


class GivenScratch(NamedTuple):
    """A call's `sharedTmpBuffer`, with the size that the tensor says it has."""

    view: View
    size_bytes: int


class Workspace(NamedTuple):
    """The scratch that a call uses: the one it was given, or the `stack`."""

    view: View
    size_bytes: int
    stack: Stack | None = None

    def regions(self, spans: Sequence[Span]) -> tuple[Region, ...]:
        memory, start = self.view.memory, self.view.start
        return tuple(
            Region(memory, start + offset, run, ((runs, pitch),) if runs > 1 else ())
            for offset, run, runs, pitch in spans
            if run
        )


class LibraryCall(VectorInstruction):
    """All of a call's instructions as one: the `effect` of them, at the cost of their `work`.

    What it writes besides the effect's own results is left undefined.
    """

    def __init__(self, effect: VectorInstruction, work: Work) -> None:
        super().__init__(effect.name, effect.unit, effect.element_bytes, effect.lanes)
        self.effect, self.work, self.dtype = effect, work, effect.dtype
        self.reads, self.writes, self.may_overlap = effect.reads, effect.writes, effect.may_overlap

    @property
    def deviation(self) -> Deviation | None:
        return getattr(self.effect, "deviation", None)

    def is_scratch(self, region: Region) -> bool:
        return region not in self.effect.writes and region not in self.reads

    def describe(self) -> str:
        return self.name

    def execute(self, machine: Machine) -> None:
        self.effect.execute(machine)
        for region in self.writes[len(self.effect.writes) :]:
            leave_undefined(machine, region)


class Opening(Instruction):
    """What a call touches before its first barrier. Only races see it."""

    kind, pipe, dtype = "scratch", Pipe.V, uint8
    may_overlap = True

    def __init__(self, call: LibraryCall, writes: tuple[Region, ...]) -> None:
        self.name, self.reads, self.writes = call.name, call.reads, writes

    def execute(self, machine: Machine) -> None:
        pass


def _address(region: Region) -> Int:
    return region.start + (region.memory.address if isinstance(region.memory, Buffer) else 0)


def overlap_shift(a: Region, b: Region) -> int | None:
    """How many bytes `a` starts after `b`, if the two share a byte."""
    if a.memory is not b.memory and not type(a.memory) is type(b.memory) is Buffer:
        return None
    shift = _address(a) - _address(b)
    if depends_on_data(shift) or shift >= b.reach_bytes or shift <= -a.reach_bytes:
        return None
    return None if first_shared_byte(a, int(shift), b, 0) is None else int(shift)


class Calls(Stacks, Vectors):
    def _workspace(self, scratch: GivenScratch | LocalTensor | None) -> Workspace:
        if scratch is None:
            stack = self._stack()
            return Workspace(View(stack.buffer, uint8), stack.size_bytes, stack)
        if isinstance(scratch, GivenScratch):
            return Workspace(*scratch)
        return Workspace(scratch, scratch.ReinterpretCast(uint8).GetSize())

    def _has_room(self, name: str, workspace: Workspace, least_bytes: int) -> bool:
        """Whether the scratch has so many bytes. It is a fault if not."""
        if not least_bytes or workspace.size_bytes >= least_bytes:
            return True
        need = f"{name} needs at least {least_bytes} B of scratch"
        if workspace.stack is None:
            message = f"{need}, but its sharedTmpBuffer has {workspace.size_bytes} B"
            fix = "pass a larger sharedTmpBuffer"
        else:
            message = f"{need}, but the buffers leave it {max(workspace.size_bytes, 0)} B"
            end_address = STACK_END_ADDRESS - least_bytes
            fix = f"end the buffers at byte {end_address} of the UB or before"
        self._flaw(Code.UB_OVERFLOW, message, fix=fix)
        return False

    def _flaw_overlap(self, name: str, operands: str, *, harm: str = "") -> None:
        """An error that says what the `harm` is, or else a warning."""
        effect = harm or "the manual forbids that, though the result is right here"
        message = f"{name}'s {operands} overlap: {effect}"
        self._flaw(Code.RACE, message, warning=not harm, fix="give each of them its own bytes")

    def _check_scratch(
        self, call: LibraryCall, written: Sequence[Region], *, spares_source: bool
    ) -> None:
        operands = [("destination", each) for each in call.effect.writes]
        operands += [("source", each) for each in call.reads]
        for role, operand in operands:
            if shifts := {overlap_shift(each, operand) for each in written} - {None}:
                is_spared = spares_source and role == "source" and shifts == {0}
                harm = "" if is_spared else f"the call overwrites its {role} as it works"
                self._flaw_overlap(call.name, f"scratch and {role}", harm=harm)

    def _emit_call(
        self,
        call: LibraryCall,
        workspace: Workspace,
        spans: Sequence[Span],
        *,
        spares_source: bool = False,
        flags: Sequence[Event] = (),
    ) -> None:
        """Emits a call that writes these spans of scratch, with its barriers and `flags`."""
        self._refuse_saturation(call.name, call.dtype)
        written, work = workspace.regions(spans), call.work
        if workspace.stack and written:
            opening_writes = self._write_stack(workspace.stack, call, written)[:1]
        else:
            call.writes += written
            opening_writes = written[:1] or call.writes[:1]
        if written and opening_writes:
            self._check_scratch(call, written, spares_source=spares_source)
        flaws, self._flaws = self._flaws, []
        if work.inner_barriers and not work.opens_with_barrier:
            self._emit(Opening(call, opening_writes))
        if work.inner_barriers or work.opens_with_barrier:
            self._emit(Barrier(Pipe.V))
        self._emit_flags(*flags)
        self._flaws = flaws
        self._emit(call)
        if work.closes_with_barrier:
            self._emit(Barrier(Pipe.V))
        self._reset_mask()
        self._spoil_compare_register()  # several use it, and none promises not to

    def _emit_flags(self, *events: Event) -> None:
        for event in events:
            for wait in (False, True):
                self._emit(EventFlag(event, LIBRARY_EVENT_ID, wait=wait))
