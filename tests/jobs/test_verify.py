"""A harmless habit is a warning, the fault beside it is an error, and one fault hides no other."""

import pytest

import tiletune
from tests.ascendc.support import KERNELS, arg, cited, kernel_case, marked, needs_compiler
from tests.support import case_of, codes

pytestmark = needs_compiler


def habit(key=0, reference="double", fields=None, output=None, **keys):
    return kernel_case(
        "habits",
        [arg("x", "float32", 100), arg("z", "float32", 100, output=True, **output or {})],
        struct=str(KERNELS / "habits.cpp"),
        reference=reference and f"{KERNELS}/reference.py:{reference}",
        tiling={"tilingKey": key, "factor": 2} | (fields or {}),
        **keys,
    )


def said(result):
    return {f"{each.severity} {each.code}" for each in result.findings}


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ({}, set()),
        ({"key": 1}, {"warning ub-overflow"}),
        ({"key": 2}, {"error ub-overflow"}),
        ({"key": 3}, {"error uninitialized", "error wrong-result"}),
        ({"key": 3, "reference": None}, {"error uninitialized"}),
        ({"reference": None}, set()),
        ({"fields": {"blockDim": 3}}, {"warning core-overlap"}),
        ({"key": 4, "fields": {"blockDim": 3}}, {"error core-overlap", "error wrong-result"}),
        ({"key": 5}, {"warning ub-overflow"}),
        ({"key": 6}, {"warning ub-overflow"}),
        (
            {"fields": {"shift": 8}},
            {"error ub-overflow", "error uninitialized", "error wrong-result"},
        ),
        ({"key": 8}, {"error gm-out-of-bounds"}),
        ({"key": 8, "padded": True}, {"warning gm-out-of-bounds"}),
        ({"key": 9, "padded": True}, {"error gm-out-of-bounds"}),
        ({"key": 10}, {"error unwritten-output"}),
        ({"key": 10, "reference": "double_first_64"}, set()),
        ({"key": 10, "reference": "double_first_65"}, {"error unwritten-output"}),
        ({"key": 11}, {"warning input-written"}),
        ({"fields": {"spare": 257}}, {"warning narrowing"}),
        ({"fields": {"factor": 258}}, {"error narrowing"}),
        ({"fields": {"factor": 259}}, {"error narrowing", "error wrong-result"}),
        ({"key": 7, "fields": {"factor": 258}}, {"error narrowing", "error race"}),
        ({"key": 7, "allow": ["race"]}, {"warning race"}),
        ({"key": 7, "allow": "sync"}, {"error race"}),
        (
            {"key": 8, "allow": "gm-out-of-bounds", "fields": {"factor": 3}},
            {"warning gm-out-of-bounds", "error wrong-result"},
        ),
        ({"key": 12, "allow": "param-range"}, {"warning param-range", "warning weak-check"}),
        (
            {
                "fields": {"factor": 3},
                "tolerance": {"rtol": 0},
                "output": {"tolerance": {"rtol": 0.6}},
            },
            {"warning weak-check"},
        ),
    ],
    ids=lambda each: str(each) if isinstance(each, dict) else "",
)
def test_what_is_said(case, expected):
    result = tiletune.verify(habit(**case))
    # A kernel may leave its mask behind, which is another matter.
    result.findings = [each for each in result.findings if "left" not in each.message]
    assert said(result) == expected
    assert result.time_us or not result.ok


def test_a_masked_output_plans_and_a_small_stray_read_does():
    assert tiletune.plan(habit(10, "double_first_64")).ok
    assert said(tiletune.plan(habit(5))) == {"warning ub-overflow"}
    assert said(tiletune.plan(habit(6))) == {"error ub-overflow"}


@pytest.mark.parametrize(
    ("case", "code"), [({"fields": {"factor": 3}}, "wrong-result"), ({"key": 3}, "uninitialized")]
)
def test_the_line_that_computed_a_wrong_value_is_named(case, code):
    assert marked("habits", "multiply") in cited(tiletune.verify(habit(**case)), code)


def test_a_fix_never_drops_a_given_field():
    for result in (tiletune.verify(habit(7)), tiletune.verify(habit(fields={"shift": 8}))):
        assert not any("derives" in each.fix for each in result.findings)


def test_a_fix_for_wrong_values_has_been_seen_to_mend_them():
    def fix(factor):
        case = habit(fields={"factor": 3}, derive={"factor": factor})
        return tiletune.verify(case).findings[0].fix

    assert fix(2).startswith("factor: 2")
    assert "factor" not in fix(4)


def test_allow_takes_only_known_codes_and_is_kept_in_tables():
    keys = {"op": "elementwise", "function": "add", "dtype": "float16", "shape": [4096]}
    assert case_of(**keys, allow=["race"]).spelled_out()["allow"] == ["race"]
    assert "allow" not in case_of(**keys).spelled_out()
    with pytest.raises(tiletune.InputError, match="did you mean 'ub-overflow'"):
        case_of(**keys, allow=["ub-overflw"])
    faulty = keys | {"tiling": {"blockDim": 0, "tileLength": 256, "bufferNum": 2}}
    assert codes(tiletune.plan(case_of(**faulty))) == {"launch"}
    assert tiletune.plan(case_of(**faulty, allow="launch")).ok
