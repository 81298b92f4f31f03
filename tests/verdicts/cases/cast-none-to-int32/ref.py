import numpy as np


def ref(x):
    return np.rint(x).astype(np.int32)
