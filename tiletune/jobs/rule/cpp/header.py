"""A self-contained C++ header that computes rules' tilings."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from tiletune.ground.errors import InputError
from tiletune.jobs.check.domain import Point
from tiletune.jobs.rule.cpp.formulas import WORKSPACE, Names, Rest, RuleFormulas, Slot, given_by
from tiletune.jobs.rule.cpp.spelling import helpers_of, spelled
from tiletune.jobs.rule.cpp.terms import (
    Inexpressible,
    Name,
    Op,
    Term,
    is_constant,
    is_real,
    op,
)
from tiletune.jobs.rule.file import Rule
from tiletune.jobs.rule.pieces import STOCK
from tiletune.jobs.tables.export import query
from tiletune.jobs.tables.export.header import namespace_of, rendered
from tiletune.operator.structs import Field, Struct

Checked = Mapping[int | None, Sequence[Point]]  # a rule's shapes, by piece

_HEAD = {"tilingKey": "uint64_t", "blockDim": "uint32_t", WORKSPACE: "uint64_t"}
_REAL_TYPES = {"float32": "float", "float64": "double"}


def _member(slot: Slot) -> Name:
    return Name(f"query.{query.identifier(slot[0])}{'' if slot[1] is None else f'[{slot[1]}]'}")


def _solved(size: Name, term: Term, known: Term) -> Term | None:
    """The size, if the term is `known` and has only constants added to it or multiplied by it."""
    match term:
        case _ if term == size:
            return known
        case Op("+" | "*" as symbol, (int(number), x) | (x, int(number))) if number:
            return _solved(size, x, op("-" if symbol == "+" else "Div", known, number))
        case Op("-", (x, int(number))):
            return _solved(size, x, op("+", known, number))
    return None


def _tamed(member: Name) -> Term:
    """So that solving for a size cannot overflow, whatever is asked."""
    return op("Max", op("Min", member, 1 << 62), -(1 << 62))


def _sizes(formulas: RuleFormulas, call: Mapping[Slot, Term]) -> Iterator[dict[str, Any]]:
    """How each size is read from the query, and what puts it outside the domain."""
    for size, axis in zip(formulas.sizes, formulas.rule.shapes.axes, strict=True):
        ways = [_solved(size, term, _member(slot)) for slot, term in call.items() if term == size]
        ways += [_solved(size, term, _tamed(_member(slot))) for slot, term in call.items()]
        if (term := next(filter(None, ways), None)) is None:
            raise Inexpressible(f"a host could not tell {axis.name} from the shapes of a call")
        first, last, step = axis.values[0], axis.values[-1], axis.values.step
        outside = [op("<", size, first), op(">", size, last)]
        outside += [op("!=", op("Mod", size, step), first % step)] * (step > 1)
        yield {"name": size.text, "term": term, "outside": outside}


def _differences(
    parameters: Sequence[query.Parameter], call: Mapping[Slot, Term]
) -> tuple[list[str], list[Term]]:
    """What tells another call: first the lists' lengths, and then the values."""
    lengths, values = [], []
    for name, c_type, _ in parameters:
        member, own = _member((name, None)), [x for (key, _), x in call.items() if key == name]
        if c_type == query.LIST:
            own = [each for each in own if each is not None]
            lengths.append(f"{member.text}.size() != {len(own)}")
            values += [op("!=", _member((name, n)), each) for n, each in enumerate(own)]
        elif own and not is_constant(own[0]):
            real = Name(f"static_cast<float>({spelled(own[0])})")
            values.append(op("!=", member, real if c_type == query.FLOAT else own[0]))
        else:
            literal = query.literal(query.converted(own[0] if own else None, c_type))
            values.append(op("!=", member, Name(literal)))
    return lengths, values


def _require_apart(rules: Sequence[RuleFormulas]) -> None:
    """Two may share shapes, and the first then counts. But they must be for the same cases."""
    for earlier, later in combinations(rules, 2):
        for asked in list(later.points_by_call.keys() & earlier.points_by_call.keys())[:1]:
            case = later.rule.shapes.case_at(later.points_by_call[asked])
            if earlier.rule.shapes.point_of(case) is None:
                alike = "they have the same shapes, dtype and core count; choose one with --case"
                raise _error(later.rule, f"a host cannot tell it from {earlier.rule.name}: {alike}")


class _Operator:
    """The rules of one kernel. They share a `Query`, a `Tiling` and a `Lookup`."""

    def __init__(self, rules: Mapping[Rule, Checked]) -> None:
        self._field, self._helpers = Names("f"), set[str]()
        self._cases = [each.shapes.some_case for each in rules]
        self._all = [RuleFormulas(rule, points, self._field) for rule, points in rules.items()]
        _require_apart(self._all)
        operators = [each.operator for each in self._cases]
        self._has_bytes = all(each.struct and not each.remakes_fields for each in operators)
        self._examples: dict[str, dict[int | None, Any]] = {}
        for values in (each for formulas in self._all for each in formulas.examples()):
            for (name, index), example in values.items():
                self._examples.setdefault(name, {})[index] = example
        self._has_only_knobs = all(x.checked_code != "source" and not x.struct for x in operators)
        if self._has_only_knobs:
            wanted = {*_HEAD, *(name for each in operators for name in each.knobs)}
            self._examples = {k: v for k, v in self._examples.items() if k in wanted and None in v}
        self._rests = {each: self._rests_of(each) for each in self._all}
        self._left_out = {
            name
            for rests in self._rests.values()
            for given, rest in rests.items()
            for name in rest.lacking
            if given is not None or len(rests) == 1
        }

    def _rests_of(self, formulas: RuleFormulas) -> dict[Any, Rest]:
        rule, operator = formulas.rule, formulas.rule.shapes.some_case.operator
        names = {*self._examples}
        if operator.checked_code != "source" and operator.struct:
            names = {*_HEAD, *(each.name for each in operator.struct.fields)}
        kinds = dict.fromkeys(given_by(each.formulas) for each in rule.pieces)
        rests = {given: formulas.rest(given, names) for given in kinds}
        for name, reason in (x for each in rests.values() for x in each.lacking.items()):
            if self._has_bytes or operator.checked_code == "source":
                raise _error(rule, f"{name} cannot be written in C++: {reason}")
        return rests

    def _c_type(self, name: str) -> str:
        kinds = {type(each) for each in self._examples[name].values()}
        return "const char*" if str in kinds else "double" if float in kinds else "int64_t"

    def _declared(self, name: str, member: str, c_type: str) -> str:
        indices = self._examples[name]
        return f"{c_type} {member}{'' if None in indices else f'[{len(indices)}]'}"

    def _spelled(self, term: Term) -> str:
        self._helpers |= helpers_of(term)
        return spelled(term)

    def _assignments(self, terms: Mapping[Slot, Term]) -> list[str]:
        """Every field starts as 0."""
        lines = []
        for (name, index), term in terms.items():
            if name not in self._left_out and name in self._examples and term != 0:
                is_cut = is_real(term) and self._c_type(name) == "int64_t"
                text = self._spelled(term)
                text = f"static_cast<int64_t>({text})" if is_cut else text
                lines.append(f"{self._field(name, index).text} = {text};")
        return lines

    def _stores(
        self, rule: Rule, struct: Struct, terms: Sequence[Mapping[Slot, Term]]
    ) -> Iterator[str]:
        """The statements that fill the struct's bytes."""
        for field in struct.fields:
            for index in list(self._examples.get(field.name, ()))[: field.length or 1]:
                own = {each.get((field.name, index), 0) for each in terms}
                if own != {0}:
                    c_type, text = self._stored(rule, field, index, own)
                    offset_bytes = field.offset_bytes + (index or 0) * field.dtype.size
                    yield f"Put<{c_type}>(t.data + {offset_bytes}, {text});"

    def _stored(
        self, rule: Rule, field: Field, index: int | None, own: set[Term]
    ) -> tuple[str, str]:
        text, dtype = self._field(field.name, index).text, field.dtype
        if field.words:
            self._helpers.add("Word")
            text = f"Word({text}, {query.literal(field.words)})"
        if not dtype.is_float or dtype.name in _REAL_TYPES:
            return _REAL_TYPES.get(dtype.name, f"uint{8 * dtype.size}_t"), text
        if not all(map(is_constant, own := own - {Name(text)})) or len(own) != 1:
            raise _error(rule, f"{field.name} is a {dtype} that varies; make it a float")
        scalar = Field(field.name, dtype, 0)
        content = Struct("", (scalar,), dtype.size).pack({field.name: own.pop()})
        return "uint16_t", f"0x{content[::-1].hex()}"

    def _rule(
        self, formulas: RuleFormulas, parameters: Sequence[query.Parameter]
    ) -> dict[str, Any]:
        rule, rests = formulas.rule, self._rests[formulas]
        case = rule.shapes.some_case
        try:
            call = formulas.call()
            sizes = list(_sizes(formulas, call))
        except Inexpressible as reason:
            raise _error(rule, str(reason)) from None
        lengths, differences = _differences(parameters, call)
        read = {op("!=", each["term"], Name(each["name"])) for each in sizes}
        knobs = [formulas.knobs(each.formulas) for each in rule.pieces]
        every = [*knobs, *(each.terms for each in rests.values())]
        struct = case.operator.struct if self._has_bytes else None
        # A field that a piece gives is 0 in `rests`, and the other way round.
        stated = [{k: v for k, v in each.items() if v != 0} for each in every]
        terms = [{k: v for each in stated for k, v in each.items()} | own for own in stated]
        variants = {given: number for number, given in enumerate(rests, 1)}
        return {
            "name": rule.name,
            "has_variants": len(rests.keys() - {None}) > 1,
            "members": list(formulas.size.members.values()),
            "lengths": [f"query.ubBytes < {case.chip.ub_reported_bytes}U", *lengths],
            "sizes": [(each["name"], self._spelled(each["term"])) for each in sizes],
            "outside": [self._spelled(x) for each in sizes for x in each["outside"]],
            "differences": [self._spelled(each) for each in differences if each not in read],
            "pieces": [
                {
                    "when": self._spelled(formulas.condition(piece.when)),
                    "knobs": self._assignments(own),
                    "is_stock": piece.formulas is STOCK,
                    "variant": variants[given_by(piece.formulas)],
                }
                for piece, own in zip(rule.pieces, knobs, strict=True)
            ],
            "rests": [
                {
                    "is_stock": given is None,
                    "variant": variants[given],
                    "unknown": rest.guard is not True and self._spelled(op("!", rest.guard)),
                    "fields": self._assignments(rest.terms),
                    "lacking": sorted(rest.lacking.keys() - self._left_out),
                }
                for given, rest in rests.items()
            ],
            "data_bytes": struct.size_bytes if struct else 0,
            "stores": list(self._stores(rule, struct, terms)) if struct else [],
        }

    def described(self, name: str) -> dict[str, Any]:
        """For the template."""
        parameters = query.parameters(self._cases, [query.asked(each) for each in self._cases])
        rules = [self._rule(each, parameters) for each in self._all if each.rule.pieces]
        kept = [each for each in self._examples if each not in self._left_out]
        built_with = self._cases[0].operator.built_with
        named = [x for x in kept if x not in _HEAD and (x in built_with or not self._has_bytes)]
        types = {x: _HEAD[x] for x in _HEAD if x in kept}
        types |= {x: self._c_type(x).replace("double", "float") for x in named}
        members = {x: "workspaceBytes" if x == WORKSPACE else query.identifier(x) for x in types}
        return {
            "name": name,
            "parameters": parameters,
            "has_bytes": self._has_bytes,
            "data_bytes": max((each["data_bytes"] for each in rules), default=0),
            "is_for_host": self._cases[0].operator.remakes_fields,
            "has_only_knobs": self._has_only_knobs,
            "fields": [self._declared(x, members[x], c_type) for x, c_type in types.items()],
            "variables": [
                self._declared(x, self._field(x).text[2:], self._c_type(x)) for x in kept
            ],
            "copies": [
                (members[x] + element, c_type, self._field(x).text + element)
                for x, c_type in types.items()
                for element in ("" if n is None else f"[{n}]" for n in self._examples[x])
            ],
            "rules": rules,
            "helpers": sorted(self._helpers),
        }


def _error(rule: Rule, message: str) -> InputError:
    return rule.shapes.node.error(f"rule {rule.name}: {message}")


def rule_header(
    rules: Mapping[Rule, Checked], namespace: str, not_dispatched: Sequence[str]
) -> str:
    """Each operator gets a namespace of its own inside `namespace`. Raises InputError."""
    groups: dict[str, dict[Rule, Checked]] = {}
    for rule, points in rules.items():
        groups.setdefault(namespace_of(rule.shapes.some_case), {})[rule] = points
    operators = [_Operator(group).described(name) for name, group in groups.items()]
    return rendered(Path(__file__).with_name("rule.h.jinja"), namespace, operators, not_dispatched)
