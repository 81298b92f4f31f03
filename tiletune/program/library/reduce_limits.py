"""The shapes at which the library's reductions of one axis give wrong results on the chip.

The manual names none of them. They hold for the source at the commit of functions.csv.
"""

from typing import NamedTuple

from tiletune.ground.arith import UINT32


class Limit(NamedTuple):
    """Reducing each row goes wrong from `least_rows` on, in rows of so many `columns`."""

    reducers: tuple[str, ...]
    element_bytes: int
    least_rows: int
    columns: range
    harm: str
    fix: str
    only_if_reused: bool = False


_SUMS, _FLAGS = ("Sum", "Mean"), ("Any", "All")
_ANY_NUMBER = UINT32.high + 1
_LOST_ROWS = "with 4080 rows or more, it gives no result for many of them"
_FEWER_ROWS = "reduce at most 4064 rows in each call"

_LIMITS = (
    Limit(_SUMS, 4, 4080, range(1, 9), _LOST_ROWS, _FEWER_ROWS),
    Limit(_FLAGS, 1, 4080, range(1, _ANY_NUMBER), _LOST_ROWS, _FEWER_ROWS),
    Limit(
        _SUMS,
        4,
        249,
        range(65, _ANY_NUMBER),
        "with isReuseSource and over 64 columns, it mixes up the rows after the first 248",
        "reduce at most 248 rows in each call, or pass isReuseSource = false",
        only_if_reused=True,
    ),
    Limit(
        _SUMS,
        4,
        17,
        range(2041, 2049),
        "with over 16 rows of 2041 to 2048 columns, its stride from row to row wraps to 0",
        "reduce at most 16 rows in each call",
    ),
    Limit(
        _FLAGS,
        1,
        1,
        range(17, 32),
        "in rows of 17 to 31 bytes, it looks at only the first 16",
        "pass 32 columns, and pad each row with 0 for ReduceAny or with 1 for ReduceAll",
    ),
)


def broken_limit(reducer: str, sizes: tuple[int, int, int], reuses_source: bool) -> Limit | None:
    """For the pattern AR. `sizes` are the rows, the columns, and the bytes of an element."""
    rows, columns, size = sizes
    for limit in _LIMITS:
        is_call = reducer in limit.reducers and size == limit.element_bytes
        is_shape = rows >= limit.least_rows and columns in limit.columns
        if is_call and is_shape and (reuses_source or not limit.only_if_reused):
            return limit
    return None
