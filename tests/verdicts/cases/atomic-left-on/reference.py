def expected(src):
    return src
