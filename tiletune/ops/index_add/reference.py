"""What index_add has to give, bit for bit, from the rules of its rounding alone."""

from typing import Any, NamedTuple

import numpy as np

from tiletune.kernel import Array

_WIDE_ROW_ELEMENTS = 128  # from here, a loop over rows beats np.add.at


class SumRules(NamedTuple):
    """What decides how the products and the sums are rounded."""

    alpha: float
    in_ub: bool
    on_last_axis: bool


def _flushed(values: Array) -> Array:
    bits = values.view(np.uint32)
    return np.where(bits & 0x7F80_0000, bits, bits & 0x8000_0000).view(np.float32)


def _products(source: Array, alpha: Any, flushes: bool) -> Array:
    if source.dtype.kind == "i":
        return np.asarray(source * alpha)
    products: Array = source.astype(np.float32, copy=False) * np.float32(alpha)
    return (_flushed(products) if flushes else products).astype(source.dtype, copy=False)


def index_add(own: Array, source: Array, index: Array, rules: SumRules) -> Array:
    """The result. `own` is [outer, extent, inner], and `source` [outer, the indices, inner]."""
    dtype, alpha = own.dtype, np.float32(rules.alpha).astype(own.dtype)
    is_bfloat16, is_one = dtype.name == "bfloat16", abs(float(alpha) - 1) <= 1e-6
    flushes = is_bfloat16 and rules.on_last_axis
    if not is_one:
        source = _products(source, alpha, flushes)
    is_exact_one = abs(float(np.float32(rules.alpha)) - 1) < 1e-6
    can_stay_wide = is_bfloat16 or (dtype == np.float16 and is_exact_one)
    stays_wide = rules.in_ub and index.dtype == np.int64 and is_one and can_stay_wide
    sums = own.astype(np.float32 if stays_wide else dtype)
    if flushes and rules.in_ub and not stays_wide and _may_underflow(own, source):
        for j, place in enumerate(index.tolist()):
            sums[:, place] = _flushed(sums[:, place].astype(np.float32) + source[:, j])
    elif own.shape[0] * own.shape[2] >= _WIDE_ROW_ELEMENTS:
        for j, place in enumerate(index.tolist()):
            sums[:, place] += source[:, j]
    else:
        np.add.at(sums.swapaxes(0, 1), index, source.astype(sums.dtype, copy=False).swapaxes(0, 1))
    return sums.astype(dtype, copy=False)


def _may_underflow(*terms: Array) -> bool:
    return any(np.any((each != 0) & (abs(each.astype(np.float32)) < 1e-30)) for each in terms)
