"""The vendor's two PTO kernels, unmodified."""

import json

import numpy as np
import pytest

import tiletune
from tests.ascendc.support import KERNELS, arg, needs_compiler
from tests.ascendc.test_vendor_kernels import ENTRIES, VENDOR
from tests.support import DATA, case_of
from tiletune.emulator.plain import run_plain
from tiletune.ground.dtypes import dtype_named
from tiletune.ground.findings import errors
from tiletune.jobs.evaluate import complete, evaluate
from tiletune.jobs.values import check_values

pytestmark = [
    needs_compiler,
    pytest.mark.skipif(not VENDOR.is_dir(), reason="the vendor's kernels are not ours to ship"),
]

ROW_EXPAND = VENDOR / "trowexpand_kernel.cpp"
ROUNDING = json.loads((DATA / "index_add_rounding.json").read_text())["cases"]
TYPES = [  # by the tiling key of index_add.cpp
    *((each, index) for each in ("float16", "bfloat16", "float32") for index in ("int32", "int64")),
    *(("int8", "int32"), ("int16", "int32"), ("int32", "int64")),
]


def expanded(source=ROW_EXPAND, dtype="float32", c_type="float", cols=128, valid=128):
    block = 32 // dtype_named(dtype).size
    return tiletune.verify(
        case_of(
            op="custom",
            source=str(source),
            entry=f"TRowExpandTest::runROWEXPAND<{c_type}, 16, {block}, {valid}, {cols}>",
            args=[arg("out", dtype, 16, cols, output=True), arg("src", dtype, 16, block)],
            reference=f"{KERNELS}/reference.py:expand_rows",
            vars={"cols": cols, "valid": valid},
        )
    )


@pytest.mark.parametrize("short", [0, 1])
@pytest.mark.parametrize(
    ("dtype", "c_type", "cols"),
    [("float16", "half", 512), ("int8", "int8_t", 256), ("float32", "float", 128)],
)
def test_row_expand(dtype, c_type, cols, short):
    result = expanded(ROW_EXPAND, dtype, c_type, cols, cols - short)
    assert (result.ok, result.checked) == (True, "full")
    assert all("but its GM tensor is" in each.message for each in result.findings)


@pytest.mark.parametrize(
    ("old", "new", "code", "line"),
    [
        ("PIPE_MTE2, PIPE_V", "PIPE_MTE3, PIPE_V", "race", "TROWEXPAND(dstTile"),
        ("0xF000", "0x2F000", "ub-overflow", "TASSIGN(dstTile"),
        ("0xF000", "0x100", "ub-overflow", "TASSIGN(dstTile"),
    ],
)
def test_a_fault_in_row_expand(tmp_path, old, new, code, line):
    text = ROW_EXPAND.read_text()
    (tmp_path / "k.cpp").write_text(text.replace(old, new))
    first = errors(expanded(tmp_path / "k.cpp").findings)[0]
    number = text[: text.index(line)].count("\n") + 1
    assert first.code == code
    assert any(f"(k.cpp:{number})" in place for place in first.where)


def added(tmp_path, inputs, axis, variant, alpha):
    """The bits that indexadd.h leaves in self."""
    (rows, cols), names = inputs["self"].shape, {k: v.dtype.name for k, v in inputs.items()}
    args = [arg(name, names[name], *each.shape) for name, each in inputs.items()]
    args[0]["inout"] = True
    tiling = {"tilingKey": TYPES.index((names["self"], names["index"])), "axis": axis}
    tiling |= {"rows": rows, "cols": cols, "count": inputs["index"].size}
    tiling |= {"inGm": int(variant == "gm"), "alphaBits": int(np.float32(alpha).view(np.uint32))}
    keys = {"source": str(ENTRIES / "index_add.cpp"), "include": [str(VENDOR)], "tiling": tiling}
    for each, values in zip(args, inputs.values(), strict=True):
        each["values"] = str(tmp_path / f"{each['name']}.npy")
        np.save(each["values"], values.astype("f4") if each["dtype"] == "bfloat16" else values)
    case = case_of(op="custom", entry="index_add", args=args, **keys)
    evaluation = evaluate(case, complete(case.operator, {}, case.tiling))
    values = check_values(case, evaluation, full=True)
    assert (errors([*evaluation.findings, *values.findings]), values.checked) == ([], "full")
    (written,) = values.outputs.values()
    return written.values.tobytes()


@pytest.mark.parametrize("listed", ROUNDING, ids=lambda listed: listed["id"])
def test_index_add_gives_the_recorded_bits(tmp_path, listed):
    dtype = dtype_named(listed["dtype"])

    def values(name, shape):
        bits = np.array([int(word, 16) for word in listed[name]], dtype.bits)
        return bits.view(dtype.numpy).reshape(listed[shape])

    inputs = {"self": values("self", "self_shape"), "source": values("source", "source_shape")}
    inputs["index"] = np.array(listed["index"], listed["index_dtype"])
    found = added(tmp_path, inputs, listed["axis"], listed["path"][:2], listed["alpha"])
    assert found == values("expected", "self_shape").tobytes()


@pytest.mark.parametrize("variant", ["ub", "gm"])
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize(("dtype", "alpha"), [("float16", 1), ("bfloat16", 1.7), ("float32", -2.3)])
def test_index_add_agrees_with_the_built_in_operator(tmp_path, dtype, alpha, axis, variant):
    keys = {"dtype": dtype, "index_dtype": "int64", "axis": axis, "alpha": alpha, "indices": 7}
    case = case_of(op="index_add", shape=[5, 21], tiling={"variant": variant}, **keys)
    tiling = tiletune.plan(case).tiling
    given = case.operator.inputs(0)
    inputs = {name: np.asarray(given[name]) for name in ("self", "source", "index")}
    (built_in,) = run_plain(case.operator.program(tiling), given)[0].values()
    assert added(tmp_path, inputs, axis, variant, alpha) == built_in.values.tobytes()
