import numpy as np


def rms_norm(x, gamma):
    wide = x.astype(np.float32)
    scale = 1 / np.sqrt((wide * wide).mean(-1, keepdims=True) + np.float32(1e-6))
    return (wide * scale * gamma.astype(np.float32)).astype(np.float16)
