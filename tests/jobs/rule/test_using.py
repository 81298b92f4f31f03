"""plan, verify, explain and gate, with rules written by hand."""

from pathlib import Path

import pytest

from tests.jobs.rule.support import span, write_rule
from tests.jobs.tables.conftest import read, save
from tests.support import DATA
from tiletune.jobs.rule import checking

ADD = {"op": "elementwise", "function": "add", "dtype": "float16"}
KEYS = ADD | {"shape": [span(2, 40, 2), 512]}
GOOD = {"blockDim": 1, "tileLength": "min(256 * shape[0], 8192)", "bufferNum": 2}
SLOW = GOOD | {"tileLength": 128}


@pytest.fixture
def rule(run):
    write_rule("rule.yaml", {"shape[0] <= 16": GOOD, "true": "stock"}, **KEYS)
    save("spec.yaml", KEYS | {"name": "swept"})


@pytest.mark.parametrize("command", ["plan", "verify", "explain"])
def test_cases_take_the_rules_tiling_and_those_outside_are_missing(run, rule, command):
    others = [{"shape": [n, 512]} for n in (4, 40, 3, 42)] + [{"dtype": "fp32"}, {"cache": "warm"}]
    others += [{"shape": [4, 511]}, {"function": "mul"}, {"chip": "Ascend910B4"}]
    save("spec.yaml", ADD | {"shape": [4, 512], "tiling": {"bufferNum": 1}, "cases": others})
    done = run(f"{command} spec.yaml --rule rule.yaml --json")
    tuned, stock, *_ = done.json["cases"]
    assert tuned["tiling"] == {"blockDim": 1, "tileLength": 1024, "bufferNum": 2}
    assert stock["tiling"] == stock["stock_tiling"]
    assert (done.status, done.codes()) == (1, ["missing-case"] * 7)


def test_a_faulty_tiling_of_a_rule_is_not_repaired(run, rule):
    write_rule("rule.yaml", {"true": GOOD | {"tileLength": 99999}}, **KEYS)
    assert set(run("plan spec.yaml --rule rule.yaml --json").codes()) == {"ub-overflow"}


def test_the_page_plots_the_rule_and_keeps_names_as_text(run, rule):
    document = read("rule.yaml")
    document["rules"][0] |= {"name": "<b>", "result": {"searched_us": [[4, 3.0], [8, 3.1]]}}
    save("rule.yaml", document)
    for words in "rule.yaml", "spec.yaml --rule rule.yaml":
        assert run(f"explain {words} --html page.html").status == 0
        page = Path("page.html").read_text()
        assert [page.count(x) for x in ('class="stock"', 'class="rule"', 'c1 searched"')] == [
            1,
            1,
            2,
        ]
        assert "<b>" not in page


def test_the_gate_says_how_it_checked(run, rule):
    done = run("gate rule.yaml --covers spec.yaml --baseline rule.yaml --case swept")
    assert done.status == 0
    assert "statically at all 20 shapes; on values at 8" in done.out
    assert "no values" in run("gate rule.yaml --static").out
    assert run("gate rule.yaml --strict --json").codes() == ["stale"]


def test_the_gate_finds_one_faulty_shape_within_a_piece(run):
    write_rule("rule.yaml", {"true": GOOD | {"blockDim": "0 if shape[0] == 22 else 1"}}, **KEYS)
    done = run("gate rule.yaml --junit out.xml --markdown out.md --github")
    assert (done.status, "at shape[0]=22" in done.out) == (1, True)
    assert 'failures="1"' in Path("out.xml").read_text()


def test_the_gate_names_shapes_that_have_no_piece(run):
    write_rule("rule.yaml", {"not 10 <= shape[0] <= 14": "stock"}, **KEYS)
    done = run("gate rule.yaml --json")
    assert done.codes() == ["missing-case"]
    assert done.json["cases"][0]["uncovered"] == [[{"shape[0]": 10}, {"shape[0]": 14}]]


def test_a_large_domain_is_checked_at_the_edges_of_its_pieces(run, monkeypatch):
    monkeypatch.setattr(checking, "_SAMPLES", 20)
    monkeypatch.setattr(checking, "_HUNTED_SHAPES", 3)
    pieces = {"shape[0] == 70001": GOOD | {"blockDim": 0}, "true": "stock"}
    write_rule("rule.yaml", pieces, **ADD, shape=[span(1, 200_000)])
    done = run("gate rule.yaml")
    assert done.status == 1
    assert "at shape[0]=70001" in done.out
    assert "of 200,000 shapes (the pieces' edges" in done.out


def test_the_gate_finds_regressions_and_lost_shapes(run, rule):
    Path("rule.yaml").rename("old.yaml")
    assert run("plan spec.yaml --rule old.yaml -o table.yaml").status == 0
    write_rule("rule.yaml", {"shape[0] == 12": SLOW, "shape[0] <= 16": GOOD, "1": "stock"}, **KEYS)
    for baseline in "old.yaml", "table.yaml":
        done = run(f"gate rule.yaml --baseline {baseline} --json")
        assert done.codes() == ["regression"]
        assert "shape[0]=12" in done.json["cases"][0]["findings"][0]["where"][0]
    assert run("gate rule.yaml --baseline old.yaml --max-regression 9999").status == 0
    assert run("gate old.yaml --baseline rule.yaml").status == 0

    write_rule("rule.yaml", {"shape[0] <= 16": GOOD}, **ADD, shape=[span(2, 16, 2), 512])
    for words in "--baseline old.yaml", "--covers spec.yaml":
        done = run(f"gate rule.yaml {words}")
        assert (done.status, "no rule is for shape[0]=18 to 40" in done.out) == (1, True)


@pytest.mark.parametrize(
    ("pieces", "message"),
    [
        ({"tokens > 1": "stock"}, "unknown name 'tokens'"),
        ({"true": GOOD | {"tileLenght": 1}}, "did you mean 'tileLength'"),
        ({"true": {"blockDim": 1}}, "lacks tileLength"),
        ({"true": GOOD | {"blockDim": "bufferNum"}}, "unknown name 'bufferNum'"),
        ({"true": "fastest"}, "expected 'stock'"),
        ({"1 // (shape[0] - 4)": "stock"}, "divides by zero"),
    ],
)
def test_a_faulty_rule_is_bad_input(run, pieces, message):
    write_rule("rule.yaml", pieces, **KEYS)
    done = run("gate rule.yaml")
    assert (done.status, message in done.err, "rule.yaml:" in done.err) == (2, True, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("plan rule.yaml", "this is a rule"),
        ("plan spec.yaml --rule spec.yaml", "this is not a rule"),
        ("plan spec.yaml --rule rule.yaml --stock", "contradict"),
        ("gate spec.yaml --baseline rule.yaml", "only a rule"),
        ("gate rule.yaml --case other", "no case is named"),
        ("plan spec.yaml -o rule.yaml", "is not a table"),
    ],
)
def test_rules_and_specs_are_not_taken_for_each_other(run, rule, words, message):
    done = run(words)
    assert (done.status, message in done.err) == (2, True)


def test_a_newer_format_is_refused(run, rule):
    save("rule.yaml", read("rule.yaml") | {"format": 2})
    assert "upgrade tiletune" in run("gate rule.yaml").err


def test_format_1_opens(run):
    done = run("gate --static --json", DATA / "rule-format-1.yaml")
    assert (done.status, [each["shapes"] for each in done.json["cases"]]) == (0, [24, 24])
