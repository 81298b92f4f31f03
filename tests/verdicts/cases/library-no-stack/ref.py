import numpy as np


def ref(x):
    return 1 / (1 + np.exp(-x))
