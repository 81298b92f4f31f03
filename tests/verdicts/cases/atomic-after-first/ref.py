def ref(x):
    return x.reshape(16, 64).sum(0)
