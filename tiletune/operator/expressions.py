"""Arithmetic and conditions in a spec or a rule. It is parsed and walked, never given to `eval`."""

import ast
import operator
import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from tiletune.ground.arith import align_down, align_up, ceil_div
from tiletune.ground.errors import InputError, suggest
from tiletune.ground.findings import Code
from tiletune.text.tree import Node, Numeral

Number = int | float
Lookup = Callable[[str], Number]

MAX_LENGTH = 1000
MAX_VALUE = 1 << 128

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ceil_div": ceil_div,
    "align_up": align_up,
    "align_down": align_down,
    "min": min,
    "max": max,
}
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_ALLOWED = (
    "use numbers, names, + - * / // %, comparisons, and, or, not, 'a if c else b', "
    f"and {', '.join(FUNCTIONS)}"
)


class Undefined(Exception):
    """An expression has no value here."""

    code = Code.INVALID_CASE


class DividesByZero(Undefined):
    """An expression divides by zero."""

    code = Code.DIV_BY_ZERO


class Expression:
    """An expression, with Python's syntax and meaning. `names` are the variables that it uses."""

    def __init__(self, node: Node) -> None:
        self.node, self.text = node, node.text("a number or an expression").strip()
        self.names: set[str] = set()
        if len(self.text) > MAX_LENGTH:
            raise node.error(f"longer than the limit of {MAX_LENGTH} characters")
        text = {"true": "1", "false": "0"}.get(self.text.lower(), self.text)
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(" ".join(text.split()), mode="eval").body
            self._check(self.tree, 0)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._error("is not an expression") from None
        if isinstance(node.value, Numeral):
            self.tree = ast.Constant(node.value.number)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expression) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def _error(self, what: str) -> InputError:
        return self.node.error(f"{self.text[:60]!r} {what}; {_ALLOWED}")

    def _check(self, tree: ast.expr, depth: int) -> None:
        children: list[ast.expr] = []
        match tree:
            case _ if depth > 100:
                raise self._error("is nested too deep")
            case ast.Constant(value=int() | float()):
                pass
            case _ if _is_name(tree):
                self.names.add(ast.unparse(tree))
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                children = [operand]
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                children = [left, right]
            case ast.Compare(left, ops, others) if all(type(op) in _OPERATORS for op in ops):
                children = [left, *others]
            case ast.BoolOp(_, children):
                pass
            case ast.IfExp(test, body, otherwise):
                children = [test, body, otherwise]
            case ast.Call(ast.Name(name), children, []):
                if name not in FUNCTIONS:
                    raise self.node.error(f"unknown function {name}; {suggest(name, FUNCTIONS)}")
                if len(children) < 2 or (len(children) > 2 and name not in ("min", "max")):
                    raise self.node.error(f"{name} takes two arguments")
            case _:
                raise self._error("is more than arithmetic")
        for child in children:
            self._check(child, depth + 1)

    def require_names(self, known: dict[str, Any]) -> None:
        for name in sorted(self.names - known.keys()):
            raise self.node.error(f"unknown name {name[:60]!r}; {suggest(name, known)}")

    def value(self, lookup: Lookup, *, real: bool = False) -> Number:
        """The expression's value. `/` of whole numbers rounds down, unless `real` is set."""

        def walk(tree: ast.expr) -> Any:
            match tree:
                case ast.Constant(result):
                    pass
                case ast.Name(name):
                    result = lookup(name)
                case ast.UnaryOp(op, operand):
                    result = _OPERATORS[type(op)](walk(operand))
                case ast.BinOp(left, op, right):
                    a, b = walk(left), walk(right)
                    whole = isinstance(op, ast.Div) and not real and isinstance(a + b, int)
                    result = a // b if whole else _OPERATORS[type(op)](a, b)
                case ast.Call(ast.Name(name), arguments):
                    result = FUNCTIONS[name](*map(walk, arguments))
                case ast.Compare(left, ops, others):
                    pairs = zip(ops, pairwise(map(walk, [left, *others])), strict=True)
                    result = all(_OPERATORS[type(op)](*pair) for op, pair in pairs)
                case ast.BoolOp(op, [*earlier, last]):
                    ends = (x for x in map(walk, earlier) if bool(x) == isinstance(op, ast.Or))
                    result = walk(last) if (end := next(ends, None)) is None else end
                case ast.IfExp(test, body, otherwise):
                    result = walk(body if walk(test) else otherwise)
                case _:
                    result = lookup(ast.unparse(tree))
            if not isinstance(result, int | float) or not abs(result) <= MAX_VALUE:
                raise Undefined(f"{self.text} is too large, or not a number")
            return int(result) if isinstance(result, bool) else result

        try:
            return walk(self.tree)  # type: ignore[no-any-return]
        except ZeroDivisionError:
            raise DividesByZero(f"{self.text} divides by zero") from None

    def whole(self, lookup: Lookup) -> int:
        value = self.value(lookup)
        if value != int(value):
            raise Undefined(f"{self.text} is {value}, not a whole number")
        return value if isinstance(value, int) else int(value)

    def dump(self) -> Any:
        is_number = isinstance(self.tree, ast.Constant) and self.text == repr(self.tree.value)
        return self.tree.value if is_number else self.text  # type: ignore[attr-defined]


def _is_name(tree: ast.expr) -> bool:
    """Whether this names a variable or a field, as in `n`, `inner.length` or `parts[0].length`."""
    match tree:
        case ast.Attribute(value) | ast.Subscript(value, ast.Constant(int())):
            return _is_name(value)
    return isinstance(tree, ast.Name)
