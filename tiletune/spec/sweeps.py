"""`{range: ...}` and `{each: ...}`: one entry of a spec that stands for many cases."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

from tiletune.text.kinds import SIGNED, Integer, listed
from tiletune.text.tree import Node

Entries = dict[str, Node]
Sweep = tuple[Node, Sequence[int] | Sequence[Node]]

_UNSWEPT_KEYS = ("space", "result")


def is_sweep(node: Node) -> bool:
    return isinstance(node.value, dict) and list(node.value) in (["range"], ["each"])


def sweep_values(sweep: Node) -> range | list[Node]:
    ((kind, node),) = sweep.mapping().items()
    if kind == "each":
        values = node.items("a list of values")
        if not values:
            raise node.error("the list is empty; give at least one value")
        return values
    bounds = listed(node)
    if len(bounds) not in (2, 3):
        raise node.error("expected [first, last] or [first, last, step]")
    first, last = (SIGNED.parse(each) for each in bounds[:2])
    if last < first:
        raise node.error(f"[{first}, {last}] is empty; put the smaller number first")
    return range(first, last + 1, Integer(1).parse(bounds[2]) if bounds[2:] else 1)


def _children(node: Node) -> list[Node]:
    return list(node.mapping().values()) if isinstance(node.value, dict) else node.items()


def _find(node: Node) -> Iterator[Sweep]:
    if is_sweep(node):
        yield node, sweep_values(node)
    elif isinstance(node.value, dict | list):
        for child in _children(node):
            yield from _find(child)


def _substitute(node: Node, choices: Iterator[Node]) -> Node:
    if is_sweep(node):
        return next(choices)
    if isinstance(node.value, dict):
        return node.holding(
            {key: _substitute(each, choices) for key, each in node.mapping().items()}
        )
    if isinstance(node.value, list):
        return node.holding([_substitute(each, choices) for each in node.value])
    return node


def label(node: Node) -> str:
    if isinstance(node.value, dict | list):
        return "x".join(map(label, _children(node)))
    return str(node.value)


def _length(values: Sequence[object]) -> int:
    """The length of a list or a range. `len` fails on a range beyond 2^63."""
    return (values[-1] - values[0]) // values.step + 1 if isinstance(values, range) else len(values)


class Expansion:
    """The cases that some entries stand for. `count` is known before any is made."""

    def __init__(self, entries: Entries) -> None:
        self._entries = entries
        found = {
            key: list(_find(node)) for key, node in entries.items() if key not in _UNSWEPT_KEYS
        }
        self._swept_keys = [key for key, sweeps in found.items() if sweeps]
        self.sweeps = [sweep for sweeps in found.values() for sweep in sweeps]
        self.count = prod(_length(values) for _, values in self.sweeps)

    def __iter__(self) -> Iterator[tuple[Entries, str]]:
        """Each case's entries, and the end of its name."""
        options = [
            [node.holding(each.value if isinstance(each, Node) else str(each)) for each in values]
            for node, values in self.sweeps
        ]
        for chosen in product(*options):
            yield self.at(chosen)

    def at(self, chosen: Sequence[Node]) -> tuple[Entries, str]:
        """The same for one value of each of the `sweeps`."""
        choices = iter(chosen)
        swept = {key: _substitute(self._entries[key], choices) for key in self._swept_keys}
        return self._entries | swept, "".join(f"-{label(node)}" for node in chosen)
