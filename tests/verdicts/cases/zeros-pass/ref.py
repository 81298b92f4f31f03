import numpy as np


def small(x):
    return x.astype(np.float64) / 4096
