"""Plans a case, and adds what only running it can show."""

from functools import partial
from os import PathLike
from pathlib import Path

from tiletune.emulator.stores import Written
from tiletune.ground.findings import Code, Finding, Refusal, StrayRead, errors, finding
from tiletune.jobs.dump import write_dump
from tiletune.jobs.evaluate import Evaluation, evaluate
from tiletune.jobs.other_fills import lucky_variables
from tiletune.jobs.plan import planned
from tiletune.jobs.result import Result, result_of, rounded_us
from tiletune.jobs.values import Values, check_values
from tiletune.operator.space import Tiling
from tiletune.program.memory import Tensor
from tiletune.spec.case import Case
from tiletune.text.files import make_folder
from tiletune.timing import predict

_UNCHECKED = finding(
    Code.WEAK_CHECK,
    "no value was checked, since none has a meaning after a fault that 'allow' lets through",
    fix="mend that fault",
)


def _settled(static: list[Finding], values: Values) -> list[Finding]:
    """The static findings, in the light of the values."""
    codes = {each.code for each in errors(values.findings)}
    if values.checked == "full" or Code.UNWRITTEN_OUTPUT in codes:  # which says it by element
        static = [each for each in static if each.code is not Code.UNWRITTEN_OUTPUT]
    if Code.UNINITIALIZED in codes or values.checked == "full":
        harmful = Code.UNINITIALIZED in codes
        static = [each.settled(harmful) if isinstance(each, StrayRead) else each for each in static]
    return static


def _fill_in(case: Case, result: Result, outlined: Evaluation, whole: Evaluation) -> None:
    """Replaces what an outline has put into a result."""
    before, after = (result_of(case, each, None) for each in (outlined, whole))
    others = [each for each in result.findings if each not in before.findings]
    result.findings = [*after.findings, *others]
    result.notes = [*after.notes, *(each for each in result.notes if each not in before.notes)]
    result.time_us, result.counts, result.core_split = after.time_us, after.counts, after.core_split


def _passes(case: Case, tiling: Tiling, *, full: bool, seed: int) -> bool:
    evaluation = evaluate(case, tiling)
    try:
        values = check_values(case, evaluation, full=full, seed=seed)
    except Refusal:
        return False
    evaluation = values.whole or evaluation
    return not errors(case.with_allowed([*_settled(evaluation.findings, values), *values.findings]))


def add_values(
    case: Case,
    evaluation: Evaluation,
    result: Result,
    *,
    full: bool = False,
    seed: int = 0,
    unset: bool = True,
) -> Values:
    """Puts the outcome of `check_values` into a static result, and returns it.

    Without `unset`, variables that are not set are not looked for, which saves several builds.
    """
    try:
        values = check_values(case, evaluation, full=full, seed=seed)
    except Refusal as refusal:
        values = Values("static", [refusal.finding])
    if values.whole:
        _fill_in(case, result, evaluation, values.whole)
        evaluation = values.whole
    result.checked = values.checked
    result.notes += values.notes
    static = _settled(result.findings, values)
    was_cleared = errors(result.findings) and not errors(static)
    if evaluation.program and was_cleared and values.checked == "full":
        result.time_us = rounded_us(
            predict(evaluation.program, case.chip, case.warm, direct=case.direct).time_us
        )
    result.findings = case.with_allowed([*static, *values.findings])
    causes = case.operator.causes(evaluation.tiling, failed=not result.ok) if unset else []
    if unset and result.ok and result.checked == "full" and not causes:
        passes = partial(_passes, tiling=evaluation.tiling, full=full, seed=seed)
        causes = lucky_variables(case, evaluation.tiling, passes)
    result.findings[:0] = case.with_allowed(causes)
    if result.ok and result.checked == "static":
        result.findings.append(_UNCHECKED)
    result.findings.sort(key=lambda each: each.severity)
    return values


def verify(
    case: Case,
    *,
    static: bool = False,
    full: bool = False,
    seed: int = 0,
    stock: bool = False,
    dump: str | PathLike[str] | None = None,
) -> Result:
    """Plans the case, and checks the values too: a large case only in part, unless `full`.

    `dump` is a folder for the tensors and the compiler's log. It implies `full`.
    """
    case = case.for_seed(seed)
    outputs: dict[Tensor, Written] = {}

    def finish(chosen: Evaluation, result: Result) -> None:
        outputs.update(add_values(case, chosen, result, full=full or bool(dump), seed=seed).outputs)

    if dump:
        make_folder(Path(dump))
    result = planned(case, stock, None if static else finish)
    if dump:
        write_dump(Path(dump), case, result, None if static else outputs, seed)
    return result
