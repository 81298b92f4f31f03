import numpy as np


def as_half(values):
    return values.astype(np.float16).astype(np.float32)


RESULTS = {
    4: lambda a: as_half(1 / (1 + np.exp(-as_half(a)))),
    5: np.tanh,
    7: lambda a: np.exp(4 * a),
    8: lambda a: a - a.max(),
    9: lambda a: a - a.max(),
}


def expected(x, twin):
    return RESULTS.get(twin, np.copy)(x[:256])
