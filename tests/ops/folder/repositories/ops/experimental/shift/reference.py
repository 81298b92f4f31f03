def shift(x, bias, amount):
    assert bias is None
    return x + amount[0]
