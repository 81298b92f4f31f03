"""One candidate: build its Program, check it and time it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tiletune.checks import check
from tiletune.ground.findings import Finding, Refusal, Remains, errors, remains_after
from tiletune.operator.base import BaseOperator
from tiletune.operator.space import Tiling
from tiletune.program.program import Program
from tiletune.spec.case import Case
from tiletune.timing import Prediction, predict


@dataclass(frozen=True)
class Evaluation:
    """A tiling with its Program, static findings and predicted time.

    There is no `program` if the kernel cannot run, and no `prediction` after an error that
    the case does not allow. `faults` are the findings as they were before `allow`.
    """

    tiling: Tiling
    program: Program | None
    findings: list[Finding]
    prediction: Prediction | None
    faults: list[Finding]

    @property
    def time_us(self) -> float | None:
        return self.prediction.time_us if self.prediction else None


def complete(operator: BaseOperator, knobs: Mapping[str, Any], given: Mapping[str, Any]) -> Tiling:
    """A tiling with every field: the `given` ones, then the `knobs`, and the rest derived."""
    known = {**knobs, **given}
    if any(name not in known for name in operator.fields):
        known = operator.derive(known) | known
    return {name: known[name] for name in operator.fields if name in known}


def evaluate(case: Case, tiling: Tiling) -> Evaluation:
    try:
        program = case.operator.outline(tiling)
    except Refusal as refusal:
        faults = [refusal.finding]
        return Evaluation(tiling, None, case.with_allowed(faults), None, faults)
    return judge(case, tiling, program)


def judge(case: Case, tiling: Tiling, program: Program) -> Evaluation:
    """Checks and times a Program."""
    faults = check(program, case.chip, case.operator.masked_bytes)
    findings = case.with_allowed(faults)
    can_be_timed = not errors(findings) and remains_after(faults) > Remains.NOTHING
    prediction = (
        predict(program, case.chip, case.warm, direct=case.direct) if can_be_timed else None
    )
    return Evaluation(tiling, program, findings, prediction, faults)
