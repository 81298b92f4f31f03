"""Tells faults apart: many failing runs come from one mistake, and one run shows it many ways."""

import re
from typing import NamedTuple

from tiletune.ground.findings import Code, Finding
from tiletune.jobs.check.runs import Run

# These say that something went wrong earlier. They lead only where nothing explains them.
_SYMPTOMS = (Code.UNWRITTEN_OUTPUT, Code.UNINITIALIZED, Code.WRONG_RESULT)
_CITATION = re.compile(r"\(([^()]+):(\d+)\)$")
_OUTPUT = re.compile(r"(?:elements|B) of (\w+)")
_OF_ORDER = (Code.RACE, Code.SYNC)  # values come from program order, so these leave no symptom


def cited(found: Finding) -> list[tuple[str, int]]:
    """The files and lines that a finding names."""
    matches = filter(None, map(_CITATION.search, found.where))
    return [(match[1], int(match[2])) for match in matches]


def stores_behind(found: Finding, run: Run) -> list[tuple[str, tuple[str, int]]]:
    """The stores into the output that a finding is about; or all, if it is about none."""
    about = _OUTPUT.search(found.message)
    return sorted(each for each in run.stores if not about or each[0] == about[1])


class Fault(NamedTuple):
    """A code at some source lines. A symptom has none of its own, and takes those that store.

    Races at one line are different faults if they lack different flags, which `fix` names.
    """

    code: Code
    lines: frozenset[object]
    is_large: bool = False
    fix: str = ""

    @classmethod
    def of(cls, found: Finding, run: Run) -> "Fault":
        if found.code in _SYMPTOMS or not cited(found):
            lines = stores_behind(found, run) or _OUTPUT.findall(found.message)[:1]
            return cls(found.code, frozenset(lines), run.probe.is_large)
        return cls(found.code, frozenset(cited(found)), fix=found.fix * (found.code is Code.RACE))

    def is_like(self, other: "Fault") -> bool:
        """Whether it may be the same, at whatever size."""
        if (self.code, self.fix) != (other.code, other.fix):
            return False
        return bool(self.lines & other.lines) or not (self.lines and other.lines)

    def is_same(self, other: "Fault") -> bool:
        return self.is_like(other) and self.is_large <= other.is_large

    def shown_by(self, run: Run | None) -> Finding | None:
        found = (each for each in run.faults if self.is_like(Fault.of(each, run))) if run else ()
        return next(iter(found), None)

    def leads_in(self, run: Run) -> bool:
        return any(map(self.is_like, leading(run)))


def _may_cause(cause: Finding, symptom: Finding) -> bool:
    if cause.code in _SYMPTOMS:
        return _SYMPTOMS.index(cause.code) < _SYMPTOMS.index(symptom.code)
    if symptom.code is Code.UNWRITTEN_OUTPUT and cause.message.startswith("the kernel reads"):
        return False
    return cause.code not in _OF_ORDER


def leading(run: Run) -> list[Fault]:
    """The faults of a run, less the symptoms that another of them may explain."""
    return [
        Fault.of(found, run)
        for found in run.faults
        if found.code not in _SYMPTOMS or not any(_may_cause(each, found) for each in run.faults)
    ]
