import numpy as np


def ref(x):
    return np.maximum(x, 0)
