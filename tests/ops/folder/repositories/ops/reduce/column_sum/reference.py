def column_sum(x, scale):
    return scale * x.sum(axis=0)
