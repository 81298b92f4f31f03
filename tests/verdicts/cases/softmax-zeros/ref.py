import numpy as np


def ref(x):
    return np.exp(x.astype("f8")) / np.exp(x.astype("f8")).sum()
