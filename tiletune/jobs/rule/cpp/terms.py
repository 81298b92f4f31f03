"""Formulas as trees. One gives its value here, and is spelled in C++ for the header."""

import ast
import operator
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from itertools import pairwise
from math import floor
from typing import Any, NamedTuple, cast

from tiletune.ground.arith import ceil_div
from tiletune.operator.expressions import Expression


class Name(NamedTuple):
    """A variable, as C++ spells it."""

    text: str
    is_real: bool = False


class Op(NamedTuple):
    """`symbol` is a key of `_FUNCTIONS`, or one of `&&`, `||` and `?`."""

    symbol: str
    args: tuple[Any, ...]


Term = Name | Op | int | float | str

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "&": operator.and_,
    "|": operator.or_,
    "!": operator.not_,
    "Neg": operator.neg,
    "Div": operator.floordiv,
    "Mod": operator.mod,
    "CeilDiv": ceil_div,
    "Min": min,
    "Max": max,
    "Floor": floor,
    **COMPARISONS,
}
_TRUTHS = {*COMPARISONS, "&&", "||", "!"}
_SYMBOLS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}


class Inexpressible(Exception):
    """A value has no formula that a header could hold. The text says why."""


def is_constant(term: Term) -> bool:
    return not isinstance(term, Name | Op)


def is_truth(term: Term) -> bool:
    return isinstance(term, bool) or (isinstance(term, Op) and term.symbol in _TRUTHS)


def is_real(term: Term) -> bool:
    if not isinstance(term, Op):
        return term.is_real if isinstance(term, Name) else isinstance(term, float)
    if term.symbol in _TRUTHS or term.symbol in ("Floor", "/"):
        return term.symbol == "/"
    return any(map(is_real, term.args[term.symbol == "?" :]))


def parts(term: Term) -> Iterator[Term]:
    yield term
    for each in term.args if isinstance(term, Op) else ():
        yield from parts(each)


def truth(term: Term) -> Term:
    return term if is_truth(term) else op("!=", term, 0)


def op(symbol: str, *args: Term) -> Term:
    """An Op, or something plainer that has its value."""
    match symbol, *args:
        case ("Div" | "Mod" | "CeilDiv" | "/", _, 0):
            pass
        case _ if symbol in _FUNCTIONS and all(map(is_constant, args)):
            return _FUNCTIONS[symbol](*args)  # type: ignore[no-any-return]
        case ("+" | "-", x, int(0)) | ("+", int(0), x) | ("*" | "Div" | "CeilDiv", x, int(1)):
            return x
        case ("*", int(1), x) | ("Neg", Op("Neg", (x,))):
            return x
        case ("Neg", Op("Div", (Op("Neg", (x,)), y))):
            return op("CeilDiv", x, y)
        case (_, x, y) if symbol in COMPARISONS and x == y:
            return COMPARISONS[symbol](0, 0)  # type: ignore[no-any-return]
        case ("&&" | "||", bool(known), x) | ("&&" | "||", x, bool(known)):
            return x if known == (symbol == "&&") else known
        case ("?", test, x, y) if is_constant(test) or x == y:
            return x if test else y
        case ("?", test, x, False) if is_truth(x):
            return op("&&", test, x)
        case ("?", test, False, y) if is_truth(y):
            return op("&&", op("!", test), y)
        case ("?", Op("<" | "<=" | ">" | ">=" as relation, pair), x, y) if {x, y} == {*pair}:
            return op("Min" if (x == pair[0]) == ("<" in relation) else "Max", *pair)
    return Op(symbol, args)


def applied(symbol: str, *numbers: Any) -> Any:
    return _FUNCTIONS[symbol](*numbers)


def value(term: Term, values: Mapping[str, Any]) -> Any:
    """Raises Inexpressible where 64 bits would not hold a step."""
    if not isinstance(term, Op):
        return values[term.text] if isinstance(term, Name) else term
    first, *others = term.args
    if term.symbol == "?":
        return value(others[not value(first, values)], values)
    if term.symbol in ("&&", "||"):
        known = value(first, values)
        return value(others[0], values) if bool(known) == (term.symbol == "&&") else known
    result = _FUNCTIONS[term.symbol](*(value(each, values) for each in term.args))
    if isinstance(result, int) and abs(result) >> 63:
        raise Inexpressible("a step of it passes 64 bits")
    return result


def _quotient(symbol: str, a: Term, b: Term) -> Term:
    """Div, Mod or CeilDiv, of whole numbers or of real ones."""
    if not (is_real(a) or is_real(b)):
        return op(symbol, a, b)
    if symbol == "CeilDiv":
        return op("Neg", _quotient("Div", op("Neg", a), b))
    whole = op("*", 1.0, op("Floor", op("/", a, b)))
    return whole if symbol == "Div" else op("-", a, op("*", whole, b))


def translated(
    expression: Expression, lookup: Callable[[str], Term], *, real: bool = False
) -> Term:
    """The term that has the expression's value. `real` is as for `Expression.value`."""

    def walk(tree: ast.expr) -> Term:
        match tree:
            case ast.Constant(number):
                return cast(Term, getattr(number, "term", number))
            case ast.UnaryOp(ast.Not(), x):
                return op("!", truth(walk(x)))
            case ast.UnaryOp(sign, x):
                return op("Neg", walk(x)) if isinstance(sign, ast.USub) else walk(x)
            case ast.BinOp(x, kind, y):
                a, b = walk(x), walk(y)
                if type(kind) in _SYMBOLS:
                    return op(_SYMBOLS[type(kind)], a, b)
                if isinstance(kind, ast.Div) and (real or is_real(a) or is_real(b)):
                    return op("/", a, b)
                return _quotient("Mod" if isinstance(kind, ast.Mod) else "Div", a, b)
            case ast.Compare(first, kinds, others):
                pairs = zip(kinds, pairwise(map(walk, [first, *others])), strict=True)
                tests = (op(_SYMBOLS[type(kind)], *pair) for kind, pair in pairs)
                return reduce(lambda a, b: op("&&", a, b), tests)
            case ast.BoolOp(kind, operands):
                return reduce(
                    lambda a, b: either(isinstance(kind, ast.Or), a, b), map(walk, operands)
                )
            case ast.IfExp(test, x, y):
                return op("?", truth(walk(test)), walk(x), walk(y))
            case ast.Call(ast.Name("min" | "max" as name), operands):
                return reduce(lambda a, b: op(name.title(), a, b), map(walk, operands))
            case ast.Call(ast.Name(name), [x, y]):
                count = _quotient("Div" if name == "align_down" else "CeilDiv", walk(x), walk(y))
                return count if name == "ceil_div" else op("*", count, walk(y))
        return lookup(ast.unparse(tree))

    def either(is_or: bool, a: Term, b: Term) -> Term:
        if is_truth(a) and is_truth(b):
            return op("||" if is_or else "&&", a, b)
        return op("?", truth(a), *((a, b) if is_or else (b, a)))

    return walk(expression.tree)
