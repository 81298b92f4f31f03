"""`check` with default settings, on a folder in each layout.

Each has a fault in its host and one in its kernel, marked in the source, which SOUND mends.
"""

import shutil
from pathlib import Path

import pytest

import tiletune

FAULTY = Path(__file__).with_name("faulty")
LAYOUTS = ("add_bias", "experimental/square", "project", "plugin/csrc/moe/copy_rows")

pytestmark = pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")


def hunted(folder):
    """The operator's verdict, and by code the witness of each fault."""
    made = tiletune.check(FAULTY / folder)
    (operator,) = made.operators
    assert (operator.status, operator.shapes) == ("failed", 200)
    return operator, {each.findings[0].code: each for each in made.cases}


def shape_of(witness):
    return witness.case["inputs"]["x"]["shape"]


def test_a_main_folder_with_no_spec():
    operator, found = hunted("add_bias")
    assert operator.domain == ["x[a, b] bias[b], from tests/ut/test_add_bias_tiling.cpp"]
    assert operator.tiling_keys == [1, 2]
    assert shape_of(found.pop("div-by-zero")) == [1, 6001]
    rows, columns = shape_of(found.pop("narrowing"))
    assert 1 << 32 < rows * columns < 1.5 * (1 << 32)
    assert found and found.keys() <= {"gm-out-of-bounds", "unwritten-output"}
    assert all(48 * 16 < x < 48 * 48 and y < 8 for x, y in map(shape_of, found.values()))


def test_an_experimental_folder_with_template_keys():
    _, found = hunted("experimental/square")
    assert {code: (each.point, each.neighbour) for code, each in found.items()} == {
        "ub-overflow": ("n=49153", "n=49152"),
        "wrong-result": ("n=32641", "n=32640"),
    }
    assert found["ub-overflow"].inputs[1] == "addend=float32[49153]"


def test_a_project_in_one_file():
    _, found = hunted("project")
    assert found.keys() == {"unwritten-output", "wrong-result"}
    assert found["unwritten-output"].findings[0].where == ("a store to y (negate.cpp:28)",)
    lost, tail = found["unwritten-output"].tiling, found["wrong-result"].tiling
    assert lost["blockDim"] * lost["perCore"] < lost["length"]
    assert (tail["length"] - 3 * tail["perCore"]) % tail["tile"] == 0


def test_a_plugin_with_automatic_sync_off():
    _, found = hunted("plugin/csrc/moe/copy_rows")
    assert found.keys() == {"div-by-zero", "race"}
    assert shape_of(found["div-by-zero"]) == [1, 8193]
    assert found["div-by-zero"].findings[0].where[0].endswith("(copy_rows_tiling.cpp:16)")
    race = found["race"].tiling
    assert race["rows"] == 2 * race["blockDim"] * race["tileRows"] + 1


@pytest.mark.parametrize("folder", LAYOUTS)
def test_the_sound_twin_passes(folder):
    (operator,) = tiletune.check(FAULTY / folder, defines={"SOUND": "1"}, shapes=50).operators
    assert (operator.status, operator.gaps, operator.warnings) == ("passed", [], [])
    assert folder != "add_bias" or operator.most_elements > 1 << 32
