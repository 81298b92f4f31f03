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
REFUSALS = {"unsupported-call", "build-failed", "timeout", "invalid-case"}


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


@pytest.mark.parametrize("path", SPECS, ids=lambda each: each.parent.name)
def test_verdict(path):
    for case, expected in zip(tiletune.load(path), expectations(path), strict=True):
        result = tiletune.verify(case)
        assert holds(expected, result), (case.name, expected, result.findings)
