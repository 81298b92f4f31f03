def ref(x):
    return x
