"""RowExpand, and the PTO tile layer that it is written in."""

import re

import numpy as np
import pytest

import tiletune
from tests.ops.index_support import calls, count, program_of, verified, without
from tests.support import ROOT, case_of, codes, run_kernel
from tiletune.ground.dtypes import bfloat16, float16, float32, int8, int16, int32, int64
from tiletune.kernel import PTO, GlobalTile, Tensor, Tile, build

EXPAND = {"op": "row_expand", "dtype": "float32"}


def by_hand(dtype, rows, valid_cols, cols, *, address=0xF000, gm_cols=None):
    """One tile on one core, placed as the vendor's test places it."""
    block = 32 // dtype.size

    def kernel(core):
        pto, x, y = PTO(core), core.GlobalTensor("x"), core.GlobalTensor("y")
        src = pto.TASSIGN(Tile("src", dtype, rows, block, (rows, 1)), 0)
        dst = pto.TASSIGN(Tile("dst", dtype, rows, cols, (rows, valid_cols)), address)
        pto.TLOAD(src, GlobalTile(x, (rows, 1), (block,)))
        core.SetWaitFlag("MTE2_V")
        pto.TROWEXPAND(dst, src)
        core.SetWaitFlag("V_MTE3")
        pto.TSTORE(GlobalTile(y, (rows, gm_cols or valid_cols), (gm_cols or valid_cols,)), dst)

    x = np.arange(-100, rows * block - 100).astype(dtype.numpy).reshape(rows, block)
    tensors = [Tensor("x", dtype, x.shape), Tensor("y", dtype, (rows, valid_cols), "output")]
    return kernel, tensors, {"x": x}, {"y": np.repeat(x[:, :1], valid_cols, 1)}


@pytest.mark.parametrize(("dtype", "cols"), [(float16, 512), (int8, 256), (float32, 128)])
@pytest.mark.parametrize("short", [0, 1])
def test_the_vendors_six_tiles(dtype, cols, short):
    outputs, findings = run_kernel(*by_hand(dtype, 16, cols - short, cols), auto_sync=False)
    assert (findings, outputs["y"].size) == ([], 16 * (cols - short))


@pytest.mark.parametrize(
    ("arguments", "options", "code", "words"),
    [
        ((1920, 8, 8), {}, None, ""),
        ((1921, 8, 8), {}, "ub-overflow", "src runs 32 B into dst"),
        ((16, 2112, 2112), {}, None, ""),
        ((16, 2120, 2120), {}, "ub-overflow", "but the UB holds 196608 B"),
        ((16, 8, 8), {"address": 0x30000}, "ub-overflow", "but the UB holds 196608 B"),
        ((16, 8, 8), {"address": 0xF010}, "misaligned", "dst is not on a 32 B boundary"),
        ((16, 9, 9), {}, "misaligned", "dst has rows of 36 B"),
        ((16, 9, 8), {}, "param-range", "dst of 16 x 8 has 16 x 9 valid"),
        ((16, 127, 128), {"gm_cols": 128}, "param-range", "but its GM tensor is 16 x 128"),
    ],
)
def test_tiles_placed_by_hand_are_checked(arguments, options, code, words):
    _, findings = run_kernel(*by_hand(float32, *arguments, **options), auto_sync=False)
    assert [(each.code, words in each.message) for each in findings[:1]] == [(code, True)] * bool(
        code
    )


def test_the_manuals_example():
    page, names = (ROOT / "docs" / "pto.md").read_text(), dict(vars(tiletune.kernel))
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
    tensors = [Tensor("x", float32, (16, 1)), Tensor("y", float32, (16, 127), "output")]
    outputs, findings = run_kernel(names["kernel"], tensors, auto_sync=False)
    assert (findings, outputs["y"].tolist()) == ([], np.arange(16).repeat(127).tolist())


def test_an_odd_int8_row_gets_an_extra_byte_that_is_not_stored():
    program = build(*by_hand(int8, 16, 255, 256)[:2])
    assert calls(program, "Duplicate")[0][0].writes[0].run_bytes == 256
    assert calls(program, "store")[0][0].writes[0].run_bytes == 255


def test_brcb_takes_at_most_254_repeats_and_one_burst():
    tiling = {"mode": "brcb", "tileRows": 4080, "bufferNum": 1}
    program = program_of(**EXPAND | {"dtype": "float16"}, shape=[4080, 16], tiling=tiling)
    assert [step.lanes.repeats for step, _ in calls(program, "Brcb")] == [254, 254, 2]
    assert calls(program, "load")[0][0].describe() == "load of 1 x 8160 B"


def test_dup_loads_a_burst_for_each_row():
    program = program_of(**EXPAND, shape=[16, 8], tiling={"tileRows": 16})
    assert calls(program, "load")[0][0].describe() == "load of 16 x 4 B"


def test_a_partial_tile_falls_back_to_dup():
    keys = EXPAND | {"shape": [35, 8], "tiling": {"mode": "brcb", "tileRows": 16}}
    program, result = program_of(**keys), verified(**keys)
    assert (count(program, "Brcb"), count(program, "Duplicate")) == (2, 3)
    assert (result.findings, result.notes) == ([], ["partial tiles fall back to dup"])


@pytest.mark.parametrize(
    ("dtype", "tiling"),
    [
        ("float32", {"mode": "dup", "tileRows": 4096, "tileCols": 8}),
        ("float32", {"mode": "brcb", "tileRows": 16, "tileCols": 16}),
        ("float32", {"mode": "brcb", "tileRows": 12, "tileCols": 8}),
        ("int8", {"mode": "brcb", "tileRows": 32, "tileCols": 32}),
    ],
)
def test_a_tile_outside_the_lowerings_rules_is_a_fault(dtype, tiling):
    keys = EXPAND | {"dtype": dtype, "shape": [8192, 32], "tiling": tiling | {"bufferNum": 1}}
    assert "param-range" in codes(verified(**keys))


def test_the_scalar_read_follows_the_load_only_through_the_vector_pipe(monkeypatch):
    without(monkeypatch, "SetWaitFlag", "V_S")
    assert "race" in codes(verified(**EXPAND, shape=[16, 64]))


def test_search_takes_brcb_for_one_block():
    result = tiletune.search(case_of(**EXPAND, shape=[4096, 8]), trials=60)
    assert (result.ok, result.tiling["mode"]) == (True, "brcb")


def test_a_huge_output_is_sampled():
    result = verified(**EXPAND, shape=[100_003, 151_937])
    assert (result.findings, result.checked) == ([], "sampled")


@pytest.mark.parametrize("keys", [{"dtype": "int64"}, {"shape": [4]}, {"shape": [2, 3, 4]}])
def test_a_case_outside_the_rules_is_refused(keys):
    assert codes(verified(**EXPAND | {"shape": [4, 8]} | keys)) == {"invalid-case"}


def run_tiles(compute, x, to, cols):
    """Loads `x` into a tile of `cols` columns, computes another from it, and stores that."""
    source, valid = next(d for d in (float16, float32, int32, int64) if d.numpy == x.dtype), x.shape

    def kernel(core):
        pto = PTO(core)
        src = pto.TASSIGN(Tile("src", source, valid[0], cols, valid), 0)
        dst = pto.TASSIGN(Tile("dst", to, valid[0], cols, valid), src.size_bytes)
        pto.TLOAD(src, GlobalTile(core.GlobalTensor("x"), valid, valid[1:]))
        core.SetWaitFlag("MTE2_V")
        compute(pto, dst, src)
        core.SetWaitFlag("V_MTE3")
        pto.TSTORE(GlobalTile(core.GlobalTensor("y"), valid, valid[1:]), dst)

    tensors = [Tensor("x", source, valid), Tensor("y", to, valid, "output")]
    outputs, findings = run_kernel(kernel, tensors, {"x": x})
    return outputs["y"].reshape(valid) if outputs else None, findings


@pytest.mark.parametrize(
    ("rows", "valid_cols", "cols"),
    [(1, 5, 8), (4, 16, 16), (300, 9, 16), (3, 70, 72), (2, 3, 2048)],
)
def test_arithmetic_keeps_to_the_valid_region(rows, valid_cols, cols):
    def triple(pto, dst, src):
        pto.TMULS(dst, src, 2)
        pto.TADD(dst, dst, src)

    x = np.arange(rows * valid_cols, dtype=np.float32).reshape(rows, valid_cols)
    y, findings = run_tiles(triple, x, float32, cols)
    assert findings == []
    assert np.array_equal(y, 3 * x)


@pytest.mark.parametrize(
    ("values", "source", "to", "expected"),
    [
        ([2049, 2051], "f4", float16, [2048, 2052]),
        ([257, 259], "f4", bfloat16, [256, 260]),
        ([2.9, -2.9], "f4", int32, [2, -2]),
        ([40000.5, -1.5], "f4", int16, [-25536, -1]),
        ([200, -3.5], "f2", int8, [-56, -3]),
        ([2**32 + 5, -1], "i8", int32, [5, -1]),
    ],
)
def test_tcvt_rounds_floats_to_even_and_truncates_and_wraps_integers(values, source, to, expected):
    y, findings = run_tiles(PTO.TCVT, np.array([values] * 2, source), to, 32)
    assert (findings, y.astype(float).tolist()) == ([], [expected] * 2)


def test_tmuls_takes_no_bfloat16():
    def scale(pto, dst, src):
        pto.TCVT(dst, src)
        pto.TMULS(dst, dst, 2)

    assert codes(run_tiles(scale, np.ones((1, 16), "f4"), bfloat16, 16)[1]) == {"param-range"}
