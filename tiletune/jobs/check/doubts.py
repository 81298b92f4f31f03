"""Tells a fault of the operator from a fault in our guess at what it may be given.

Few hosts check that their inputs agree, and none can check an index. So a failure counts only if
it owes nothing to guessed values, and if everyday changes to the same sizes do no harm.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from tiletune.ground.findings import Code, Finding
from tiletune.jobs.check.domain import Domain, Guess, Point, moved
from tiletune.jobs.check.faults import Fault
from tiletune.jobs.check.runs import Run, Runs

# What a sound kernel does too, on tensors whose shapes or values break its contract.
_BREACHES = (
    Code.GM_OUT_OF_BOUNDS,
    Code.UNWRITTEN_OUTPUT,
    Code.UNINITIALIZED,
    Code.WRONG_RESULT,
    Code.CORE_OVERLAP,
    Code.BAD_INDEX,
    Code.DIV_BY_ZERO,
    Code.TIMEOUT,
    Code.TOO_LARGE,
    Code.LAUNCH,
)
_PAST_WORKSPACE = "past the end of workspace,"
_ASSERTION = "an assertion fails"
_TWO_STORES = re.compile(r"MTE3 may overwrite \S+ before MTE3")
_EVERYDAY_SIZES = (64, 256, 16)


def _is_breach(found: Finding, run: Run) -> bool:
    """No shape makes a kernel crash, but a missing tensor may, or fail its own assertion.

    The host sizes the workspace from the shapes, so those are no excuse if all else fits.
    """
    strays = [each for each in run.faults if each.code is Code.GM_OUT_OF_BOUNDS]
    if found in strays and all(_PAST_WORKSPACE in each.message for each in strays):
        return False
    if found.code is Code.CRASH:
        return run.may_lack_tensors or found.message.startswith(_ASSERTION)
    return found.code in _BREACHES


def _is_in_order(run: Run | None) -> bool:
    """Whether it has run to its end, with no sign that its inputs are wrong."""
    return bool(run and not run.gap and not any(_is_breach(x, run) for x in run.faults))


class Doubts:
    """`pinned` has the sizes that have turned out not to be free, with their values."""

    def __init__(self, runs: Runs) -> None:
        self._runs = runs
        self.pinned: dict[Domain, dict[int, int]] = defaultdict(dict)

    def allowed(self, domain: Domain, point: Point) -> Point:
        return tuple(self.pinned[domain].get(n, value) for n, value in enumerate(point))

    def about(self, run: Run, fault: Fault) -> str | None:
        """Why the fault may be ours, if it may."""
        domain, found = run.probe.domain, fault.shown_by(run)
        if not isinstance(domain, Guess) or found is None:
            return None
        return self._of_values(domain, run, fault, found) or self._of_shapes(
            domain, run, fault, found
        )

    def _of_values(self, domain: Guess, run: Run, fault: Fault, found: Finding) -> str | None:
        others = [self._runs.at(each, run.probe.point) for each in domain.refilled]
        if fault.code is Code.UNWRITTEN_OUTPUT:  # the data may say how much of an output is used
            others.append(self._runs.launch(run.probe, self._runs.seed + 1))
        for other in others:
            again = fault.shown_by(other)
            is_exact = _is_breach(found, run) and fault.code is not Code.WRONG_RESULT
            if again is None or (is_exact and again.message != found.message):
                return "it depends on the values of the inputs, which are guessed"
        if others and (fault.code is Code.WRONG_RESULT or _TWO_STORES.match(found.message)):
            return "the guessed indices repeat, so the order of the stores may decide the result"
        return None

    def _anchors(self, domain: Guess, point: Point) -> Iterator[Point]:
        """Everyday cases with the same choices, the example's own sizes first."""
        pairs = zip(domain.axes, point, domain.start, strict=True)
        yield tuple(ours if axis.labels else first for axis, ours, first in pairs)
        for size in _EVERYDAY_SIZES:
            yield self.allowed(domain, domain.with_sizes(point, size))

    def anchor(self, domain: Guess, point: Point) -> Point | None:
        """An everyday case with the point's choices, which shows no sign of wrong inputs."""
        for anchor in self._anchors(domain, point):
            run = self._runs.at(domain, anchor)
            if _is_in_order(run) or (run and run.gap):
                return anchor
        return None

    def _of_shapes(self, domain: Guess, run: Run, fault: Fault, found: Finding) -> str | None:
        example = next(self._anchors(domain, run.probe.point))
        anchor = self.anchor(domain, run.probe.point)
        if anchor is None:
            is_independent = not _is_breach(found, run) and fault.shown_by(
                self._runs.at(domain, example)
            )
            return None if is_independent else "no everyday case passes, and the shapes are guessed"
        if any(f"past the end of {name}," in found.message for name in domain.rigid_outputs):
            return "that output's shape is an example's, and may have to grow with the inputs"
        is_sure = domain.is_plain and anchor == example
        for n in domain.sizes:
            if run.probe.point[n] != anchor[n] and not self._is_free(domain, anchor, n, is_sure):
                self.pinned[domain][n] = anchor[n]
                return f"{domain.axes[n].name} may have to stay {anchor[n]}"
        return None

    def _is_free(self, domain: Guess, anchor: Point, n: int, is_sure: bool) -> bool:
        """Whether the size may be halved and doubled. One will do where the guess `is_sure`."""
        values = {domain.axes[n].snapped(each) for each in (anchor[n] // 2, anchor[n] * 2)}
        runs = (self._runs.at(domain, moved(anchor, n, v)) for v in sorted(values - {anchor[n]}))
        verdicts = [_is_in_order(run) for run in runs if run and not run.gap]
        return not verdicts or (any if is_sure else all)(verdicts)
