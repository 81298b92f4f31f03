"""Each library function has its limits, and they leave ordinary arguments alone."""

import csv
from pathlib import Path

import numpy as np
import pytest

from tiletune.comparison.tolerance import SCALED
from tiletune.ground.dtypes import dtype_named, float16, float32
from tiletune.program.library import figures
from tiletune.program.library.accuracy import accuracy_of, exact_functions
from tiletune.program.library.values import FORMULAS

with Path(figures.__file__).with_name("functions.csv").open() as file:
    ROWS = [
        (row["call"], dtype_named(name), frozenset(row["options"].split()))
        for row in csv.DictReader(file)
        for name in row["dtypes"].split()
    ]
ARGUMENTS = {"Swish": 2, "SwiGLU": 3, "GeGLU": 2, "Fmod": 2}


def result(call, dtype, *arguments):
    accuracy = accuracy_of(call, dtype, frozenset())
    return accuracy.apply(FORMULAS[call], np.array(arguments, float)[:, None]).item()


@pytest.mark.parametrize(
    ("call", "dtype", "options"),
    ROWS,
    ids=lambda x: str(sorted(x) if isinstance(x, frozenset) else x),
)
def test_ordinary_arguments_stay_well_within_the_default_tolerance(call, dtype, options):
    accuracy = accuracy_of(call, dtype, options)
    if dtype in SCALED and "highPerformance" not in options:
        assert accuracy.relative_error < 2 * SCALED[dtype].rtol
    if accuracy.limit:
        arguments = np.random.default_rng(0).uniform(-3, 3, (ARGUMENTS.get(call, 1), 999))
        with np.errstate(all="ignore"):
            limited, exact = accuracy.apply(FORMULAS[call], arguments), FORMULAS[call](*arguments)
        np.testing.assert_allclose(limited, exact, atol=2e-7)


@pytest.mark.parametrize(
    ("call", "dtype", "good", "lost"),
    [
        ("Sigmoid", float16, [-11.08], [-11.1]),
        ("Silu", float32, [-88.7], [-88.8]),
        ("Swish", float16, [-12, 0.5], [6, -2]),
        ("FasterGelu", float16, [-6.5], [-6.6]),
        ("SwiGLU", float16, [-99, -12, 1], [1, -45, 2]),
        ("GeGLU", float32, [-99, -10], [1, -10.1]),
        ("Tanh", float32, [1e-2], [1e-8]),
        ("Asinh", float32, [1e-1], [5e-8]),
        ("Fmod", float32, [1e6, 3], [1e9, 3]),
    ],
)
def test_a_result_is_lost_where_the_vendors_is(call, dtype, good, lost):
    exact = [FORMULAS[call](*np.array(each, float)) for each in (good, lost)]
    assert result(call, dtype, *good) == pytest.approx(exact[0], rel=1e-5, abs=0)
    assert result(call, dtype, *lost) == 0 != exact[1]
    with exact_functions():
        assert result(call, dtype, *lost) == pytest.approx(exact[1], abs=0)
