"""The shapes that one entry of a rule is for: a case in which some sizes have ranges."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import product
from pathlib import Path
from typing import Any

from tiletune.ground.errors import InputError
from tiletune.ground.findings import Code, Refusal
from tiletune.jobs.check.domain import Point
from tiletune.jobs.check.swept import Swept
from tiletune.jobs.rule.pieces import Sizes
from tiletune.jobs.tables.identity import call_keys, identities
from tiletune.spec.case import Case
from tiletune.spec.loader import Loader
from tiletune.spec.sweeps import Entries, Expansion, is_sweep
from tiletune.text.tree import Node

Place = tuple[str | int, ...]  # the keys and positions that lead to a value

_KEPT_CASES = 256


class Size(int):
    """A swept size that is followed into a case. `axis` is its place among the sweeps."""

    axis: int

    def __new__(cls, value: int, axis: int) -> "Size":
        size = super().__new__(cls, value)
        size.axis = axis
        return size


def _sweep_places(node: Node, place: Place) -> Iterator[tuple[Node, Place]]:
    if is_sweep(node):
        yield node, place
    elif isinstance(node.value, dict):
        for key, child in node.mapping().items():
            yield from _sweep_places(child, (*place, key))
    elif isinstance(node.value, list):
        for position, child in enumerate(node.value):
            yield from _sweep_places(child, (*place, position))


def _name_of(place: Place) -> str:
    """As in `tokens` for a var, `shape[0]`, or `inputs.x.shape[1]`."""
    steps = (f"[{each}]" if isinstance(each, int) else f".{each}" for each in place)
    return "".join(steps).removeprefix(".vars").removeprefix(".")


class Shapes(Swept):
    """Every sweep is a range. A point has a value of each."""

    def __init__(self, loader: Loader, node: Node, entries: Entries, seed: int) -> None:
        expansion = Expansion(entries)
        super().__init__(loader, node, expansion, {})
        for sweep, values in expansion.sweeps:
            if not isinstance(values, range):
                raise sweep.error("a rule has an entry of its own for each value of an 'each'")
        places = dict(x for each in entries.values() for x in _sweep_places(each, (each.key,)))
        self._places = [places[sweep] for sweep, _ in expansion.sweeps]
        named = zip(self.axes, self._places, strict=True)
        self.axes = [axis._replace(name=_name_of(place)) for axis, place in named]
        self.node, self._seed = node, seed
        self.case_at = lru_cache(_KEPT_CASES)(self._case_at)

    def _case_at(self, point: Point) -> Case:
        """Raises Refusal where the spec's expressions give no case."""
        try:
            return self.case(point).for_seed(self._seed)
        except InputError as error:
            raise Refusal(Code.INVALID_CASE, error.problems[0].message) from None

    @cached_property
    def some_case(self) -> Case:
        """One that stands for all, under the entry's name. Raises InputError if there is none."""
        case = self.case(some_point(self, self.start))
        return replace(case, name=case.family or case.name)

    def sizes_at(self, point: Sequence[int]) -> Sizes:
        return {axis.name: value for axis, value in zip(self.axes, point, strict=True)}

    def points(self) -> Iterator[Point]:
        return product(*(axis.values for axis in self.axes))

    def point_of(self, case: Case) -> Point | None:
        """Where another spec's case lies, if it is one of these shapes."""
        if case.op != self.some_case.op:
            return None
        keys, point = call_keys(case) | {"chip": case.chip.dump()}, []
        with suppress(LookupError, TypeError, Refusal):
            for axis, place in zip(self.axes, self._places, strict=True):
                value: Any = keys
                for step in place:
                    value = value[step]
                if not isinstance(value, int) or value not in axis.values:
                    return None
                point.append(value)
            if {*identities(case)} & {*identities(self.case_at(tuple(point)))}:
                return tuple(point)
        return None


def some_point(swept: Swept, setting: Point) -> Point:
    """A point with these choices that makes a case. Raises InputError if none is found."""
    errors = []
    for size in (64, 1, 0, 1 << 12, 1 << 62):
        try:
            swept.case(point := swept.with_sizes(setting, size))
        except InputError as error:
            errors.append(error)
        else:
            return point
    raise errors[0]


def entries_of(swept: Swept, folder: Path) -> Iterator[dict[str, Any]]:
    """For each combination of the `each` values: every key spelled out, but the ranges kept."""
    axes = swept.axes
    for setting in product(*(x.values if x.labels else x.values[:1] for x in axes)):
        point = some_point(swept, setting)
        case = swept.case(tuple(x if axes[n].labels else Size(x, n) for n, x in enumerate(point)))
        unseen = {n for n in swept.sizes if axes[n].count > 1}

        def with_ranges(data: Any, unseen: set[int] = unseen) -> Any:
            if isinstance(data, Size):
                values = axes[data.axis].values
                unseen.discard(data.axis)
                bounds = [values[0], values[-1], *[values.step] * (values.step > 1)]
                return {"range": bounds} if values[0] < values[-1] else values[0]
            if isinstance(data, dict):
                return {key: with_ranges(each) for key, each in data.items()}
            return list(map(with_ranges, data)) if isinstance(data, list | tuple) else data

        keys = with_ranges(case.spelled_out(folder))
        for n in unseen:
            message = "a rule is over sizes, and this is none; list its values with 'each'"
            raise swept.sweep_node(n).error(message)
        labels = (axes[n].labels[setting[n]] for n in swept.choices)
        name = "-".join([case.family or swept.operator_name, *labels])
        held = {"tiling": case.tiling} if case.tiling else {}
        yield {"name": name, "sweep": case.family, **keys, **held}
