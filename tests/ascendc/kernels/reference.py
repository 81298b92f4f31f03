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
