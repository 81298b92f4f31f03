"""A rule's pieces, and the tiling that one gives for a shape."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from tiletune.ground.findings import Code, Refusal
from tiletune.jobs.evaluate import Evaluation, complete, evaluate
from tiletune.jobs.explore import walk
from tiletune.operator.expressions import Expression, Undefined
from tiletune.operator.space import Illegal, Tiling
from tiletune.ops.custom.rule import FieldValue
from tiletune.spec.case import Case
from tiletune.text.kinds import Integer, Kind
from tiletune.text.tree import Node

Sizes = Mapping[str, int]

# Each knob, with an Expression of the sizes and the knobs before it, or else with its value.
Formulas = tuple[tuple[str, Any], ...] | None
STOCK: Formulas = None


@cache
def expression(text: str) -> Expression:
    return Expression(Node(text))


def takes_expressions(kind: Kind[Any]) -> bool:
    if isinstance(kind, FieldValue):
        return not (kind.is_real or kind.is_array)
    return isinstance(kind, Integer)


class Piece(NamedTuple):
    """The tiling of the shapes for which `when` holds, and no earlier piece's does."""

    when: Expression
    formulas: Formulas


def piece_for(pieces: Sequence[Piece], sizes: Sizes) -> int | None:
    """The piece's place. Raises InputError for a condition that has no value."""
    for place, piece in enumerate(pieces):
        try:
            if piece.when.value(sizes.__getitem__):
                return place
        except Undefined as undefined:
            raise piece.when.node.error(f"{undefined} at {dict(sizes)}") from None
    return None


def knobs_at(formulas: Formulas, sizes: Sizes, held: Tiling) -> Tiling | None:
    """None for stock. Raises Refusal."""
    if formulas is None:
        return None
    knobs, known = {}, {**held, **sizes}
    for name, formula in formulas:
        try:
            is_expression = isinstance(formula, Expression)
            knobs[name] = formula.whole(known.__getitem__) if is_expression else formula
        except Undefined as undefined:
            raise Refusal(undefined.code, f"the rule has no value for {undefined}") from None
        known.setdefault(name, knobs[name])
    return knobs


def tiling_from(case: Case, knobs: Tiling | None) -> Tiling:
    """Every field. The stock rule gives the knobs that are left out. Raises Refusal."""
    operator, given = case.operator, (knobs or {}) | case.tiling
    if knobs is not None and given.keys() >= operator.knobs.keys():
        return complete(operator, {}, given)
    if (stock := operator.stock()) is None:
        raise Refusal(Code.NO_TILING, "the operator has no stock rule to give its knobs")
    if given:
        stock = operator.restock({name: stock[name] for name in operator.knobs}, given)
    return complete(operator, stock, given)


def _require_legal(case: Case, tiling: Tiling) -> None:
    """The operator's own rules stand for what only values would show, so they bind here."""
    operator = case.operator
    given = {x: tiling[x] for x in operator.knobs if x not in operator.listed_knobs} | case.tiling

    def pick(name: str, values: Sequence[Any]) -> Any:
        if tiling[name] not in values:
            raise Illegal(f"{name} = {tiling[name]} is not in its space")
        return tiling[name]

    if isinstance(outcome := walk(operator, given, pick), Illegal):
        message = f"the rule's tiling is not legal: {outcome}"
        raise Refusal(Code.NO_TILING, message, fix="make the rule again")


def assess(case: Case, formulas: Formulas, sizes: Sizes) -> Evaluation:
    """The static checks and the time of the tiling that some formulas give."""
    tiling: Tiling = {}
    try:
        case.operator.validate()
        tiling = tiling_from(case, knobs_at(formulas, sizes, case.tiling))
        if formulas is not STOCK or case.tiling:
            _require_legal(case, tiling)
    except Refusal as refusal:
        return Evaluation(tiling, None, [refusal.finding], None, [refusal.finding])
    return evaluate(case, tiling)
