import numpy as np


def ref(x, z):
    return np.maximum(z + x, x)
