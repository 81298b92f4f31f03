"""Where an element-wise library function leaves its exact value: the rows of accuracy.csv.

The figures follow from the vendor's source at the commit of functions.csv: from the type that a
function works in, the terms that it subtracts, and how often it rounds. None is from a chip.

A row holds for some `calls` and `dtypes`, and the template `options` that are on. Its columns:

relative_error
    About how far off an ordinary result is, before its last rounding. Only a warning says so.
step, step_of_source
    The result is a difference of larger terms, and so a multiple of 2 to the power `step`, or of
    the spacing of floats at the first source.
zero_below, argument
    An exponential overflows, and the result is 0, where the product of these arguments is lower.
clipped_beyond
    A source of a larger magnitude counts as this one.
documented_to
    The manual calls the result invalid beyond this magnitude, though the source computes it.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import product
from math import prod
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tiletune.ground.dtypes import Array, DType
from tiletune.program.library.values import Formula

_IS_EXACT = ContextVar("is_exact", default=False)
are_functions_exact = _IS_EXACT.get


@contextmanager
def exact_functions() -> Iterator[None]:
    """Within it no function has limits, which tells whether they are why a result is wrong."""
    token = _IS_EXACT.set(True)
    try:
        yield
    finally:
        _IS_EXACT.reset(token)


class Deviation(NamedTuple):
    """How a call leaves its formula on the chip, as in "Tanh cancels inside", and what to do."""

    cause: str
    fix: str = "keep the function's argument in its good range, or work in a wider type"


class Accuracy(NamedTuple):
    """One row. The defaults are those of an exact function."""

    relative_error: float = 0.0
    step: float = 0.0
    step_of_source: bool = False
    zero_below: float = 0.0
    argument: tuple[int, ...] = (0,)
    clipped_beyond: float = 0.0
    documented_to: float = 0.0

    @property
    def limit(self) -> str:
        """What the function does that its formula does not, if anything."""
        if self.zero_below:
            return f"overflows inside and gives 0 for an argument below {self.zero_below:g}"
        if self.step:
            return f"cancels inside and gives only multiples of {self.step:.2g}"
        if self.step_of_source:
            return "has no digits finer than its first source has in float32"
        return f"clips its source to {self.clipped_beyond:g}" if self.clipped_beyond else ""

    def apply(self, formula: Formula, arguments: Sequence[Array]) -> Array:
        """The formula's value, within these limits."""
        source, *others = arguments
        if are_functions_exact():
            return formula(*arguments)
        if self.clipped_beyond:
            source = np.clip(source, -self.clipped_beyond, self.clipped_beyond)
        values = formula(source, *others)
        if self.step or self.step_of_source:
            step = self.step or np.spacing(abs(source.astype(np.float32)))
            values = np.rint(values / step) * step
        if self.zero_below:
            overflows = prod(arguments[n] for n in self.argument) < self.zero_below
            values = values * ~np.asarray(overflows)
        return values


def _accuracy(row: dict[str, str]) -> Accuracy:
    return Accuracy(
        relative_error=float(row["relative_error"] or 0),
        step=2.0 ** int(row["step"]) if row["step"] else 0.0,
        step_of_source=bool(row["step_of_source"]),
        zero_below=float(row["zero_below"] or 0),
        argument=tuple(map(int, row["argument"].split())) or (0,),
        clipped_beyond=float(row["clipped_beyond"] or 0),
        documented_to=float(row["documented_to"] or 0),
    )


@cache
def _table() -> dict[tuple[str, str], dict[frozenset[str], Accuracy]]:
    table: dict[tuple[str, str], dict[frozenset[str], Accuracy]] = defaultdict(dict)
    with Path(__file__).with_name("accuracy.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            for key in product(row["calls"].split(), row["dtypes"].split()):
                table[key][frozenset(row["options"].split())] = _accuracy(row)
    return dict(table)


def accuracy_of(call: str, dtype: DType, options: frozenset[str]) -> Accuracy:
    """The row with the most of these options."""
    rows = _table()[call, dtype.name]
    return rows[max((each for each in rows if each <= options), key=len)]
