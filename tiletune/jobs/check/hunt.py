"""The hunt on one operator: survey, run the most telling cases, and shrink what fails."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from math import inf, sqrt
from random import Random

from tiletune.ground.arith import ceil_div
from tiletune.ground.errors import InputError
from tiletune.ground.findings import Code, Refusal, StrayRead
from tiletune.jobs.check.coverage import Coverage
from tiletune.jobs.check.domain import Domain
from tiletune.jobs.check.doubts import Doubts
from tiletune.jobs.check.faults import Fault, leading
from tiletune.jobs.check.probe import Probe, Probes
from tiletune.jobs.check.runs import Run, Runs
from tiletune.jobs.check.shrink import Shrinker
from tiletune.jobs.check.survey import Survey
from tiletune.text.files import read_text

MOST_WITNESSES = 32

_PROBES_FOR_A_RUN, _LEAST_PROBES, _MOST_PROBES = 12, 600, 30_000
_LARGE_SHARES = 0.08, 0.2  # of the runs: at least, and at most where there are many keys
_ROUNDS = 4  # each as long as all before it
# What costs as much as one more run.
_BYTES_FOR_A_RUN, _CALLS_FOR_A_RUN, _LARGE_CALLS_FOR_A_RUN = 12 << 20, 4000, 4_000_000
_MOST_CALLS, _MOST_LARGE_CALLS = 3_000_000, 300_000_000
_SHRINKING_EFFORT = 120  # in runs of a small case; later faults get less
_MOST_SECOND_SHRINKS = 8
_MOST_LITERALS = 24
_TRIES = 3  # of a build that leaves gaps, and of a fault that is in doubt
_LITERAL = re.compile(r"(?<![\w.])(\d{2,6})(?:[uUlL]*)(?![\w.])")


@dataclass
class Suspect:
    """A fault, and the smallest run that shows it. With a `doubt` it is only a warning."""

    fault: Fault
    run: Run
    doubt: str | None = None
    tries: int = 1
    aliases: list[Fault] = field(default_factory=list)  # what it looked like before it shrank

    def explains(self, fault: Fault) -> bool:
        return any(fault.is_same(each) for each in (self.fault, *self.aliases))


def _literals(domain: Domain) -> list[int]:
    """The numbers in a user's kernel: it may branch on one that its host knows nothing of."""
    try:
        files = domain.case(domain.start).operator.kernel_files()
        code = re.sub(r"//.*|/\*(?s:.*?)\*/", "", "".join(read_text(each) for each in files))
    except (InputError, Refusal):
        return []
    found = Counter(int(each) for each in _LITERAL.findall(code) if int(each) > 1)
    return [number for number, _ in found.most_common(_MOST_LITERALS)]


class Hunt:
    """`chosen` are the runs that count against `shapes`; shrinking and doubting make others."""

    def __init__(
        self, domains: Sequence[Domain], shapes: int, seed: int, on_run: Callable[[], None]
    ) -> None:
        self.domains, self._shapes, self._on_run = domains, shapes, on_run
        self.probes = Probes()
        self.runs = Runs(self.probes, seed)
        self.doubts = Doubts(self.runs)
        self.chosen: list[Run] = []
        self.suspects: list[Suspect] = []
        self.too_costly: list[Probe] = []
        self._gaps = Counter[Hashable]()

    @property
    def witnesses(self) -> list[Suspect]:
        return [each for each in self.suspects if each.doubt is None]

    def run(self) -> None:
        most_probes = min(max(_PROBES_FOR_A_RUN * self._shapes, _LEAST_PROBES), _MOST_PROBES)
        literals = _literals(self.domains[0])
        for number, domain in enumerate(self.domains):
            share = max((most_probes - len(self.probes)) // (len(self.domains) - number), 1)
            Survey(domain, self.probes, Random(f"{self.runs.seed} {number}"), literals).run(share)
        accepted = [each for each in self.probes if not each.is_refused]
        coverage = Coverage(accepted)
        small = [each for each in accepted if not each.is_large]
        large = [each for each in accepted if each.is_large]
        least, most = (round(share * self._shapes + 0.3) for share in _LARGE_SHARES)
        kept_back = min(max(least, 2 * len({each.key for each in large})), most, len(large))
        self._spend(coverage, small, self._shapes - kept_back, self._cost_with_values)
        self._spend(coverage, large, self._shapes, self._static_cost)
        self._spend(coverage, small, self._shapes, self._cost_with_values)
        for each in self.witnesses[:_MOST_SECOND_SHRINKS]:
            self._shrink_again(each)

    def _shrink_again(self, witness: Suspect) -> None:
        """Changing one size at a time can stall, where a later run has met the fault elsewhere."""
        fault, probe = witness.fault, witness.run.probe
        if probe.is_large:
            return
        own = (each for each in self.runs if each.probe.domain is probe.domain)
        alike = (each for each in own if fault.leads_in(each))
        least = min(alike, key=lambda each: each.probe.size_bytes, default=witness.run)
        if least.probe.size_bytes >= probe.size_bytes:
            return
        small = Shrinker(self.runs, fault, least, _SHRINKING_EFFORT).shrunk()
        if not self.doubts.about(small, fault):
            witness.run = small

    def _cost_with_values(self, probe: Probe) -> float:
        calls = self.runs.effort.likely_calls(probe)
        return 1 + probe.size_bytes / _BYTES_FOR_A_RUN + calls / _CALLS_FOR_A_RUN

    def _static_cost(self, probe: Probe) -> float:
        """It grows slowly, since only a few cores of a long launch are run."""
        return 1 + sqrt(self.runs.effort.likely_calls(probe) / _LARGE_CALLS_FOR_A_RUN)

    def _spend(
        self, coverage: Coverage, pool: list[Probe], until: int, cost: Callable[[Probe], float]
    ) -> None:
        """Takes probes out of the pool, in rounds: each tells what those of the next will cost."""
        for _ in range(2 * _ROUNDS):
            pool[:] = [each for each in pool if not self._is_hopeless(each)]
            if len(self.chosen) >= until or not pool:
                return
            most = max(len(self.chosen), ceil_div(self._shapes, 1 << _ROUNDS - 1))
            batch = coverage.best(pool, min(until - len(self.chosen), most), cost)
            pool[:] = [each for each in pool if each not in batch]
            for probe in sorted(batch, key=lambda each: each.size_bytes):
                if not self.visit(probe):
                    coverage.count(probe, -1)

    def _is_hopeless(self, probe: Probe) -> bool:
        if len(self.chosen) > _TRIES and all(run.gap for run in self.chosen):
            return True
        builds = (probe.key, probe.dtypes), (probe.key, probe.is_large)
        return any(self._gaps[each] >= _TRIES for each in builds)

    def visit(self, planned: Probe) -> bool:
        """Runs the kernel, and follows up what fails. Returns whether it could be checked."""
        probe = self.probes.at(planned.domain, self.doubts.allowed(planned.domain, planned.point))
        if probe is None or probe.is_refused or self._is_hopeless(probe):
            return False
        most_calls = _MOST_LARGE_CALLS if probe.is_large else _MOST_CALLS
        calls = self.runs.effort.most_calls(probe)
        if probe.domain.count > self._shapes and most_calls < calls < inf:
            self.too_costly.append(probe)
            return False
        run = self.runs.of(probe)
        if run.is_refused or run in self.chosen:
            return False
        self.chosen.append(run)
        self._note_gap(run)
        for fault in leading(run):
            self._follow(run, fault)
        self._on_run()
        return run.gap is None

    def _note_gap(self, run: Run) -> None:
        probe = run.probe
        if run.gap is None:
            self._gaps[probe.key, probe.dtypes] = -self._shapes  # the build is of use
        elif run.gap.code in (Code.TIMEOUT, Code.TOO_LARGE):
            self._gaps[probe.key, probe.is_large] += 2
        else:
            self._gaps[probe.key, probe.dtypes] += (
                _TRIES if run.gap.code is Code.BUILD_FAILED else 1
            )

    def _follow(self, run: Run, fault: Fault) -> None:
        """Adds a fault that is new, or gives one that is in doubt another hearing."""
        known = next((each for each in self.suspects if each.explains(fault)), None)
        if known and (known.doubt is None or known.tries >= _TRIES):
            return
        if len(self.witnesses) >= MOST_WITNESSES:
            return
        alike = next((each for each in self.witnesses if each.fault.is_like(fault)), None)
        if alike and not self._is_of_scale(run, fault):
            return
        if known and run.probe.size_bytes < 8 * known.tries * known.run.probe.size_bytes:
            return  # too like the last
        if doubt := self.doubts.about(run, fault):
            if known:
                known.tries += 1
            else:
                self.suspects.append(Suspect(fault, run, doubt))
            return
        if known:
            self.suspects.remove(known)
        self._add_shrunk(run, fault)

    def _is_of_scale(self, run: Run, fault: Fault) -> bool:
        """Whether a large case fails for its size, as one a little larger then does too."""
        domain, point = run.probe.domain, run.probe.point
        grown = (
            x if a.labels else a.snapped(x + x // 37)
            for a, x in zip(domain.axes, point, strict=True)
        )
        other = self.runs.at(domain, tuple(grown))
        return other is None or fault.shown_by(other) is not None

    def _add_shrunk(self, run: Run, fault: Fault) -> None:
        effort = _SHRINKING_EFFORT * min(4 / (len(self.witnesses) + 1), 1)
        small = Shrinker(self.runs, fault, run, effort).shrunk()
        if small is not run and (not fault.leads_in(small) or self.doubts.about(small, fault)):
            small = run
        found = fault.shown_by(small)
        assert found
        shrunk = Fault.of(found, small)
        for other in self.witnesses:
            if other.run.probe is small.probe or other.explains(shrunk):
                other.aliases.append(fault)
                return
        is_unsettled = isinstance(found, StrayRead) and found is small.faults[-1] is small.faults[0]
        doubt = "the case is too large to see whether what is read reaches an output"
        self.suspects.append(
            Suspect(
                shrunk, small, doubt if is_unsettled else None, aliases=[fault, *leading(small)]
            )
        )
