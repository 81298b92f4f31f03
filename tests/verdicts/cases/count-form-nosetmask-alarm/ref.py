def ref(x):
    return x + 1
