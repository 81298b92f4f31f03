"""The gate on a kernel whose source has changed."""

import shutil

from tests.ascendc.support import needs_compiler
from tests.jobs.tables.project import RIGHT, WRONG, project, write

pytestmark = needs_compiler


def test_the_gate_times_a_baseline_on_its_own_sources(run):
    project("base")
    assert run("search base/spec.yaml -o base/table.yaml").status == 0
    shutil.copytree("base", "new")
    gate = "gate new/table.yaml --baseline base/table.yaml --json"
    assert run(gate).status == 0
    write("new/second/scale.h", RIGHT.replace("PASSES 1", "PASSES 500"))
    assert run(gate).codes() == ["regression"]
    (case,) = run("gate base/table.yaml --baseline new/table.yaml --json").json["cases"]
    assert case["ok"] and case["time_us"] < case["baseline_time_us"] / 2
    write("base/second/scale.h", WRONG)  # mending a fast but wrong kernel is no regression
    assert run(gate).status == 0


def test_a_baseline_without_sources_of_its_own_says_so(run):
    project()
    assert run("plan spec.yaml -o table.yaml").status == 0
    shutil.copy("table.yaml", "old.yaml")
    write("second/scale.h", RIGHT.replace("PASSES 1", "PASSES 500"))
    assert "a slower kernel goes unseen" in run("gate table.yaml --baseline old.yaml").out
