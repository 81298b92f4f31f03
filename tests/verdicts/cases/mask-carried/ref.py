import numpy as np


def ref(x):
    return 2 * x + (np.arange(x.size) % 64 < 8)
