"""Integer constant expressions, as in an array's length or an #if."""

import operator
import re
from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import Protocol

from tiletune.ascendc.toolchain.headers.tokens import MAX_NESTING, Token, Tokens, name_length, texts

_NUMBER = re.compile(r"(0x[0-9a-f]{1,16}|0b[01]{1,64}|0[0-7]{0,22}|[1-9][0-9]{0,19})[ul]{0,3}")
_LEVELS: list[dict[str, Callable[[int, int], int]]] = [
    {"||": lambda a, b: bool(a or b)},
    {"&&": lambda a, b: bool(a and b)},
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    {"<<": lambda a, b: a << min(b, 65), ">>": operator.rshift},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": operator.floordiv, "%": operator.mod},
]
_BINARY = {sign: (rank, how) for rank, level in enumerate(_LEVELS) for sign, how in level.items()}
_UNARY: dict[str, Callable[[int], int]] = {
    "-": operator.neg,
    "+": operator.pos,
    "~": operator.invert,
    "!": operator.not_,
}
_SIGN_BLIND = ("+", "-", "*", "&", "|", "^", "&&", "||")


class Names(Protocol):
    """What the names in an expression stand for."""

    def value(self, name: Tokens) -> int: ...
    def is_type(self, name: Tokens) -> bool: ...
    def size_bytes(self, type_name: Tokens) -> int: ...
    def cast(self, type_name: Tokens, value: int) -> int: ...


def evaluate(tokens: Tokens, names: Names, place: Token) -> int:
    """`place` is blamed if there are no tokens to blame."""
    expression = _Expression(deque(tokens), names, place)
    value = expression.choice()
    if expression.rest:
        raise expression.refusal(expression.rest[0])
    return value


class _Expression:
    def __init__(self, rest: deque[Token], names: Names, place: Token) -> None:
        self.rest, self.names, self.place = rest, names, place

    def refusal(self, token: Token) -> Exception:
        return token.error(f"cannot work out the whole number at '{token.text[:40]}'")

    def take(self, expected: str = "") -> Token:
        if not self.rest or expected not in ("", self.rest[0].text):
            raise self.refusal(self.place)
        self.place = self.rest.popleft()
        return self.place

    def peek(self) -> str:
        return self.rest[0].text if self.rest else ""

    def choice(self) -> int:
        condition = self.binary(0)
        if self.peek() != "?":
            return condition
        _, if_true, _, if_false = self.take(), self.choice(), self.take(":"), self.choice()
        return if_true if condition else if_false

    def binary(self, lowest_rank: int) -> int:
        value = self.operand()
        while self.peek() in _BINARY and _BINARY[self.peek()][0] >= lowest_rank:
            sign = self.take()
            rank, apply = _BINARY[sign.text]
            other = self.binary(rank + 1)
            # With a negative operand the result depends on C's types, which are not tracked.
            unsure = min(value, other) < 0 and sign.text not in _SIGN_BLIND
            if unsure or (sign.text in ("/", "%") and other == 0):
                raise self.refusal(sign)
            value = int(apply(value, other))
            if abs(value) >= 1 << 64:
                raise self.refusal(sign)
        return value

    def operand(self) -> int:
        if length := name_length(list(islice(self.rest, 2 * MAX_NESTING))):
            return self.named([self.take() for _ in range(length)])
        token = self.take()
        if token.text in _UNARY:
            return int(_UNARY[token.text](self.operand()))
        if token.text == "(":
            if self.names.is_type(token.inner):
                return self.names.cast(token.inner, self.operand())
            return evaluate(token.inner, self.names, token)
        number = _NUMBER.fullmatch(token.text.lower().replace("'", ""))
        if not number:
            raise self.refusal(token)
        return int(number[1], 8 if number[1].isdigit() and number[1][0] == "0" else 0)

    def named(self, name: list[Token]) -> int:
        word = "".join(texts(name))
        if word in ("true", "false"):
            return int(word == "true")
        if word == "sizeof" and self.rest and self.rest[0].inner:
            return self.names.size_bytes(self.take("(").inner)
        if word == "static_cast":
            self.take("<")
            name = [self.take()]
            while self.take().text != ">":
                name.append(self.place)
        elif not self.names.is_type(name):
            return self.names.value(name)
        argument = self.take("(")
        return self.names.cast(name, evaluate(argument.inner, self.names, argument))
