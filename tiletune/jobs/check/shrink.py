"""Makes a failing case small, and finds a neighbour that passes."""

from collections.abc import Iterator

from tiletune.ground.findings import Code, StrayRead
from tiletune.jobs.check.domain import Axis, Point, moved
from tiletune.jobs.check.faults import Fault
from tiletune.jobs.check.runs import Run, Runs

_EFFORT_OF_A_TIMEOUT = 40
# What costs as much as one more run: calls, calls with values, and bytes with values.
_CALLS_FOR_A_RUN, _VALUED_FOR_A_RUN, _BYTES_FOR_A_RUN = 300_000, 8000, 8 << 20
_COARSE = 0.005  # how near to its edge a large case is taken
_SLOW_CODES = (Code.TIMEOUT, Code.TOO_LARGE)


def _smaller(axis: Axis, value: int) -> Iterator[int]:
    """From the least up. Most faults hang on a remainder, so some of these keep the low bits."""
    bits = range(
        0, max(value, 0).bit_length(), 1 if value < 1 << 13 else 3 if value < 1 << 24 else 4
    )
    kept = (each for n in bits for each in (1 << n, (1 << n) + value % (1 << n)))
    values = {axis.snapped(each) for each in (axis.values[0], 2, 3, *kept)}
    return iter(sorted(each for each in values if each < value))


class Shrinker:
    """`best` is the smallest run so far that shows the fault. `effort` is in small runs."""

    def __init__(self, runs: Runs, fault: Fault, run: Run, effort: float) -> None:
        self._runs, self._fault, self.best = runs, fault, run
        self._domain = run.probe.domain
        self._effort_left = effort
        found = fault.shown_by(run)
        self._is_static = not isinstance(found, StrayRead) and (
            (run.result.checked == "static" and fault.code is not Code.RACE)
            or bool(fault.shown_by(runs.launch(run.probe, runs.seed, static=True)))
        )

    def _fails(self, point: Point) -> bool:
        probe = self._runs.probes.at(self._domain, point)
        if self._effort_left <= 0 or probe is None or probe.is_refused:
            return False
        run = self._runs.of(probe, static=self._is_static)
        self._effort_left -= 1 + run.calls / _CALLS_FOR_A_RUN
        if run.result.checked != "static":
            self._effort_left -= probe.size_bytes / _BYTES_FOR_A_RUN + run.calls / _VALUED_FOR_A_RUN
        if any(each.code in _SLOW_CODES for each in run.result.findings):
            self._effort_left -= _EFFORT_OF_A_TIMEOUT
        # A symptom that another fault explains there would lead away from this one.
        if fails := self._fault.leads_in(run):
            self.best = run
        return fails

    def _along(self, n: int) -> None:
        axis, point = self._domain.axes[n], self.best.probe.point
        passing = None
        for value in _smaller(axis, point[n]):
            if self._fails(moved(point, n, value)):
                break
            passing = value
        while passing is not None and self._effort_left > 0:
            if (middle := axis.middle(passing, self.best.probe.point[n])) is None:
                return
            if self.best.probe.is_large and middle - passing < _COARSE * middle:
                return
            if not self._fails(moved(point, n, middle)):
                passing = middle

    def shrunk(self) -> Run:
        """The smallest run that was found, with values if it is small enough."""
        for _ in range(2):
            before = self.best.probe.point
            for n in sorted(self._domain.sizes, key=lambda n: -before[n]):
                self._along(n)
            if self.best.probe.point == before or len(self._domain.sizes) < 2:
                break
        whole = self._runs.of(self.best.probe)
        return whole if self._fault.shown_by(whole) else self.best


def neighbour(runs: Runs, failing: Run) -> Run | None:
    """A case that passes, and differs as little as can be found."""
    domain, point = failing.probe.domain, failing.probe.point

    def distance(run: Run) -> tuple[int, float]:
        pairs = [(a, b) for a, b in zip(run.probe.point, point, strict=True) if a != b]
        return len(pairs), sum(abs(a - b) / max(abs(a), abs(b)) for a, b in pairs)

    is_static = failing.result.checked == "static"
    steps = [(n, step * domain.axes[n].values.step) for step in (-1, 1) for n in domain.sizes]
    for n, step in steps[: 2 if failing.probe.is_large else 8]:
        near = moved(point, n, domain.axes[n].snapped(point[n] + step))
        if (run := runs.at(domain, near)) and run.passed:
            return run
    passed = [
        run
        for run in runs
        if run.passed
        and run.probe.domain is domain
        and (is_static or run.result.checked != "static")
    ]
    return min(passed, key=distance, default=None)
