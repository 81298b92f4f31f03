def ref(x):
    return x - x.max()
