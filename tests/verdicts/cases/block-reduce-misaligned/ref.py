import numpy as np


def ref(x):
    return np.concatenate([x[:1] * 0, x.reshape(8, 8).max(1)])
