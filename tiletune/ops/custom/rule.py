"""The tiling rule of `op: custom`: the spec's `space`, `stock`, `derive` and `workspace_bytes`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from tiletune.ground.dtypes import uint8
from tiletune.ground.errors import InputError, Problem, Problems, some_of, suggest
from tiletune.ground.findings import Code, Refusal
from tiletune.operator.expressions import Expression, Undefined
from tiletune.operator.parts import TilingRule
from tiletune.operator.space import Chooser, Tiling
from tiletune.operator.structs import Field, Struct
from tiletune.ops.custom.keys import Choices, Formula, expressions_of
from tiletune.ops.custom.values import MAX_TENSOR_BYTES
from tiletune.program.builder import check_block_dim
from tiletune.program.memory import Tensor
from tiletune.text.kinds import SIGNED, Flag, Kind, Number, listed
from tiletune.text.tree import Node

MAX_CHOICES = 1_000_000

_LAUNCH = {"tilingKey": 0, "blockDim": 1}


class FieldValue(Kind[Any]):
    """The kind of a struct field's values. A field that is in no struct takes whole numbers."""

    def __init__(self, field: Field | None) -> None:
        self.is_real = bool(field and field.dtype.is_float)
        self.is_array = bool(field and field.length)

    def _scalar(self, node: Node) -> Any:
        if node.text().lower() in ("true", "false"):
            return int(Flag().parse(node))
        return (Number() if self.is_real else SIGNED).parse(node)

    def parse(self, node: Node) -> Any:
        return tuple(map(self._scalar, listed(node))) if self.is_array else self._scalar(node)

    def dump(self, value: Any) -> Any:
        return list(value) if self.is_array else value

    def schema(self) -> dict[str, Any]:
        return {"type": "array" if self.is_array else "number"}


def _names_in(formula: Formula) -> list[str]:
    return sorted({name for each in expressions_of(formula) for name in each.names})


class SpecRule(TilingRule):
    """A tiling rule made of expressions. Raises InputError where one has an unknown name."""

    def __init__(
        self,
        struct: Struct | None,
        constants: Mapping[str, Any],
        space: Mapping[str, Choices],
        formulas: Mapping[str, Formula],
        workspace_bytes: Expression | None,
        more: Iterable[str] | None = None,
        stock: Mapping[str, Expression] | None = None,
    ) -> None:
        """With `more` fields, a host makes a tiling first, and `space` may name its fields."""
        self._workspace_bytes = workspace_bytes
        self._constants, self._space, self._formulas = constants, space, formulas
        members = {each.name: each for each in struct.fields} if struct else {}
        names = [*(more or ()), *_LAUNCH, *members, *space, *formulas]
        self._kinds = {name: FieldValue(members.get(name)) for name in names}
        self.fields, self.listed_knobs = dict(self._kinds), space.keys()
        self.knobs = {name: self.fields[name] for name in space}
        self.derived = {name: kind for name, kind in self.fields.items() if name not in space}
        ruled = {**space, **formulas, **constants}
        self._ruleless = [name for name in self._kinds if name not in ruled]
        self._unset = [name for name in members if name not in ruled]
        problems = Problems()
        known = {**constants, **dict.fromkeys([*more, *_LAUNCH, *members] if more else ())}
        for name, choices in space.items():
            with problems.collect():
                self._check(name, choices.items, known, is_array=False)
            known[name] = None
        for name, formula in formulas.items():
            with problems.collect():
                if name in space:
                    raise expressions_of(formula)[0].node.error("is in space too; keep one")
                known = {**constants, **self._kinds}
                self._check(
                    name, expressions_of(formula), known, is_array=isinstance(formula, list)
                )
        problems.raise_any()
        self._order = self._in_order(formulas)
        self._stock = stock
        if stock:
            self._check_stock(stock)
            self._stock_order = self._in_order({**formulas, **stock})
        if workspace_bytes:
            workspace_bytes.require_names({**constants, **self._kinds})

    def _check(
        self, name: str, expressions: list[Expression], known: dict[str, Any], *, is_array: bool
    ) -> None:
        for each in expressions:
            each.require_names(known)
            if is_array != self._kinds[name].is_array:
                raise each.node.error(f"the field is {'not ' * is_array}an array in the struct")

    def _check_stock(self, stock: Mapping[str, Expression]) -> None:
        for name, each in stock.items():
            if name not in self._kinds:
                raise each.node.error(f"the tiling has no such field; {suggest(name, self._kinds)}")
            self._check(name, [each], {**self._constants, **self._kinds}, is_array=False)
        if lacking := [name for name in self._space if name not in stock]:
            message = f"stock needs an expression for each knob, and lacks {some_of(lacking)}"
            node = next(iter(stock.values())).node
            raise InputError(Problem(message, node.file, node.line))

    def _in_order(self, formulas: Mapping[str, Formula]) -> list[str]:
        needs = {name: _names_in(formula) for name, formula in formulas.items()}
        graph = {
            name: [n for n in used if n not in self._constants] for name, used in needs.items()
        }
        try:
            return [name for name in TopologicalSorter(graph).static_order() if name in needs]
        except CycleError as error:
            cycle = error.args[1]
            node = expressions_of(formulas[cycle[0]])[0].node
            raise node.error(f"is derived from itself: {' <- '.join(cycle[::-1])}") from None

    def _value(self, name: str, expression: Expression, tiling: Tiling) -> Any:
        lookup = {**tiling, **self._constants}.__getitem__
        try:
            if self._kinds[name].is_real:
                return float(expression.value(lookup, real=True))
            return expression.whole(lookup)
        except Undefined as undefined:
            raise type(undefined)(f"{name}: {undefined}") from None

    def _default(self, name: str) -> Any:
        """The value of a field that nothing sets: the var of its name, or else 0."""
        kind, value = self._kinds[name], self._constants.get(name, _LAUNCH.get(name, 0))
        return () if kind.is_array else float(value) if kind.is_real else int(value)

    def derive(self, knobs: Tiling) -> Tiling:
        try:
            return self._all_fields(knobs)
        except Undefined as undefined:
            check_block_dim(knobs.get("blockDim", 1))  # the likelier cause
            raise Refusal(undefined.code, f"derive has no value for {undefined}") from None

    def stock(self) -> Tiling | None:
        return self._stock_with({}) if self._stock else None

    def restock(self, knobs: Tiling, given: Tiling) -> Tiling:
        return self._stock_with(given) if knobs else knobs

    def _stock_with(self, given: Tiling) -> Tiling:
        try:
            tiling = self._all_fields(given, is_stock=True)
        except Undefined as undefined:
            raise Refusal(undefined.code, f"stock has no value for {undefined}") from None
        return {name: tiling[name] for name in self._stock or ()}

    def formulas(self, *, is_stock: bool) -> dict[str, Formula]:
        """The fields that expressions give, each after those that it names."""
        if is_stock and self._stock:
            formulas = {**self._formulas, **self._stock}
            return {name: formulas[name] for name in self._stock_order}
        return {name: self._formulas[name] for name in self._order}

    def _all_fields(self, given: Tiling, *, is_stock: bool = False) -> Tiling:
        """The `given` fields and all that follow from them. Raises Undefined."""
        tiling = {name: self._default(name) for name in self._kinds} | given
        for name, formula in self.formulas(is_stock=is_stock).items():
            if name not in given:
                values = [self._value(name, each, tiling) for each in expressions_of(formula)]
                tiling[name] = tuple(values) if isinstance(formula, list) else values[0]
        return tiling

    def choices(self, name: str, knobs: Tiling) -> Sequence[Any]:
        choices = self._space[name]
        values = [self._value(name, each, knobs) for each in choices.items]
        if not choices.is_range:
            return sorted(set(values))
        first, last, step = map(int, [*values, 1][:3])
        if step < 1 or (last - first) // step >= MAX_CHOICES:
            fault = "has a step below 1" if step < 1 else f"has over {MAX_CHOICES:,} values"
            raise choices.items[0].node.error(f"the range of {name} {fault}; give a larger step")
        return range(first, last + 1, step)

    def note_reached(self, reached: Iterable[str]) -> None:
        """Takes the fields that the kernel gets. A knob that leads to none of them is `idle`."""
        live = [*reached, *(self._workspace_bytes.names if self._workspace_bytes else ())]
        for name in live:
            formula = self._space[name].items if name in self._space else self._formulas.get(name)
            named = _names_in(formula or [])
            live += [each for each in named if each not in live and each not in self._constants]
        self.idle = [name for name in self._space if name not in live]

    def space(self, choose: Chooser) -> None:
        try:
            for name in self._space:
                values = self.choices(name, choose.knobs)
                choose(name, values[:1] if name in self.idle else values)
            self._all_fields({**choose.given, **choose.knobs})
        except Undefined as undefined:
            choose.require(False, str(undefined))

    def ruleless_fields(self) -> Sequence[str]:
        return self._ruleless

    def workspace(self, tiling: Tiling) -> Tensor:
        lookup, expression = {**tiling, **self._constants}.__getitem__, self._workspace_bytes
        try:
            size_bytes = expression.whole(lookup) if expression else 0
        except Undefined as undefined:
            raise Refusal(Code.INVALID_CASE, f"workspace_bytes: {undefined}") from None
        if not 0 <= size_bytes <= MAX_TENSOR_BYTES:
            raise Refusal(Code.INVALID_CASE, f"workspace_bytes is {size_bytes}")
        return Tensor("workspace", uint8, (size_bytes,), "workspace")

    def notes(self, tiling: Tiling) -> Iterator[str]:
        if zeroed := [name for name in self._unset if not tiling[name]]:
            yield f"not in space or derive, and 0: {some_of(zeroed)}"
