"""The real program: its output, its exit status, and what it does with files."""

import json
import os
import resource
import subprocess
import sys

import pytest

from tests.support import ENVIRONMENT, ROOT, cli, command
from tiletune import __version__

SPEC = """
op: transpose
dtype: float16
perm: [1, 0, 2]
cases:
  - {name: "[red]good\\e[0m", shape: [64, 8, 128]}
  - {name: shipped, shape: [4096, 8, 128], tiling: {dim1OnceMax: 24, doubleBuffer: 2}}
  - {name: decode, shape: [{range: [2, 3]}, 32, 128]}
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "op.yaml").write_text(SPEC)
    return tmp_path


def limited(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


def test_json_keeps_the_order_and_one_failure_stops_nothing():
    done = cli("verify", "-", "--json", stdin=SPEC)
    report = json.loads(done.stdout)
    assert (done.returncode, done.stderr, report["format"], report["ok"]) == (1, "", 1, False)
    assert [(each["ok"], each["checked"]) for each in report["cases"]] == [
        (True, "full"),
        (False, "static"),
        (True, "full"),
        (True, "full"),
    ]
    failed = report["cases"][1]
    assert failed["time_us"] is None
    assert failed["findings"][0].keys() >= {"code", "severity", "message", "fix"}


def test_piped_text_is_plain_and_names_stay_text(folder):
    text = cli("plan", cwd=folder).stdout
    assert "\x1b" not in text
    assert "[red]good\\x1b[0m" in text
    assert "values were not checked" in text
    assert (
        "error[ub-overflow] case shipped: a tile needs 49152 B, but each queIn buffer holds 49088 B"
    ) in text


def test_case_and_chip_options(folder):
    report = json.loads(
        cli("plan", "--json", "--case", "decode", "--chip", "910b4", cwd=folder).stdout
    )
    assert [(each["name"], each["chip"]) for each in report["cases"]] == [
        ("decode-2", "Ascend910B4"),
        ("decode-3", "Ascend910B4"),
    ]
    assert "did you mean 'shipped'" in cli("plan", "--case", "shiped", cwd=folder).stderr


def test_a_table_is_stable_and_is_a_spec(folder):
    cli("plan", "-o", "a.yaml", "--case", "decode", cwd=folder)
    assert cli("plan", "a.yaml", "-o", "b.yaml", cwd=folder).returncode == 0
    assert (folder / "a.yaml").read_text() == (folder / "b.yaml").read_text()
    assert str(folder) not in (folder / "a.yaml").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["plan", "missing.yaml"], "missing.yaml: cannot read"),
        (["plan", "."], "folder"),
        (["plan", "binary"], "not a text file"),
        (["plan", "/dev/zero"], "larger than the limit"),
        (["search", "--trials", "999999", "-o", "nowhere/t.yaml"], "cannot write"),
        (["search", "-o", "op.yaml"], "not a table"),
        (["explain", "--html", "op.yaml"], "also an input"),
        (["search", "--storage", "op.yaml"], "not an Optuna journal"),
        (["search", "--measure", "no-such-program {dir}"], "cannot find"),
        (["verify", "--static", "--full"], "contradict"),
        (["init", "transpos"], "did you mean 'transpose'"),
        (["plan", "--no-such-option"], "No such option"),
    ],
)
def test_bad_input_is_exit_2_and_loses_nothing(folder, arguments, cause):
    (folder / "binary").write_bytes(bytes(range(256)))
    done = cli(*arguments, cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert (folder / "op.yaml").read_text() == SPEC


def test_a_full_disk_leaves_the_old_table_whole(folder):
    cli("plan", "-o", "table.yaml", "--case", "shipped", cwd=folder)
    before = (folder / "table.yaml").read_bytes()
    done = cli(
        "plan",
        "-o",
        "table.yaml",
        cwd=folder,
        preexec_fn=limited(resource.RLIMIT_FSIZE, len(before)),
    )
    assert (done.returncode, (folder / "table.yaml").read_bytes()) == (2, before)
    assert "3 ok, 1 failed" in done.stdout
    assert sorted(each.name for each in folder.iterdir()) == ["op.yaml", "table.yaml"]


@pytest.mark.parametrize("arguments", [["plan"], ["plan", "--json"], ["schema"]])
def test_a_closed_pipe_is_no_traceback(folder, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        command(*arguments), cwd=folder, env=ENVIRONMENT, stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert done.stderr == b""
    assert done.returncode == 2


def test_a_closed_standard_error_changes_no_status(folder):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(command("plan", "absent"), cwd=folder, env=ENVIRONMENT, stderr=writing)
    os.close(writing)
    assert done.returncode == 2


@pytest.mark.parametrize(
    ("shape", "arguments", "cause"),
    [
        ("8388655x2x256", ["verify", "--full"], "GiB of memory"),
        ("[{range: [1, 1e9]}, 2, 2]", ["plan"], "100,000"),
    ],
)
def test_limits_hold_under_a_memory_cap(shape, arguments, cause):
    spec = f"op: transpose\ndtype: fp16\nperm: 102\nshape: {shape}"
    done = cli(*arguments, "-", stdin=spec, preexec_fn=limited(resource.RLIMIT_AS, 1 << 30))
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize(
    "arguments", [["--help"], *(["plan", each] for each in sorted(ROOT.glob("specs/[!c]*.yaml")))]
)
def test_slow_libraries_are_imported_late(arguments):
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tiletune", *arguments],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    assert "typer" in imports
    assert not [name for name in ("optuna", "ml_dtypes", "scipy", "jinja2") if name in imports]


def test_catalog():
    assert cli("--version").stdout == f"tiletune {__version__}\n"
    assert "Ascend910_9391" in cli("chips").stdout
    assert "dim1OnceMax" in cli("ops").stdout
    assert json.loads(cli("schema").stdout)["title"] == "tiletune spec"
    assert cli("verify", "-", stdin=cli("init", "elementwise").stdout).returncode == 0
    assert "--install-completion" in cli("--help").stdout
