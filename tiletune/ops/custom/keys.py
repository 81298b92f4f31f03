"""The kinds of the keys that describe an Ascend C kernel."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from tiletune.comparison.tolerance import Tolerance
from tiletune.ground.errors import Problems, suggest
from tiletune.operator.expressions import Expression
from tiletune.operator.user_code import UserPath, load_module
from tiletune.text.kinds import Kind, Number
from tiletune.text.tree import Node

T = TypeVar("T")


class InFolder(Kind[T]):
    """A kind that names files. `json_types` are what its schema allows."""

    json_types: tuple[str, ...] = ("string",)

    def parse(self, node: Node) -> T:
        return self.parse_in(node, Path())

    def dump(self, value: T) -> Any:
        return self.dump_in(value, None)

    def schema(self) -> dict[str, Any]:
        return {"type": list(self.json_types)}


def one_or_more(node: Node) -> list[Node]:
    return node.value if isinstance(node.value, list) else [node]


def parse_each(nodes: Sequence[Node], parse: Callable[[Node], T]) -> list[T]:
    problems, values = Problems(), []
    for node in nodes:
        with problems.collect():
            values.append(parse(node))
    problems.raise_any()
    return values


class File(InFolder[UserPath]):
    """The path of a file."""

    def parse_in(self, node: Node, folder: Path) -> UserPath:
        return UserPath.parse(node, node.text("a file"), folder)

    def dump_in(self, value: UserPath, folder: Path | None) -> Any:
        return value.seen_from(folder)


class Folders(InFolder[Sequence[UserPath]]):
    """The paths of one or more folders."""

    json_types = ("array", "string")

    def parse_in(self, node: Node, folder: Path) -> Sequence[UserPath]:
        return parse_each(
            one_or_more(node),
            lambda each: UserPath.parse(each, each.text("a folder"), folder, is_folder=True),
        )

    def dump_in(self, value: Sequence[UserPath], folder: Path | None) -> Any:
        return [each.seen_from(folder) for each in value]


class Entry(Kind[str]):
    """The name of a C++ function, with any template arguments."""

    def parse(self, node: Node) -> str:
        text = node.text("a function's name").strip()
        if not re.fullmatch(r"[A-Za-z_][\w:]*( *<[\w:<>,+\- ]*>)?", text, re.ASCII):
            raise node.error(f"{text[:60]!r} is not a name such as add_custom or add_v2<0>")
        return text

    def schema(self) -> dict[str, Any]:
        return {"type": "string"}


class Header(NamedTuple):
    """The file that declares the tiling struct, and the struct's name if the spec gives it."""

    file: UserPath
    name: str | None


class StructSource(InFolder[Header]):
    """A `Header`, written as a file or as `{file, name}`."""

    json_types = ("object", "string")

    def parse_in(self, node: Node, folder: Path) -> Header:
        parts = (
            {"file": node}
            if isinstance(node.value, str)
            else node.fields(("file", "name"), ["file"])
        )
        name = parts["name"].text("a struct's name") if "name" in parts else None
        return Header(File().parse_in(parts["file"], folder), name)

    def dump_in(self, value: Header, folder: Path | None) -> Any:
        return {"file": value.file.seen_from(folder)} | ({"name": value.name} if value.name else {})


class Named(Kind[Mapping[str, T]]):
    """A mapping from names to values that `read` and `write` know."""

    def __init__(
        self, read: Callable[[Node], T], write: Callable[[T], Any], name: str = r"[A-Za-z_]\w*"
    ) -> None:
        self._read, self._write, self._name = read, write, name

    def _entry(self, node: Node) -> tuple[str, T]:
        if not re.fullmatch(self._name, node.key, re.ASCII):
            raise node.error("is not a name; use letters, digits and _")
        return node.key, self._read(node)

    def parse(self, node: Node) -> Mapping[str, T]:
        entries = [
            Node(each.value, each.file, each.line, key) for key, each in node.mapping().items()
        ]
        return dict(parse_each(entries, self._entry))

    def dump(self, value: Mapping[str, T]) -> Any:
        return {name: self._write(each) for name, each in value.items()}

    def schema(self) -> dict[str, Any]:
        return {"type": "object"}


def _define(node: Node) -> str:
    text = "1" if node.value is None else node.text("the macro's text")
    if not text.isprintable():
        raise node.error("a macro's text must be one line")
    return text


Formula = Expression | list[Expression]  # a list is for an array


def _formula(node: Node) -> Formula:
    return parse_each(node.value, Expression) if isinstance(node.value, list) else Expression(node)


def expressions_of(formula: Formula) -> list[Expression]:
    return formula if isinstance(formula, list) else [formula]


def dump_formula(formula: Formula) -> Any:
    return [each.dump() for each in formula] if isinstance(formula, list) else formula.dump()


class Choices(NamedTuple):
    """The values of a knob: `items`, or as a range, its first, last and step."""

    items: list[Expression]
    is_range: bool

    @classmethod
    def parse(cls, node: Node) -> "Choices":
        kind = "each"
        if isinstance(node.value, dict):
            found = node.fields(("range", "each"))
            if len(found) != 1:
                raise node.error("expected {range: [first, last, step]} or {each: [...]}")
            ((kind, node),) = found.items()
        items = parse_each(one_or_more(node), Expression)
        if kind == "range" and len(items) not in (2, 3):
            raise node.error("expected [first, last] or [first, last, step]")
        if not items:
            raise node.error("the list is empty; give at least one value")
        return cls(items, kind == "range")

    def dump(self) -> Any:
        return {"range" if self.is_range else "each": dump_formula(self.items)}


_FIELD_NAME = r"[A-Za-z_][\w.\[\]]*"
DEFINES = Named(_define, str)
VARS = Named(Expression, Expression.dump)
SPACE = Named(Choices.parse, Choices.dump, _FIELD_NAME)
STOCK = Named(Expression, Expression.dump, _FIELD_NAME)
DERIVE = Named(_formula, dump_formula, _FIELD_NAME)


class Arithmetic(Kind[Expression]):
    """One expression."""

    def parse(self, node: Node) -> Expression:
        return Expression(node)

    def dump(self, value: Expression) -> Any:
        return value.dump()

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "integer"]}


class Tolerances(Kind[Tolerance]):
    """A `Tolerance`, written as `{rtol, atol}`."""

    def parse(self, node: Node) -> Tolerance:
        given = {k: Number(0).parse(v) for k, v in node.fields(("rtol", "atol")).items()}
        return Tolerance(given.get("rtol", 0.0), given.get("atol", 0.0))

    def dump(self, value: Tolerance) -> Any:
        return {"rtol": value.rtol, "atol": value.atol}

    def schema(self) -> dict[str, Any]:
        return {"type": "object"}


class UserFunction(NamedTuple):
    """A function in one of the user's Python files."""

    file: UserPath
    name: str
    function: Callable[..., Any]
    fingerprint: str


class FunctionSource(InFolder[UserFunction]):
    """A `UserFunction`, written as `FILE.py:FUNCTION`. Parsing it runs the file."""

    def parse_in(self, node: Node, folder: Path) -> UserFunction:
        file, _, name = node.text("FILE.py:FUNCTION").rpartition(":")
        if not file or not name.isidentifier():
            raise node.error("expected FILE.py:FUNCTION, as in reference.py:add")
        place = UserPath.parse(node, file, folder)
        code = load_module(place.path)
        functions = {k: v for k, v in vars(code.module).items() if callable(v)}
        if name not in functions:
            hint = suggest(name, functions) if functions else "it defines none"
            raise node.error(f"{file} has no function {name}; {hint}")
        return UserFunction(place, name, functions[name], code.fingerprint)

    def fingerprint(self, value: UserFunction) -> str:
        return value.fingerprint

    def dump_in(self, value: UserFunction, folder: Path | None) -> Any:
        return f"{value.file.seen_from(folder)}:{value.name}"
