"""YAML as a tree of plain text, with lines.

YAML's own typing reads `021` as 17, `no` as false and `1.10` as 1.1. Here every scalar stays
text until the key that owns it says what it is.
"""

import json
import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import yaml

from tiletune.ground.errors import InputError, Problem, Problems, spelling_key, suggest
from tiletune.text.files import display_name, read_text

MAX_DEPTH = 32
MAX_NODES = 5_000_000  # with every alias expanded

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# JSON writes characters beyond 16 bits in a way that YAML refuses.
_SURROGATE_PAIR = re.compile(r"(?<!\\)\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")
_LOOKALIKE = re.compile("[\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}\N{FULLWIDTH COLON}]")
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})


class Numeral(str):
    """The text of a swept size. It keeps the very number, so that a rule can follow it."""

    __slots__ = ("number",)
    number: int

    def __new__(cls, number: int) -> "Numeral":
        numeral = super().__new__(cls, f"{number:d}")
        numeral.number = number
        return numeral

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (f"{self.number:d}",)


class Node:
    """Text, a list, a mapping or nothing, and where it stands. `key` is its key's name."""

    __slots__ = ("file", "key", "line", "value")

    def __init__(
        self,
        value: "str | list[Node] | dict[str, Node] | None",
        file: str = "",
        line: int = 0,
        key: str = "",
    ) -> None:
        self.value, self.file, self.line, self.key = value, file, line, key

    @classmethod
    def of(cls, plain: Any, file: str = "", key: str = "") -> "Node":
        """The tree of plain Python data."""
        if isinstance(plain, dict):
            return cls(
                {name: cls.of(each, file, name) for name, each in plain.items()}, file, 0, key
            )
        if isinstance(plain, list | tuple):
            return cls([cls.of(each, file, key) for each in plain], file, 0, key)
        return cls(None if plain is None else str(plain), file, 0, key)

    def holding(self, value: "str | list[Node] | dict[str, Node] | None") -> "Node":
        """Another value in this node's place."""
        return Node(value, self.file, self.line, self.key)

    def error(self, message: str) -> InputError:
        prefix = f"{self.key}: " if self.key else ""
        return InputError(Problem(prefix + message, self.file, self.line))

    def _not(self, expected: str) -> InputError:
        kinds = {dict: "a mapping", list: "a list", type(None): "nothing"}
        found = kinds.get(type(self.value)) or repr(str(self.value)[:60])
        return self.error(f"expected {expected}, found {found}")

    def text(self, expected: str = "a single value") -> str:
        if not isinstance(self.value, str):
            raise self._not(expected)
        return self.value

    def items(self, expected: str = "a list") -> "list[Node]":
        if not isinstance(self.value, list):
            raise self._not(expected)
        return self.value

    def mapping(self, expected: str = "a mapping of keys to values") -> "dict[str, Node]":
        """The entries, less the free `x-` ones."""
        if not isinstance(self.value, dict):
            raise self._not(expected)
        return {key: node for key, node in self.value.items() if not key.startswith("x-")}

    def fields(
        self,
        valid: Collection[str],
        required: Collection[str] = (),
        noun: str = "key",
        problems: Problems | None = None,
    ) -> "dict[str, Node]":
        """The entries under their names in `valid`, in whatever style those were typed.

        Faults are added to `problems`, or without that raised.
        """
        raises, problems = problems is None, problems or Problems()
        spellings: dict[str, str] = {}
        found: dict[str, Node] = {}
        for key, node in self.mapping().items():
            if key not in valid and not spellings:
                spellings = {spelling_key(name): name for name in valid}
            name = key if key in valid else spellings.get(spelling_key(key))
            if name is None:
                problems.add(node.error(f"unknown {noun}; {suggest(key, valid)}"))
            elif name in found:
                problems.add(node.error(f"repeats '{name}' of line {found[name].line}; keep one"))
            else:
                found[name] = node
        for name in required:
            if name not in found:
                problems.add(self.error(f"'{name}' is missing"))
        if raises:
            problems.raise_any()
        return found

    def plain(self) -> Any:
        """As Python lists, dicts and strings."""
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value


class _Composer:
    """Builds trees from parser events. libyaml's own composer has no limit on nesting."""

    def __init__(self, text: str, file: str, problems: Problems) -> None:
        self._next_event = _LOADER(text).get_event
        self._file = file
        self._problems = problems
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._node_count = 0
        self._deepest = 0

    def documents(self) -> Iterator[Node]:
        while event := self._next_event():
            if isinstance(event, yaml.DocumentStartEvent):
                yield self._node(self._next_event(), "", 0)

    def _node(self, event: Any, key: str, depth: int) -> Node:
        node = Node(None, self._file, event.start_mark.line + 1, key)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise node.error(f"the alias *{event.anchor} has no anchor above it")
            anchored, size, height = self._anchors[event.anchor]
            self._account(node, size, depth + height)
            return node.holding(anchored.value)
        count_before, deepest_before = self._node_count, self._deepest
        self._deepest = depth
        self._account(node, 1, depth)
        if isinstance(event, yaml.ScalarEvent):
            node.value = None if not event.style and event.value in _NULLS else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            node.value = [self._node(each, key, depth + 1) for each in self._children()]
        else:
            node.value = self._entries(depth + 1)
        if event.anchor:
            size = self._node_count - count_before
            self._anchors[event.anchor] = (node, size, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _account(self, node: Node, size: int, depth: int) -> None:
        self._node_count += size
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise node.error(f"nested deeper than the limit of {MAX_DEPTH} levels")
        if self._node_count > MAX_NODES:
            raise node.error(f"more than the limit of {MAX_NODES:,} values, aliases expanded")

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := self._next_event(), yaml.CollectionEndEvent):
            yield event

    def _entries(self, depth: int) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for event in self._children():
            key_node = self._node(event, "", depth)
            key = key_node.text("a key")
            node = self._node(self._next_event(), key, depth)
            node.line = key_node.line
            if key == "<<":
                for source in node.value if isinstance(node.value, list) else [node]:
                    merged = source.mapping("a mapping to merge") | merged
            elif key in own:
                self._problems.add(node.error(f"repeats the key of line {own[key].line}; keep one"))
            else:
                own[key] = node
        return merged | own if merged else own


def _syntax_problem(error: yaml.YAMLError, text: str, file: str) -> Problem:
    mark = getattr(error, "problem_mark", None)
    if mark is None:
        return Problem("not a text file: it holds control characters", file)
    line = text.split("\n")[mark.line : mark.line + 1] or [""]
    if "\t" in line[0][: len(line[0]) - len(line[0].lstrip())]:
        return Problem("a tab in the indentation; indent with spaces", file, mark.line + 1)
    for number in (mark.line, mark.line - 1):  # the parser may notice a line late
        if lookalike := _LOOKALIKE.search("".join(text.split("\n")[number : number + 1])):
            name = unicodedata.name(lookalike[0]).lower()
            return Problem(f"a {name}; type the plain ASCII one", file, number + 1)
    context = getattr(error, "context_mark", None)
    since = f" (in what starts on line {context.line + 1})" if context else ""
    message = f"not valid YAML: {getattr(error, 'problem', '')}{since}"
    return Problem(f"{message}; check the indentation, colons and brackets", file, mark.line + 1)


def parse_documents(text: str, file: str, problems: Problems) -> list[Node]:
    """Every document that holds something. Faults that allow reading on go to `problems`."""
    documents = []
    try:
        text = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text)
        composed = _Composer(text, file, problems).documents()
        documents = [node for node in composed if node.value is not None]
    except yaml.YAMLError as error:
        problems.add(InputError(_syntax_problem(error, text, file)))
        problems.raise_any()
    if not documents:
        raise InputError(Problem("the file is empty; 'tiletune init OP' writes a spec", file, 1))
    return documents


def read_document(path: Path) -> Node:
    """The tree of a file that holds one document."""
    problems = Problems()
    first, *others = parse_documents(read_text(path), display_name(path), problems)
    problems.raise_any()
    if others:
        raise others[0].error("expected one document in this file")
    return first
