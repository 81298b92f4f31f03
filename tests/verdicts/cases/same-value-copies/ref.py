def ref(x):
    return x * 2
