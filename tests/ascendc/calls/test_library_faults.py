"""Faults in the use of the library's calls on matrices, each with its sound twin."""

from pathlib import Path

import pytest

import tiletune
from tests.ascendc.calls.support import CallCase
from tests.ascendc.support import needs_compiler

pytestmark = needs_compiler

SOURCE = Path(__file__).with_name("kernels") / "library_faults.cpp"
FAULTS = [
    pytest.param(number, *line.partition("  // ")[2].partition(": ")[::2], id=str(number))
    for number, line in enumerate(SOURCE.read_text().split("\n"), 1)
    if line.startswith("    FAULT(")
]


def findings_of(key):
    found = tiletune.verify(CallCase(SOURCE, key, "").case()).findings
    return [each for each in found if each.severity != "note"]


@pytest.mark.parametrize(("line", "code", "words"), FAULTS)
def test_a_fault_is_found_and_its_twin_is_sound(line, code, words):
    assert [each.message for each in findings_of(line)] == []
    found = [f"{each.code}: {each.message}" for each in findings_of(line + 1000)]
    assert any(each.startswith(code) and words in each for each in found), found
