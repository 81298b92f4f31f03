def ref(x, s):
    return 2 * x, (2 * x).reshape(-1, 64).sum(0)
