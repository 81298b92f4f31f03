"""One candidate: build its Program, check it and time it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tiletune.checks import check
from tiletune.ground.findings import Finding, Refusal, errors
from tiletune.operator.base import BaseOperator
from tiletune.operator.space import Tiling
from tiletune.program.program import Program
from tiletune.spec.case import Case
from tiletune.timing import Prediction, predict


@dataclass(frozen=True)
class Evaluation:
    """A tiling with its Program, static findings and predicted time.

    There is no `program` if the kernel cannot run, and no `prediction` after an error.
    """

    tiling: Tiling
    program: Program | None
    findings: list[Finding]
    prediction: Prediction | None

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
        program = case.operator.program(tiling)
    except Refusal as refusal:
        return Evaluation(tiling, None, [refusal.finding], None)
    findings = check(program, case.chip)
    prediction = None if errors(findings) else predict(program, case.chip, case.warm)
    return Evaluation(tiling, program, findings, prediction)
