"""A legal tiling at once: the stock rule's, repaired where it has to be."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from tiletune.ground.findings import Code, Finding, Refusal, errors, finding
from tiletune.jobs.advice import with_advice
from tiletune.jobs.evaluate import Evaluation, complete, evaluate
from tiletune.jobs.explore import objection
from tiletune.jobs.repair import NoTiling, repair
from tiletune.jobs.result import Result, bare_result, result_of
from tiletune.operator.space import Tiling
from tiletune.spec.case import Case


class Plan(NamedTuple):
    """The planned tiling, and the stock one if there is any."""

    chosen: Evaluation
    stock: Evaluation | None


def _stock(case: Case) -> tuple[Evaluation | None, Finding | None]:
    """The stock tiling, and the reason if the rule refuses the case."""
    try:
        fields = case.operator.stock()
    except Refusal as refusal:
        return None, refusal.finding
    return None if fields is None else evaluate(case, complete(case.operator, fields, {})), None


def _as_given(case: Case, stock: Evaluation | None) -> Evaluation | None:
    """The stock knobs, with the user's fields in their place."""
    operator, given = case.operator, case.tiling
    start = stock.tiling if stock else {}
    differs = any(start.get(name) != given[name] for name in operator.knobs if name in given)
    if differs or operator.remakes_fields:
        start = operator.restock(
            {name: start[name] for name in operator.knobs if name in start}, given
        )
    if any(name not in start and name not in given for name in operator.knobs):
        return None
    tiling = complete(operator, start, given)
    return stock if stock and tiling == stock.tiling else evaluate(case, tiling)


def _knobs(case: Case, evaluation: Evaluation | None) -> Tiling:
    return {name: evaluation.tiling[name] for name in case.operator.knobs} if evaluation else {}


def make_plan(case: Case, *, unrepaired: bool = False) -> Plan:
    """The case's own or stock tiling, repaired if need be. Raises Refusal if there is none."""
    operator, given = case.operator, case.tiling
    operator.validate()
    stock, refused = _stock(case)
    start = _as_given(case, stock)
    wanted = _knobs(case, start)
    if start:
        is_sound = start.prediction and (start is stock or not objection(operator, wanted))
        if is_sound or unrepaired or given.keys() >= operator.knobs.keys():
            return Plan(start, stock)
    elif unrepaired and refused:
        raise Refusal(refused.code, refused.message, fix=refused.fix)
    # The user's sizes would mean something else in another variant of the kernel.
    variant = {name: wanted[name] for name in operator.variant_knobs if given and start}
    try:
        repaired = repair(case, wanted, variant | given)
    except NoTiling as refusal:
        if (given or operator.remakes_fields) and (shown := start or refusal.nearest):
            return Plan(shown, stock)
        raise
    if repaired.prediction and (start or refused):
        warning = _repair_warning(case, start, refused, repaired)
        repaired = replace(repaired, findings=[*repaired.findings, warning])
    return Plan(repaired, stock)


def _repair_warning(
    case: Case, start: Evaluation | None, refused: Finding | None, repaired: Evaluation
) -> Finding:
    if start is None:
        assert refused
        return finding(Code.STOCK_REPAIRED, f"{refused.message}; this tiling is tiletune's own")
    faults = errors(start.findings)
    reason = (
        f"{faults[0].code}: {faults[0].message}"
        if faults
        else objection(case.operator, _knobs(case, start))
    )
    subject = (
        f"the {case.operator.stock_name} tiling{', with the given fields,' * bool(case.tiling)}"
    )
    changes = [
        f"{name} {start.tiling[name]} -> {value}"
        for name, value in repaired.tiling.items()
        if value != start.tiling[name] and not isinstance(value, tuple)
    ]
    return finding(
        Code.STOCK_REPAIRED, f"{subject} is faulty ({reason})", f"changed {', '.join(changes)}"
    )


def reported(
    case: Case, made: Plan, finish: Callable[[Evaluation, Result], None] | None = None
) -> Result:
    """The plan's result, with whatever `finish` adds to it."""
    result = result_of(case, *made)
    if finish:
        finish(made.chosen, result)
    result.printed = case.operator.printed(made.chosen.tiling)
    result.findings = with_advice(case, made.chosen, result.findings)
    return result


def planned(
    case: Case, unrepaired: bool, finish: Callable[[Evaluation, Result], None] | None = None
) -> Result:
    try:
        made = make_plan(case, unrepaired=unrepaired)
    except Refusal as refusal:
        return bare_result(case, refusal.finding)
    return reported(case, made, finish)


def plan(case: Case, *, stock: bool = False) -> Result:
    """A legal tiling with its static checks and predicted time. `stock` leaves it unrepaired."""
    return planned(case, stock)
