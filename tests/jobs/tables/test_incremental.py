import sys
from pathlib import Path

import pytest

from tests.jobs.tables.conftest import SPEC, read, save
from tiletune import load
from tiletune.jobs.search import search_all
from tiletune.jobs.search.result import Settings
from tiletune.jobs.tables.incremental import current_results, update_table

SEARCH = "search spec.yaml --trials 8 -o table.yaml --json"
NEW_CASE = "  - {name: '021', shape: [64, 8, 32], perm: [1, 0, 2]}\n"


def searched(run, options=""):
    ran = run(f"{SEARCH} {options}")
    assert ran.status == 0, ran.err
    return [case["name"] for case in ran.json["cases"] if case["trials_run"]]


def current():
    return [case.name for case in current_results(Path("table.yaml"), load("spec.yaml"))]


@pytest.mark.parametrize("name", ["table.yaml", "table.json"])
def test_adding_one_shape_changes_one_entry(run, name):
    assert searched(run, f"-o {name}") == ["heads", "keys"]
    before, entries = Path(name).read_bytes(), read(name)["cases"]
    assert searched(run, f"-o {name} --seed 5") == []
    assert Path(name).read_bytes() == before
    Path("spec.yaml").write_text(SPEC + NEW_CASE)
    assert searched(run, f"-o {name}") == ["021"]
    assert read(name)["cases"][:2] == entries


@pytest.mark.parametrize(
    ("part", "change"),
    [
        ("result", {"partial": True}),
        ("result", {"ok": False}),
        ("result", {"checked": "sampled"}),
        ("result", {"fingerprints": {"kernel": "0"}}),
        ("tiling", {"dim1Len": 8, "dim2Len": 512}),
    ],
)
def test_an_entry_that_is_partial_failed_stale_or_edited_is_not_current(run, part, change):
    searched(run)
    table = read("table.yaml")
    table["cases"][0][part] |= change
    save("table.yaml", table)
    assert current() == ["keys"]


def test_a_planned_entry_is_not_current(run, table):
    assert current() == []


def test_an_entry_follows_the_fields_that_the_spec_holds(run):
    searched(run)
    Path("spec.yaml").write_text(SPEC.replace("heads,", "heads, tiling: {blockDim: 1},"))
    assert searched(run) == ["heads"]
    assert current() == ["heads", "keys"]
    Path("spec.yaml").write_text(SPEC)
    assert current() == ["keys"]


def test_one_case_leaves_the_others_byte_for_byte_and_a_whole_run_drops_the_retired(run):
    Path("spec.yaml").write_text(SPEC + NEW_CASE)
    searched(run)
    before = Path("table.yaml").read_bytes()
    assert searched(run, "--case keys --retune") == ["keys"]
    assert Path("table.yaml").read_bytes() == before
    Path("spec.yaml").write_text(SPEC)
    searched(run)
    assert [each["name"] for each in read("table.yaml")["cases"]] == ["heads", "keys"]


def test_an_interrupt_gives_up_no_finished_entry(run):
    searched(run)
    before = read("table.yaml")["cases"]
    Path("spec.yaml").write_text(SPEC + NEW_CASE)
    cases = load("spec.yaml")[1:]
    results = search_all(cases, Settings(stopped=lambda: True))
    update_table(Path("table.yaml"), list(zip(cases, results, strict=True)), interrupted=True)
    *kept, added = read("table.yaml")["cases"]
    assert kept == before
    assert added["result"]["partial"]


def test_measurements_and_notes_outlive_a_new_timing_model_but_not_a_new_kernel(run):
    assert (
        run(SEARCH, "--measure-top", 1, "--measure", f"{sys.executable} -Sc print(1e-5)").status
        == 0
    )
    before = Path("table.yaml").read_bytes()
    assert run(SEARCH).json["cases"][0]["measured_us"] == 1e-5
    assert Path("table.yaml").read_bytes() == before
    table = read("table.yaml")
    for entry, part in zip(table["cases"], ("timing", "kernel"), strict=True):
        entry["result"]["fingerprints"][part] = "0"
        entry["x-owner"] = "layout team"
    save("table.yaml", table)
    assert searched(run) == ["heads", "keys"]
    heads, keys = read("table.yaml")["cases"]
    assert heads["result"]["measurements"] == table["cases"][0]["result"]["measurements"]
    assert "measurements" not in keys["result"]
    assert heads["x-owner"] == keys["x-owner"] == "layout team"
    assert current() == ["heads", "keys"]


def test_measurements_of_the_first_release_outlive_its_fingerprints(run):
    run(SEARCH, "--measure-top", 1, "--measure", f"{sys.executable} -Sc print(1e-5)")
    table = read("table.yaml")
    for entry in table["cases"]:
        entry["result"]["fingerprints"] |= {"kernel": "72f3a82f1148", "timing": "744fa7e4acaa"}
    save("table.yaml", table)
    assert searched(run) == ["heads", "keys"]
    for old, new in zip(table["cases"], read("table.yaml")["cases"], strict=True):
        assert new["result"]["measurements"] == old["result"]["measurements"]


@pytest.mark.parametrize(
    "content",
    [SPEC, "int main() {}", "\0\1", "format: 1\nbase: 910B2", '{"format":1,"ok":true,"cases":[]}'],
)
def test_a_file_that_is_no_table_is_not_replaced(run, content):
    Path("mine.yaml").write_text(content)
    ran = run("search spec.yaml -o mine.yaml")
    assert (ran.status, Path("mine.yaml").read_text()) == (2, content)
    assert "not a table" in ran.err
