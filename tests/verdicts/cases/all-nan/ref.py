import numpy as np


def ref(x):
    return np.log(x).sum(keepdims=True)
