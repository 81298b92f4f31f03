"""Small kernels aimed at weak spots. Each case in cases/ has its right verdict under `x-expect`.

ok: no error. fails: an error about the kernel itself, not a refusal to run it. flagged: that or a
warning. A list of codes: an error with one of them.
"""

from pathlib import Path

import pytest
import yaml

import tiletune
from tests.ascendc.support import needs_compiler
from tests.support import codes

pytestmark = needs_compiler

SPECS = sorted(Path(__file__).with_name("cases").glob("*/spec.yaml"))
MENDS = yaml.safe_load(Path(__file__).with_name("mends.yaml").read_text())
REFUSALS = {"unsupported-call", "build-failed", "timeout", "too-large", "invalid-case"}


def folder_name(path):
    return path.parent.name


def expectations(path):
    spec = yaml.safe_load(path.read_text())
    return [each["x-expect"] for each in spec.get("cases", [spec])]


def holds(expected, result):
    if expected == "ok":
        return result.ok
    if expected == "fails":
        return bool(codes(result) - REFUSALS)
    if expected == "flagged":
        return bool({each.code for each in result.findings} - REFUSALS)
    return bool(codes(result) & set(expected))


@pytest.mark.parametrize("path", SPECS, ids=folder_name)
def test_verdict(path):
    for case, expected in zip(tiletune.load(path), expectations(path), strict=True):
        result = tiletune.verify(case)
        assert holds(expected, result), (case.name, expected, result.findings)


@pytest.mark.parametrize(
    "path", [each for each in SPECS if "ok" not in expectations(each)], ids=folder_name
)
def test_the_sound_twin_passes(path, tmp_path):
    for source in path.parent.glob("*.*"):
        text = source.read_text()
        for old, new in MENDS[path.parent.name].items():
            text = text.replace(old, new)
        (tmp_path / source.name).write_text(text)
    (case,) = tiletune.load(tmp_path / path.name)
    result = tiletune.verify(case)
    assert (result.ok, result.checked) == (True, "full"), result.findings
    assert expectations(path) != ["flagged"] or not result.findings
