def ref(x):
    return 0 * x
