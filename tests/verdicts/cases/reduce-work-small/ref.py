def ref(x):
    return x.max(keepdims=True)
