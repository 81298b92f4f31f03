"""`check` on a spec, with the vendor's TransposeV2 rule, which fails on very long rows."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import tiletune
from tests.jobs.check.test_doubts import OPERATOR
from tests.support import ENVIRONMENT, cli

SPEC = "op: transpose\ndtype: float32\nperm: [1, 0, 2]\nshape: [2, 3, {range: [2, %d]}]\n"


def spec(folder, text, name="spec.yaml"):
    (folder / name).write_text(text)
    return folder / name


def test_finds_the_very_edge_in_a_range_too_large_to_expand(tmp_path):
    path = spec(tmp_path, SPEC % 10**9)
    options = ("--shapes", 20, "--json", "--github", "-o", "bad.yaml", "--junit", "out.xml")
    done = cli("check", path.name, *options, cwd=tmp_path)
    report = json.loads(done.stdout)
    (operator,), (case,) = report["operators"], report["cases"]
    assert (done.returncode, report["ok"], operator["status"]) == (1, False, "failed")
    assert (case["case"]["shape"], case["neighbour"]) == ([2, 3, 12273], "shape=12272")
    assert operator["shapes"] == 20 and operator["tiling_keys"] == [140, 141]
    assert "::error file=spec.yaml,line=1,title=div-by-zero::" in done.stderr
    assert ElementTree.parse(tmp_path / "out.xml").find(".//failure").get("type") == "div-by-zero"
    assert not tiletune.verify(*tiletune.load(tmp_path / "bad.yaml"), stock=True).ok
    command = case["command"].replace("| tiletune", f"| {sys.executable} -m tiletune")
    again = subprocess.run(command, shell=True, env=ENVIRONMENT, capture_output=True, text=True)
    assert (again.returncode, "div-by-zero" in again.stdout) == (1, True)


def test_a_sound_range_passes_and_a_seed_gives_one_report(tmp_path):
    path = spec(tmp_path, SPEC % 12272)
    first, second = (tiletune.check(path, shapes=10, seed=3) for _ in range(2))
    assert first.ok and first == second


def test_a_small_domain_is_run_whole(tmp_path):
    (operator,) = tiletune.check(spec(tmp_path, SPEC % 8)).operators
    assert (operator.status, operator.shapes, operator.shapes_with_values) == ("passed", 7, 7)


def test_with_no_rule_a_case_that_nothing_fits_is_a_fault(tmp_path):
    spec(tmp_path, OPERATOR.replace("def stock", "def other"), "copy.py")
    path = spec(tmp_path, "op: copy.py\nheld: 8\nmoved: {range: [8, 9]}")
    assert [each.point for each in tiletune.check(path).cases] == ["moved=9"]


def test_refusals_are_counted_and_all_skipped_is_bad_input(tmp_path):
    text = "op: transpose\ndtype: float32\nperm: [0, 2, 1]\nshape: [2, 500, {range: [500, 509]}]"
    done = cli("check", spec(tmp_path, text), "--json")
    (operator,) = json.loads(done.stdout)["operators"]
    assert (done.returncode, operator["status"], operator["refused"]) == (2, "skipped", 10)
    assert "every case is refused" in operator["reason"]


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (SPEC % 9 + "dtpye: 1", {}, "unknown key"),
        (SPEC.replace("float32", "{each: [float32, flaot16]}") % 9, {}, "flaot16"),
        (SPEC % 9, {"defines": {"A": "1"}}, "-D is for C\\+\\+"),
        ("cases: []", {}, "the list is empty"),
    ],
)
def test_bad_input_is_refused_before_any_work(tmp_path, text, options, said):
    with pytest.raises(tiletune.InputError, match=said):
        tiletune.check(spec(tmp_path, text), **options)
