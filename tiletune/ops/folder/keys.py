"""The keys `inputs`, `outputs` and `attrs`, which go by the names of an operator's OpDef."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tiletune.ascendc.framework.definition import Attribute
from tiletune.ascendc.framework.enums import format_numbers
from tiletune.ground.errors import InputError, suggest
from tiletune.operator.expressions import Expression, Number
from tiletune.ops.custom.arguments import Argument, ArgumentList
from tiletune.ops.custom.keys import InFolder, Named, one_or_more, parse_each
from tiletune.ops.custom.values import constant
from tiletune.text import kinds
from tiletune.text.tree import Node

_SHARED_KEYS = ("dtype", "format", "shape", "shapes", "absent")
_INPUT_KEYS = (*_SHARED_KEYS, "values", "inout", "tolerance")
_OUTPUT_KEYS = (*_SHARED_KEYS, "same_as", "tolerance")


@dataclass(frozen=True)
class Given:
    """What a spec says of an input or an output. The OpDef and the host supply the rest."""

    argument: Argument
    format: str | None = None


def _format(node: Node) -> str:
    names = {name.upper(): name for name in format_numbers()}
    text = node.text("a format, such as ND").upper().rpartition(":")[2].removeprefix("FORMAT_")
    if text not in names:
        raise node.error(f"unknown format {text[:60]!r}; {suggest(text, names)}")
    return names[text]


class Operands(InFolder[Mapping[str, Given]]):
    """The inputs, or the outputs, by name. A bare list is a shape."""

    json_types = ("object",)

    def __init__(self, *, are_outputs: bool) -> None:
        self._are_outputs = are_outputs

    def _given(self, name: str, node: Node, folder: Path) -> Given:
        if not isinstance(node.value, dict):
            node = node.holding(
                {"absent": node.holding("true")} if node.value is None else {"shape": node}
            )
        parts = node.fields(_OUTPUT_KEYS if self._are_outputs else _INPUT_KEYS)
        if not (self._are_outputs or parts.keys() & {"shape", "shapes", "absent"}):
            raise node.error("'shape' is missing")
        format_ = _format(parts.pop("format")) if "format" in parts else None
        parts |= {"name": node.holding(name), "output": node.holding(str(self._are_outputs))}
        return Given(Argument.parse(node.holding(parts), folder, is_partial=True), format_)

    def parse_in(self, node: Node, folder: Path) -> Mapping[str, Given]:
        nodes = [Node(x.value, x.file, x.line, name) for name, x in node.mapping().items()]
        return dict(parse_each(nodes, lambda each: (each.key, self._given(each.key, each, folder))))

    def dump_in(self, value: Mapping[str, Given], folder: Path | None) -> Any:
        return {
            name: {
                k: v for k, v in each.argument.dump(folder).items() if k not in ("name", "output")
            }
            | ({"format": each.format} if each.format else {})
            for name, each in value.items()
        }

    def fingerprint(self, value: Mapping[str, Given]) -> str:
        return ArgumentList().fingerprint([each.argument for each in value.values()])


def _as_written(node: Node) -> Any:
    """Only the OpDef tells an attribute's type, so text stays text unless it reads back alike."""
    if isinstance(node.value, list):
        return list(map(_as_written, node.value))
    if node.value in ("true", "false"):
        return node.value == "true"
    with suppress(InputError):
        return Expression(node).dump()
    return node.plain()


ATTRS = Named(lambda node: node, _as_written)


def attribute_value(attribute: Attribute, node: Node, constants: dict[str, Number]) -> Any:
    """A number may be an expression of vars. Raises InputError."""
    if attribute.depth:
        inner = attribute._replace(type=attribute.type.removeprefix("List"))
        return [attribute_value(inner, each, constants) for each in one_or_more(node)]
    if attribute.type == "String":
        return "" if node.value is None else node.text()
    if attribute.type == "Bool":
        is_var = node.text("true or false") in constants
        return bool(constants[node.text()]) if is_var else kinds.Flag().parse(node)
    if attribute.type == "Float":
        if (text := node.text("a number").lower().replace(".", "")).lstrip("+-") in ("inf", "nan"):
            return float(text)
        with suppress(InputError):
            return kinds.Number().parse(node)
        expression = Expression(node)
        return float(constant(expression, {k: float(v) for k, v in constants.items()}))
    value = constant(Expression(node), constants, whole=True)
    if not -(1 << 63) <= value < 1 << 63:
        raise node.error(f"{value} does not fit an attribute's int64")
    return value
