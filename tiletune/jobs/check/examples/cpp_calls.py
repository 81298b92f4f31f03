"""Reads the calls in a C++ test, with those arguments that are spelled out in it.

Nothing is compiled: a test needs frameworks that are not here. Variables are followed, and so are
calls to the file's own functions. Whatever else is met has the value None.
"""

import ast
import operator
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

_TOKEN = re.compile(
    r"""(//[^\n]*|/\*.*?\*/|^[ \t]*\#(?:\\\n|[^\n])*)
    |R"(\w*)\(.*?\)\2"|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'
    |\.?\d(?:[eE][-+]|[\w.'])*|(?:\w+::)*\w+|<<|->|[=!]=|\S""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_CLOSERS = {"(": ")", "{": "}", "[": "]"}
_OPERATORS = (
    {"<<": lambda a, b: a << min(b, 64)},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": lambda a, b: a // b if isinstance(a + b, int) else a / b},
)
_WORDS = {"true": True, "false": False}
_MOST_DEPTH, _MOST_NESTING, _MOST_ITEMS = 3, 60, 1 << 16


class Group(NamedTuple):
    """What stands between two brackets."""

    opener: str
    items: "Items"


Items = list[str | Group]


class Symbol(str):
    """A name with no known value, less its namespace: `DT_FLOAT`, or a variable."""


class Call(NamedTuple):
    """A function, a method or a constructor. `target` is the variable that takes its result."""

    name: str
    arguments: list[Any]
    target: str = ""


def _grouped(text: str) -> Items:
    stack = [Group("", [])]
    for match in _TOKEN.finditer(text):
        token = match[0]
        if match[1] is not None:
            continue
        if token in _CLOSERS and len(stack) < _MOST_NESTING:
            stack[-1].items.append(group := Group(token, []))
            stack.append(group)
        elif token == _CLOSERS.get(stack[-1].opener):
            stack.pop()
        else:
            stack[-1].items.append(token if token[-1] == '"' else token.rpartition("::")[2] or ":")
    return stack[0].items


def _without_templates(items: Items) -> Items:
    kept: Items = []
    opened: list[int] = []
    for item in items:
        if item == ">" and opened:
            del kept[opened.pop() :]
            continue
        if item == "<":
            opened.append(len(kept))
        elif item == ";":
            opened.clear()
        kept.append(item)
    return kept


def _split(items: Items, separator: str) -> list[Items]:
    parts: list[Items] = [[]]
    for item in _without_templates(items):
        if item == separator:
            parts.append([])
        else:
            parts[-1].append(item)
    return [part for part in parts if part]


def _is_name(item: str | Group) -> bool:
    return isinstance(item, str) and item.isidentifier()


def _opens(item: str | Group, bracket: str) -> bool:
    return isinstance(item, Group) and item.opener == bracket


def _literal(token: str) -> Any:
    if token.startswith('"'):
        return token[1:-1]
    digits = token.replace("'", "").rstrip("uUlL" if "x" in token else "uUlLfF")
    try:
        return ast.literal_eval(digits) if re.match(r"\.?\d", digits) else None
    except (ValueError, SyntaxError):
        return None


def _arithmetic(items: Items, variables: dict[str, Any]) -> Any:
    """Raises LookupError where there is no operator between two operands."""
    for level in _OPERATORS:
        for n in range(len(items) - 2, 0, -1):
            if (
                isinstance(sign := items[n], str)
                and sign in level
                and items[n - 1] not in ("*", "/")
            ):
                left, right = _value(items[:n], variables), _value(items[n + 1 :], variables)
                try:
                    return level[sign](left, right) if abs(left) + abs(right) < 1 << 62 else None
                except (TypeError, ValueError, ArithmeticError, MemoryError):
                    return None
    raise LookupError


def _value(items: Items, variables: dict[str, Any]) -> Any:
    with suppress(LookupError):
        return _arithmetic(items, variables)
    match items:
        case ["-", *rest]:
            value = _value(rest, variables)
            return -value if isinstance(value, int | float) else None
        case ["&" | "*", *rest] | [*rest, ".", "data" | "c_str" | "get", Group()]:
            return _value(rest, variables)
        case [str(name)] if _is_name(name):
            value = _WORDS.get(name, variables.get(name, Symbol(name)))
            return Symbol(name) if value == "nullptr" else value  # a pointer may be set later
        case [str(token)]:
            return _literal(token)
        case [*rest, Group("[", inner)]:
            whole, index = _value(rest, variables), _value(inner, variables)
            is_item = isinstance(whole, list) and isinstance(index, int) and 0 <= index < len(whole)
            return whole[index] if is_item else None
        case [Group("(", _), *rest] if rest:  # a cast
            return _value(rest, variables)
        case [*head, Group(opener, inner)] if all(_is_name(x) or x == ":" for x in head):
            values = [_value(part, variables) for part in _split(inner, ",")]
            return values[0] if opener == "(" and len(values) == 1 else values
    return None


def _declared(statement: Items, variables: dict[str, Any]) -> str:
    """Gives a variable the value that a statement gives it, and returns its name."""
    is_assigned = "=" in statement
    end = statement.index("=") if is_assigned else len(statement) - 1
    head = [each for each in statement[:end] if not _opens(each, "[")]
    if not (head and _is_name(name := head[-1])) or "." in head:
        return ""
    assert isinstance(name, str)
    if is_assigned:
        variables[name] = _value(statement[end + 1 :], variables)
    elif len(head) > 1 and isinstance(statement[-1], Group):
        value = _value(statement[-1:], variables)
        if "vector" in head and _opens(statement[-1], "(") and isinstance(value, list):
            is_filled = len(value) == 2 and isinstance(value[0], int) and value[0] <= _MOST_ITEMS
            value = value[1:] * value[0] if is_filled else value
        variables[name] = value
    else:
        return ""
    return name


class _Reader:
    def __init__(self, text: str) -> None:
        self.functions: dict[str, tuple[list[Items], Items]] = {}
        self.tests: list[Items] = []
        self.constants: dict[str, Any] = {}
        self._read(_grouped(text))

    def _read(self, items: Items) -> None:
        statement: Items = []
        for item in _without_templates(items):
            match [*statement[-2:], item]:
                case [str(name), Group("(", parameters), Group("{", body)]:
                    if name.startswith("TEST") or name == "main":
                        self.tests.append(body)
                    else:
                        self.functions[name] = _split(parameters, ","), body
                case [*_, Group("{", body)] if "namespace" in statement:
                    self._read(body)
                case [*_, ";"]:
                    _declared(statement, self.constants)
                case _:
                    statement.append(item)
                    continue
            statement = []

    def calls(self, body: Items, variables: dict[str, Any], depth: int = 0) -> Iterator[Call]:
        for statement in _split(body, ";"):
            while block := next(
                (n for n in range(1, len(statement)) if _is_block(statement, n)), 0
            ):
                group = statement[block]
                assert isinstance(group, Group)
                yield from self.calls(group.items, variables, depth)
                statement = statement[block + 1 :]
            before = dict(variables)
            target = _declared(statement, variables)
            yield from self._calls_in(statement, before, target, depth)

    def _calls_in(
        self, items: Items, variables: dict[str, Any], target: str, depth: int
    ) -> Iterator[Call]:
        for n, group in enumerate(items):
            if not isinstance(group, Group):
                continue
            parts = _split(group.items, ",")
            for part in parts:
                yield from self._calls_in(part, variables, "", depth)
            named = items[n - 2 : n] if n > 1 and items[n - 1] == target else items[n - 1 : n]
            if group.opener == "(" and named and isinstance(name := named[0], str):
                arguments = [_value(part, variables) for part in parts]
                yield Call(name, arguments, target)
                if name in self.functions and depth < _MOST_DEPTH:
                    yield from self._entered(name, arguments, depth + 1)

    def _entered(self, name: str, arguments: list[Any], depth: int) -> Iterator[Call]:
        parameters, body = self.functions[name]
        variables = dict(self.constants)
        for n, parameter in enumerate(parameters):
            own = _declared(parameter if "=" in parameter else [*parameter, "="], variables)
            if n < len(arguments):
                variables[own] = arguments[n]
        return self.calls(body, variables, depth)


def _is_block(statement: Items, n: int) -> bool:
    return _opens(statement[n], "{") and (
        _opens(statement[n - 1], "(") or statement[n - 1] == "else"
    )


def calls_by_test(text: str) -> Iterator[list[Call]]:
    """The calls of each TEST, and of main, in order."""
    try:
        reader = _Reader(text)
    except RecursionError:
        return
    for body in reader.tests:
        with suppress(RecursionError):  # a sum of a thousand terms is no shape
            yield list(reader.calls(body, dict(reader.constants)))
