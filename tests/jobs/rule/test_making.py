"""`tiletune rule`, on domains small enough to hold against a search at every shape."""

from pathlib import Path

import numpy as np
import pytest

import tiletune
from tests.ascendc.support import needs_compiler
from tests.jobs.rule.support import add_keys, span
from tests.jobs.tables.conftest import read, save
from tiletune.jobs.check.domain import Axis
from tiletune.jobs.rule.partition import Partitioner, conditions

ADD = {"op": "elementwise", "function": "add", "dtype": "float16"}

# Its kernel is sound only for some lengths, and its values only for some tiles.
OPERATOR = """\
from tiletune.ops.elementwise import Elementwise

class Choosy(Elementwise):
    def validate(self):
        self.require(%s, "no such length")

    def reference(self, inputs):
        return {"z": inputs["x"] + inputs["y"] + self.wrong}

    wrong = 0

    def for_tiling(self, tiling):
        self.wrong = int(%s)
        return self
"""


def choosy(shape, takes="True", is_wrong="False"):
    Path("choosy.py").write_text(OPERATOR % (takes, is_wrong))
    save("spec.yaml", ADD | {"op": "choosy.py", "dtype": "float32", "shape": shape})


def test_a_rule_is_near_a_search_and_never_behind_stock(run):
    keys = {"op": "transpose", "dtype": "fp16", "perm": [1, 0, 2], "name": "heads"}
    save("spec.yaml", keys | {"shape": [span(1, 300, 7), 8, 128]})
    made = run("rule spec.yaml -o rule.yaml --trials 30 --json")
    (verdict,) = made.json["cases"]
    assert (made.status, verdict["shapes_checked"]) == (0, 43)
    assert 1 < len(verdict["pieces"]) < 20
    assert 0.98 <= verdict["gain_range"][0] <= verdict["gain"] <= verdict["gain_range"][1]
    planned = run("plan spec.yaml --rule rule.yaml --json").json["cases"]
    assert all(each["time_us"] <= each["stock_time_us"] for each in planned)
    for case, ours in list(zip(tiletune.load("spec.yaml"), planned, strict=True))[4::12]:
        assert ours["time_us"] < 1.1 * tiletune.search(case, trials=60).time_us
    assert run("gate rule.yaml --strict --covers spec.yaml --static").status == 0


def test_each_value_gets_an_entry_and_the_file_is_stable(run):
    cases = [{"name": "decode", "dtype": {"each": ["fp16", "fp32"]}}, {"name": "one", "shape": [9]}]
    keys = {"shape": [span(1, 3), span(512, 1024, 512)], "tiling": {"bufferNum": 1}}
    save("spec.yaml", ADD | keys | {"cases": cases})
    assert run("rule spec.yaml -o rule.yaml --trials 8").status == 0
    first = Path("rule.yaml").read_text()
    names = [each["name"] for each in read("rule.yaml")["rules"]]
    assert names == ["decode-fp16", "decode-fp32", "one"]
    planned = run("plan spec.yaml --rule rule.yaml --json").json["cases"]
    assert [each["tiling"]["bufferNum"] for each in planned] == [1] * 13
    assert "2 ok" in run("gate rule.yaml --case decode --static").out

    assert run("rule spec.yaml -o rule.yaml --trials 8 --jobs 2").status == 0
    assert Path("rule.yaml").read_text() == first
    assert run("rule spec.yaml -o rule.yaml --trials 8 --case one").status == 0
    assert [each["name"] for each in read("rule.yaml")["rules"]] == names


@pytest.mark.parametrize("takes", ["self.length % 8 == 0", "not 21 <= self.length <= 23", "False"])
def test_shapes_with_no_tiling_are_reported_and_the_rest_are_covered(run, takes):
    choosy([span(1, 200)], takes)
    made = run("rule spec.yaml -o rule.yaml --trials 4 --json")
    assert (made.status, made.codes()) == (1, ["no-tiling"])
    assert len(made.json["cases"][0]["pieces"]) < 5
    wanted = [x["ok"] for x in run("plan spec.yaml --json").json["cases"]]
    assert [x["ok"] for x in run("plan spec.yaml --rule rule.yaml --json").json["cases"]] == wanted
    runs = [[x["shape[0]"] for x in ends] for ends in made.json["cases"][0]["uncovered"]]
    listed = [n for first, last in runs for n in range(first, last + 1)]
    assert listed == [n for n, ok in enumerate(wanted, 1) if not ok]


def test_a_tiling_with_wrong_values_is_dropped(run):
    choosy([span(1000, 4000, 1000)], is_wrong="tiling['blockDim'] == 1")
    assert run("rule spec.yaml -o rule.yaml --trials 30").status == 0
    assert run("verify spec.yaml --rule rule.yaml").status == 0


def test_a_kernel_that_is_always_wrong_fails(run):
    choosy([span(1, 2)], is_wrong="True")
    assert run("rule spec.yaml --trials 4 --json").codes() == ["wrong-result"]


@needs_compiler
def test_a_custom_kernels_rule_keeps_to_its_space(run):
    space = {"blockDim": [1, 3, 8], "tileLength": [48, 4096], "bufferNum": [2]}
    stock = {"blockDim": 1, "tileLength": 48, "bufferNum": 2}
    save("spec.yaml", add_keys(vars={"n": span(500, 90500, 30000)}, space=space, stock=stock))
    assert run("rule spec.yaml -o out/../rule.yaml").status == 2
    Path("out").mkdir()
    assert run("rule spec.yaml -o out/rule.yaml").status == 0
    for each in run("plan spec.yaml --rule out/rule.yaml --json").json["cases"]:
        assert all(each["tiling"][name] in values for name, values in space.items())
        assert each["time_us"] < each["stock_time_us"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"shape": [span(9, 1)]}, "[9, 1] is empty"),
        ({"shape": [span(1, 2)] * 5}, "4 ranges at most"),
        ({"shape": [4], "tiling": {"blockDim": span(1, 2)}}, "this is none"),
    ],
)
def test_what_cannot_be_a_domain_is_bad_input(run, keys, message):
    save("spec.yaml", ADD | keys)
    done = run("rule spec.yaml -o rule.yaml")
    assert (done.status, message in done.err, Path("rule.yaml").exists()) == (2, True, False)


def test_another_file_is_not_replaced(run):
    Path("notes.yaml").write_text("cases: []\n")
    assert "is not a rule" in run("rule spec.yaml -o notes.yaml").err
    assert Path("notes.yaml").read_text() == "cases: []\n"


def test_a_cut_follows_multiples_and_products():
    axes = [Axis("a", range(1, 33)), Axis("b", range(1, 9))]
    points = [(a, b) for a in axes[0].values for b in axes[1].values]
    best = [2 if a % 4 == 0 else int(a * b > 40) for a, b in points]
    costs, partitioner = 1 - np.eye(3)[best], Partitioner(points, axes)
    partitioner.choose_slabs(costs, 0.5)
    texts = [conditions([each.region], axes)[0] for each in partitioner.parts(costs, 0.5)]
    assert len(texts) == 3
    for a, b in points:
        assert [eval(text, {"a": a, "b": b}) for text in texts].count(True) == 1
    assert all(best[row] == x.column for x in partitioner.parts(costs, 0.5) for row in x.rows)
