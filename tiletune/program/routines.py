"""Routines: code that is recorded once and called from anywhere, by any core.

Loops suit work that repeats in a row. Work that recurs irregularly, such as the tiles of a causal
attention, is recorded as a routine, with its arguments as symbols. A comparison on one is answered
for the first call, and a later call that would get another answer records another routine.
"""

import itertools
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from tiletune.program.index import (
    Affine,
    CoreNumber,
    Form,
    Index,
    Int,
    Parameter,
    Variable,
    extremes,
    form_of,
    substitute,
)
from tiletune.program.reach import Routine
from tiletune.program.recorder import Recorder
from tiletune.program.registers import Registers
from tiletune.program.steps import Assign, Loop, QueueCall, RoutineCall, steps_in

Key = TypeVar("Key", bound=Hashable)


class _Variant(NamedTuple):
    """A recording, the registers that it leaves, and how often it reads them."""

    routine: Routine
    registers: Registers
    reads: int


class Library:
    """The routines of one launch, which its cores share. Each comes before those that call it."""

    def __init__(self) -> None:
        self.routines: list[Routine] = []
        self.variants: dict[object, list[_Variant]] = {}
        self.variables: dict[str, Variable] = {}
        self.call_numbers = itertools.count()


def _least_values(conditions: list[Affine], example: list[int]) -> dict[Form, int]:
    """How small each sum of arguments may get, on whichever pass of the routine's own loops."""
    least: dict[Form, int] = {}
    for condition in conditions:
        form = form_of(condition)
        value = sum([factor * example[n] for n, factor in form]) - extremes(condition)[0]
        least[form] = max(least.get(form, value), value)
    return least


def _holds(routine: Routine, values: "tuple[Int, ...] | list[int]") -> bool:
    return all(substitute(form, values) >= least for form, least in routine.conditions.items())


class Routines(Recorder):
    _library: Library

    def call(self, function: Callable[..., None], key: Key, *arguments: Int) -> None:
        """Like `function(key, *arguments)`, but calls that do the same share one recording.

        What the function does must follow from `key` and the arguments alone, on every core. It
        may use TBufs, flags, loops and other routines, but no queues.
        """
        if self._unroll:
            function(key, *arguments)
            return
        firsts = [each.first if isinstance(each, Affine) else each for each in arguments]
        name = (function.__code__, key, len(self._phases), self._registers)
        variants = self._library.variants.setdefault(name, [])
        for routine, registers, reads in variants:
            if not routine.conditions or _holds(routine, firsts):
                self._registers = registers
                self._register_reads += reads
                break
        else:
            reads = self._register_reads
            routine = self._record(function, key, firsts)
            variants.append(_Variant(routine, self._registers, self._register_reads - reads))
        if routine.conditions:
            _holds(routine, arguments)  # cuts the caller's loops where they no longer would
        self._emit(RoutineCall(routine, arguments, next(self._library.call_numbers)))

    def _record(self, function: Callable[..., None], key: Key, example: list[int]) -> Routine:
        conditions: list[Affine] = []
        parameters = [Parameter(n, conditions) for n in range(len(example))]
        routine = Routine(function.__name__, parameters, example)
        outer = self._phases, self._body, self._open_loops
        phases, buffer_count = [*self._phases[:-1], routine.body], len(self._buffers)
        self._phases, self._body, self._open_loops = phases, routine.body, []
        function(key, *[Affine(at, {p: 1}) for at, p in zip(example, parameters, strict=True)])
        self._phases, self._body, self._open_loops = outer
        if (
            len(phases) != len(self._phases)
            or buffer_count != len(self._buffers)
            or any(type(step) is QueueCall for step in steps_in(routine.body))
        ):
            raise TypeError(f"the routine {routine.name} uses a queue, InitBuffer or SyncAll")
        routine.conditions = _least_values(conditions, example)
        conditions.clear()
        self._library.routines.append(routine)
        return routine

    def core_number(self, count: int) -> Affine:
        """A variable for GetBlockIdx on the first `count` cores, which each have to `assign`."""
        return Affine(0, {self._library.variables.setdefault("", CoreNumber(count, 0)): 1})

    def variable(self, name: str, count: int) -> Affine:
        """A number from 0 to `count` - 1 for addresses, such as which of two slots is in use.

        It starts at 0. The static checks take it to reach every one of its values.
        """
        if name not in self._library.variables:
            self._library.variables[name] = Variable(count, 0)
        return Affine(0, {self._library.variables[name]: 1})

    def assign(self, variable: Affine, value: Int) -> None:
        """Sets a `variable` to the value, modulo its count."""
        (index,) = variable.terms
        self._emit(Assign(index, value))

    @contextmanager
    def tile(self, number: Int) -> Iterator[None]:
        """Findings name this tile, for what is recorded in the block."""
        depth = len(self._open_loops)
        self._open(Loop(Index(1, depth + 1), tile=number))
        yield
        self._close(depth)
