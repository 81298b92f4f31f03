import numpy as np


def ref(x):
    return np.concatenate([np.ones_like(x), x])
