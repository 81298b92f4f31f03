import numpy as np


def softmax(x):
    powers = np.exp(x - x.max(axis=1, keepdims=True), dtype=np.float64)
    return powers / powers.sum(axis=1, keepdims=True)
