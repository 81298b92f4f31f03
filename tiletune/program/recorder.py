"""Records steps and loops, and checks parameters as they are passed."""

import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType

from tiletune.ground.arith import CInt
from tiletune.ground.dtypes import DType
from tiletune.ground.findings import Code, Finding, finding
from tiletune.program.index import Affine, Index, Int, first_value
from tiletune.program.memory import Buffer
from tiletune.program.registers import FULL_MASK, MaskValue, Registers
from tiletune.program.steps import LIBRARY_EVENT_ID, Event, EventFlag, Loop, Statement, Step
from tiletune.program.tensors import View

_BUILDER_FOLDER = str(Path(__file__).parent)


def kernel_line(frame: FrameType | None) -> tuple[str, int]:
    """The innermost line on the stack that is not the builder's own."""
    while frame and frame.f_code.co_filename.startswith(_BUILDER_FOLDER):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)


class Recorder:
    _buffers: list[Buffer]
    _generation: int

    def __init__(self, *, unroll: bool = False) -> None:
        self._phases: list[list[Statement]] = [[]]
        self._body = self._phases[0]
        self._open_loops: list[Loop] = []
        self._flaws: list[Finding] = []
        self._unroll = unroll
        self._registers = Registers()
        self._register_reads = 0
        self._set_by_hand: dict[tuple[str, object], tuple[str, int]] = {}  # the line of each value

    def loop(self, count: Int, *, period: int = 1) -> Iterator[Int]:
        """Like `range(count)`, but passes that do the same are recorded once.

        The body must not carry Python variables from one pass to the next. `period=2` records
        passes in pairs, so that `i % 2` can pick a buffer or a flag without unrolling the loop.
        """
        return self._passes(int(count), period, independent=False)

    def tiles(self, count: Int, *, period: int = 1) -> Iterator[Int]:
        """A `loop` over pieces of output that can be computed without each other.

        Findings name the tile, and a sampled run may leave tiles out.
        """
        return self._passes(int(count), period, independent=True)

    def _passes(self, count: int, period: int, *, independent: bool) -> Iterator[Int]:
        done = 0
        while done < count:
            width = period if count - done >= period else 1
            index = Index(1 if self._unroll else (count - done) // width, len(self._open_loops) + 1)
            number = Affine(done, {index: width}) if index.count > 1 else done
            self._open(Loop(index, independent, number if independent and width == 1 else None))
            depth, before, reads = len(self._open_loops), self._registers, self._register_reads
            try:
                if width == 1:
                    yield number
                else:
                    for offset in range(width):
                        tile = number + offset if independent else None
                        self._open(Loop(Index(1, depth + 1), independent, tile))
                        yield number + offset
                        self._close(depth)
            except GeneratorExit:  # a break
                index.count = 1
                raise
            finally:
                self._close(depth - 1)
            if self._would_differ(before, reads):
                index.count = 1
            done += index.count * width

    def _would_differ(self, before: Registers, reads: int) -> bool:
        """Whether the next pass of a loop would see other registers than the one just recorded."""
        if self._registers is before:
            return False
        if reads == self._register_reads:
            return self._registers.modes != before.modes
        return self._registers != before

    def _read_registers(self) -> Registers:
        """For a call that depends on more of them than the `modes`."""
        self._register_reads += 1
        return self._registers

    def _set_mask(self, mask: MaskValue) -> None:
        """Sets the mask, and leaves its mode."""
        if mask != self._registers.mask:
            self._registers = Registers(mask, *self._registers[1:])

    def _set_counter_mode(self, counter_mode: bool) -> None:
        if counter_mode != self._registers.counter_mode:
            self._registers = self._registers._replace(counter_mode=counter_mode)

    def _reset_mask(self) -> None:
        """A full mask in normal mode, as a call with a count leaves it."""
        self._set_mask(FULL_MASK)
        if self._registers.counter_mode:
            self._set_counter_mode(False)
            self._registers = self._registers._replace(counter_mode_lost_at=self._source())

    def _reset_atomic(self) -> None:
        self._registers = self._registers._replace(atomic=None)

    def _spoil_compare_register(self) -> None:
        if self._registers.compare:
            self._registers = self._registers._replace(compare=None)

    def _open(self, loop: Loop) -> None:
        self._body.append(loop)
        self._open_loops.append(loop)
        self._body = loop.body

    def _close(self, depth: int) -> None:
        del self._open_loops[depth:]
        self._body = self._open_loops[-1].body if self._open_loops else self._phases[-1]

    def _start_phase(self) -> None:
        """No loop runs across phases: each open one is cut here, and goes on in the next."""
        interrupted = self._open_loops[:]
        self._phases.append([])
        self._close(0)
        for loop in interrupted:
            loop.index.count = 1
            loop.independent = False
            self._open(Loop(loop.index, False, loop.tile))

    def _emit(self, step: Step) -> None:
        step.source = self._source()
        if self._flaws:
            step.flaws, self._flaws = self._flaws, []
        self._body.append(step)

    def _inner_flags(self, *events: Event) -> None:
        """Sets and awaits each event within a call."""
        for event in events:
            for wait in (False, True):
                self._emit(EventFlag(event, LIBRARY_EVENT_ID, wait=wait))

    def _source(self) -> tuple[str, int]:
        return kernel_line(sys._getframe(2))

    def _flaw(self, code: Code, message: str, *, warning: bool = False, fix: str = "") -> None:
        """Notes a fault on the next step."""
        self._flaws.append(finding(code, message, warning=warning, fix=fix))

    def _param(
        self, name: str, given: Int, c_type: CInt, limit: int | None = None, *, used: bool = True
    ) -> int:
        """A parameter as the instruction gets it: cut to its C type, and at most `limit`."""
        value = int(given)
        if not 0 <= value <= c_type.high:
            kept = c_type.wrap(value)
            if kept != value:
                effect = "" if used else ", with no effect here"
                message = f"{name} = {value} does not fit its {c_type.name} and wraps to {kept}"
                self._flaw(Code.NARROWING, message + effect, warning=not used)
            if kept < 0:
                self._flaw(Code.PARAM_RANGE, f"{name} = {kept} is negative")
            value = max(kept, 0)
        if limit is not None and value > limit:
            self._flaw(Code.PARAM_RANGE, f"{name} = {value} is above its limit of {limit}")
        return value

    def _require_aligned(
        self, name: str, view: View, boundary_bytes: int, *, warning: bool = False
    ) -> None:
        """For an operand whose boundary is not that of the instruction's others."""
        if view.start % boundary_bytes:
            place = f"{first_value(view.start)} B into {view.memory.home.name}"
            message = f"{name} starts {place}, off the {boundary_bytes} B boundary"
            fix = f"start it at a multiple of {boundary_bytes} B"
            self._flaw(Code.MISALIGNED, message, warning=warning, fix=fix)

    def _require_dtype(self, name: str, dtype: DType, allowed: tuple[DType, ...]) -> None:
        if dtype not in allowed:
            self._flaw(
                Code.PARAM_RANGE,
                f"{name} does not take {dtype} on this chip, only {', '.join(map(str, allowed))}",
                fix="cast to one of those types first",
            )
