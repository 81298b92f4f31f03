"""From the best tiling of one shape to formulas that give it, and may suit its neighbours."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from math import gcd, prod
from typing import Any, NamedTuple

from tiletune.ground.arith import align_up, ceil_div
from tiletune.jobs.explore import offers
from tiletune.jobs.rule.pieces import Formulas, Sizes, expression, takes_expressions
from tiletune.operator.space import Tiling
from tiletune.spec.case import Case

_CORE_KNOBS = ("blockDim", "coreNum", "hostCores")
_MOST_TILES = 8  # on a core, for a tile to count as a part of its share
_MOST_FIXED_DIMS = 4


class Tuned(NamedTuple):
    """A shape's best knobs. `steps` has the sizes among them, and what each is a multiple of.

    `factors` are products of the tensors' other sizes: what a swept one may count elements in.
    """

    knobs: Tiling
    steps: Mapping[str, int]
    factors: Sequence[int]
    most_cores: int


def tuned(case: Case, knobs: Tiling, sizes: Sizes) -> Tuned:
    operator = case.operator
    offered = offers(operator, case.tiling, knobs)
    steps = {
        name: gcd(*values[:64])
        for name, values in offered.items()
        if len(values) > 2 and takes_expressions(operator.knobs[name]) and knobs[name] > 0
    }
    largest = max(operator.arguments, key=lambda each: each.size_bytes, default=None)
    dims = list(largest.shape if largest else ())
    for size in filter(dims.__contains__, sizes.values()):
        dims.remove(size)
    dims = dims[-_MOST_FIXED_DIMS:]
    factors = {prod(some) for n in range(len(dims) + 1) for some in combinations(dims, n)}
    in_order = {name: knobs[name] for name in operator.knobs}
    return Tuned(in_order, steps, sorted(factors - {0}), case.chip.vector_cores)


def _roundest(low: int, high: int) -> int:
    """The number from `low` to `high` with the most factors of two."""
    return min(x for bits in range(high.bit_length()) if (x := high >> bits << bits) >= low)


def _extents(sizes: Sizes) -> list[tuple[str, int]]:
    """What a knob may grow with: each size, and all together."""
    together = [(" * ".join(sizes), prod(sizes.values()))] * (len(sizes) > 1)
    return [each for each in (*together, *sizes.items()) if each[1] > 0]


def _core_forms(cores: int, most: int, sizes: Sizes) -> Iterator[str]:
    """A core for every so much work."""
    for text, extent in _extents(sizes):
        low = ceil_div(extent, cores)
        high = max((extent - 1) // (cores - 1), low) if cores > 1 else low
        if extent >= cores and (cores < most or extent < 2 * most):
            each = _roundest(low, high)
            share = text if each == 1 else f"ceil_div({text}, {each})"
            yield f"min({share}, {most})"


def _tile_forms(value: int, step: int, at: Tuned, cores: str | None, sizes: Sizes) -> Iterator[str]:
    """A core's share of the work, or all of it, in so many tiles."""
    sharers = [(cores, at.knobs[cores])] if cores else []
    for (text, extent), (name, count) in product(_extents(sizes), [*sharers, ("", 1)]):
        for factor in at.factors:
            tiles = ceil_div(factor * extent, count * value)
            size = align_up(ceil_div(factor * extent, count * tiles), step)
            if tiles <= _MOST_TILES and size <= value < size + max(size // 8, 1):
                work = text if factor == 1 else f"{factor} * {text}"
                parts = " * ".join(filter(None, (str(tiles) * (tiles > 1), name)))
                share = f"ceil_div({work}, {parts})" if parts else work
                yield share if step == 1 else f"align_up({share}, {step})"
                break


def forms(at: Tuned, sizes: Sizes, held: Tiling, following: Sequence[str]) -> list[Formulas]:
    """The constants first. Then the cores grow with the shape, or a tile does, or both."""
    knobs = {k: v for k, v in at.knobs.items() if k not in held}
    cores = next((name for name in _CORE_KNOBS if name in at.knobs), None)
    growing: list[dict[str, Any]] = [{}]
    if cores in knobs:
        growing += [{cores: x} for x in _core_forms(knobs[cores], at.most_cores, sizes)]
        growing += [{cores: None}] * (cores in following)
    tiles: list[dict[str, Any]] = [{}]
    for name in (x for x in knobs if x in at.steps and x != cores and x not in following):
        sharers = None if cores in following else cores
        found = _tile_forms(knobs[name], at.steps[name], at, sharers, sizes)
        tiles += [{name: each} for each, _ in zip(found, sizes, strict=False)]
    left_out = {name: None for name in following if name != cores}
    made = []
    for tile, core in product(tiles, growing):
        changes = left_out | core | tile
        early = knobs.keys() & tile and next(x for x in knobs if x in tile or x == cores) != cores
        names = sorted(knobs, key=lambda name: bool(early) and name in tile)  # after the cores
        made.append(
            tuple(
                (name, expression(str(x)) if name in changes or type(x) is int else x)
                for name in names
                if (x := changes.get(name, knobs[name])) is not None
            )
        )
    return list(dict.fromkeys(made))
