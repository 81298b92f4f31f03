"""An exported rule gives what `plan --rule` gives, at every shape, and nothing outside."""

import shutil
from functools import partial
from pathlib import Path
from random import Random

import pytest

import tiletune
from tests.jobs.rule.support import add_keys, differences, looked_up, read_rules, span, write_rule
from tests.jobs.tables.conftest import read, save
from tests.support import ROOT
from tiletune.jobs.check.domain import moved
from tiletune.jobs.rule import checking
from tiletune.jobs.rule.cpp.header import rule_header
from tiletune.jobs.rule.file import on_rule
from tiletune.jobs.rule.sampling import samples

pytestmark = pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")

SWAP = {"op": "transpose", "dtype": "float16", "perm": [1, 0, 2]}
ROWS = {"tilingKey": 121, "subMode": 0, "doubleBuffer": 2, "tasksOnceMax": 0, "hOnce": 0}
ROWS |= {"blockDim": "min(ceil_div(shape[0], 3), 48)", "dim1OnceMax": 1, "dim2OnceMax": "blockDim"}
ADDS = {"blockDim": "2 if n % 2 else 3", "tileLength": "16 * blockDim", "bufferNum": 1}

RULES = {
    "transpose": (
        {**SWAP, "shape": [span(1, 70), 32, 128]},
        {"shape[0] % 8 == 0 or shape[0] > 40": "stock", "shape[0] != 7": ROWS},
    ),
    "two sizes": (
        {**SWAP, "shape": [span(2, 50, 6), span(1, 5), 64]},
        {"shape[0] * shape[1] < 60": ROWS, "true": "stock"},
    ),
    "matrices": (
        {"op": "transpose", "dtype": "fp32", "shape": [50, span(2, 40), 9], "perm": [0, 2, 1]},
        {"true": "stock"},
    ),
    **{
        keys["op"]: (keys | {"dtype": "float32", "shape": [span(1, 900, 31), 96]}, {"1": "stock"})
        for keys in (
            {"op": "elementwise", "function": "add"},
            {"op": "gather", "indices": 40},
            {"op": "row_expand"},
            {"op": "index_add", "axis": 0, "indices": 64},
        )
    },
    "attention": (
        {"op": "flash_attention", "dtype": "fp16", "layout": "BNSD", "n1": 2, "d": 64}
        | {"s1": span(64, 320, 64), "mask": "compressed", "sparse_mode": 2},
        {"s1 < 200": {"s1BaseSize": 32, "s2BaseSize": 64, "nRatio": 1}, "true": "stock"},
    ),
    "custom": (
        add_keys(vars={"rows": span(1, 9), "n": "rows * 4001", "inverse": "1.0 / (n + 1)"}),
        {"rows < 5": {k: str(v).replace("n %", "rows %") for k, v in ADDS.items()}, "1": "stock"},
    ),
    "folder": (
        {
            "op": str(ROOT / "specs" / "scaled_add"),
            "vars": {"rows": span(1, 6)},
            "inputs": {name: {"dtype": "float16", "shape": ["1000 * rows + 7"]} for name in "xy"},
        },
        {"rows > 2": {"hostCores": "rows", "hostUbBytes": 65536}, "true": "stock"},
    ),
}


def faults(rule, points, header):
    shapes = rule.shapes
    outside = [
        moved(points[-1], n, size)
        for n, axis in enumerate(shapes.axes)
        for size in (axis.values[0] - 1, axis.values[-1] + 1, axis.values[-1] + axis.values.step)
    ]
    cases = [shapes.case(point) for point in (*points, *outside)]
    found = looked_up(header, cases)
    planned = [on_rule([rule], partial(tiletune.plan, stock=True), each) for each in cases]
    assert any(found)
    assert not any(found[len(points) :])
    return [each for each in map(differences, found, cases, planned) if each], found[0]


def exported(rule, path):
    shapes = checking.Checker(checking.Depth()).shapes_by_piece(rule)
    path.write_text(rule_header({rule: shapes}, "tiletune", []))
    return path


@pytest.mark.parametrize("name", RULES)
def test_the_header_agrees_at_every_shape(name, tmp_path):
    keys, pieces = RULES[name]
    write_rule(tmp_path / "rule.yaml", pieces, **keys)
    (rule,) = read_rules(tmp_path / "rule.yaml")
    wrong, members = faults(rule, [*rule.shapes.points()], exported(rule, tmp_path / "rule.h"))
    assert wrong == []
    needed = {"folder": {"hostCores", "hostUbBytes"}, "attention": {"s1BaseSize", "coreNum"}}
    assert members.keys() >= needed.get(name, {"data", "blockDim", "workspaceBytes"})
    assert "sparseStartIdx" not in (tmp_path / "rule.h").read_text()


def test_a_domain_too_large_to_go_through_is_right_past_32_bits(tmp_path, monkeypatch):
    monkeypatch.setattr(checking, "_SAMPLES", 300)
    shape = [span(1, 1 << 34), span(1, 3), 64]
    write_rule(tmp_path / "rule.yaml", {"shape[0] < 99": ROWS, "1": "stock"}, **SWAP, shape=shape)
    (rule,) = read_rules(tmp_path / "rule.yaml")
    points = samples(rule.shapes, 60, Random(5))
    cases = [rule.case_at(each) for each in points]
    found = looked_up(exported(rule, tmp_path / "rule.h"), cases)
    assert [x["data"] for x in found] == [x.operator.packed(x.tiling).hex() for x in cases]


OPERATOR = """\
from tiletune.kernel import Struct, uint32
from tiletune.ops.elementwise import Elementwise

class Counted(Elementwise):
    derived = {"tiles": Elementwise.knobs["blockDim"]}
    struct = Struct.of("T", [("tiles", uint32)])

    def derive(self, knobs):
        return {"tiles": len(range(0, self.length, %d))}
"""


@pytest.mark.parametrize("step", [64, 1])
def test_a_field_with_no_formula_is_listed_if_it_has_few_values_and_else_refused(step, tmp_path):
    (tmp_path / "op.py").write_text(OPERATOR % step)
    keys = {"op": "op.py", "function": "abs", "dtype": "fp32", "shape": [span(1, 200)]}
    write_rule(tmp_path / "rule.yaml", {"true": "stock"}, **keys)
    (rule,) = read_rules(tmp_path / "rule.yaml")
    if step == 1:
        with pytest.raises(tiletune.InputError, match="tiles cannot be written in C"):
            exported(rule, tmp_path / "rule.h")
    else:
        assert faults(rule, [*rule.shapes.points()], exported(rule, tmp_path / "rule.h"))[0] == []


def test_export_checks_the_rule_first(run):
    keys = {**SWAP, "shape": [span(1, 9), 32, 128], "name": 'a "name" */ ??/'}
    write_rule("rule.yaml", {"shape[0] < 9": ROWS}, **keys)
    done = run("export rule.yaml --to cpp -o rule.h")
    assert (done.status, "shape[0]=9" in done.err) == (0, True)
    (rule,) = read_rules("rule.yaml")
    assert faults(rule, [*rule.shapes.points()], Path("rule.h"))[0] == []
    assert run("export rule.yaml --to csv").status == 2

    write_rule("rule.yaml", {"true": ROWS | {"dim1OnceMax": 99, "blockDim": 1}}, **keys)
    assert run("export rule.yaml --to cpp -o faulty.h").status == 1
    assert not Path("faulty.h").exists()


def test_two_rules_that_a_host_cannot_tell_apart_are_refused(run):
    write_rule("rule.yaml", {"true": "stock"}, **SWAP, shape=[span(2, 3), 32, 128])
    (cold,) = read("rule.yaml")["rules"]
    save("rule.yaml", {"format": 1, "rules": [cold, cold | {"name": "warm", "cache": "warm"}]})
    assert "a host cannot tell it from swept" in run("export rule.yaml --to cpp").err
    assert run("export rule.yaml --to cpp --case warm").status == 0
