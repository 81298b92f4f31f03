def scaled_add(x, y, alpha):
    return x + x.dtype.type(alpha) * y
