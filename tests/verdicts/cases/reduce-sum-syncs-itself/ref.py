def ref(x):
    return x.sum(keepdims=True)
