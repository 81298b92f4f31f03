"""Specs as people type them, and the errors for those that cannot be read."""

import json

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import tiletune
from tests.support import ROOT, cases_of
from tiletune import InputError
from tiletune.spec.schema import spec_schema

CLEAN = "op: transpose\ndtype: float16\nshape: [64, 30, 7]\nperm: [0, 2, 1]\n"


def with_line(line):
    key = line.partition(":")[0]
    return (
        "".join(each for each in CLEAN.splitlines(True) if not each.startswith(key)) + line + "\n"
    )


def meaning(cases):
    return [(case.spelled_out(), case.tiling) for case in cases]


def problems_of(text):
    with pytest.raises(InputError) as raised:
        cases_of(text)
    return [str(each) for each in raised.value.problems]


@pytest.mark.parametrize(
    "line",
    [
        *(f"perm: {each}" for each in ("021", "'021'", "0,2,1", "(0, -1, -2)", "[0, '2', 1]")),
        *(
            f"shape: {each}"
            for each in ("[64, 030, 7]", "(64, 30, 7)", "64x30x7", "64,30,7", "64 X 30 X 7")
        ),
        "shape: [64\N{FULLWIDTH COMMA}30\N{FULLWIDTH COMMA} 7]",
        "shape: 64\N{FULLWIDTH COMMA}30\N{FULLWIDTH COMMA}7",
        "shape: ['64', 30.0, 7e0]",
        "shape: torch.Size([64, 30, 7])",
        *(
            f"dtype: {each}"
            for each in ("fp16", "half", "torch.float16", "DT_FLOAT16", "ge::DT_FLOAT16", "FP16")
        ),
        *(f"op: {each}" for each in ("Transpose", "TRANSPOSE", "TransposeV2")),
        *(f"chip: {each}" for each in ("910B2", "ascend910b2", "Ascend 910B2", "{base: 910b2}")),
        "x-note: [anything, {range: at all}]",
        "Cache: COLD",
        "tiling:",
    ],
)
def test_another_spelling_means_the_same(line):
    assert meaning(cases_of(with_line(line))) == meaning(cases_of(CLEAN))


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gbk"]
)
@pytest.mark.parametrize(
    "text", [CLEAN + "# \u8f6c\u7f6e\n", json.dumps(yaml.safe_load(CLEAN), indent="\t")]
)
def test_encodings_and_line_ends(tmp_path, encoding, text):
    (tmp_path / "op.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert meaning(tiletune.load(tmp_path / "op.yaml")) == meaning(cases_of(CLEAN))


def test_yaml_traps():
    assert cases_of(with_line("shape: 0x16x16"))[0].operator.shape == (0, 16, 16)
    names = ["no", "1.10", "021", "1e-3", "\N{GRINNING FACE}"]
    typed = CLEAN + "cases:\n" + "".join(f"  - name: {name}\n" for name in names)
    assert [case.name for case in cases_of(typed)] == names
    as_json = json.dumps(yaml.safe_load(CLEAN) | {"cases": [{"name": name} for name in names]})
    assert [case.name for case in cases_of(as_json)] == names
    tiling = cases_of(CLEAN + "tiling: {tasks_once_max: 010, BlockDim: 1e1}")[0].tiling
    assert tiling == {"tasksOnceMax": 10, "blockDim": 10}


def test_anchors_merge_keys_and_documents():
    text = """
x-base: &base {op: transpose, dtype: fp32, perm: 021, shape: 1x1x1}
cases:
  - {<<: *base, dtype: fp16, shape: &shape 64x30x7}
  - {<<: [{dtype: fp16}, *base], shape: *shape}
---
---
"""
    assert meaning(cases_of(text + CLEAN)) == 3 * meaning(cases_of(CLEAN))


def test_sweeps_expand_in_order_with_distinct_names():
    text = (
        CLEAN
        + "cases:\n  - name: s\n    dtype: {each: [fp16, fp32]}\n"
        + "    shape: [{range: [1, 5, 4]}, 2, 3]\n  - {}\n  - {}"
    )
    assert [case.name for case in cases_of(text)] == [
        *("s-fp16-1", "s-fp16-5", "s-fp32-1", "s-fp32-5"),
        *("transpose-float16-64x30x7-021", "transpose-float16-64x30x7-021-2"),
    ]


def test_an_inherited_key_must_serve_some_case():
    mixed = CLEAN + "function: add\ncases:\n  - {}\n"
    assert "function: unknown key" in problems_of(mixed)[0]
    assert [case.op for case in cases_of(mixed + "  - op: elementwise")] == [
        "transpose",
        "elementwise",
    ]


def test_all_problems_come_at_once_with_line_key_and_suggestion():
    text = "op: transpose\ndtype: flaot16\nshape: [-1, 2.5, 3]\nperm: 102\nperm: 021\n"
    text += "cahce: warm\ntiling:\n  blockDin: 3\n  hOnce: x\n"
    assert problems_of(text) == [
        "spec.yaml:2: dtype: unknown dtype 'flaot16'; did you mean 'float16'?",
        "spec.yaml:3: shape: -1 is negative; use 0 or more",
        "spec.yaml:3: shape: 2.5 is fractional; use a whole number",
        "spec.yaml:5: perm: repeats the key of line 4; keep one",
        "spec.yaml:6: cahce: unknown key; did you mean 'cache'?",
        "spec.yaml:8: blockDin: unknown tiling field; did you mean 'blockDim'?",
        "spec.yaml:9: hOnce: expected a whole number, found 'x'",
    ]


BOMB = "x-0: &a0 [1, 1]\n" + "".join(
    f"x-{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("# only a comment\n", "empty"),
        ("- a\n- b\n", "expected a mapping"),
        ("op: transpose\ncases:\n\t- name: a\n", ":3: a tab in the indentation"),
        ("op:\N{NO-BREAK SPACE}transpose\ndtype: fp16\n", ":1: a no-break space"),
        ("op: transpose\ndtype\N{FULLWIDTH COLON}fp16\nperm: 102\n", ":2: a fullwidth colon"),
        ("op: [transpose\n", "not valid YAML"),
        (with_line("op: transpos"), "did you mean 'transpose'"),
        (with_line("chip: Ascend310P3"), "not modelled"),
        (with_line("chip: 950PR_9579"), "not modelled"),
        (with_line("chip: 910B5"), "unknown chip"),
        (with_line("chip: {vector_core: 4}"), "did you mean 'vector_cores'"),
        (with_line("shape: [8.000, 2, 3]"), "may be 8 or 8000"),
        (with_line("shape: [0x10, 2, 3]"), "hexadecimal"),
        (with_line("shape: 1" + "x1" * 16), "limit of 16"),
        (with_line("shape: 99999999x99999999x9"), "limit of 2^48"),
        (with_line("shape: [{range: [1, 1e20]}, 2, 3]"), "limit of 100,000"),
        (with_line("shape: [{range: [4, 1]}, 2, 3]"), "is empty"),
        (CLEAN + "cases: [{name: a}, {name: a}]", "has this name too"),
        (CLEAN + "format: 2", "upgrade tiletune"),
        (CLEAN + "x-deep: " + "[" * 40 + "]" * 40, "limit of 32"),
        (CLEAN + "x-deep: " + "[" * 100_000, "nest"),
        (CLEAN + "x-self: &a [*a]", "no anchor"),
        (CLEAN + BOMB, "aliases expanded"),
    ],
    ids=lambda each: each[-24:],
)
def test_a_bad_spec_names_its_cause(text, cause):
    assert cause in "\n".join(problems_of(text))


WORDS = [
    "op",
    "transpose",
    "elementwise",
    "shape",
    "perm",
    "dtype",
    "fp16",
    "cases",
    "name",
    "tiling",
    "chip",
    "base",
    "timing",
    "range",
    "each",
    "result",
    "format",
    "blockDim",
    "<<",
]
TREES = st.recursive(
    st.sampled_from(WORDS) | st.integers(-3, 40) | st.floats() | st.none() | st.text(max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3)
    ),
    max_leaves=8,
)
DAMAGED = st.builds(
    lambda at, cut, text: CLEAN[:at] + text + CLEAN[at + cut :],
    st.integers(0, len(CLEAN)),
    st.integers(0, 9),
    st.text(" \t\n:-[]{},&*!?|>'\"#%0x.\x00\x85\u00b2", max_size=6),
)


@settings(max_examples=600)
@given(
    DAMAGED
    | st.dictionaries(st.sampled_from(WORDS), TREES, max_size=2).map(
        lambda d: json.dumps(yaml.safe_load(CLEAN) | d)
    )
)
def test_any_text_gives_results_or_a_clean_error(text):
    try:
        cases = cases_of(text)
    except InputError as error:
        assert error.problems
    else:
        assert all(result.tiling or result.findings for result in map(tiletune.plan, cases[:2]))


@pytest.mark.parametrize("path", sorted(ROOT.glob("specs/*.yaml")), ids=lambda each: each.name)
def test_the_schema_takes_the_example_specs_and_no_unknown_key(path):
    document = yaml.safe_load(path.read_text())
    jsonschema.validate(document, spec_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document | {"shpae": [1]}, spec_schema())
