"""A program whose host code tiles a library call."""

import io
from pathlib import Path

import pytest

import tiletune
from tests.ascendc.support import needs_compiler
from tests.jobs.run.test_run import findings

pytestmark = needs_compiler

SOURCE = Path(__file__).with_name("programs") / "library.asc"


def play(scene):
    output = io.StringIO()
    result = tiletune.run(SOURCE, arguments=[scene], output=output)
    return findings(result), output.getvalue()


def test_the_hosts_tiling_reaches_the_call():
    assert play("sound") == ([], "544 13056 64\n")


@pytest.mark.parametrize(
    ("scene", "code", "words"),
    [("small", "ub-overflow", "has 544 B"), ("later", "unsupported-call", "GetHypotMaxMinTmpSize")],
)
def test_a_fault_of_the_host_is_named(scene, code, words):
    (found, *_), _ = play(scene)
    assert found.code == code and words in found.message
