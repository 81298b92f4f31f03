import numpy as np


def echo(x):
    return np.full(x.shape, 64 + 3)
