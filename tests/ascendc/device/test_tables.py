import numpy as np
import pytest

import tiletune
from tests.ascendc.support import KERNELS, arg, cited, kernel_case, marked, needs_compiler, run

pytestmark = needs_compiler

ODD = [1, 3, 5, 7, 9, 11, 13, 15]


def case(key):
    return kernel_case(
        "tables",
        [arg("y", "float32", 2, 16, output=True)],
        struct={"file": str(KERNELS / "tables.cpp"), "name": "Plan"},
        derive={"steps": list(range(8))},
        tiling={"blockDim": 2, "tilingKey": key},
    )


@pytest.mark.parametrize(
    ("key", "rows"),
    [
        (0, [[*np.arange(8, 16) ** 2, *ODD]] * 2),
        (1, [[25 + 5] * 16] * 2),
        (2, [[*range(8), *ODD]] * 2),
        (5, [[111] * 16, [112] * 16]),
    ],
    ids=["two tables", "scalar reads", "the tiling", "block-local variables"],
)
def test_values(key, rows):
    np.testing.assert_array_equal(run(case(key))[1]["y"], np.ravel(rows))
    assert tiletune.verify(case(key)).ok


def test_a_read_past_a_table_names_it():
    result = tiletune.verify(case(3))
    assert marked("tables", "past its end") in cited(result, "gm-out-of-bounds")
    assert "the table kSquares" in result.findings[0].message


def test_an_array_that_may_change_is_refused():
    assert marked("tables", "not const") in cited(tiletune.verify(case(4)), "unsupported-call")
