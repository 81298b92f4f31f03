def ref(x, z):
    return z + 2 * x
