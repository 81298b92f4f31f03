def ref(x):
    return x.reshape(4, 64).sum(1)
