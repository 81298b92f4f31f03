def ref(x):
    return x.reshape(16, 16).sum(1)
