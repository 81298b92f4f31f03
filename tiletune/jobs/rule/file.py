"""A rule's file: for each domain, its keys and its pieces."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from tiletune.chips import Chip
from tiletune.ground.errors import InputError, Problem, Problems, some_of, spelling_key
from tiletune.ground.findings import Code, Refusal
from tiletune.jobs.check.domain import Point
from tiletune.jobs.result import Result, bare_result
from tiletune.jobs.rule.domain import Shapes
from tiletune.jobs.rule.pieces import (
    STOCK,
    Formulas,
    Piece,
    knobs_at,
    piece_for,
    takes_expressions,
    tiling_from,
)
from tiletune.jobs.tables.table import dump_for
from tiletune.operator.expressions import Expression
from tiletune.spec.case import Case
from tiletune.spec.loader import RULES_KEY, Loader
from tiletune.spec.sweeps import Entries
from tiletune.text.files import locked, write_whole
from tiletune.text.formats import check_format
from tiletune.text.tree import Node, read_document

RULE_FORMAT = 1

_HEAD = "# Made by tiletune rule. The first piece whose condition holds gives a shape's tiling.\n"
_OWN_KEYS = ("pieces", "sweep")


@dataclass(eq=False, frozen=True)
class Rule:
    """A function from the shapes of one domain to tilings. `family` is its sweep's name."""

    name: str
    family: str
    shapes: Shapes
    pieces: Sequence[Piece] = ()
    _places: dict[Point, int | None] = field(default_factory=dict, init=False)

    def piece_at(self, point: Point) -> int | None:
        if point not in self._places:
            self._places[point] = piece_for(self.pieces, self.shapes.sizes_at(point))
        return self._places[point]

    def case_at(self, point: Point) -> Case:
        """The case with every field of its tiling given. Raises Refusal."""
        case = self.shapes.case_at(point)
        case.operator.validate()
        if (place := self.piece_at(point)) is None:
            message = f"no piece of the rule {self.name} is for {self.shapes.spelled(point)}"
            raise Refusal(Code.MISSING_CASE, message, fix="tiletune gate RULE says why")
        knobs = knobs_at(self.pieces[place].formulas, self.shapes.sizes_at(point), case.tiling)
        return replace(case, tiling=tiling_from(case, knobs))


def locate(rules: Sequence[Rule], case: Case) -> tuple[Rule, Point]:
    """The first rule whose domain has the case. Raises Refusal if none has."""
    for rule in rules:
        if (point := rule.shapes.point_of(case)) is not None:
            return rule, point
    message = "the case is outside the rule's domain"
    raise Refusal(Code.MISSING_CASE, message, fix="add it to the spec, and run tiletune rule again")


def with_rule(rules: Sequence[Rule], case: Case) -> Case:
    """The case with the rules' tiling in place of its own. Raises Refusal."""
    rule, point = locate(rules, case)
    tiling, operator = rule.case_at(point).tiling, case.operator
    fields = tiling if operator.remakes_fields else operator.fields
    return replace(case, tiling={name: value for name, value in tiling.items() if name in fields})


def on_rule(rules: Sequence[Rule], job: Callable[[Case], Result], case: Case) -> Result:
    try:
        ruled = with_rule(rules, case)
    except Refusal as refusal:
        return bare_result(case, refusal.finding)
    return job(ruled)


def _formulas(node: Node, shapes: Shapes) -> Formulas:
    case = shapes.some_case
    if isinstance(node.value, str) and spelling_key(node.value) == "stock":
        return STOCK
    node.mapping("'stock', or a mapping of knobs to expressions")
    if not case.operator.knows_fields:  # it does not build, which every shape will report
        return ()
    knobs, formulas = case.operator.knobs, {}
    known = {**case.tiling, **shapes.sizes_at(shapes.start)}
    for name, each in node.fields(knobs, noun="knob").items():
        formulas[name] = Expression(each) if takes_expressions(knobs[name]) else None
        if formula := formulas[name]:
            formula.require_names(known)
            known[name] = 0
        else:
            formulas[name] = knobs[name].parse(each)
    optional = {*case.tiling, *case.operator.following_knobs}
    if lacking := [name for name in knobs if name not in formulas and name not in optional]:
        raise node.error(f"lacks {some_of(lacking)}")
    return tuple(formulas.items())


def _piece(node: Node, shapes: Shapes) -> Piece:
    parts = node.fields(("when", "tiling"), ("when", "tiling"))
    when = Expression(parts["when"])
    when.require_names(dict(shapes.sizes_at(shapes.start)))
    return Piece(when, _formulas(parts["tiling"], shapes))


def _rule(node: Node, loader: Loader, seed: int) -> Rule:
    given: Entries = {spelling_key(key): each for key, each in node.mapping().items()}
    entries = {key: each for key, each in given.items() if key not in _OWN_KEYS}
    shapes = Shapes(loader, node, entries, seed)
    loader.check_keys(entries, {loader.operator(node, entries)}, *_OWN_KEYS)
    if "pieces" not in given:
        raise node.error("'pieces' is missing")
    name = shapes.some_case.name
    pieces = [_piece(each, shapes) for each in given["pieces"].items("a list of pieces")]
    return Rule(name, given["sweep"].text() if "sweep" in given else name, shapes, pieces)


def rules_in(
    document: Node, folder: Path, chip: Chip | None, user_code: bool, seed: int = 0
) -> list[Rule]:
    """Raises InputError."""
    check_format(document, RULE_FORMAT, "rule")
    nodes = document.fields(("format", RULES_KEY), ("format",))[RULES_KEY]
    loader, rules = Loader(folder, chip, user_code, Problems()), []
    for node in nodes.items("a list of rules"):
        with loader.problems.collect():
            rules.append(_rule(node, loader, seed))
    loader.problems.raise_any()
    if not rules:
        raise nodes.error("the list is empty; make the rule again")
    return rules


def kept_entries(path: Path) -> list[Any]:
    """Of the rule that is about to be replaced. A file that is something else is refused."""
    if not os.path.isfile(path) or not path.stat().st_size:  # noqa: PTH113 (never raises)
        return []
    message = "is not a rule, so it is not replaced; delete it, or choose another name"
    try:
        document = read_document(path)
        entries = document.mapping()[RULES_KEY].items()
    except (InputError, KeyError):
        raise InputError(Problem(message, str(path))) from None
    check_format(document, RULE_FORMAT, "rule")
    return [each.plain() for each in entries if isinstance(each.value, dict)]


def dump_piece(piece: Piece, case: Case) -> dict[str, Any]:
    def dumped(name: str, formula: Any) -> Any:
        is_expression = isinstance(formula, Expression)
        return formula.dump() if is_expression else case.operator.knobs[name].dump(formula)

    knobs = {name: dumped(name, formula) for name, formula in piece.formulas or ()}
    return {"when": piece.when.text, "tiling": "stock" if piece.formulas is STOCK else knobs}


class _Line(dict[str, Any]):
    """A mapping that is written on one line."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_line(self, line: _Line) -> Any:
        return self.represent_mapping("tag:yaml.org,2002:map", line, flow_style=True)

    def represent_items(self, items: Any) -> Any:
        flat = not any(isinstance(each, dict) and "range" not in each for each in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=flat)


_Dumper.add_representer(_Line, _Dumper.represent_line)
_Dumper.add_representer(list, _Dumper.represent_items)
_Dumper.add_representer(tuple, _Dumper.represent_items)


def _laid_out(data: Any, depth: int = 0) -> Any:
    """Of an entry, what lies two mappings deep takes one line. So a piece takes two."""
    if isinstance(data, dict):
        inner = {key: _laid_out(each, depth + 1) for key, each in data.items()}
        return _Line(inner) if depth > 1 or "range" in data else inner
    return [_laid_out(each, depth) for each in data] if isinstance(data, list) else data


def write_rules(path: Path, entries: Sequence[Mapping[str, Any]], *, keeps_others: bool) -> None:
    """As YAML, or as JSON if the name ends so."""
    with locked(path):
        others = {each.get("name"): each for each in kept_entries(path)} if keeps_others else {}
        merged = others | {each["name"]: each for each in entries}
        document = {"format": RULE_FORMAT, RULES_KEY: list(map(_laid_out, merged.values()))}
        if path.suffix.lower() == ".json":
            write_whole(path, dump_for(path, document))
        else:
            options: Any = {"sort_keys": False, "allow_unicode": True, "width": 1 << 30}
            write_whole(path, _HEAD + yaml.dump(document, Dumper=_Dumper, **options))
