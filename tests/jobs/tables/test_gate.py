import copy
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.jobs.tables.conftest import SCRAMBLING, SPEC, read, save
from tests.support import DATA, ROOT

AWKWARD = "a<b>&\"'|`*_[x](y)\n::error::z %0A \x1b[31m 中文 @me"


def gated(run, table, options=""):
    save("new.yaml", table)
    return run(f"gate new.yaml --json {options}")


def slowed(run):
    Path("slow.yaml").write_text(
        SPEC.replace("name: heads,", "name: heads, tiling: {blockDim: 2},")
    )
    assert run("plan slow.yaml -o new.yaml").status == 0
    return read("new.yaml")


def test_a_sound_table_passes_with_its_values_checked(run, table):
    ran = run("gate table.yaml --baseline table.yaml --covers spec.yaml --strict --json")
    assert ran.status == 0
    assert [case["checked"] for case in ran.json["cases"]] == ["full", "full"]
    assert "values were not checked" in run("gate table.yaml --static").out


def test_an_overflow_fails_whatever_the_table_claims_and_is_not_repaired(run, table):
    table["cases"][0]["tiling"] |= {
        "dim1OnceMax": 64,
        "blockDim": 1,
        "tasksPerCore": 512,
        "tailCore": 0,
    }
    ran = gated(run, table, "--static")
    assert (ran.status, set(ran.codes())) == (1, {"ub-overflow"})
    assert ran.json["cases"][0]["tiling"] == table["cases"][0]["tiling"]


def test_a_tiling_in_bounds_that_scrambles_the_output_fails_unless_static(run, table):
    table["cases"][0]["tiling"] |= SCRAMBLING
    assert gated(run, table, "--static").status == 0
    ran = gated(run, table)
    assert (ran.status, ran.codes()) == (1, ["wrong-result"])


@pytest.mark.parametrize("field", ["blockDim", "dim1OnceMax", "tailCore", None])
def test_an_incomplete_entry_fails(run, table, field):
    entry = table["cases"][0]
    del (entry["tiling"] if field else entry)[field or "tiling"]
    ran = gated(run, table)
    assert (ran.status, ran.codes()) == (1, ["no-tiling"])
    assert (field or "missing") in ran.json["cases"][0]["findings"][0]["message"]


def test_a_regression_is_timed_again_on_both_sides(run, table):
    slow = slowed(run)
    slow["cases"][0]["result"]["time_us"] = 0.001
    table["cases"][0]["result"]["time_us"] = 1e9
    save("table.yaml", table)
    ran = gated(run, slow, "--baseline table.yaml")
    heads = ran.json["cases"][0]
    assert (ran.status, ran.codes()) == (1, ["regression"])
    assert heads["changes"]["blockDim"] == [48, 2]
    percent = 100 * (heads["time_us"] / heads["baseline_time_us"] - 1)
    for margin, status in ((-0.01, 1), (0.01, 0)):
        options = f"--baseline table.yaml --static --max-regression {percent + margin}"
        assert gated(run, slow, options).status == status
    assert "blockDim 48 -> 2" in run("gate new.yaml --baseline table.yaml").out
    assert run("gate table.yaml --baseline new.yaml").status == 0


def test_a_regression_cannot_hide_behind_a_new_name_or_a_calibrated_chip(run, table):
    slow = slowed(run)
    slow["cases"][0] |= {"name": "other", "perm": [-2, 0, -1], "chip": {"clock_mhz": 1700}}
    assert gated(run, slow, "--baseline table.yaml").codes() == ["regression"]


def test_mending_a_fast_but_wrong_baseline_is_no_regression(run, table):
    table["cases"][0]["tiling"] |= SCRAMBLING
    save("table.yaml", table)
    ran = gated(run, slowed(run), "--baseline table.yaml")
    assert ran.status == 0
    assert "faulty" in ran.json["cases"][0]["notes"][-1]


@pytest.mark.parametrize("option", ["--baseline table.yaml", "--covers spec.yaml"])
def test_a_case_that_is_gone_or_changed_is_missing(run, table, option):
    changed = copy.deepcopy(table)
    changed["cases"][1]["dtype"] = "bfloat16"
    del table["cases"][1]
    for each in (table, changed):
        ran = gated(run, each, option)
        assert (ran.status, ran.codes()) == (1, ["missing-case"])
    assert "another dtype" in ran.json["cases"][-1]["findings"][0]["message"]
    assert gated(run, table, f"{option} --case heads").status == 0
    assert gated(run, table, f"{option} --case keys").codes() == ["missing-case"]


def test_several_tables_cover_a_spec_together(run, table):
    for number, entry in enumerate(table["cases"]):
        save(f"{number}.yaml", {"format": 1, "cases": [entry]})
    assert run("gate 0.yaml 1.yaml --covers spec.yaml --static").status == 0


@pytest.mark.parametrize("change", [{}, {"name": "again"}, {"dtype": "bfloat16"}])
def test_two_entries_for_one_case_or_name_fail(run, table, change):
    table["cases"].append(copy.deepcopy(table["cases"][0]) | change)
    ran = gated(run, table, "--static")
    assert (ran.status, ran.codes()) == (1, ["duplicate-case"])


@pytest.mark.parametrize("part", ["kernel", "chip", "timing", None])
def test_a_changed_fingerprint_warns_and_fails_when_strict(run, table, part):
    result = table["cases"][0]["result"]
    result["fingerprints"] = result["fingerprints"] | {part: "0"} if part else None
    ran = gated(run, table, "--static")
    assert (ran.status, ran.codes("warning").count("stale")) == (0, 1)
    ran = gated(run, table, "--static --strict")
    assert (ran.status, ran.codes()) == (1, ["stale"])


def test_a_table_with_no_cases_fails(run, table):
    ran = gated(run, {"format": 1, "cases": []}, "table.yaml --static")
    assert (ran.status, ran.json["ok"], ran.codes()) == (1, False, ["missing-case"])


def test_jobs_change_nothing(run, table):
    slow = slowed(run)
    assert gated(run, slow, "--baseline table.yaml -j 2") == gated(
        run, slow, "--baseline table.yaml"
    )


def test_reports_point_at_the_entry_and_keep_its_name_as_text(run, table):
    slow = slowed(run)
    slow["cases"].reverse()
    slow["cases"][1]["name"] = AWKWARD
    save("a,b.yaml", slow)
    line = [
        n for n, text in enumerate(Path("a,b.yaml").read_text().split("\n"), 1) if text[:2] == "- "
    ][1]
    ran = run("gate a,b.yaml --baseline table.yaml --junit j.xml --markdown m.md --github")
    commands = [each for each in ran.out.split("\n") if each.lstrip().startswith("::")]
    assert [each.split("::")[1] for each in commands] == [
        f"error file=a%2Cb.yaml,line={line},title=regression"
    ]
    assert "%250A" in commands[0]
    assert "\x1b" not in ran.out
    root = ElementTree.parse("j.xml").getroot()
    assert (root.get("tests"), root.get("failures")) == ("2", "1")
    (failed,) = root.findall(".//testcase[failure]")
    assert failed.get("name").startswith("a<b>&\"'|")
    assert failed.find("failure").get("type") == "regression"
    rows = [each for each in Path("m.md").read_text().split("\n") if each.startswith("|")]
    assert [row.count("|") for row in rows] == [7] * 4
    assert "FAILED" in rows[2] and "<b>" not in rows[2] and "[x]" not in rows[2]


def test_a_report_never_replaces_a_table(run, table):
    assert run("gate table.yaml --junit table.yaml").status == 2
    assert read("table.yaml") == table


def test_format_1_still_opens_and_a_newer_one_is_refused_by_name(run):
    fixture = DATA / "tables" / "format-1.yaml"
    ran = run("gate --json", fixture)
    assert ran.status == 0
    assert [each["tiling"] for each in ran.json["cases"]] == [
        each["tiling"] for each in read(fixture)["cases"]
    ]
    Path("newer.yaml").write_text(fixture.read_text().replace("format: 1", "format: 2"))
    for command in (
        "gate newer.yaml",
        "export newer.yaml --to csv",
        "plan spec.yaml -o newer.yaml",
    ):
        ran = run(command)
        assert ran.status == 2
        assert "has format 2" in ran.err


def test_the_hook_and_the_workflow_run_commands_that_exist(run, table):
    hook, _ = read(ROOT / ".pre-commit-hooks.yaml")
    assert run(hook["entry"].removeprefix("tiletune"), "table.yaml").status == 0
    steps = read(ROOT / "docs" / "tiling-gate.yml")["jobs"]["gate"]["steps"]
    for folder, file in (
        ("tables", "table.yaml"),
        ("base/tables", "table.yaml"),
        ("specs", "spec.yaml"),
    ):
        Path(folder).mkdir(parents=True)
        shutil.copy(file, Path(folder, "ops.yaml"))
    script = next(each["run"] for each in steps if "tiletune gate" in each.get("run", ""))
    program = f'tiletune() {{ "{sys.executable}" -m tiletune "$@"; }}\n'
    environment = os.environ | {"GITHUB_STEP_SUMMARY": "summary.md", "PYTHONPATH": str(ROOT)}
    subprocess.run(["bash", "-ec", program + script], env=environment, check=True)
    assert "gate passed" in Path("summary.md").read_text()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflow_passes_actionlint():
    subprocess.run(["actionlint", ROOT / "docs" / "tiling-gate.yml"], check=True)
