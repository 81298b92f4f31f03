"""An expression has one value in Python, as a term, and in C++."""

import shutil
import subprocess
from itertools import product
from random import Random

import pytest

from tests.jobs.rule.support import FLAGS
from tests.support import ROOT
from tiletune.jobs.rule.cpp.spelling import spelled
from tiletune.jobs.rule.cpp.terms import Name, translated, value
from tiletune.jobs.rule.cpp.tracing import Traced
from tiletune.jobs.rule.pieces import expression
from tiletune.operator.expressions import Undefined

SIGNS = "+ - * / // % < <= > >= == != and or"
FORMS = [
    *(f"({{}} {sign} {{}})" for sign in SIGNS.split()),
    *(f"{name}({{}}, {{}})" for name in ("min", "max", "ceil_div", "align_up", "align_down")),
    *("(-{})", "(not {})", "({} if {} else {})", "({} < {} <= {})"),
]
VALUES = list(product((-7, 0, 5, 4099), (-2, 3)))


def random_text(rng, depth):
    if not depth or rng.random() < 0.15:
        return rng.choice(["a", "b", "a", "b", "1", "3", "60000"])
    form = rng.choice(FORMS)
    return form.format(*(random_text(rng, depth - 1) for _ in range(form.count("{}"))))


@pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")
def test_random_expressions(tmp_path):
    rng, lines, expected = Random(0), [], []
    for text in dict.fromkeys(random_text(rng, 3) for _ in range(300)):
        try:
            values = [expression(text).value({"a": a, "b": b}.__getitem__) for a, b in VALUES]
        except Undefined:
            continue
        term = translated(expression(text), Name)
        assert [value(term, {"a": a, "b": b}) for a, b in VALUES] == values, text
        lines.append(f"std::cout << static_cast<int64_t>({spelled(term)}) << ' ';")
        expected.append(values)
    template = (ROOT / "tiletune/jobs/rule/cpp/rule.h.jinja").read_text().split("\n")
    helpers = [each for each in template if each.startswith("inline int64_t")]
    calls = [f"Show({a}, {b});" for a, b in VALUES]
    source = ["#include <cmath>", "#include <cstdint>", "#include <iostream>", *helpers]
    source += ["void Show(int64_t a, int64_t b) {", *lines, "}", "int main() {", *calls, "}"]
    (tmp_path / "main.cpp").write_text("\n".join(source))
    subprocess.run(["g++", *FLAGS.split(), "main.cpp"], cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "a.out"], text=True).split()
    assert len(expected) > 100
    assert list(map(int, printed)) == [x for each in zip(*expected, strict=True) for x in each]


def test_a_formula_that_doubles_on_each_pass_is_given_up():
    value = Traced(3, Name("n"))
    for _ in range(100):
        value = (value + value) % 7
    assert (type(value), value) == (int, 3 * 2**100 % 7)
