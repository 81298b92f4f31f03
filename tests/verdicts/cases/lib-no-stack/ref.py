import numpy as np


def ref(x):
    return np.tanh(x)
