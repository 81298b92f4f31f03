"""Operators in a user's Python file or package, and the tutorial that writes one."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest

import tiletune
from tests.support import ROOT, codes

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TUTORIAL, re.S)


def cli(folder, *arguments, path=()):
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, [ROOT, *path]))}
    command = [sys.executable, "-m", "tiletune", *arguments]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def softmax(folder, old="", new="", op="softmax.py"):
    (code,) = blocks("python")
    assert old in code
    (folder / "softmax.py").write_text(code.replace(old, new, 1))
    (folder / "op.yaml").write_text(f"op: {op}\nrows: 50\ncolumns: 37\n")
    return folder / "op.yaml"


def line_of(folder, text):
    lines = (folder / "softmax.py").read_text().split("\n")
    return next(n for n, line in enumerate(lines, 1) if text in line)


def test_the_tutorial_runs_as_written(tmp_path):
    (code,), (spec,) = blocks("python"), blocks("yaml")
    assert (code + spec).count("\n") < 100
    (tmp_path / "softmax.py").write_text(code)
    (tmp_path / "softmax.yaml").write_text(spec)
    commands = [line for block in blocks("sh") for line in block.splitlines()]
    runs = [cli(tmp_path, *shlex.split(each)[1:]) for each in commands]
    assert [each.returncode for each in runs] == [0, 1, 0, 0], [each.stderr for each in runs]
    for promised in ("258080 B", "tileRows <= 12", "bufferNum: 1"):
        assert promised in TUTORIAL and promised in runs[1].stdout
    (tuned,), guess = (
        tiletune.load(tmp_path / "tuned.yaml"),
        tiletune.load(tmp_path / "softmax.yaml"),
    )
    assert tiletune.plan(tuned).time_us < tiletune.plan(guess[0]).time_us


def test_init_writes_an_operator_that_works_and_replaces_nothing(tmp_path):
    assert cli(tmp_path, "init", "--python", "my_op").returncode == 0
    result = tiletune.verify(*tiletune.load(tmp_path / "my_op.yaml"))
    assert (result.ok, result.checked, result.op) == (True, "full", "my_op")
    (tmp_path / "my_op.py").write_text("mine")
    again = cli(tmp_path, "init", "--python", "my_op", "-o", "other.yaml")
    assert again.returncode == 2 and "already exists" in again.stderr
    assert (tmp_path / "my_op.py").read_text() == "mine"
    assert cli(tmp_path, "init", "--python", "../up").returncode == 2


def test_an_installed_operator_is_found_by_its_entry_point(tmp_path):
    site = tmp_path / "site"
    (info := site / "mine-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[tiletune.operators]\nrow_softmax = softmax:Softmax\n")
    spec = softmax(site, op="row_softmax")
    run = cli(tmp_path, "verify", spec, "--json", "--no-user-code", "-o", "t.yaml", path=[site])
    assert json.loads(run.stdout)["ok"]
    assert "op: row_softmax" in (tmp_path / "t.yaml").read_text()


def test_no_user_code_refuses_before_running_any(tmp_path):
    spec = softmax(tmp_path, "import numpy", f"open({str(tmp_path / 'ran')!r}, 'w')\nimport numpy")
    with pytest.raises(tiletune.InputError, match=r"op\.yaml:1: .*--no-user-code"):
        tiletune.load(spec, user_code=False)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("core.Exp(target,", "core.Expo(target,", "crash"),
        ('powers = np.exp(inputs["x"]', 'powers = np.exp(inputs["w"]', "crash"),
        ("share = ceil_div(self.rows,", "share = 1 // 0 + ceil_div(self.rows,", "div-by-zero"),
    ],
)
def test_an_exception_is_a_finding_at_its_line(tmp_path, old, new, code):
    spec = softmax(tmp_path, old, new)
    spec.write_text(spec.read_text() + "tiling: {blockDim: 2, tileRows: 4, bufferNum: 1}")
    (found,) = tiletune.verify(*tiletune.load(spec)).findings
    assert found.code == code
    assert f"softmax.py:{line_of(tmp_path, new)}" in found.where[0]


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("-core.GetValue(result), columns", "-core.GetValue(result), columns - 1", "uninitialized"),
        ("1 / core.GetValue", "2 / core.GetValue", "wrong-result"),
        ('{"y": powers /', '{"z": powers /', "invalid-case"),
        ('{"y": powers /', '{"y": powers[:, 1:] /', "invalid-case"),
    ],
)
def test_a_wrong_kernel_or_reference_does_not_pass(tmp_path, old, new, code):
    assert codes(tiletune.verify(*tiletune.load(softmax(tmp_path, old, new)))) == {code}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def tensors(self):", "def tensors(self)", r"softmax\.py:14: SyntaxError"),
        ("import numpy", "import absent", r"softmax\.py:1: ModuleNotFoundError"),
        ("import numpy", "raise SystemExit(0)\nimport numpy", r"softmax\.py:1: SystemExit"),
        ("(Operator)", "", "defines no subclass"),
        ("def reference", "def expected", "lacks reference"),
        ('"blockDim": Integer(), ', "", "blockDim"),
        ('choose("bufferNum", (1, 2))', "2", "look at bufferNum"),
        ("(self.rows, self.columns)", "(self.rows, self.cols)", r"softmax\.py:15: AttributeError"),
    ],
)
def test_a_broken_operator_is_bad_input(tmp_path, old, new, message):
    with pytest.raises(tiletune.InputError, match=message):
        tiletune.verify(*tiletune.load(softmax(tmp_path, old, new)))


def test_what_an_operator_prints_stays_out_of_the_json(tmp_path):
    spec = softmax(tmp_path, "        share =", "        print('hello')\n        share =")
    run = cli(tmp_path, "plan", spec, "--json")
    assert json.loads(run.stdout)["ok"] and "hello" in run.stderr
