"""An operator of each layout, from its folder to a verdict."""

import jsonschema
import pytest

from tests.ops.folder.support import REPOSITORIES, folder_cases, tensor
from tests.support import codes
from tiletune import plan, verify
from tiletune.ascendc.framework.folders import find_operators
from tiletune.ground.errors import InputError
from tiletune.spec.loader import parse
from tiletune.spec.schema import spec_schema

COLUMN_SUM, SHIFT = "ops/reduce/column_sum", "ops/experimental/shift"
ROTATE = "plugin/csrc/lists/rotate"


def test_operators_are_found_and_shared_code_is_not():
    found = {each.name: each.reason for each in find_operators(REPOSITORIES)}
    assert "lists only other chips" in found.pop("Newer")
    assert found == dict.fromkeys(["Shift", "ColumnSum", "Rotate", "Broken", "Echo"], "")


def test_main_layout_with_a_struct_for_each_key_and_an_output_that_starts_at_zero():
    many, one, refused, half = folder_cases(
        COLUMN_SUM,
        *({"inputs": {"x": tensor("float32", *shape)}} for shape in [(100, 16), (1, 16), (4, 5)]),
        {"inputs": {"x": tensor("float16", 4, 8)}},
        attrs={"scale": "1 / n"},
        vars={"n": 4},
        reference=f"{COLUMN_SUM}/reference.py:column_sum",
    )
    result = verify(many, stock=True)
    assert (result.ok, result.checked) == (True, "full")
    assert result.tiling == {
        "hostCores": 48,
        "hostUbBytes": 196352,
        "tilingKey": 0,
        "blockDim": 34,
        "data.blockDim": 34,
        "extent.rows": 100,
        "extent.columns": 16,
        "perCore": 3,
        "scale": 0.25,
    }
    assert "auto_sync is off, as in the repository's build" in result.notes
    result = verify(one, stock=True)
    assert (result.ok, result.tiling["tilingKey"], result.tiling["spare"]) == (True, 1, (0, 0))

    (found,) = verify(refused).findings
    assert found.code == "invalid-case"
    assert found.message.endswith("refuses: 5 columns are no whole blocks")
    assert "// refuses" in found.where[0]
    assert verify(half).findings[0].fix == "use one of float32"


def shift_case(amount, **inputs):
    given = {"x": tensor("float16", 1024), "amount": tensor("int32", 1, values=amount)}
    return {"inputs": given | inputs}


def test_experimental_layout_with_a_template_key_a_read_input_and_an_output_in_place():
    sound, biased = folder_cases(
        SHIFT,
        shift_case(3),
        shift_case(3, bias=[1024]),
        reference=f"{SHIFT}/reference.py:shift",
    )
    result = verify(sound, stock=True, seed=5)
    assert result.ok
    assert (result.tiling["tilingKey"], result.tiling["amount"]) == (1 | 4 << 8, 3)
    (found,) = verify(biased, stock=True).findings
    assert found.code == "launch"
    assert found.message.endswith("no ASCENDC_TPL_ARGS_SEL has T = 1, TILE = 128, HAS_BIAS = 1")


def test_with_no_reference_the_run_on_one_core_shows_a_wrong_split():
    sound, faulty, small = (
        verify(each, stock=True)
        for each in folder_cases(
            SHIFT, shift_case(3), shift_case(7), shift_case(7, x=tensor("float16", 128))
        )
    )
    assert sound.ok
    assert any("its own run on one core" in each for each in sound.notes)
    assert codes(faulty.findings) == {"wrong-result"}
    assert small.ok
    assert any("compared with nothing" in each for each in small.notes)


def test_project_layout_with_macros_for_both_sides_and_a_library_tiling():
    (case,) = folder_cases(
        "./project",
        operator="echo",
        inputs={"x": [4]},
        defines={"ECHO_EXTRA": 3},
        reference="project/reference.py:echo",
    )
    result = verify(case, stock=True)
    assert result.ok
    assert (result.tiling["told"][-1], result.tiling["softmax.srcM"]) == (3, 8)


def test_plugin_layout_with_lists_a_workspace_and_the_schedule_mode():
    careful, unscheduled, cramped, short = folder_cases(
        ROTATE,
        *({"attrs": {"careful": each}} for each in (3, 2, 1)),
        {"attrs": {"careful": 3}, "inputs": {"x": {"shapes": [[8]]}}},
        inputs={"x": {"dtype": "float32", "shapes": [[8]] * 3}},
        reference=f"{ROTATE}/reference.py:rotate",
    )
    result = verify(careful, stock=True)
    assert (result.findings, result.workspace_bytes) == ([], (16 << 20) + 96)
    assert result.tiling["words"] == (3,)
    assert "auto_sync is off, as in the repository's build" in result.notes

    (found,) = plan(unscheduled, stock=True).findings
    assert (found.code, found.severity) == ("sync", "warning")
    result = plan(cramped, stock=True)
    assert "gm-out-of-bounds" in codes(result.findings)
    assert any("lies 16 MiB into that" in each for each in result.notes)
    assert plan(short).findings[0].message.endswith("refuses: 1 is too few")


@pytest.mark.parametrize(
    ("op", "keys", "message"),
    [
        ("ops/reduce/newer", {}, "no kernel for Atlas A2 or A3"),
        ("ops/reduce", {}, "is no operator's folder"),
        ("ops/reduce/absent", {}, "there is no folder"),
        ("./project", {}, "holds Broken, Echo; name one"),
        (ROTATE, {}, "needs 'careful'"),
        (COLUMN_SUM, {"inputs": {"z": [1]}}, "z: is no input of ColumnSum"),
        (COLUMN_SUM, {"inputs": {"x": {"shapes": [[1]]}}}, "is one tensor"),
        (COLUMN_SUM, {"inputs": {"x": [-1, 8]}}, "is negative"),
        (COLUMN_SUM, {"attrs": {"scal": 1}}, "did you mean 'scale'"),
        (COLUMN_SUM, {"derive": {"perCor": 1}}, "the tiling has no field perCor"),
    ],
)
def test_bad_input_names_its_cause(op, keys, message):
    with pytest.raises(InputError, match=message):
        folder_cases(op, **{"inputs": {"x": [8, 8]}} | keys)


def test_a_folder_is_user_code():
    with pytest.raises(InputError, match="--no-user-code"):
        parse(f"op: {SHIFT}", "op.yaml", REPOSITORIES, user_code=False)


def test_the_schema_takes_a_folders_keys():
    keys = shift_case(3) | {"operator": "Shift", "outputs": {"x": [4]}, "attrs": {"axes": [1]}}
    jsonschema.validate({"op": SHIFT, "deterministic": True, **keys}, spec_schema())
