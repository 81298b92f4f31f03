import numpy as np


def ref(x):
    return np.tile(x[:10], 4)
