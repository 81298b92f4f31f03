"""What `explain` shows of a rule: single shapes, and time against each swept size."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from random import Random
from typing import NamedTuple

from tiletune.ground.findings import Refusal
from tiletune.jobs import explain as of_cases
from tiletune.jobs.check.domain import Point, moved
from tiletune.jobs.explain import Explained, Explanation
from tiletune.jobs.result import bare_result
from tiletune.jobs.rule.checking import edges_of
from tiletune.jobs.rule.file import Rule, locate, with_rule
from tiletune.jobs.rule.pieces import STOCK, assess
from tiletune.jobs.rule.sampling import by_size, some_of_all, spread
from tiletune.spec.case import Case

_PLOTTED_SHAPES = 160
_TELLING_SHAPES = 4


class Curve(NamedTuple):
    """Times by size along one axis. `held` says what the other sizes are."""

    rule: str
    axis: str
    held: str
    sizes: list[int]
    edges: list[int]
    stock_us: dict[int, float]
    rule_us: dict[int, float]
    searched_us: dict[int, float]


def explain(rules: Sequence[Rule], case: Case) -> Explanation:
    try:
        return of_cases.explain(with_rule(rules, case), trials=0, label="rule")
    except Refusal as refusal:
        return Explanation(case, Explained(**vars(bare_result(case, refusal.finding))), {})


def telling_cases(rule: Rule) -> Iterator[Case]:
    """A few shapes of each scale that has a piece."""
    points = by_size(spread(rule.shapes.axes, _PLOTTED_SHAPES, Random(0)))
    for point in some_of_all([x for x in points if rule.piece_at(x) is not None], _TELLING_SHAPES):
        with suppress(Refusal):
            yield rule.shapes.case_at(point)


def used(rules: Sequence[Rule], cases: Sequence[Case]) -> list[Rule]:
    """Those that some of the cases lie in."""
    found = set()
    for case in cases:
        with suppress(Refusal):
            found.add(locate(rules, case)[0])
    return [each for each in rules if each in found]


def _searched_us(rule: Rule) -> dict[Point, float]:
    found = {}
    with suppress(TypeError, ValueError):  # it was edited, and the plot does without
        for *sizes, time_us in rule.shapes.some_case.stored.get("searched_us") or ():
            point = tuple(map(int, sizes))
            pairs = zip(rule.shapes.axes, point, strict=True)
            if all(size in axis.values for axis, size in pairs) and 0 < float(time_us) < 1e30:
                found[point] = float(time_us)
    return found


def curves(rule: Rule) -> Iterator[Curve]:
    """With several sizes, each curve goes through the middle one of the searched shapes."""
    shapes, searched_us = rule.shapes, _searched_us(rule)
    through = by_size(searched_us)[len(searched_us) // 2] if searched_us else shapes.start
    for n, axis in enumerate(shapes.axes):
        searched = {x[n]: t for x, t in searched_us.items() if moved(x, n, through[n]) == through}
        spaced = sorted(size for (size,) in spread([axis], _PLOTTED_SHAPES, Random(0)))
        ends = {each[n] for each in edges_of(rule, 0)} if len(shapes.axes) == 1 else set()
        sizes = sorted({axis.values[0], axis.values[-1], *spaced, *searched, *sorted(ends)[:400]})
        places = {size: rule.piece_at(moved(through, n, size)) for size in sizes}
        others = (
            f"{a.name}={x}" for a, x in zip(shapes.axes, through, strict=True) if a is not axis
        )
        edges = [b for a, b in pairwise(sizes) if places[a] != places[b]]
        curve = Curve(rule.name, axis.name, " ".join(others), sizes, edges, {}, {}, searched)
        for size, place in places.items():
            with suppress(Refusal):
                case, named = (
                    shapes.case_at(point := moved(through, n, size)),
                    shapes.sizes_at(point),
                )
                if time_us := assess(case, STOCK, named).time_us:
                    curve.stock_us[size] = time_us
                if place is not None and (
                    time_us := assess(case, rule.pieces[place].formulas, named).time_us
                ):
                    curve.rule_us[size] = time_us
        yield curve
