"""From a compiled kernel and a tiling to a Program, by the cheapest way that serves."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import inf
from pathlib import Path
from typing import Any

import numpy as np

from tiletune.ascendc.device.budget import Budget, TooCostly, TooManyCores
from tiletune.ascendc.device.grouping import LikeCores, like_cores, sampled_like_cores
from tiletune.ascendc.device.guessing import MOST_CALLS, Steered, guessed, settled
from tiletune.ascendc.device.polls import may_poll
from tiletune.ascendc.device.readback import is_small
from tiletune.ascendc.device.runs import POISONS, Runner
from tiletune.ascendc.device.trace import Trace
from tiletune.ascendc.device.unset import first_difference
from tiletune.ascendc.device.wraps import wrapped_offsets, wrapped_repeats
from tiletune.emulator.plain import Emulate, Emulated
from tiletune.ground.findings import Code, Finding, Refusal, finding
from tiletune.program.program import Program

# How many values are worked out one by one: before guesses are tried, and where those may steer.
FEW_READS, MANY_READS = 8, 2048

# A launch with little data is likely to end after not many more, which is quicker than to guess.
_READS_IF_SMALL = 256

MAX_PRINTED_BYTES = 64 << 10

_SHARE_AFTER_A_TIMEOUT = 0.1
_SHARE_TO_PRINT = 0.5
_WAITS = "cores poll one another, and the time that they wait is not predicted"
_GUESSES_COMPARED = finding(
    Code.WEAK_CHECK,
    "the kernel branches on values that it reads back, too many to work out for a static check; "
    "three guesses stood in for them, and all gave the same calls",
    fix="verify without --static, at a shape that fits in memory",
)


@dataclass
class _Course:
    """What the cores do. `cores_run` are those that did run, if not all did."""

    kinds: list[LikeCores]
    is_guessed: bool = False
    cores_run: list[int] = field(default_factory=list)

    @property
    def traces(self) -> list[Trace]:
        return list(dict.fromkeys(each.trace for each in self.kinds))

    @property
    def is_outline(self) -> bool:
        return self.is_guessed or bool(self.cores_run)


def _whole(trace: Trace, *, is_guessed: bool = False) -> _Course:
    return _Course(list(like_cores(trace)), is_guessed)


class Recording:
    """One launch of a compiled kernel."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def _budget(self) -> Budget:
        return Budget(self._runner.launch.time_limit_s)

    def _real(self, budget: Budget, most_calls: float = inf, **changes: Any) -> Trace:
        """A run in which each value that the kernel reads is worked out."""
        meter = budget.share(1)
        meter.most_calls = most_calls
        trace = self._runner.run(meter, **changes)
        changes.pop("most_reads", None)
        self._follow_undefined(trace, changes)
        return trace

    def _follow_undefined(self, trace: Trace, changes: Mapping[str, Any]) -> None:
        """Whatever changes with what undefined memory reads as depends on it."""
        if trace.undefined_read is None:
            return
        undefined = np.zeros(trace.values.size, bool)
        poisons = [*POISONS[1:]]
        for poison_bits in poisons:
            try:
                more = {"poison_bits": poison_bits, "max_calls": trace.calls}
                other = self._runner.run(self._budget().share(1), **changes, **more)
            except (Refusal, TooCostly):
                break
            if not trace.same_calls(other):
                break
            undefined |= trace.values != other.values
            if poison_bits == POISONS[1]:
                poisons += other.telling_poisons
        else:
            trace.undefined = undefined
            return
        site, core = trace.undefined_read
        trace.flaws.append(
            finding(
                Code.UNINITIALIZED,
                "the kernel reads an undefined value, "
                "and a branch, an index or a count depends on it",
                f"first read: core {core}, {self._runner.line(site)}",
                fix="read only what was loaded or computed, not padding or a stale buffer",
            )
        )

    def _some_cores(self, run: Callable[..., Trace], *, is_guessed: bool) -> _Course:
        cores: list[int] = []

        def run_alone(core: int) -> Trace:
            cores.append(core)
            return run(only_core=core)

        kinds = list(sampled_like_cores(run_alone, self._runner.launch.block_dim))
        return _Course(kinds, is_guessed, sorted(cores))

    def _guessed_course(self, budget: Budget) -> _Course:
        run = partial(guessed, self._runner, budget)
        try:
            trace = run()
            return _whole(trace, is_guessed=trace.undefined_read is not None)
        except TooManyCores:
            return self._some_cores(run, is_guessed=True)

    def _real_course(self, budget: Budget, most_reads: float) -> _Course:
        run = partial(self._real, budget, most_reads=most_reads)
        try:
            return _whole(run(MOST_CALLS))
        except TooManyCores:
            with suppress(TooCostly):
                return self._some_cores(run, is_guessed=False)
        return _whole(run())

    def _cheapest_course(self) -> _Course:
        budget = self._budget()
        with suppress(TooCostly):
            reads = _READS_IF_SMALL if is_small(self._runner.tensors) else FEW_READS
            return _whole(self._real(budget, MOST_CALLS, most_reads=reads))
        try:
            course = self._guessed_course(budget)
        except Steered:
            return self._real_course(budget, inf)
        except Refusal:
            with suppress(TooCostly):
                return self._real_course(budget, MANY_READS)
            raise
        if any(each.compares_guesses for each in course.traces):
            with suppress(TooCostly):
                return self._real_course(budget, MANY_READS)
        return course

    @cached_property
    def _outcome(self) -> _Course | Refusal:
        try:
            return self._cheapest_course()
        except Refusal as refusal:
            return refusal

    def _with_polls(self, trace: Trace) -> Trace | None:
        """A core that waits for an earlier one never has to. So the cores also run backwards."""
        try:
            backwards = self._real(self._budget(), descending=True)
        except Refusal as refusal:
            if refusal.finding.code is Code.SYNC:
                raise
            return None
        if not backwards.polls:
            return None
        chosen = backwards if backwards.waits > trace.waits else trace
        chosen.polls, chosen.flaws = trace.polls | backwards.polls, trace.flaws + backwards.flaws
        return chosen

    def _program(self, course: _Course, unroll: bool = False) -> Program:
        program = self._runner.program(course.kinds, unroll=unroll)
        may_wait = not course.is_outline and may_poll(program)
        if may_wait and (trace := self._with_polls(course.traces[0])):
            course = _whole(trace)
            program = self._runner.program(course.kinds, unroll=unroll)
        traces = course.traces
        program.is_outline = course.is_outline
        program.flaws += [flaw for each in traces for flaw in each.flaws][:1]
        program.flaws += [_GUESSES_COMPARED] * any(each.compares_guesses for each in traces)
        program.flaws += [*wrapped_offsets(program), *wrapped_repeats(program)]
        program.notes += [_WAITS] * any(each.polls for each in traces)
        if 0 < len(course.cores_run) < program.block_dim:
            program.notes.append(
                f"all {program.block_dim} cores would take too long, so only cores "
                f"{', '.join(map(str, course.cores_run))} ran; "
                "those between two like ones were taken to be like them"
            )
        return program

    def outline(self) -> Program:
        """A Program for the static checks and the time. Raises Refusal."""
        if isinstance(self._outcome, Refusal):
            raise self._outcome
        return self._program(self._outcome)

    def program(self, *, unroll: bool = False) -> Program:
        """The Program with every core, and with the real values. Raises Refusal."""
        return self._program(_whole(self._real(self._budget())), unroll)

    def emulated_program(self, emulate: Emulate) -> tuple[Program, Emulated | None]:
        """The same, with its run on the emulator if that was needed to find the values."""
        course = self._outcome
        if isinstance(course, _Course) and course.is_guessed and not course.cores_run:
            course.traces[0].undefined = None
            if found := settled(self._runner, self._budget(), course.traces[0], emulate):
                return self._program(_whole(found[0])), found[1]
        return self.program(), None

    def printed(self) -> str:
        """What a run on real values prints, if any run so far has come to a print."""
        if not self._runner.printed:
            return ""
        runner, ending = replace(self._runner, printed=[]), ""
        try:
            runner.run(self._budget().share(_SHARE_TO_PRINT), max_printed_bytes=MAX_PRINTED_BYTES)
        except (Refusal, TooCostly) as end:
            is_late = isinstance(end, TooCostly) or end.finding.code is Code.TIMEOUT
            ending = "a part of the time limit" * is_late
        content = "".join(runner.printed).encode()
        ending = f"{MAX_PRINTED_BYTES >> 10} KiB" if content[MAX_PRINTED_BYTES:] else ending
        text = content[:MAX_PRINTED_BYTES].decode(errors="ignore")
        text += "\n" * (text[-1:] not in "\n")
        return text + f"[the kernel's output is cut at its limit: {ending}]\n" * bool(ending)

    def _outcome_beside(self, other: "Recording") -> _Course | Refusal:
        """Time decides whether a launch runs on guesses, which do not compare with real values."""
        ours, theirs = self._outcome, other._outcome
        if isinstance(ours, _Course) and isinstance(theirs, _Course):
            with suppress(TooCostly, Refusal):
                if theirs.is_guessed and not ours.is_guessed:
                    return self._guessed_course(self._budget())
        return ours

    def _first_difference(self, other: "Recording") -> Sequence[str] | None:
        """Where two launches first differ, if they do."""
        ours, theirs = self._outcome_beside(other), other._outcome_beside(self)
        if isinstance(ours, _Course) and isinstance(theirs, _Course):
            pairs = zip(ours.traces, theirs.traces, strict=False)
            if place := next(filter(None, (first_difference(*each) for each in pairs)), None):
                return [f"core {place[0]}, {self._runner.line(place[1])}"]
            return None if ours.cores_run == theirs.cores_run else []
        ends = [each.finding for each in (ours, theirs) if isinstance(each, Refusal)]
        return None if ends[1:] and ends[0].code == ends[1].code else ends[0].where

    def same_as(self, other: "Recording") -> bool:
        """Whether both launches get to their end, with the same calls."""
        return isinstance(self._outcome, _Course) and self._first_difference(other) is None

    def unset_variables(self, zeroed: Path) -> Iterator[Finding]:
        """`zeroed` is a build of the same kernel whose variables all start as 0."""
        launch, ours = self._runner.launch, self._outcome
        if isinstance(ours, Refusal) and ours.finding.code in (Code.TIMEOUT, Code.TOO_LARGE):
            launch = launch._replace(time_limit_s=_SHARE_AFTER_A_TIMEOUT * launch.time_limit_s)
        twin = Recording(replace(self._runner, executable=zeroed, launch=launch))
        if isinstance(twin._outcome, Refusal) and twin._outcome.finding.code is Code.TIMEOUT:
            return
        if len({bool(x.cores_run) for x in (ours, twin._outcome) if isinstance(x, _Course)}) > 1:
            return  # time has decided that only one of them leaves cores out
        if (where := self._first_difference(twin)) is not None:
            yield finding(
                Code.UNINITIALIZED,
                "the kernel uses one of its own variables before it is set",
                *[f"it first shows at {each}" for each in where[:1]],
                fix="initialise the variables and members on which that call depends",
            )
