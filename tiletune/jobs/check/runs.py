"""Runs the kernel on a probe's case, with values where those are cheap enough."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from tiletune.ground.errors import InputError
from tiletune.ground.findings import Code, Finding, Refusal, errors, finding
from tiletune.jobs.check.domain import Domain, Guess, Point
from tiletune.jobs.check.effort import Effort
from tiletune.jobs.check.probe import Probe, Probes
from tiletune.jobs.plan import make_plan
from tiletune.jobs.result import Result, bare_result, result_of
from tiletune.jobs.verify import add_values
from tiletune.program.memory import Tensor
from tiletune.program.program import Program

# The limits are in calls and not in seconds, so that a seed gives one report on every machine.
MOST_VALUE_CALLS = 150_000
_FEW_CALLS = 20_000  # a kernel that should make no more, and does not end, hangs
_FEW_ELEMENTS = 1024

_UNSET = "before it is set"
_OUT_OF_REACH = (Code.TIMEOUT, Code.TOO_LARGE)
_OURS = (Code.UNSUPPORTED_CALL, Code.BUILD_FAILED, *_OUT_OF_REACH)


@dataclass(eq=False)
class Run:
    """One launch. A `gap` is why it went unchecked. `stores` pair tensors with source lines."""

    probe: Probe
    result: Result
    gap: Finding | None = None
    calls: int = 0
    stores: frozenset[tuple[str, tuple[str, int]]] = frozenset()
    may_lack_tensors: bool = False  # one is absent, or a list may be too short
    faults: list[Finding] = field(default_factory=list)

    @property
    def is_refused(self) -> bool:
        return any(each.code is Code.INVALID_CASE for each in errors(self.result.findings))

    @property
    def passed(self) -> bool:
        return self.result.ok


def _stores(program: Program) -> Iterator[tuple[str, tuple[str, int]]]:
    for instruction, _ in program.instructions:
        for region in instruction.writes:
            if isinstance(region.memory, Tensor):
                yield region.memory.name.partition("[")[0], instruction.source


class Runs:
    """Every run so far, in order. With `static`, none has values."""

    def __init__(self, probes: Probes, seed: int, *, static: bool = False) -> None:
        self.probes, self.seed, self._static = probes, seed, static
        self.effort = Effort()
        self._made: dict[tuple[Probe, bool], Run] = {}
        self._lines_seen: set[object] = set()
        self._has_unset = False
        self._used_outputs: dict[tuple[Domain, Point], set[str]] = {}

    def __iter__(self) -> Iterator[Run]:
        return iter(list(self._made.values()))

    def at(self, domain: Domain, point: Point) -> Run | None:
        """None where the point is refused."""
        probe = self.probes.at(domain, point)
        run = self.of(probe, static=self._static) if probe and not probe.is_refused else None
        return None if run is None or run.is_refused else run

    def of(self, probe: Probe, *, static: bool = False) -> Run:
        if known := self._made.get((probe, False)):
            return known
        static = static and not probe.is_large
        if (probe, static) not in self._made:
            self._made[probe, static] = self.launch(probe, self.seed, static=static)
        return self._made[probe, static]

    def launch(self, probe: Probe, seed: int, *, static: bool = False) -> Run:
        case = probe.domain.case(probe.point).for_seed(seed)
        run = Run(probe, bare_result(case))
        run.may_lack_tensors = any(
            each.is_absent or each.is_list for each in case.operator.pointers
        )
        try:
            chosen, stock = make_plan(case, unrepaired=True)
            run.result = result_of(case, chosen, stock)
            if chosen.program:
                run.calls = sum(site.runs for _, site in chosen.program.instructions)
                run.stores = frozenset(_stores(chosen.program))
                self.effort.learn(probe, max(run.calls, 1))
            if chosen.program and not (static or probe.is_large or run.calls > MOST_VALUE_CALLS):
                unset = self._may_show_unset(run, chosen.program)
                add_values(case, chosen, run.result, seed=seed, unset=unset)
                self._has_unset |= any(_UNSET in each.message for each in run.result.findings)
            if chosen.program and isinstance(probe.domain, Guess):
                self._excuse_unused_outputs(run, chosen.program)
        except Refusal as refusal:
            run.result = bare_result(case, refusal.finding)
        except InputError as error:
            run.result.findings.append(finding(Code.TOO_LARGE, error.problems[0].message))
        for each in errors(run.result.findings):
            if each.code in _OURS and not self._is_hang(run, each):
                run.gap = run.gap or each
            elif (
                each.code is not Code.INVALID_CASE
            ):  # with no rule to decline, no-tiling is a fault
                run.faults.append(each)
        return run

    def _excuse_unused_outputs(self, run: Run, program: Program) -> None:
        """Many operators have an output that only some modes fill. A filled one is judged."""
        domain, outputs = run.probe.domain, {x for x in program.tensors if x.role == "output"}
        stored = {region.memory for each, _ in program.instructions for region in each.writes}
        known = self._used_outputs.setdefault((domain, domain.setting(run.probe.point)), set())
        known |= {each.name for each in outputs if each in stored}
        if not any(each.is_result and each in stored for each in program.tensors):
            return
        unused = [re.escape(each.name) for each in outputs if each.name not in known]
        for n, found in enumerate(run.result.findings if unused else ()):
            is_about = re.search(rf" of ({'|'.join(unused)})[ ,]", found.message)
            if found.code is Code.UNWRITTEN_OUTPUT and is_about:
                message = f"{found.message}. This output may not be used in this mode"
                run.result.findings[n] = replace(found, severity="warning", message=message)

    def _may_show_unset(self, run: Run, program: Program) -> bool:
        """Looking for unset variables takes more builds and runs, so it is kept for new lines."""
        lines = {instruction.source for instruction, _ in program.instructions}
        if run.calls > _FEW_CALLS or (lines <= self._lines_seen and not self._has_unset):
            return False
        self._lines_seen |= lines
        return True

    def _is_hang(self, run: Run, found: Finding) -> bool:
        """Whether a case is too small for its size to be why it does not end."""
        probe = run.probe
        if found.code not in _OUT_OF_REACH or run.calls:
            return False
        if probe.refusal:  # it is the host that does not end
            return True
        is_short = not probe.is_large and self.effort.most_calls(probe) <= _FEW_CALLS
        return is_short or probe.elements <= _FEW_ELEMENTS
