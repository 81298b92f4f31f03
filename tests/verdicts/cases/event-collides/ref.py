import numpy as np


def ref(x):
    return x + np.tile(x[:64], 16)
