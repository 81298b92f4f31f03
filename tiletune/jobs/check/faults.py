"""Tells faults apart: many failing runs come from one mistake, and one run shows it many ways."""

import re
from typing import NamedTuple

from tiletune.ground.findings import Code, Finding
from tiletune.jobs.check.runs import Run

# These say that something went wrong earlier. They lead only where nothing else is found.
_SYMPTOMS = (Code.UNWRITTEN_OUTPUT, Code.UNINITIALIZED, Code.WRONG_RESULT)
_CITATION = re.compile(r"\(([^()]+):(\d+)\)$")


def cited(found: Finding) -> list[tuple[str, int]]:
    """The files and lines that a finding names."""
    matches = filter(None, map(_CITATION.search, found.where))
    return [(match[1], int(match[2])) for match in matches]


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
            return cls(found.code, run.stores, run.probe.is_large)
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


def leading(run: Run) -> list[Fault]:
    """The faults of a run that may be causes, or failing those its first symptom."""
    causes = [each for each in run.faults if each.code not in _SYMPTOMS]
    symptoms = sorted(run.faults, key=lambda each: _SYMPTOMS.index(each.code)) if not causes else []
    return [Fault.of(each, run) for each in causes or symptoms[:1]]
