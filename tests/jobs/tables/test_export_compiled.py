"""Exports of a compiled kernel."""

from pathlib import Path

import pytest

from tests.ascendc.support import needs_compiler
from tests.jobs.tables.conftest import read
from tests.jobs.tables.project import project, write

pytestmark = needs_compiler


@pytest.mark.parametrize(
    ("parameters", "more", "expected"),
    [
        ("", "", []),
        (", GM_ADDR w", "workspace_bytes: 64", ["workspace"]),
        (", GM_ADDR t", "struct: tiling.h", ["tiling"]),
        (", GM_ADDR w, GM_ADDR t", "struct: tiling.h", ["workspace", "tiling"]),
        (", GM_ADDR w, GM_ADDR t", "", ["workspace", "tiling"]),
        (", GM_ADDR w, Tiling t", "struct: tiling.h", ["workspace", "tiling"]),
        (", int n, int m", "struct: tiling.h", None),
    ],
)
def test_msprof_gets_an_entry_for_each_parameter(run, parameters, more, expected):
    project(parameters=parameters, more=more)
    write("tiling.h", "struct Tiling { int n, m; };")
    ran = run("export spec.yaml --to msprof -o out --inputs")
    if expected is None:
        assert (ran.status, "passed by value" in ran.err) == (2, True)
        return
    entries = read("out/k.json")["test_cases"][0]["param_desc"]
    assert [each["param_type"] for each in entries] == ["input", "output", *expected]
    for each in entries[2:]:
        if each["param_type"] == "tiling":
            assert Path("out", each["tiling_data_path"]).stat().st_size == each["tiling_data_size"]


def test_the_host_asks_for_the_system_workspace_too(run):
    project(parameters=", GM_ADDR w, GM_ADDR t", more="workspace_bytes: 64\nstruct: tiling.h")
    write("tiling.h", "struct Tiling { int n, m; };")
    asked = (16 << 20) + 64
    assert run("plan spec.yaml --json").json["cases"][0]["workspace_bytes"] == asked
    for form in "cpp", "ut", "csv":
        assert str(asked) in run(f"export spec.yaml --to {form}").out
    assert run("export spec.yaml --to msprof -o out").status == 0
    assert read("out/k.json")["test_cases"][0]["param_desc"][2]["user_workspace_size"] == 64
