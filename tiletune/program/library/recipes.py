"""What each library call on a matrix takes and costs: the rows of recipes.csv.

The figures are those of asc-devkit's library for architecture 2201, at commit 0da921b9. Such a call
works in passes, each over some rows. A row of the file holds for a `call`, the `dtypes` of its
source, and the `options` that are on. Its other columns:

each_pass, once
    `2*cast/tile` is 2 steps on the unit `cast`, each over the extent `tile`. A unit that ends in 16
    has 128 lanes, not 64. `barrier` counts vector barriers, and `scalar` reads by the scalar unit.
    The extents are those of `Pass.extent` and of `_REDUCTIONS`.
scratch
    The floats that a pass writes, as extents. Empty where the tiling or the arguments say so.
row_floats
    What a call that tiles itself reckons that one row needs, as extents of a pass of one row.
ends
    Whether a barrier comes `first`, before any instruction, and `last`.
flags
    The events that it sets and awaits.
in_place, tolerated
    `dst=src`: the two may start at the same byte, by the manual's leave or without it.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from tiletune.ground import dtypes
from tiletune.ground.arith import align_up, ceil_div
from tiletune.ground.dtypes import DType
from tiletune.program.library.reduce_work import partial_sums
from tiletune.program.library.work import Batch, Work
from tiletune.program.steps import Event, Pipe

LANES, BLOCK_FLOATS, STRIP_COLUMNS = 64, 8, 16
_WIDE_COLUMNS, _LONG_COLUMNS = 192, 512  # from which the softmaxes spread, and reduce, by rows

Layout = Literal["rows", "basic", "strips"]


class Pass(NamedTuple):
    """So many rows, `pitch` apart, of which `columns` count. A row's statistic has `width` copies.

    The layout `basic` is whole repeats in groups of 8 rows, and `strips` is the format NZ.
    """

    rows: int
    pitch: int
    columns: int
    width: int = 1
    layout: Layout = "rows"

    def extent(self, name: str, lanes: int = LANES) -> tuple[int, int]:
        """The instructions of one step, and the elements of each."""
        rows, pitch = self.rows, self.pitch
        by_row, by_strip = (rows, pitch), (ceil_div(pitch, lanes), rows * lanes)
        by_block = pitch // BLOCK_FLOATS, rows * BLOCK_FLOATS
        if self.layout == "strips" and name in ("tile", "spread"):
            return pitch // STRIP_COLUMNS, rows * STRIP_COLUMNS
        if name == "spread":  # a row's statistic meets each of its elements
            is_wide = pitch >= _WIDE_COLUMNS
            return by_strip if self.layout == "basic" else by_row if is_wide else by_block
        return {
            "one": (1, 1),
            "tile": (1, rows * pitch),
            "line": (1, pitch),
            "column": (1, rows),
            "stat": (1, rows * self.width),
            "lanes": (1, rows * lanes),
            "sliver": (1, rows * STRIP_COLUMNS),
            "each": (rows, 1),
            "row": by_row,
            "later": (rows - 1, pitch),
            "strip": by_strip,
            "either": min(by_row, by_strip),
            "blocks": by_block,
            "fractals": (1, ceil_div(rows * pitch, STRIP_COLUMNS**2) * lanes),
            "parts": (rows * self.width, pitch // self.width),
            "element": (pitch - 1, align_up(rows, STRIP_COLUMNS)),
        }[name]

    def floats(self, extents: tuple[str, ...]) -> int:
        """`tree` is the room that such a reduction takes."""
        spread = align_up(self.rows, BLOCK_FLOATS) * self.width * (self.width > 1)
        tree = max(self.rows * LANES * (self.columns >= LANES), spread if self.rows > 1 else LANES)
        sizes = [(1, tree) if each == "tree" else self.extent(each) for each in extents]
        return sum([instructions * elements for instructions, elements in sizes])


Count = tuple[str, int, int]  # a unit, its instructions, and the repeats of them all


def _tree(each: Pass) -> Iterator[Count]:
    """A softmax's maximum or sum of each row, spread to its `width`."""
    rows, width, groups = each.rows, each.width, ceil_div(each.rows, BLOCK_FLOATS)
    whole, rest = divmod(each.columns, LANES)
    if each.layout == "strips":
        strips = each.pitch // STRIP_COLUMNS
        yield "add", strips + 2, (strips + 1) * ceil_div(rows * STRIP_COLUMNS, LANES) + groups
        yield from [("reduce_block", 1, groups), ("copy", 6, 8 * groups)]
        yield "barrier", strips + 4, 0
        return
    if not whole:
        yield "reduce", 1, rows
    else:
        if each.columns >= _LONG_COLUMNS and each.layout == "rows":
            later = whole - _LONG_COLUMNS // LANES
            yield from [("reduce_block", rows, 8 * rows), ("add", rows * bool(later), rows * later)]
            yield "barrier", bool(later), 0
        elif whole > 1:
            yield "add", 1 + (whole - 2 if rows > whole else rows), rows * (whole - 1)
            yield "barrier", whole - 2 if rows > whole else 1, 0
        elif each.layout == "rows":
            yield "copy", 1, rows
        yield from [("add", 1, rows), ("barrier", 1, 0)] * bool(rest)
        yield ("reduce", 1, 8) if rows == 1 else ("reduce_block", 2, rows + groups)
        yield "barrier", 1 + (rows > 1), 0
    if rows == 1 and width > BLOCK_FLOATS:
        yield from [("copy", 1, 1), ("barrier", 1, 0)]
    if width > 1 and (rows > 1 or each.columns <= LANES):
        spreads = width // BLOCK_FLOATS if rows > 1 else 1
        yield from [("copy", spreads, spreads * groups), ("barrier", 1, 0)]
        if each.layout == "rows":
            yield from [("copy", 1, ceil_div(rows * width, LANES)), ("barrier", 1, 0)]


def _fold(each: Pass) -> Iterator[Count]:
    """LayerNorm's sum of each row."""
    whole, rest = divmod(each.pitch, LANES)
    adds = each.rows * ((whole > 1) + bool(whole and rest))
    yield "add", adds, each.rows * (ceil_div(each.pitch, LANES) - 1)
    yield from [("reduce", 2, 2 * each.rows), ("barrier", adds + 1, 0)]


def _chain(each: Pass) -> Iterator[Count]:
    """The sum of each row, one after another."""
    if each.layout == "basic":
        strips = each.pitch // LANES
        yield from [("add", strips - 1, each.rows * (strips - 1)), ("reduce", 1, each.rows)]
        yield "barrier", strips, 0
        return
    for count in partial_sums(each.columns, 4):
        yield "reduce", each.rows, each.rows * ceil_div(count, LANES)
        yield "barrier", each.rows, 0


def _sweep(each: Pass) -> Iterator[Count]:
    """The sum of each row for a softmax's gradient, spread to its `width`."""
    whole, rest = divmod(each.columns, LANES)
    groups, spreads = ceil_div(each.rows, BLOCK_FLOATS), ceil_div(each.width, BLOCK_FLOATS)
    parts, (full_groups, odd_rows) = whole + bool(rest), divmod(each.rows, BLOCK_FLOATS)
    yield "reduce_block", whole + bool(whole), whole * each.rows + groups * bool(whole)
    yield from [("reduce", bool(rest), each.rows * bool(rest)), ("add", parts, parts * groups)]
    yield "copy", spreads * bool(full_groups) + odd_rows, spreads * full_groups + odd_rows
    yield from [("scalar", odd_rows, 0), ("barrier", 2 * whole + bool(rest) + 1, 0)]


_REDUCTIONS: dict[str, Callable[[Pass], Iterator[Count]]] = {
    "tree": _tree,
    "fold": _fold,
    "chain": _chain,
    "sweep": _sweep,
}


class Steps(NamedTuple):
    number: int
    unit: str
    lanes: int
    extent: str

    def counts(self, each: Pass) -> Iterator[Count]:
        if self.extent in _REDUCTIONS:
            return _REDUCTIONS[self.extent](each)
        instructions, elements = each.extent(self.extent, self.lanes)
        return iter([(self.unit, instructions, instructions * ceil_div(elements, self.lanes))])


class Recipe(NamedTuple):
    """One row."""

    options: frozenset[str]
    each_pass: tuple[Steps, ...]
    once: tuple[Steps, ...]
    scratch: tuple[str, ...]
    row_floats: tuple[str, ...]
    ends: tuple[str, ...]
    flags: tuple[Event, ...]
    in_place: tuple[str, ...]
    tolerated: tuple[str, ...]


Passes = tuple[tuple[int, Pass], ...]
"""Kinds of pass, each with how often it is made."""


def in_passes(whole: Pass, pass_rows: int) -> Passes:
    full, tail = divmod(whole.rows, pass_rows)
    return (full, whole._replace(rows=pass_rows)), (bool(tail), whole._replace(rows=tail))


def in_chunks(count: int, chunk: int, times: int = 1) -> Passes:
    """The passes over `count` elements in a line."""
    full, tail = divmod(count, chunk)
    return (times * full, Pass(1, chunk, chunk)), (times * bool(tail), Pass(1, tail, tail))


@lru_cache(maxsize=1024)
def work_of(recipe: Recipe, whole: Pass, passes: Passes) -> Work:
    made = [(1, whole, recipe.once), *[(n, each, recipe.each_pass) for n, each in passes if n]]
    batches, others = [], {"barrier": 0, "scalar": 0}
    for times, each, all_steps in made:
        for steps in all_steps:
            number, element_bytes = times * steps.number, 4 * LANES // steps.lanes
            for unit, instructions, repeats in steps.counts(each):
                if unit in others:
                    others[unit] += number * instructions
                elif instructions:
                    batches += [Batch(unit, element_bytes, number * instructions, number * repeats)]
    ends = "first" in recipe.ends, "last" in recipe.ends
    return Work(tuple(batches), others["barrier"], *ends, scalar_reads=others["scalar"])


def _steps(text: str) -> tuple[Steps, ...]:
    return tuple(
        Steps(int(number), unit, 2 * LANES if is_narrow else LANES, extent)
        for number, unit, is_narrow, extent in re.findall(r"(\d+)\*(\w+?)(16)?/(\w+)", text)
    )


def _recipe(row: dict[str, str]) -> Recipe:
    words = {name: tuple(text.split()) for name, text in row.items()}
    return Recipe(
        frozenset(words["options"]),
        _steps(row["each_pass"]),
        _steps(row["once"]),
        *(words["scratch"], words["row_floats"], words["ends"]),
        tuple((Pipe[each[0]], Pipe[each[-1]]) for each in words["flags"]),
        *(words["in_place"], words["tolerated"]),
    )


@cache
def recipes_of(call: str) -> dict[DType, list[Recipe]]:
    table: dict[DType, list[Recipe]] = defaultdict(list)
    with Path(__file__).with_name("recipes.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            for name in row["dtypes"].split() if row["call"] == call else ():
                table[getattr(dtypes, name)].append(_recipe(row))
    return dict(table)


@cache
def recipe_of(call: str, dtype: DType, options: frozenset[str]) -> Recipe:
    """The row with the most of these options. One that has no row makes no difference."""
    rows = [each for each in recipes_of(call)[dtype] if each.options <= options]
    return max(rows, key=lambda each: len(each.options))
