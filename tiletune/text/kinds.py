"""The kinds of value that a key can hold: how each is read, written back and described."""

import math
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, Generic, TypeVar

from tiletune.ground.dtypes import DTYPES, DType, dtype_named
from tiletune.ground.errors import Problems, spelling_key, suggest
from tiletune.text.tree import Node, Numeral

T = TypeVar("T")

MAX_RANK = 16
MAX_ELEMENTS = 1 << 48

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?", re.ASCII)
_SEPARATORS = re.compile("\\s*[,;x*\N{MULTIPLICATION SIGN}\N{IDEOGRAPHIC COMMA}]\\s*|\\s+")


def _normal(text: str) -> str:
    """In lower case, with ASCII in place of full-width digits and punctuation."""
    ascii_like = text if text.isascii() else unicodedata.normalize("NFKC", text)
    return ascii_like.strip().lower().replace("\N{MINUS SIGN}", "-")


def _decimal(node: Node, expected: str) -> Decimal:
    text = _normal(node.text(expected)).replace("_", "")
    if len(text) > 100 or not _NUMBER.fullmatch(text):
        raise node.error(f"expected {expected}, found {node.text()[:60]!r}")
    return Decimal(text)


class Kind(ABC, Generic[T]):
    @abstractmethod
    def parse(self, node: Node) -> T:
        """The value, or an InputError."""

    @abstractmethod
    def schema(self) -> dict[str, Any]:
        """The JSON Schema of the usual spellings."""

    def dump(self, value: T) -> Any:
        """Plain data that `parse` reads back as `value`."""
        return value

    def parse_in(self, node: Node, folder: Path) -> T:
        """For kinds that name files, which are relative to the spec's `folder`."""
        return self.parse(node)

    def dump_in(self, value: T, folder: Path | None) -> Any:
        return self.dump(value)

    def fingerprint(self, value: T) -> str:
        """A digest of the Python or the data that the value has loaded from files, if it has."""
        return ""


class Integer(Kind[int]):
    """A whole number from `low` to `high`."""

    def __init__(self, low: int = 0, high: int = (1 << 80)) -> None:
        self.low, self.high = low, high

    def parse(self, node: Node) -> int:
        text = node.text("a whole number")
        if isinstance(text, Numeral):
            value = text.number
        elif text.isascii() and text.isdigit() and len(text) < 100:
            value = int(text)
        elif re.fullmatch(r"0[xX][0-9a-fA-F]{1,32}", text):
            value = int(text, 16)
        else:
            number = _decimal(node, "a whole number")
            if number != number.to_integral_value():
                raise node.error(f"{text} is fractional; use a whole number")
            if re.fullmatch(r"[1-9]\d{0,2}\.000", text):
                raise node.error(f"{text} may be {int(number)} or {int(number) * 1000}; write one")
            value = int(number)
        if value < self.low:
            fault = "negative" if value < 0 <= self.low else "too small"
            raise node.error(f"{text} is {fault}; use {self.low} or more")
        if value > self.high:
            raise node.error(f"{text} is past the limit of {self.high}")
        return value

    def schema(self) -> dict[str, Any]:
        return {"type": "integer", "minimum": self.low}


COUNT = Integer()
SIGNED = Integer(-(1 << 80))


class Number(Kind[float]):
    """A finite real number."""

    def __init__(self, low: float = -math.inf) -> None:
        self.low = low

    def parse(self, node: Node) -> float:
        value = float(_decimal(node, "a number"))
        if not math.isfinite(value):
            raise node.error(f"{node.value} is too large")
        if value < self.low:
            raise node.error(f"{node.value} is too small; use {self.low:g} or more")
        return value

    def schema(self) -> dict[str, Any]:
        return {"type": "number"}


class Flag(Kind[bool]):
    """True or false."""

    def parse(self, node: Node) -> bool:
        text = _normal(node.text("true or false"))
        if text not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
            raise node.error(f"expected true or false, found {text[:60]!r}")
        return text in ("true", "yes", "on", "1")

    def schema(self) -> dict[str, Any]:
        return {"enum": [True, False, 0, 1]}


class Text(Kind[str]):
    """Any text, as typed."""

    def parse(self, node: Node) -> str:
        return node.text("text")

    def schema(self) -> dict[str, Any]:
        return {"type": ["string", "number"]}


class Choice(Kind[str]):
    """One of some words, in any letter case."""

    def __init__(self, *words: str) -> None:
        self.words = words

    def parse(self, node: Node) -> str:
        text = node.text(f"one of {', '.join(self.words)}")
        for word in self.words:
            if spelling_key(word) == spelling_key(text):
                return word
        raise node.error(f"unknown value {text[:60]!r}; {suggest(text, self.words)}")

    def schema(self) -> dict[str, Any]:
        return {"enum": list(self.words)}


class ElementType(Kind[DType]):
    """A dtype, under any of its names."""

    def parse(self, node: Node) -> DType:
        text = node.text("a dtype")
        dtype = dtype_named(text)
        if dtype is None:
            names = [each.name for each in DTYPES]
            raise node.error(f"unknown dtype {text[:60]!r}; {suggest(text, names)}")
        return dtype

    def dump(self, value: DType) -> Any:
        return value.name

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "examples": [each.name for each in DTYPES]}


def listed(node: Node) -> list[Node]:
    """The items of `[1, 2]`, `(1, 2)`, `1x2`, `1,2` or `1 2`."""
    if isinstance(node.value, list):
        items: list[Node] = []
        for item in node.value:
            # YAML does not split a list at full-width commas.
            whole = not isinstance(item.value, str) or item.value.isdigit()
            if not whole and re.fullmatch(r"0x[0-9a-f]+", _normal(item.text())):
                raise item.error(f"{item.value} may be hexadecimal or two sizes; use decimals")
            items += [item] if whole else listed(item)
        return items
    text = _normal(node.text("a list of numbers")).removeprefix("torch.size").strip("()[] ")
    parts = _SEPARATORS.split(text.removesuffix(","))
    return [node.holding(part) for part in parts] if text else []


class Integers(Kind[tuple[int, ...]]):
    """A list of whole numbers."""

    def __init__(self, item: Integer = COUNT) -> None:
        self.item = item

    def parse(self, node: Node) -> tuple[int, ...]:
        problems = Problems()
        values = []
        for item in listed(node):
            with problems.collect():
                values.append(self.item.parse(item))
        problems.raise_any()
        return tuple(values)

    def dump(self, value: Sequence[int]) -> Any:
        return list(value)

    def schema(self) -> dict[str, Any]:
        items = {"anyOf": [self.item.schema(), {"$ref": "#/$defs/sweep"}]}
        return {"type": ["array", "string", "integer"], "items": items}


class Shape(Integers):
    """A tensor's dimensions."""

    def parse(self, node: Node) -> tuple[int, ...]:
        shape = super().parse(node)
        if len(shape) > MAX_RANK:
            raise node.error(f"{len(shape)} axes are past the limit of {MAX_RANK}")
        if math.prod(filter(None, shape)) > MAX_ELEMENTS:
            raise node.error("more elements than the limit of 2^48")
        return shape


class Axes(Integers):
    """A permutation. Negative axes count from the end, and `021` is 0, 2, 1."""

    def __init__(self) -> None:
        super().__init__(SIGNED)

    def parse(self, node: Node) -> tuple[int, ...]:
        if isinstance(node.value, str) and _normal(node.value).isdigit():
            node = node.holding(" ".join(_normal(node.value)))
        axes = super().parse(node)
        return tuple(axis % len(axes) if -len(axes) <= axis < 0 else axis for axis in axes)
