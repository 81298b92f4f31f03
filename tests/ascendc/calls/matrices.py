"""What the formulas of the library's cases are written with. Each takes a matrix by rows."""

import numpy as np


def sums(x, columns=None):
    return x[:, :columns].sum(1, keepdims=True)


def weights(x, columns=None):
    return np.exp(x - x[:, :columns].max(1, keepdims=True))


def shares(x, columns=None):
    return weights(x, columns) / sums(weights(x, columns), columns)


def normal(x):
    return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 0.25)


def norm_gradient(weighted, centred, rstd):
    """Of a layer norm, whose mean need not be that of the row."""
    along = (weighted * centred).mean(1, keepdims=True) * rstd**3
    level = weighted - weighted.mean(1, keepdims=True)
    return level * rstd - along * (centred - centred.mean(1, keepdims=True))


def nz(x):
    """Two rows of two strips, to the format NZ or back."""
    return x.reshape(2, 2, 16).swapaxes(0, 1).reshape(2, 32)


def lay(first, *others, copies=8):
    """Results at 0, 128, 192 and 224, with so many copies of each value but in the first."""
    out = np.zeros(256)
    parts = np.ravel(first), *[np.repeat(each, copies) for each in others]
    for start, part in zip((0, 128, 192, 224), parts, strict=False):
        out[start : start + part.size] = part
    return out
