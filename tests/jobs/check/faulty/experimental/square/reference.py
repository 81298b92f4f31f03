def square(x, addend):
    return x * x if addend is None else x * x + addend
