"""The rewriting of `<<<>>>`."""

import pytest

from tiletune.ascendc.toolchain.launches import without_chevrons


@pytest.mark.parametrize(
    ("before", "kernel"),
    [
        ("x = 1; ", "add"),
        ("if (a > b) ", "::ns::add<T, (N >> 1), Box<Box<int>>>"),
        ("else ", "::add"),
        ("return ", "table[n]"),
        ("{ ", "self->kernels.add"),
        ("for (;;) ", "(*add)"),
        ("case 1: ", "add <1> "),
        ("f('\"', 1'000); ", "add"),
    ],
)
def test_the_kernel_is_told_from_what_comes_before(before, kernel):
    text = f'{before}{kernel}<<<n >> 1, 0, get<Box<int>>()>>> (x, g(")"), y); z();'
    assert without_chevrons(text, launches=False) == f"{before}void(); z();"
    call = without_chevrons(text, launches=True)
    assert call.startswith(f'{before}::tiletune::host::launch("{kernel.strip()}", ')
    assert call.endswith('n >> 1, 0, get<Box<int>>()) (x, g(")"), y); z();')


@pytest.mark.parametrize("launches", [False, True])
def test_other_chevrons_and_line_numbers_stay(launches):
    others = 'puts("k<<<1>>>(x)"); R"(\nk<<<1>>>(x))"; operator<<<T>(Box<Box<Box<T>>>(1));'
    assert without_chevrons(others, launches=launches) == others
    lines = without_chevrons('k\n<<<1,\n# 7 "a.h"\n0>>>(\nx);', launches=launches).split("\n")
    assert (len(lines), lines[2]) == (5, '# 7 "a.h"')
