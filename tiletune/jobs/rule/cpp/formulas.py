"""All that a header computes for one rule, as terms: the call, the pieces and the other fields."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Any, NamedTuple

from tiletune.ground.findings import Refusal
from tiletune.jobs.check.domain import Point
from tiletune.jobs.rule.cpp.terms import (
    Inexpressible,
    Name,
    Term,
    op,
    parts,
    translated,
    truth,
    value,
)
from tiletune.jobs.rule.cpp.tracing import (
    Joiner,
    Traced,
    Way,
    known_ways,
    plain,
    span,
    term_of,
    tracing,
)
from tiletune.jobs.rule.file import Rule
from tiletune.jobs.rule.pieces import Formulas, knobs_at, tiling_from
from tiletune.jobs.tables.export import query
from tiletune.operator.expressions import Expression
from tiletune.operator.parts import SYSTEM_WORKSPACE_BYTES, TilingRule
from tiletune.operator.space import Tiling
from tiletune.ops.custom import Custom
from tiletune.ops.custom.keys import expressions_of
from tiletune.spec.case import Case

WORKSPACE = "workspace bytes"  # no field can be called so

Slot = tuple[str, int | None]  # a field, or an element of one
Given = Formulas  # the knobs that a piece gives, with None for each expression
Tests = tuple[tuple[Term, bool], ...]


def slots(values: Mapping[str, Any]) -> dict[Slot, Any]:
    found: dict[Slot, Any] = {}
    for name, each in values.items():
        is_list = type(each) in (list, tuple)  # a term is a tuple too
        found |= {(name, n): x for n, x in enumerate(each)} if is_list else {(name, None): each}
    return found


class Names:
    """C++ names for users' names, all different, as members of the struct `scope`."""

    def __init__(self, scope: str) -> None:
        self._scope = scope
        self.members: dict[str, str] = {}

    def __call__(self, name: str, index: int | None = None, *, is_real: bool = False) -> Name:
        if name not in self.members:
            member = query.identifier(name.rstrip("]"))
            while member in self.members.values():
                member += "_"
            self.members[name] = member
        element = "" if index is None else f"[{index}]"
        return Name(f"{self._scope}.{self.members[name]}{element}", is_real)


class _Trace(NamedTuple):
    """One shape's run: the tests on its way, and each result's formula and value."""

    point: Point
    tests: Tests
    terms: dict[Slot, Term]
    values: dict[Slot, Any]


class Rest(NamedTuple):
    """The fields that follow a piece's knobs. They hold where `guard` does; `lacking` have none."""

    terms: dict[Slot, Term]
    lacking: dict[str, str]
    guard: Term


def given_by(formulas: Formulas) -> Given:
    pairs = ((name, None if isinstance(x, Expression) else x) for name, x in formulas or ())
    return None if formulas is None else tuple(sorted(pairs))


class RuleFormulas:
    """Runs the operator's own code at each of the `points`, and holds each formula to that."""

    def __init__(
        self, rule: Rule, points: Mapping[int | None, Sequence[Point]], field: Names
    ) -> None:
        self.rule, self._shapes, self._field = rule, rule.shapes, field
        self.size = Names("s")
        self.sizes = [self.size(each.name) for each in rule.shapes.axes]
        self._is_whole = sum(map(len, points.values())) == rule.shapes.count
        self._joiner = Joiner(self.sizes, self._is_whole)
        spans = {
            x.text: (a.values[0], a.values[-1])
            for x, a in zip(self.sizes, rule.shapes.axes, strict=True)
        }
        self._is_open = cache(lambda test: len({*span(test, spans)}) > 1)
        self._interned: dict[Tests, Tests] = {}
        self._calls: list[_Trace] = []
        self._tilings: dict[Given, list[_Trace]] = {}
        for place, piece in enumerate(rule.pieces):
            traces = self._tilings.setdefault(given_by(piece.formulas), [])
            for point in points.get(place, ()):
                with suppress(Refusal):  # with --force
                    traces.append(self._trace(point, piece.formulas))

    @cached_property
    def points_by_call(self) -> dict[str, Point]:
        return {repr(each.values): each.point for each in self._calls}

    def _case(self, point: Point) -> Case:
        return self._shapes.case(tuple(map(Traced, point, self.sizes)))

    def _noted(self, point: Point, tests: dict[Term, bool], results: Mapping[str, Any]) -> _Trace:
        kept = tuple(each for each in tests.items() if self._is_open(each[0]))
        found = slots(results)
        terms, values = ({k: f(v) for k, v in found.items()} for f in (term_of, plain))
        return _Trace(point, self._interned.setdefault(kept, kept), terms, values)

    def _trace(self, point: Point, formulas: Formulas) -> _Trace:
        with tracing() as tests:
            case = self._case(point)
            self._calls.append(self._noted(point, tests, query.asked(case)))
            knobs = knobs_at(formulas, self._shapes.sizes_at(point), case.tiling)
            named = knobs and {
                name: Traced(each, self._field(name)) if type(each) is int else each
                for name, each in knobs.items()
            }
            return self._noted(point, tests, self._results(case, named))

    @staticmethod
    def _results(case: Case, knobs: Tiling | None) -> Tiling:
        operator = case.operator
        if operator.remakes_fields:  # the host does, from the knobs
            told = (operator.stock() or {} if knobs is None else knobs) | case.tiling
            return {name: told[name] for name in (*operator.knobs, *case.tiling)}
        tiling = tiling_from(case, knobs)
        asked_bytes = operator.workspace_bytes(tiling), TilingRule.workspace_bytes(operator, tiling)
        return {"tilingKey": 0, **tiling, WORKSPACE: max(asked_bytes)}

    def condition(self, when: Expression) -> Term:
        return truth(translated(when, self.size))

    def knobs(self, formulas: Formulas) -> dict[Slot, Term]:
        held, sizes = self._shapes.some_case.tiling, self.size.members

        def lookup(name: str) -> Term:
            return self.size(name) if name in sizes else held.get(name, self._field(name))

        pairs = formulas or ()
        return slots(
            {k: translated(v, lookup) if isinstance(v, Expression) else v for k, v in pairs}
        )

    def _custom(self) -> Custom | None:
        """Its formulas are written down already, so they need not be read off its runs."""
        if not isinstance(self._shapes.some_case.operator, Custom) or not self._calls:
            return None
        operator = self._case(self._calls[0].point).operator
        return operator if isinstance(operator, Custom) else None

    @staticmethod
    def _vars(operator: Custom) -> dict[str, Term]:
        terms: dict[str, Term] = {**operator.constants}
        for name, expression in operator.variables.items():
            terms[name] = translated(expression, terms.__getitem__)
        return terms

    def _written(self, operator: Custom, given: Given, needed: Iterable[Slot]) -> dict[Slot, Term]:
        constants, held = self._vars(operator), self._shapes.some_case.tiling
        formulas = operator.rule.formulas(is_stock=given is None)
        reals = {name for name, kind in operator.fields.items() if getattr(kind, "is_real", False)}

        def lookup(name: str) -> Term:
            return (
                constants[name] if name in constants else self._field(name, is_real=name in reals)
            )

        defaults = {name: constants.get(name, int(name == "blockDim")) for name in operator.fields}
        fields: dict[str, Any] = {k: v for k, v in defaults.items() if k not in formulas} | held
        for name, formula in formulas.items():
            if name not in held:
                each = [translated(x, lookup, real=name in reals) for x in expressions_of(formula)]
                fields[name] = each if isinstance(formula, list) else each[0]
        own = translated(operator.own_workspace, lookup) if operator.own_workspace else 0
        fields[WORKSPACE] = op("?", truth(own), op("+", SYSTEM_WORKSPACE_BYTES, own), 0)
        wanted = {*needed}
        return {k: v for k, v in slots(fields).items() if k in wanted}

    def _joined(self, traces: Sequence[_Trace], slot: Slot) -> Term:
        """Where a formula cannot be read off, its values may still be few."""
        ways = [Way(x.point, x.tests, x.terms.get(slot, 0)) for x in traces]
        try:
            return self._joiner.joined(ways)
        except Inexpressible:
            return self._joiner.by_size([Way(x.point, (), x.values.get(slot, 0)) for x in traces])

    def _hold(self, term: Term, slot: Slot, traces: Sequence[_Trace]) -> None:
        """Raises Inexpressible unless the term gives what Python gave, at every shape."""
        fields = [x for x in parts(term) if isinstance(x, Name) and x not in self.sizes]
        used = {
            self._field(*each).text: each
            for each in traces[0].values
            if any(self._field(*each).text == x.text for x in fields)
        }
        for trace in traces:
            values = {x.text: size for x, size in zip(self.sizes, trace.point, strict=True)}
            values |= {text: trace.values[each] for text, each in used.items()}
            with suppress(ZeroDivisionError):
                ours, theirs = value(term, values), trace.values.get(slot, 0)
                if (
                    int(ours) if isinstance(ours, float) and isinstance(theirs, int) else ours
                ) == theirs:
                    continue
            raise Inexpressible(
                f"no formula gives its value at {self._shapes.spelled(trace.point)}"
            )

    def _terms(
        self, traces: Sequence[_Trace], written: dict[Slot, Term], wanted: Iterable[Slot]
    ) -> Iterator[tuple[Slot, Term | Inexpressible]]:
        """The `written` ones first, in their order."""
        given_up: set[str] = set()
        for slot in sorted(wanted, key=lambda x: [*written, x].index(x)):
            try:
                if slot[0] not in given_up:
                    term = written[slot] if slot in written else self._joined(traces, slot)
                    self._hold(term, slot, traces)
                    yield slot, term
            except Inexpressible as reason:
                given_up.add(slot[0])
                yield slot, reason

    def call(self) -> dict[Slot, Term]:
        """What each member of the query has to be. Raises Inexpressible."""
        wanted = dict.fromkeys(slot for each in self._calls for slot in each.terms)
        custom = self._custom()
        written = slots(self._vars(custom)) if custom else {}
        terms = {}
        for slot, term in self._terms(self._calls, written, wanted):
            if isinstance(term, Inexpressible):
                raise Inexpressible(f"the query's {slot[0]} cannot be checked: {term}")
            terms[slot] = term
        return terms

    def rest(self, given: Given, names: Iterable[str]) -> Rest:
        """Of the fields with these `names`."""
        traces, names = self._tilings[given], {*names} - dict(given or ()).keys()
        wanted = [
            x for x in dict.fromkeys(s for each in traces for s in each.terms) if x[0] in names
        ]
        custom = self._custom()
        rest = Rest({}, {}, bool(traces))
        written = self._written(custom, given, wanted) if custom else {}
        for slot, term in self._terms(traces, written, wanted):
            if isinstance(term, Inexpressible):
                rest.lacking[slot[0]] = str(term)
            else:
                rest.terms[slot] = term
        if self._is_whole or custom or self._shapes.some_case.operator.remakes_fields:
            return rest
        try:
            return rest._replace(guard=known_ways(list(dict.fromkeys(x.tests for x in traces))))
        except Inexpressible as reason:
            return Rest({}, {name: str(reason) for name, _ in wanted}, True)

    def examples(self) -> Iterator[Mapping[Slot, Any]]:
        """Values of the fields, from which their types and lengths follow."""
        return (trace.values for each in self._tilings.values() for trace in each[:1] + each[-1:])
