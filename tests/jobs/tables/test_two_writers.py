"""Runs that write one table at the same time."""

import multiprocessing
from pathlib import Path

import tiletune
from tests.jobs.tables.conftest import read
from tests.support import case_of
from tiletune.jobs import plan
from tiletune.jobs.tables.incremental import update_table


def add_entries(writer):
    for number in range(8):
        case = case_of(
            op="elementwise", function="add", dtype="float16", shape=[64], name=f"{writer}{number}"
        )
        update_table(Path("table.yaml"), [(case, tiletune.plan(case))])


def names():
    return {each["name"] for each in read("table.yaml")["cases"]}


def test_no_entry_is_lost(run):
    context = multiprocessing.get_context("fork")
    writers = [context.Process(target=add_entries, args=[each]) for each in "abcd"]
    for each in writers:
        each.start()
    for each in writers:
        each.join()
    assert len(names()) == 32
    assert sorted(each.name for each in Path().iterdir()) == ["spec.yaml", "table.yaml"]


def test_a_whole_run_drops_only_what_it_saw_at_its_start(run, monkeypatch):
    add_entries("old")
    alone = plan.plan

    def beside_another_run(case, **options):
        monkeypatch.setattr(plan, "plan", alone)
        add_entries("new")
        return alone(case, **options)

    monkeypatch.setattr(plan, "plan", beside_another_run)
    assert run("plan spec.yaml -o table.yaml").status == 0
    assert names() == {"heads", "keys", *(f"new{number}" for number in range(8))}
