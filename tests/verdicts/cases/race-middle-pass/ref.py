def ref(x, z):
    return [
        z.reshape(90, 64).__setitem__(31 + i, z.reshape(90, 64)[3 * i] + 1) for i in range(30)
    ] and z
