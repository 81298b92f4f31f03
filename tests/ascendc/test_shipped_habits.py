"""What the chip makes harmless in shipped kernels is a warning, and a harmful twin an error."""

import pytest

import tiletune
from tests.ascendc.support import arg, kernel_case, needs_compiler

pytestmark = needs_compiler

CASES = {
    "the same slot still holds the tile": ["warning queue-misuse"],
    "another slot does not": ["error uninitialized", "warning queue-misuse"],
    "a slot is passed on with nothing loaded": ["error uninitialized"],
    "a slot is added to without being cleared": ["error uninitialized"],
    "a store waits for vector work that follows a SetValue": ["warning race"],
    "Gather changes neither what it reads nor what is stored": ["warning race"] * 2,
    "Gather changes what is stored": ["error race", "warning race"],
    "Gather swaps two elements": ["error race"],
    "arithmetic under a store changes nothing, by luck": ["error race"],
    "a store waits for vector work that precedes a SetValue": ["error race"],
    "a load waits for vector work that follows a GetValue": ["warning race"],
    "a load waits for nothing after a GetValue": ["error race"],
    "vector work overwrites what a GetValue has read": ["warning race"],
    "vector work reads what a SetValue has written": ["error race"],
    "a load follows a GetValue and vector work, and waits for neither": ["warning race"],
}


@pytest.mark.parametrize(("key", "expected"), list(enumerate(CASES.values())), ids=list(CASES))
def test_a_habit_and_its_twins(key, expected):
    args = [arg("x", "float32", 64), arg("z", "float32", 64, output=True)]
    case = kernel_case("shipped", args, auto_sync=False, tiling={"tilingKey": key})
    found = [x for x in tiletune.verify(case).findings if x.code != "register-left-set"]
    assert sorted(f"{each.severity} {each.code}" for each in found) == expected
