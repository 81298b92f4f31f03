"""Runs a kernel on guesses for what it reads back, which is far quicker than to work each out.

Where no guess steers anything, that gives the calls, and so all that a static check needs. The
emulator can then replace the guesses by what those calls produce, until the two agree.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from tiletune.ascendc.device.budget import Budget, TooCostly
from tiletune.ascendc.device.grouping import like_cores
from tiletune.ascendc.device.replay import Replay
from tiletune.ascendc.device.runs import POISONS, Runner
from tiletune.ascendc.device.trace import Trace
from tiletune.emulator.independence import Doubt
from tiletune.emulator.plain import Emulate, Emulated
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Refusal

MOST_CALLS = 10_000_000  # of all cores; beyond this a static check runs only some of them

_TIME_SHARE = 0.25
_MOST_ROUNDS = 8
_LEAST_PROGRESS = 0.1  # the share of the wrong guesses that a round has to put right


class Steered(TooCostly):
    """What the kernel reads back decides which calls it makes."""


def guessed(runner: Runner, budget: Budget, **changes: Any) -> Trace:
    """A trace whose values are `undefined` where they depend on a guess.

    Raises Steered, TooManyCores, and Refusal for a fault that every guess leads to.
    """

    def run(poison_bits: int, most_calls: float) -> Trace | Refusal:
        meter = budget.share(_TIME_SHARE)
        meter.most_calls = most_calls
        try:
            return runner.run(meter, guesses=(), poison_bits=poison_bits, **changes)
        except Refusal as refusal:
            if refusal.finding.code in (Code.TIMEOUT, Code.SYNC):  # it may await a real value
                raise Steered from None
            return refusal

    first = run(POISONS[0], np.inf if changes else MOST_CALLS)
    if isinstance(first, Trace) and first.undefined_read is None:
        return first
    if isinstance(first, Trace):
        changes["max_calls"] = first.calls
    with ThreadPoolExecutor() as pool:
        others = list(pool.map(run, POISONS[1:], [np.inf] * len(POISONS)))
    if isinstance(first, Refusal):
        is_certain = all(
            isinstance(each, Refusal) and each.finding == first.finding for each in others
        )
        raise first if is_certain else Steered
    first.undefined = np.zeros(first.values.size, bool)
    for other in others:
        if isinstance(other, Refusal) or not first.same_calls(other):
            raise Steered
        first.undefined |= first.values != other.values
        first.compares_guesses |= first.steering != other.steering
    return first


def settled(
    runner: Runner, budget: Budget, trace: Trace, emulate: Emulate
) -> tuple[Trace, Emulated] | None:
    """The real trace and what the emulator makes of it, from a guessed one.

    If each read has got what the calls before it produce, the run is the real one. Each round puts
    right the reads that depend only on right ones, so a long chain of them is not worth it: None.
    """
    wrong_before = np.inf
    for _ in range(_MOST_ROUNDS):
        found = trace.values.copy()

        def collect(builder: Replay, found: Array = found) -> None:
            builder.found_reads = found

        try:
            emulated = emulate(runner.program(like_cores(trace), prepare=collect))
            wrong = int(np.count_nonzero(found != trace.values))
            if not wrong and trace.undefined_read is None:
                return trace, emulated
            if wrong > (1 - _LEAST_PROGRESS) * wrong_before:
                return None
            wrong_before, trace = wrong, runner.run(budget.share(_TIME_SHARE), guesses=found)
        except (Doubt, Refusal):
            return None
        if trace.undefined_read:  # a read that has no place in the trace
            return None
    return None
