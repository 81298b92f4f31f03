import numpy as np


def ref(x):
    return 1 / np.sqrt(x)
