"""The tiles of kernels/pto.cpp, in NumPy."""

import numpy as np


def window(values, rows, pitch, cols):
    return values[: rows * pitch].reshape(rows, pitch)[:, :cols]


def laid(values, pitch=24):
    """Rows as they lie in the result."""
    values = np.atleast_2d(values)
    return np.pad(values, ((0, 0), (0, pitch - values.shape[1])))


def column(values, pitch=8):
    return laid(np.reshape(values, (-1, 1)), pitch)


def over(whole, part):
    """`whole`, with `part` in its top left corner."""
    whole = whole.copy()
    whole[: len(part), : part.shape[1]] = part
    return whole


def spread(values, period, first, axis):
    """With zeros between them."""
    return np.kron(values, np.expand_dims(np.arange(period) == first, 1 - axis))


def names(a, b):
    whole_a, whole_b = (np.trunc(100 * each).astype(np.int32) for each in (a, b))
    found = {"ia": whole_a, "ib": whole_b, "k": 37 * np.arange(256) % 64}
    found |= {"A": window(a, 3, 32, 20), "B": window(b, 3, 64, 20), "V": b[:3, None]}
    found |= {"IA": window(whole_a, 3, 32, 20), "IB": window(whole_b, 3, 64, 20)}
    return found | {each.__name__: each for each in (window, laid, column, over, spread)}
