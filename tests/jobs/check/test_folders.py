"""`init` on a folder, and `check` on a repository."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml

import tiletune
from tests.support import ENVIRONMENT, ROOT, cli

FOLDER = ROOT / "tests" / "jobs" / "check" / "faulty" / "add_bias"

pytestmark = pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")


def test_init_names_the_sizes_of_its_test(tmp_path):
    assert cli("init", FOLDER, "-o", tmp_path / "op.yaml").returncode == 0
    spec = yaml.safe_load((tmp_path / "op.yaml").read_text())
    assert (spec["vars"], spec["inputs"]["bias"]["shape"]) == ({"a": 96, "b": 512}, ["b"])
    assert tiletune.plan(*tiletune.load(tmp_path / "op.yaml"), stock=True).ok


def test_a_repository_gives_a_reason_for_each_that_is_skipped(tmp_path):
    for name, unit in ("newer", "ascend950"), ("bare", "ascend910b"):
        (tmp_path / "math" / name / "op_host").mkdir(parents=True)
        text = f'AddConfig("{unit}");\nOP_ADD(Op);'
        (tmp_path / "math" / name / "op_host" / "op_def.cpp").write_text(text)
    done = cli("check", tmp_path, "--jobs", 2, "--json")
    reasons = {each["name"]: each["reason"] for each in json.loads(done.stdout)["operators"]}
    assert (done.returncode, list(reasons)) == (2, ["bare", "newer"])
    assert "no Ascend C kernel" in reasons["bare"] and "other chips" in reasons["newer"]
    assert "--no-user-code" in cli("check", tmp_path, "--no-user-code").stderr


def test_the_workflow_checks_only_the_folders_that_changed(tmp_path):
    steps = yaml.safe_load((ROOT / "docs" / "operator-check.yml").read_text())["jobs"]["check"]
    (script,) = [each["run"] for each in steps["steps"] if each.get("name") == "Check"]
    commit = "git add . && git -c user.name=a -c user.email=a@example.invalid commit -qm a\n"
    history = (
        "git init -q; mkdir -p {old,'a b'}/op_host; touch {old,'a b'}/op_host/x.cpp\n"
        f"{commit}touch README.md 'a b'/op_host/y.h\n{commit}"
    )
    program = f'tiletune() {{ {sys.executable} -m tiletune "$@"; }}\n'
    environment = ENVIRONMENT | {"HOME": os.fspath(tmp_path)}
    subprocess.run(
        ["bash", "-ec", program + history + script], cwd=tmp_path, env=environment, check=True
    )
    report = (tmp_path / "check.xml").read_text()
    assert 'tests="1"' in report and 'name="a b"' in report
