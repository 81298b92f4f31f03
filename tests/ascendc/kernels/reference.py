import numpy as np


def double(x, *_):
    return x * 2


def copy(x, *_):
    return x


def take(x, index):
    return x.ravel()[index]


def plus_total(x, *_):
    return x + x.sum()


def normalise(x, *_):
    return x / x.astype(np.float64).sum(axis=1, keepdims=True)


def swap_axes(x):
    return x.transpose(1, 0, 2)


def double_first_64(x):
    return np.ma.array(2 * x, mask=np.arange(x.size) >= 64)


def double_first_65(x):
    return np.ma.array(2 * x, mask=np.arange(x.size) >= 65)


def first(x, *others):
    return x


def relayed(x, zeros, cores):
    return {"z": x + cores, "zeros": np.ma.masked_all(zeros.shape, zeros.dtype)}


def scaled_rows(x, shifts, story):
    """As large.cpp does in its first four stories, on one core for the third."""
    sums = x.astype(np.float64).sum(1, keepdims=True)
    if story == 2:
        rows, carried = [], 0
        for row in x:
            rows.append(row * np.float32(carried + 1))
            carried = rows[-1][0] / 8
        return np.array(rows)
    scaled = x * (abs(sums) if story == 3 else sums)
    return scaled + scaled[:, 1:2] * (story == 1)


def halve(x):
    return x // 2


def double_beside_zeros(x, zeros):
    return zeros, 2 * x


def expand_rows(x, cols, valid):
    return np.ma.array(
        np.repeat(x[:, :1], cols, 1), mask=np.tile(np.arange(cols) >= valid, (len(x), 1))
    )


def thrice(x):
    return 3 * x
