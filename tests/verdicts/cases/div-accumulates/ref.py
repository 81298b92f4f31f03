def ref(x):
    return x[64:] / x[:64]
