def ref(x):
    return 1 / x
