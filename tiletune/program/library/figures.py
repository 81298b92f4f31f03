"""What each element-wise library function takes and costs: the rows of functions.csv.

The figures are those of asc-devkit's library for architecture 2201, at commit 0da921b9. They were
counted in traces of it, or read from its source for options and types that were not traced.

A row holds for a `call`, its `dtypes`, and the template `options` that are on. Its other columns:

scratch_bytes_per_element, granule, reserved_bytes
    A pass takes as many elements as fit the scratch after its reserved bytes, rounded down to the
    granule. Empty where the call needs no scratch.
slices, spacing
    The pieces of scratch that a pass writes, as bytes for each element. `bits` and `mask` hold a
    bit for each, and a `mask` has room for a byte. Each piece has room for a full pass, unless
    `spacing` cuts that to the `count` or to the size of the `source`.
each_pass, once, barriers_each_pass, barriers_once
    `5*add/64` is 5 instructions on the unit `add`, with 64 elements to a repeat, or `all` of them.
ends
    Whether a barrier comes `first`, before any instruction, and `last`.
rereads
    The sources that it reads again after it has written the destination.
traits
    `in_place`: the manual lets the destination be a source. `scratch_on_source`: the source has
    been read by the time the scratch is written. `overwrites_source`: the source serves as scratch.
largest
    The magnitude beyond which the manual calls the result invalid.
"""

import csv
import re
from collections import defaultdict
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from tiletune.ground import dtypes
from tiletune.ground.arith import BLOCK_BYTES, REPEAT_BYTES, align_up, ceil_div
from tiletune.ground.dtypes import DType
from tiletune.program.library.work import Batch, Work

_HALF_LANES = REPEAT_BYTES // 2


class Instructions(NamedTuple):
    """So many instructions on one unit. With no `lanes`, each is a single repeat."""

    number: int
    unit: str
    lanes: int | None

    def over(self, elements: int, times: int = 1) -> Batch:
        number = self.number * times if elements else 0
        repeats = ceil_div(elements, self.lanes) if self.lanes else 1
        return Batch(self.unit, 2 if self.lanes == _HALF_LANES else 4, number, number * repeats)


class Figures(NamedTuple):
    """One row."""

    options: frozenset[str]
    scratch_bytes_per_element: int
    granule: int
    reserved_bytes: int
    slices: tuple[str, ...]
    spacing: str
    each_pass: tuple[Instructions, ...]
    barriers_each_pass: int
    once: tuple[Instructions, ...]
    barriers_once: int
    ends: tuple[str, ...]
    rereads: tuple[int, ...]
    traits: tuple[str, ...]
    largest: int

    @property
    def least_scratch_bytes(self) -> int:
        return self.reserved_bytes + self.granule * self.scratch_bytes_per_element

    def pass_elements(self, scratch_bytes: int) -> int:
        """The most elements that one pass can take."""
        fitting = (scratch_bytes - self.reserved_bytes) // self.scratch_bytes_per_element
        return fitting - fitting % self.granule

    def with_more_steps(self, steps: int) -> "Figures":
        """With so many more plain float instructions in each pass, each with its barrier."""
        first, *others = self.each_pass
        return self._replace(
            each_pass=(first._replace(number=first.number + steps), *others),
            barriers_each_pass=self.barriers_each_pass + steps,
        )


@lru_cache(maxsize=1024)
def work_of(figures: Figures, count: int, pass_elements: int) -> Work:
    if not count:
        return Work(())
    full_passes, tail = divmod(count, pass_elements)
    batches = [each.over(count) for each in figures.once]
    for each in figures.each_pass:
        batches += [each.over(pass_elements, full_passes), each.over(tail)]
    barriers = figures.barriers_once + figures.barriers_each_pass * (full_passes + bool(tail))
    ends = "first" in figures.ends, "last" in figures.ends
    return Work(tuple([each for each in batches if each.instructions]), barriers, *ends)


class Span(NamedTuple):
    """`runs` runs of written scratch, `pitch_bytes` apart."""

    offset_bytes: int
    run_bytes: int
    runs: int = 1
    pitch_bytes: int = 0


@lru_cache(maxsize=1024)
def written_scratch(
    figures: Figures, count: int, pass_elements: int, source_elements: int
) -> tuple[Span, ...]:
    """What the first pass writes, which covers what the others do."""
    used = min(count, pass_elements)
    cut = {"count": align_up(used, figures.granule or 1), "source": max(source_elements, used)}
    room = min(pass_elements, cut.get(figures.spacing, pass_elements))
    bits_bytes = align_up(used, 64) // 8
    sizes = {"mask": (bits_bytes, room), "bits": (bits_bytes, align_up(room // 8, BLOCK_BYTES))}
    spans = [Span(0, figures.reserved_bytes)] if figures.reserved_bytes else []
    offset_bytes = figures.reserved_bytes
    for kind, alike in groupby(figures.slices):
        run_bytes, pitch_bytes = sizes.get(kind) or (used * int(kind), room * int(kind))
        spans.append(Span(offset_bytes, run_bytes, len(list(alike)), pitch_bytes))
        offset_bytes += spans[-1].runs * pitch_bytes
    return tuple(spans) if count else ()


def _instructions(text: str) -> tuple[Instructions, ...]:
    return tuple(
        Instructions(int(number), unit, None if lanes == "all" else int(lanes))
        for number, unit, lanes in re.findall(r"(\d+)\*(\w+)/(\w+)", text)
    )


def _figures(row: dict[str, str]) -> Figures:
    numbers = [name for name, kind in Figures.__annotations__.items() if kind is int]
    return Figures(
        options=frozenset(row["options"].split()),
        spacing=row["spacing"],
        each_pass=_instructions(row["each_pass"]),
        once=_instructions(row["once"]),
        slices=tuple(row["slices"].split()),
        ends=tuple(row["ends"].split()),
        traits=tuple(row["traits"].split()),
        rereads=tuple(map(int, row["rereads"].split())),
        **{name: int(row[name] or 0) for name in numbers},
    )


@cache
def _table() -> dict[str, dict[DType, list[Figures]]]:
    table: dict[str, dict[DType, list[Figures]]] = defaultdict(lambda: defaultdict(list))
    with Path(__file__).with_name("functions.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            for name in row["dtypes"].split():
                table[row["call"]][getattr(dtypes, name)].append(_figures(row))
    return table


def dtypes_of(call: str) -> tuple[DType, ...]:
    return tuple(_table()[call])


@cache
def figures_of(call: str, dtype: DType, options: frozenset[str]) -> Figures:
    """The row with the most of these options. One that has no row makes no difference."""
    rows = [each for each in _table()[call][dtype] if each.options <= options]
    return max(rows, key=lambda each: len(each.options))
