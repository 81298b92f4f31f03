import numpy as np


def ref(x):
    return x.astype(np.float16)
