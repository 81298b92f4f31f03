"""Attention on the emulator: every path gives the reference's values, and every trap is caught."""

from dataclasses import replace

import numpy as np
import pytest

import tiletune
from tests.ops.flash_attention.support import CAUSAL, attention, packed
from tests.support import codes, run_kernel
from tiletune.ground.dtypes import float32
from tiletune.jobs import values as values_job
from tiletune.jobs.explore import objection
from tiletune.ops.flash_attention import pse
from tiletune.ops.flash_attention.mask import Masking
from tiletune.program.isa.copies import DataCopyParams
from tiletune.program.memory import Tensor

FEW = {"chip": {"vector_cores": 4, "cube_cores": 2}}  # so that a core has many blocks
NARROW = {"s1BaseSize": 32, "s2BaseSize": 64, "nRatio": 1}  # so that a block has many tasks
SMALL = {"b": 2, "n1": 4, "n2": 2, "s1": 70, "s2": 150, **FEW}
BAND = {"mask": "compressed", "sparse_mode": 4}
RIGHT_DOWN = {"mask": "compressed", "sparse_mode": 3}
TABLE = {"pse_shape": "1nhs", **CAUSAL}
SLOPES = {"pse_shape": "slope_n", "pse_type": 2}

SOUND = {
    **{
        f"{layout}-{dtype}": attention(layout=layout, dtype=dtype, **SMALL, **CAUSAL)
        for layout in ("BNSD", "BSND", "BSH", "SBH")
        for dtype in ("fp16", "bf16", "fp32")
    },
    **{
        f"TND-{dtype}": packed([70, 0, 5, 200], [90, 0, 1, 260], n1=2, n2=1, dtype=dtype, **FEW)
        for dtype in ("fp16", "bf16", "fp32")
    },
    **{
        f"{shape}-{kind}-{s2}": attention(**SMALL | {"s2": s2}, pse_shape=shape, pse_type=kind)
        for shape in ("bnss", "1nss", "bn1s", "1n1s")
        for kind, s2 in ((0, 150), (1, 192))
    },
    "fp32-bias": attention(**SMALL, dtype="fp32", pse_shape="bnss"),
    **{
        f"{shape}-{kind}": attention(**SMALL | {"s2": 70}, pse_shape=shape, pse_type=kind)
        for shape in ("slope_n", "slope_bn")
        for kind in (2, 3)
    },
    "slopes-offset": attention(s1=200, q_start_idx=5000, kv_start_idx=4900, **SLOPES, **FEW),
    "slopes-TND": packed([70, 130], n1=2, pse_shape="slope_bn", pse_type=3, **CAUSAL, **FEW),
    **{
        f"{shape}-{kind}": packed([70, 30], [100, 48], n1=2, pse_shape=shape, pse_type=kind, **FEW)
        for shape, kind in (("tnd_ss", 0), ("tnd_1s", 1))
    },
    "row-add-of-512-rows": packed([10001], [20], pse_shape="tnd_1s", d=16, **FEW),
    "table": attention(b=2, s1=1100, pse_shape="bnhs", pse_type=0, **CAUSAL, **FEW),
    "table-paired": attention(s1=2112, d=16, **TABLE, **FEW),
    "table-fp32": attention(s1=1056, dtype="fp32", **TABLE, **FEW),
    "table-of-1024-rows": attention(s1=1024, s2=40, pse_shape="1nhs", **FEW),
    "table-TND": packed([1200, 300], **TABLE, **FEW),
    "table-TND-short": packed([300, 90], n1=2, pse_shape="bnhs", **RIGHT_DOWN, **FEW),
    **{
        f"mode-{mode}-{mask}": attention(**SMALL, mask=mask, sparse_mode=mode)
        for mode, mask in ((0, "ss"), (0, "11ss"), (1, "b1ss"), (1, "bnss"))
    },
    "mode-0-causal": attention(s1=256, mask="ss", next_tokens=0, **FEW),
    "mode-0-band": attention(s1=500, mask="ss", pre_tokens=70, next_tokens=30, **FEW),
    "mode-3": attention(**SMALL, **RIGHT_DOWN),
    "mode-3-empty-rows": attention(s1=400, s2=100, **RIGHT_DOWN, **FEW),
    "mode-4": attention(s1=500, s2=600, pre_tokens=90, next_tokens=20, **BAND, **FEW),
    "mode-4-bias": attention(s1=300, pre_tokens=9, next_tokens=5, pse_shape="bnss", **BAND, **FEW),
    "mode-4-empty-rows": attention(s1=500, pre_tokens=200, next_tokens=-150, **BAND, **FEW),
    "mode-4-paired": attention(
        n1=2,
        s1=450,
        pre_tokens=100,
        next_tokens=0,
        **BAND,
        **FEW,
        tiling=NARROW | {"enableL1Reuse": 1},
    ),
    "inner-precise": attention(**SMALL, mask="ss", inner_precise=2),
    "TND-mode-0": packed([200, 90], mask="ss", pre_tokens=50, next_tokens=9, **FEW),
    "TND-mode-1": packed([200, 90], mask="ss", sparse_mode=1, **FEW),
    "TND-mode-3": packed([200, 90], [333, 90], **RIGHT_DOWN, **FEW),
    "TND-mode-4": packed([300, 90], [333, 90], pre_tokens=75, next_tokens=3, **BAND, **FEW),
    "TND-tall": packed(
        [600], d=128, inner_precise=2, **CAUSAL, **FEW, tiling={"s1BaseSize": 256, "nRatio": 2}
    ),
    "many-tasks": attention(n1=3, n2=1, s1=420, **CAUSAL, **FEW, tiling=NARROW),
    "odd-pair": attention(n1=3, s1=90, s2=300, **FEW, tiling=NARROW),
    **{
        f"d-{d}": attention(s1=100, d=d, dtype=dtype)
        for d, dtype in ((1, "fp16"), (65, "fp32"), (200, "bf16"))
    },
    "d-64-unpadded": attention(s1=100, s2=1027, d=64),
    "rows-far-apart": attention(layout="SBH", b=2, n1=24, s1=3, d=768, dtype="fp32", **FEW),
    "one-query": attention(s1=1, s2=1500, pse_shape="bn1s", scale=-1.0),
}


@pytest.fixture
def sampling(monkeypatch):
    monkeypatch.setattr(values_job, "FULL_INSTRUCTIONS", 0)


def alarms(result):
    return [each for each in result.findings if each.code != "not-dispatched"]


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_tiling_verifies_in_full_with_no_alarm(name):
    result = tiletune.verify(SOUND[name], stock=True, full=True)
    assert (alarms(result), result.checked) == ([], "full")


@pytest.mark.parametrize(
    "name", ["SBH-bf16", "BSH-fp32", "TND-fp16", "table", "mode-1-bnss", "slopes-TND"]
)
def test_a_sound_tiling_verifies_by_sample(name, sampling):
    result = tiletune.verify(SOUND[name], stock=True)
    assert (alarms(result), result.checked) == ([], "sampled")


def test_the_reference_is_plain_attention():
    keys = {"b": 2, "n1": 4, "n2": 2, "s1": 130, "s2": 8300, "d": 4, "dtype": "fp32", "scale": 0.3}
    operator = attention(**keys, pse_shape="bn1s", **RIGHT_DOWN).operator
    inputs = operator.inputs(0)
    q, k, v, bias = (inputs[name].astype(float) for name in ("query", "key", "value", "pse"))
    scores = 0.3 * (q @ k.repeat(2, 1).swapaxes(2, 3) + bias)
    scores[..., ~np.tri(130, 8300, 8300 - 130, dtype=bool)] = -np.inf
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    expected = weights / weights.sum(-1, keepdims=True) @ v.repeat(2, 1)
    found = operator.reference(inputs)
    assert np.allclose(found["attentionOut"].reshape(expected.shape), expected, atol=1e-6)
    assert np.allclose(found["softmaxSum"][::8], weights.sum(-1).ravel())


@pytest.mark.parametrize("keys", [{"pse_shape": "bnss"}, {"pse_shape": "1n1s"}, SLOPES, CAUSAL])
def test_a_bias_or_mask_that_is_one_column_off_shows(keys, monkeypatch):
    add_to, reads = pse.Bias.add_to, Masking.reads

    def moved(tile):
        return tile._replace(column=tile.column + (tile.column == 0 and tile.row < 8))

    monkeypatch.setattr(pse.Bias, "add_to", lambda me, to, tile: add_to(me, to, moved(tile)))
    monkeypatch.setattr(Masking, "reads", lambda me, tile, *rest: reads(me, moved(tile), *rest))
    case = attention(s1=1100, dtype="bf16", **keys, **FEW)
    assert codes(tiletune.verify(case, stock=True)) == {"wrong-result"}


def sized(height, width, **more):
    return {"tiling": {"s1BaseSize": height, "s2BaseSize": width, "nRatio": 1, **more}}


TRAPS = {
    "row-gap-bytes": (attention(s1=2, s2=32769, pse_shape="bnss", **sized(16, 1024)), "narrowing"),
    "row-gap-bytes-fp32": (
        attention(s1=2, s2=16385, dtype="fp32", pse_shape="bnss", **sized(16, 1024)),
        "narrowing",
    ),
    "row-gap-blocks": (
        attention(s1=2, s2=524288 + 1024, dtype="fp32", pse_shape="bnss", **sized(16, 1024)),
        "narrowing",
    ),
    "mask-row-gap": (attention(s1=2, s2=65537, mask="ss", **sized(16, 1024)), "narrowing"),
    "mask-buffer": (packed([300], [40], mask="ss", **sized(256, 48)), "ub-overflow"),
    "table-straddled": (attention(s1=2048, **TABLE, **sized(96, 1024)), "wrong-result"),
    "table-sheared": (
        attention(s1=2945, **TABLE, **sized(128, 192, coreNum=4, sparseStartIdx=[0, 0, 15, 15])),
        "wrong-result",
    ),
    "table-row-negative": (packed([961], **TABLE, **sized(128, 192)), "gm-out-of-bounds"),
    "pitch-of-1000": (
        attention(s1=16, s2=2048, pse_shape="bnss", **sized(16, 1000)),
        "wrong-result",
    ),
    "too-wide": (attention(s1=16, s2=1280, **sized(16, 1152)), "uninitialized"),
    "too-tall": (attention(s1=2048, **CAUSAL, **sized(160, 1024)), "ub-overflow"),
    "starts-past-the-end": (
        attention(s1=512, **CAUSAL, **sized(64, 512, coreNum=2, sparseStartIdx=[0, 99])),
        "gm-out-of-bounds",
    ),
    "off-the-cube's-blocks": (attention(s1=2048, **sized(100, 1024)), "param-range"),
    "running-sum": (attention(s1=2048, d=64, **sized(144, 1024)), "ub-overflow"),
    "empty-row-bitmap": (attention(s1=2048, inner_precise=2, **sized(144, 1024)), "narrowing"),
    "no-width": (attention(s1=64, **sized(16, 0)), "div-by-zero"),
    "too-many-cores": (attention(s1=2048, **sized(16, 1024, coreNum=50)), "launch"),
    "short-shares": (attention(s1=2048, **sized(16, 1024, splitFactorSize=1)), "unwritten-output"),
    "starts-go-back": (
        attention(s1=512, **CAUSAL, **sized(64, 512, coreNum=4, sparseStartIdx=[0, 5, 3, 7])),
        "core-overlap",
    ),
}


@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_is_caught_even_by_sample_and_is_not_in_the_space(name, sampling):
    case, code = TRAPS[name]
    result = tiletune.verify(case, stock=True)
    # Cores that share a block store the same bytes, which is only a warning.
    assert code in {each.code for each in result.findings}
    assert result.ok == (name == "starts-go-back")
    assert objection(case.operator, {knob: result.tiling[knob] for knob in case.operator.knobs})


FIELD_TRAPS = {
    "no-vec2-rows": (attention(s1=64, tiling={"vec2S1BaseSize": 0}), "div-by-zero"),
    "no-table-batch": (attention(s1=1100, **TABLE, tiling={"pseBSize": 0}), "div-by-zero"),
    "too-tall-for-l1": (packed([600], **sized(256, 128, needL1Carry=1)), "param-range"),
    "items-past-the-end": (
        packed([70, 30], tiling={"totalSize": 1 << 60}),
        "gm-out-of-bounds",
    ),
    "blocks-past-the-end": (attention(s1=64, tiling={"s1OuterSize": 2}), "gm-out-of-bounds"),
    "more-cores-than-starts": (
        attention(s1=64, tiling={"coreNum": 50, "blockDim": 1}),
        "param-range",
    ),
    "vast-index-table": (
        attention(s1=64, **SLOPES, tiling={"pseAlibiBaseS1": 1 << 30}),
        "param-range",
    ),
    "index-table-rows-of-many-cores": (
        attention(s1=1153, **SLOPES, **sized(128, 128, pseAlibiBaseS1=64)),
        "uninitialized",
    ),
    "index-table-rows": (
        attention(s1=1153, **SLOPES, **FEW, **sized(128, 128, pseAlibiBaseS1=64)),
        "gm-out-of-bounds",
    ),
    "index-table-columns": (
        attention(s1=1024, **SLOPES, **FEW, **sized(64, 1024, pseAlibiBaseS2=1008)),
        "narrowing",
    ),
    "table-column-negative": (
        attention(s1=2049, **TABLE, **FEW, **sized(128, 1024, pseS2Size=2047)),
        "gm-out-of-bounds",
    ),
    "small-workspace": (
        attention(s1=256, tiling={"workspace": (16 << 20) + 4096}),
        "gm-out-of-bounds",
    ),
    "wrong-band": (
        attention(s1=400, pre_tokens=200, next_tokens=0, **BAND, tiling={"s1SparseValidSize": 128}),
        "wrong-result",
    ),
    # Only a modified kernel gets this far.
    "sub-tile-of-9-rows": (attention(s1=2048, tiling={"vec1S1BaseSize": 9}), "ub-overflow"),
    "index-past-2048": (
        attention(
            s1=2112, **SLOPES, **FEW, **sized(64, 2112, vec1S1BaseSize=3, pseAlibiBaseS2=2112)
        ),
        "wrong-result",
    ),
    "row-add-stride": (
        attention(s1=2, s2=2048, pse_shape="bn1s", **sized(16, 2048, vec1S1BaseSize=2)),
        "narrowing",
    ),
}


@pytest.mark.parametrize("name", FIELD_TRAPS)
def test_a_wrong_derived_field_is_taken_literally(name):
    case, code = FIELD_TRAPS[name]
    assert code in codes(tiletune.verify(case, stock=True))


def test_the_index_table_grows_with_a_retuned_width():
    case = attention(s1=1153, **SLOPES, **FEW, **sized(128, 128))
    result = tiletune.verify(case, stock=True)
    assert (alarms(result), result.tiling["pseAlibiBaseS1"]) == ([], 128)


@pytest.mark.parametrize(
    ("case", "code"),
    [
        (attention(s1=8, s2=32769, pse_shape="bnss"), "narrowing"),
        (attention(s1=8, s2=33700, pse_shape="bnss"), "narrowing"),
        (packed([6000, 6000], [40, 40], mask="ss", **FEW), "ub-overflow"),
    ],
)
def test_a_faulty_stock_tiling_is_reported_and_repaired(case, code):
    assert codes(tiletune.plan(case, stock=True)) == {code}
    result = tiletune.verify(case)
    assert [each.code for each in alarms(result)] == ["stock-repaired"]
    assert tiletune.plan(replace(case, tiling=result.tiling)).time_us == result.time_us


def test_a_row_gap_that_no_tiling_avoids_is_said_so():
    (fault,) = tiletune.plan(attention(s1=32897, d=128, **TABLE)).findings
    assert fault.code == "no-tiling"
    assert "uint16" in fault.message


@pytest.mark.parametrize(("align8", "pitch"), [(False, 16), (True, 8)])
def test_align8_pads_float32_rows_to_one_block(align8, pitch):
    def kernel(core):
        buffer = core.TBuf("pseTBuf", 256).Get(float32)
        pse.copy_in(core, buffer, core.GlobalTensor("x"), 3, 1, 5, align8=align8)
        params = DataCopyParams(3, 4, pitch // 8 - 1, 0)
        core.SetWaitFlag("MTE2_MTE3")
        core.DataCopyPad(core.GlobalTensor("y"), buffer, params)

    tensors = [Tensor("x", float32, (3, 5)), Tensor("y", float32, (3,), "output")]
    outputs, findings = run_kernel(kernel, tensors)
    assert (findings, outputs["y"].tolist()) == ([], [0, 5, 10])
