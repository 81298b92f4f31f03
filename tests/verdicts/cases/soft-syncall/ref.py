import numpy as np


def ref(x, f):
    return np.concatenate([x[:128], x[:-128]])
