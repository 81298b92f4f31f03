import numpy as np


def ref(x):
    return np.concatenate([x, 0 * x + 0])
