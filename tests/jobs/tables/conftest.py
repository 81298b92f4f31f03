import json
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from tiletune.cli.app import main

SPEC = """\
op: transpose
dtype: float16
cases:
  - {name: heads, shape: [512, 8, 128], perm: [1, 0, 2]}
  - {name: keys, shape: [96, 30, 68], perm: [0, 2, 1]}
"""
# The first case's axes, swapped: every access stays in bounds.
SCRAMBLING = {"dim1Len": 8, "dim2Len": 512, "subMode": 1, "dim1OnceMax": 8, "dim2OnceMax": 8}


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def codes(self, severity="error"):
        findings = (found for case in self.json["cases"] for found in case["findings"])
        return [found["code"] for found in findings if found["severity"] == severity]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the program in a folder that holds spec.yaml. Words are split, but for later ones."""
    monkeypatch.chdir(tmp_path)
    Path("spec.yaml").write_text(SPEC)

    def run(words, *more):
        with pytest.raises(SystemExit) as stop:
            main([*words.split(), *map(str, more)])
        return Ran(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def table(run):
    """The data of table.yaml, which is planned from spec.yaml."""
    assert run("plan spec.yaml -o table.yaml").status == 0
    return read("table.yaml")


def read(name):
    return yaml.safe_load(Path(name).read_text())


def save(name, document):
    Path(name).write_text(yaml.safe_dump(document, sort_keys=False))
