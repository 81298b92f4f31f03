"""No pass outlives a change to a file that it rests on."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tiletune
from tests.ascendc.support import needs_compiler
from tests.jobs.tables.conftest import read, save
from tests.jobs.tables.project import WRONG, project, write
from tests.support import ENVIRONMENT, command
from tiletune.fingerprints import digest

pytestmark = needs_compiler


def assert_every_command_fails(run):
    gate = run("gate table.yaml --json")
    assert (gate.codes(), "stale" in gate.codes("warning")) == (["wrong-result"], True)
    assert run("verify spec.yaml --json").codes() == ["wrong-result"]
    assert run("search spec.yaml -o table.yaml --storage trials.log").status == 1


def searched(run):
    assert run("search spec.yaml -o table.yaml --storage trials.log").status == 0


PASTED = "#define STR(x) #x\n#define NAME(a, b) STR(a##b.h)\n#include NAME(sca, le)"
OPTIONAL = '#if __has_include("other.h")\n#define SCALE 3.f\n#else\n#define SCALE 2.f\n#endif\n'
HEADS = {
    "quoted": ('#include "scale.h"', "", "second/scale.h"),
    "shadowed": ('#include "scale.h"', "", "first/scale.h"),
    "beside": ('#include "scale.h"', "", "scale.h"),
    "angled": ("#include <scale.h>", "", "first/scale.h"),
    "macro": ('#define A "scale.h"\n#define B A\n#include B', "", "second/scale.h"),
    "macro, shadowed": ('#define A "scale.h"\n#include A', "", "scale.h"),
    "from the spec": ("#include A", "defines: {A: '\"scale.h\"'}", "first/scale.h"),
    "pasted": (PASTED, "", "second/scale.h"),
    "pasted, shadowed": (PASTED, "", "first/scale.h"),
    "after a string": ('const char* s = "/*";\n#include "scale.h"\n/**/', "", "first/scale.h"),
    "asked for": (OPTIONAL + "#define PASSES 1", "", "second/other.h"),
}


@pytest.mark.parametrize(("head", "more", "changed"), HEADS.values(), ids=HEADS)
def test_a_changed_or_new_header_is_seen(run, head, more, changed):
    project(head=head, more=more)
    searched(run)
    write(changed, WRONG)
    assert_every_command_fails(run)


@pytest.mark.parametrize(
    "reference",
    [
        "import helper\ndef ref(x): return helper.SCALE * x",
        "def ref(x):\n    from helper import SCALE\n    return SCALE * x",
        "from package.inner import SCALE\ndef ref(x): return SCALE * x",
        "import importlib\nS = importlib.import_module('helper').SCALE\ndef ref(x): return S * x",
        "import sys, os\nsys.path.insert(0, os.path.dirname(__file__) + '/lib')\n"
        "import far\ndef ref(x): return far.SCALE * x",
        "SCALE = 2\ndef ref(x): return SCALE * x",
    ],
    ids=["neighbour", "late", "package", "by name", "on its own path", "itself"],
)
def test_a_changed_reference_is_seen(run, monkeypatch, reference):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    project()
    write("ref.py", reference)
    write("package/inner.py", "from .values import SCALE")
    for name in "package/values.py", "lib/far.py":
        write(name, "SCALE = 2")
    searched(run)
    for path in Path().rglob("*.py"):
        before = path.stat()
        path.write_text(path.read_text().replace("SCALE = 2", "SCALE = 3"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))  # as within one second
    assert_every_command_fails(run)


def test_data_that_the_reference_reads_by_itself_keeps_no_entry(run):
    project()
    write("ref.py", "def ref(x):\n    return float(open('scale.txt').read()) * x")
    write("scale.txt", "2")
    searched(run)
    write("scale.txt", "3")
    assert run("search spec.yaml -o table.yaml").status == 1


def test_a_changed_npy_file_is_seen_and_ends_the_measurements(run):
    project()
    write("ref.py", "def ref(x):\n    return 2 * abs(x)")
    searched(run)
    table = read("table.yaml")
    table["cases"][0]["result"]["measured_us"] = 5.0
    save("table.yaml", table)
    np.save("x.npy", -np.arange(64.0))
    assert_every_command_fails(run)
    assert "measurements" not in read("table.yaml")["cases"][0]["result"]


def test_changed_indices_make_a_built_in_entry_stale(run):
    write(
        "spec.yaml",
        "{op: gather, dtype: float32, shape: [8, 64], indices: 16, index_values: i.npy}",
    )
    np.save("i.npy", np.arange(16))
    assert run("search spec.yaml --trials 3 -o table.yaml").status == 0
    np.save("i.npy", np.zeros(16, int))
    assert run("gate table.yaml --strict --json").codes() == ["stale"]
    assert "kept" not in run("search spec.yaml --trials 3 -o table.yaml").out


def test_comments_and_a_move_change_nothing(run):
    project("a", head='#define A "scale.h"\n#include A')
    assert run("search a/spec.yaml -o a/table.yaml").status == 0
    Path("a").rename("b")
    for name, comment in ("k.cpp", "//"), ("second/scale.h", "//"), ("helper.py", "#"):
        write(f"b/{name}", f"{comment} a note\n" + Path("b", name).read_text())
    write("b/unrelated.h", "int a;")
    assert run("gate b/table.yaml --strict").status == 0
    assert "kept from the table" in run("search b/spec.yaml -o b/table.yaml").out


def test_an_edit_during_a_run_is_not_vouched_for(run):
    project()
    (case,) = tiletune.load("spec.yaml")
    write("second/scale.h", WRONG)
    (later,) = tiletune.load("spec.yaml")
    assert case.operator.fingerprint() != later.operator.fingerprint()


def test_a_table_of_the_first_release_keeps_its_measurements(run):
    """It did not follow an include through a macro."""
    project(head='#define A "scale.h"\n#include A', more="struct: tiling.h\n")
    write("tiling.h", "struct Tiling { int n; };")
    assert run("plan spec.yaml -o table.yaml").status == 0
    table = read("table.yaml")
    result = table["cases"][0]["result"]
    kernel = digest(contents=[Path(each).read_bytes() for each in ("k.cpp", "tiling.h")])
    result["fingerprints"] = {"kernel": kernel, "chip": "c460dd183a78", "timing": "744fa7e4acaa"}
    result["measured_us"] = 5.0
    save("table.yaml", table)
    assert run("plan spec.yaml -o table.yaml").status == 0
    assert read("table.yaml")["cases"][0]["result"]["measured_us"] == 5.0


def test_modules_of_one_name_in_two_folders_stay_apart(run, monkeypatch):
    for folder in ".", "other":
        project(folder)
        assert run(f"plan {folder}/spec.yaml -o {folder}/table.yaml").status == 0
    write("helper.py", "SCALE = 3\n")
    monkeypatch.syspath_prepend(Path.cwd())  # as under `python -m`
    monkeypatch.setitem(sys.modules, "helper", np)  # the calling program's own
    for tables in "other/table.yaml table.yaml", "table.yaml other/table.yaml":
        verdicts = {each["file"]: each["ok"] for each in run(f"gate {tables} --json").json["cases"]}
        assert verdicts == {"table.yaml": False, "other/table.yaml": True}
    assert sys.modules["helper"] is np


def test_a_neighbour_does_not_replace_a_library(run):
    project()
    write("colorsys.py", "raise SystemExit")
    write("ref.py", "import colorsys\ndef ref(x): return 2 * x")
    assert run("verify spec.yaml").status == 0


def test_a_damaged_cache_is_built_again(run, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))
    project(more="struct: tiling.h\n")
    write("tiling.h", "struct Tiling { int n; };")
    assert run("verify spec.yaml").status == 0
    files = [each for each in Path("cache/tiletune").iterdir() if each.is_file()]
    (executable,) = [each for each in files if each.name.isalnum()]
    environment = ENVIRONMENT | {"XDG_CACHE_HOME": os.environ["XDG_CACHE_HOME"]}
    whole = executable.read_bytes()
    for damage in (
        lambda: executable.write_bytes(whole[:3000] + bytes(len(whole) - 3000)),
        lambda: executable.chmod(0o644),
        lambda: [each.write_bytes(each.read_bytes()[:20]) for each in files],
    ):
        damage()
        assert subprocess.run(command("verify", "spec.yaml"), env=environment).returncode == 0
