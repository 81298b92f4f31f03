def ref(x):
    return x.reshape(4, 64)[1:].sum(0)
