"""Absent inputs, lists, in-place outputs and parameters by value."""

import json
from pathlib import Path

import numpy as np
import pytest

import tiletune
from tests.ascendc.support import KERNELS, arg, cited, marked, needs_compiler
from tests.support import case_of, cli, codes

pytestmark = needs_compiler

REFERENCES = """
import numpy as np
def twice(x): return 2 * x
def biased(x, bias=None, scale=1): return 2 * x * scale + (0 if bias is None else bias[0])
def needs_both(a, b): return 2 * a if b is None else None
def swapped(x): return 2 * np.roll(x, 32)
def each_twice(x): return [2 * each for each in x]
def too_few(x): return [2 * x[0]]
def affine(x, factor, sign): return x * factor * sign + 1 / 64
"""
X, Y = arg("x", "float32", 64), arg("y", "float32", 64, output=True)
ABSENT, IN_PLACE = {"name": "bias", "absent": True}, {"name": "y", "output": True, "same_as": "x"}
BY_VALUE = {
    "entry": "by_bfloat16_t",
    "args": [X, Y],
    "vars": {"n": 64, "factor": 1.5, "sign": -1},
    "derive": {"count": "n", "offset": "1 / n"},
}


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ref.py").write_text(REFERENCES)


def keys(reference, args=(X, ABSENT, Y), key=0, **more):
    source = str(KERNELS / "arguments.cpp")
    own = {"source": source, "entry": "arguments", "args": args, "tiling": {"tilingKey": key}}
    return {"op": "custom", "reference": f"ref.py:{reference}", **own, **more}


def verify(*arguments, dump=None, **more):
    return tiletune.verify(case_of(**keys(*arguments, **more)), dump=dump)


def lists(shapes, **output):
    x = {"name": "x", "dtype": "float32", "shapes": shapes}
    return [x, ABSENT, x | {"name": "y", "output": True} | output]


@pytest.mark.parametrize("reference", ["twice", "biased", "needs_both"])
def test_an_absent_input_is_a_null_pointer(reference):
    result = verify(reference, vars={"scale": 1})
    assert (result.findings, result.checked) == ([], "full")


def test_an_input_that_is_there_is_read():
    args = [X, arg("bias", "float32", 1, absent=False), Y]
    assert verify("biased", args).findings == []


def test_reading_an_absent_input_is_a_crash():
    result = verify("twice", key=1)
    assert marked("arguments", "unasked") in cited(result, "crash")


def test_an_output_shares_its_inputs_memory():
    assert verify("twice", [X, ABSENT, IN_PLACE]).findings == []
    assert verify("swapped", key=2).findings == []
    assert codes(verify("swapped", [X, ABSENT, IN_PLACE], key=2)) == {"wrong-result"}


def test_an_output_may_take_the_first_part_of_an_input():
    args = [X, ABSENT, IN_PLACE | {"dtype": "float16"}]
    assert verify("twice", args, key=3, dump="out").findings == []
    x, y = (np.load(f"out/arguments.{name}.npy") for name in ("x.input", "y.output"))
    assert y.tolist() == (2 * x).astype(np.float16).tolist()
    assert codes(verify("swapped", args, key=3)) == {"wrong-result"}


@pytest.mark.parametrize(
    ("shapes", "key", "output", "expected"),
    [
        ([[64], [3, 5]], 4, {}, set()),
        ([[64], [3, 5]], 4, {"same_as": "x"}, set()),
        ([[64], [3, 4]], 4, {}, {"gm-out-of-bounds"}),
        ([[64], [3, 5], [1]], 4, {}, {"unwritten-output"}),
        ([[2, n] for n in range(1, 101)], 5, {}, set()),
        ([[64], [3, 5], []], 5, {}, {"weak-check"}),
        ([[64]], 6, {}, {"crash"}),
    ],
)
def test_a_list_is_walked_by_pointer_or_by_its_description(shapes, key, output, expected):
    found = verify("each_twice", lists(shapes, **output), key).findings
    assert {each.code for each in found if key != 4 or each.severity == "error"} == expected


def test_a_lists_values_and_faults_go_by_tensor():
    args = lists([[64], [3, 5]])
    args[0]["values"] = list(range(79))
    verify("each_twice", args, 4, dump="out")
    assert np.load("out/arguments.y_1.output.npy")[0].tolist() == [128, 130, 132, 134, 136]
    assert "no list of 2 arrays for y" in verify("too_few", args, 4).findings[0].message


def test_a_parameter_by_value_takes_the_knob_or_var_of_its_name():
    result = verify("affine", **BY_VALUE)
    assert (result.findings, result.tiling["offset"], result.tiling["count"]) == ([], 1 / 64, 64)
    searched = BY_VALUE | {"derive": {"offset": 1 / 64}, "space": {"count": [32, 64, 320]}}
    assert tiletune.search(case_of(**keys("affine", **searched))).tiling["count"] == 64
    given = BY_VALUE | {"derive": {"offset": 1 / 64}, "tiling": {"count": 320}}
    assert codes(verify("affine", **given)) == {"narrowing"}


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (BY_VALUE | {"derive": {"count": 1}}, "takes offset by value, but nothing gives one"),
        (BY_VALUE | {"vars": {"n": 1, "factor": 1, "sign": 0.5}}, "takes it as int8"),
        ({"entry": "by_struct", "args": [X, Y]}, "name its type under 'struct'"),
        ({"args": [X, Y | {"absent": True}]}, "nothing would be checked"),
        ({"args": [X, {"name": "y", "output": True}]}, "dtype"),
        ({"args": [X | {"shapes": [[1]]}, Y]}, "not both"),
        ({"args": lists([64])}, "a shape"),
        ({"args": lists([[1]] * 1025)}, "limit of 1024"),
        ({"args": [X | {"same_as": "y"}, Y]}, "output: true"),
        ({"args": [X, ABSENT, IN_PLACE | {"same_as": "bias"}]}, "no input that is present"),
        ({"args": [X, IN_PLACE, IN_PLACE | {"name": "z"}]}, "two outputs"),
        ({"args": [X, IN_PLACE | {"shape": [65]}]}, "do not fit"),
        ({"args": [X, IN_PLACE | {"shapes": [[64]]}]}, "equally long lists"),
    ],
)
def test_bad_arguments_are_refused(more, words):
    with pytest.raises(tiletune.InputError, match=words):
        case_of(**keys("twice", **more))


def test_a_kernel_that_stops_building_is_no_fault_of_its_table():
    Path("k.cpp").write_text("__global__ void k(GM_ADDR x, GM_ADDR y, int n) { oops; }")
    result = verify("twice", [X, Y], source="k.cpp", entry="k", tiling={"n": 1}, dump="out")
    assert codes(result) == {"build-failed"}
    assert "oops" in Path("out/k.compiler.log").read_text()


def test_each_kind_goes_through_a_table_the_gate_and_an_export():
    cases = {
        "absent": keys("twice"),
        "present": keys("biased", [X, arg("bias", "float32", 1), Y]),
        "list": keys("each_twice", lists([[8, 8], [3, 5]], same_as="x"), 4),
        "value": keys("affine", **BY_VALUE),
    }
    Path("spec.yaml").write_text(json.dumps({"cases": [v | {"name": k} for k, v in cases.items()]}))
    ran = cli("verify", "spec.yaml", "-o", "table.yaml", "--jobs", 2)
    assert (ran.returncode, "bias=absent" in ran.stdout, "[[8,8],[3,5]]@x" in ran.stdout) == (
        0,
        1,
        1,
    )
    assert cli("gate", "table.yaml").returncode == 0
    header = cli("export", "table.yaml", "--to", "cpp").stdout
    assert all(each in header for each in ("bias_dtype", "shapes", "float offset", "0.015625f"))
    ran = cli("export", "table.yaml", "--to", "msprof", "-o", "out", "--case", "list")
    assert (ran.returncode, "x is a list" in ran.stderr) == (2, True)
