"""Ways through an operator's search space."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import log
from typing import Any

from tiletune.operator.base import BaseOperator
from tiletune.operator.space import Chooser, Illegal, Picker, Tiling

Ordering = Callable[[str, Sequence[Any]], Sequence[Any]]


def largest(name: str, values: Sequence[Any]) -> Any:
    return values[-1]


def walk(operator: BaseOperator, given: Mapping[str, Any], pick: Picker) -> Tiling | Illegal:
    """Runs `space` once with `pick`. Returns the knobs, or the rule that they break."""
    chooser = Chooser(pick, given)
    try:
        operator.space(chooser)
    except Illegal as illegal:
        return illegal
    return chooser.knobs


def objection(operator: BaseOperator, knobs: Mapping[str, Any]) -> Illegal | None:
    """The operator's own rule against these knobs, if it has one."""
    outcome = walk(operator, knobs, lambda _, values: values[0])
    return outcome if isinstance(outcome, Illegal) else None


def all_paths(
    operator: BaseOperator, given: Mapping[str, Any], order: Ordering = lambda _, values: values
) -> Iterator[Tiling | Illegal]:
    """Every outcome of `walk`, depth first."""
    stack: list[tuple[Sequence[Any], int]] = []
    depth = 0

    def pick(name: str, values: Sequence[Any]) -> Any:
        nonlocal depth
        if depth == len(stack):
            stack.append((order(name, values), 0))
        options, position = stack[depth]
        depth += 1
        return options[position]

    while True:
        depth = 0
        yield walk(operator, given, pick)
        while stack and stack[-1][1] + 1 == len(stack[-1][0]):
            stack.pop()
        if not stack:
            return
        stack[-1] = stack[-1][0], stack[-1][1] + 1


def distance(value: Any, wanted: Any) -> float:
    """How far a value is from the wanted one. Sizes are compared by ratio."""
    if isinstance(value, int) and isinstance(wanted, int) and min(value, wanted) >= 0:
        return abs(log((value + 1) / (wanted + 1)))
    return float(value != wanted)


def nearest_first(wanted: Mapping[str, Any]) -> Ordering:
    """An order of values by distance from `wanted`, or else from the middle of the range."""

    def order(name: str, values: Sequence[Any]) -> Sequence[Any]:
        target = wanted.get(name, values[len(values) // 2])
        return sorted(values, key=lambda value: distance(value, target))

    return order


def nearest(values: Sequence[Any], wanted: Any) -> int:
    """The place of the value nearest to `wanted`."""
    if wanted in values:
        return values.index(wanted)
    return min(range(len(values)), key=lambda n: distance(values[n], wanted))


def near(operator: BaseOperator, given: Mapping[str, Any], wanted: Tiling) -> Tiling | Illegal:
    """The tiling with each knob as near its wanted value as the earlier ones allow."""
    return walk(operator, given, lambda name, values: values[nearest(values, wanted[name])])


def offers(
    operator: BaseOperator, given: Mapping[str, Any], knobs: Tiling
) -> dict[str, Sequence[Any]]:
    """The values offered for each knob on the way to these knobs, where there are several."""
    offered = {}

    def pick(name: str, values: Sequence[Any]) -> Any:
        offered[name] = values
        return knobs[name]

    walk(operator, given, pick)
    return {name: values for name, values in offered.items() if len(values) > 1}
