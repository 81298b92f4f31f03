import numpy as np


def q8(x):
    return np.rint(x.astype(np.float64) * (1 / 0.1))
