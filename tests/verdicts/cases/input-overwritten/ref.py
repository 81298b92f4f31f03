import numpy as np


def ref(x):
    return np.abs(x)
