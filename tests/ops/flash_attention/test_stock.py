"""The attention host against what the vendor's compiled code answered."""

import pytest

import tiletune
from tests.ops.flash_attention.support import CAUSAL, attention, case_of_row, packed
from tests.support import codes, rows
from tiletune.jobs.evaluate import complete
from tiletune.ops.flash_attention import pse
from tiletune.ops.flash_attention.problem import Sequence

STOCK = rows("attention_stock_tiling.csv")
MODELLED = [row for row in STOCK if row["template"] in ("s1s2_bn2gs1", "var_len")]
OTHERS = [row for row in STOCK if row["status"] == "ok" and row not in MODELLED]
REASONS = {
    "reject_table_dense": "needs a causal mask",
    "reject_table_unequal": "table needs s1 = s2",
    "reject_slopes_unequal": "slopes need s1 = s2",
    "reject_type_without_pse": "the type must be 1",
    "reject_mask_shape": "2048x2048",
    "reject_empty_band": "both are negative",
    "reject_tnd_rightdown": "no query longer than its keys",
}


def named(some):
    return pytest.mark.parametrize("row", some, ids=[row["name"] for row in some])


def spelled(value):
    if isinstance(value, tuple):
        return " ".join(map(str, value)) if any(value) else ""
    return str(value)


@named(MODELLED)
def test_the_stock_tiling_is_the_vendors(row):
    operator, names = case_of_row(row).operator, list(row)
    operator.validate()
    tiling = complete(operator, operator.stock(), {})
    fields = names[names.index("template") : names.index("reject_reason")]
    assert {name: spelled(tiling[name]) for name in fields} == {name: row[name] for name in fields}
    assert not list(operator.warnings())


@named([row for row in MODELLED if int(row["totalSize"]) <= 256])
def test_stock_tilings_pass_the_static_checks(row):
    result = tiletune.plan(case_of_row(row), stock=True)
    assert (result.findings, result.workspace_bytes) == ([], int(row["workspace"]))


@named(OTHERS)
def test_another_template_is_named(row):
    operator = case_of_row(row).operator
    operator.validate()
    (warning,) = operator.warnings()
    assert warning.code == "not-dispatched"
    assert f"the {row['template']} template" in warning.message


@named([row for row in STOCK if row["name"] in REASONS])
def test_a_rejected_case_is_refused_with_the_reason(row):
    (fault,) = tiletune.plan(case_of_row(row), stock=True).findings
    assert (fault.code, row["status"]) == ("invalid-case", "rejected")
    assert REASONS[row["name"]] in fault.message


@pytest.mark.parametrize(
    ("keys", "rule"),
    [
        ({"s1": 64, "n1": 6, "n2": 4}, "multiple of n2"),
        ({"s1": 64, "n2": 0}, "at least 1"),
        ({}, "needs s1"),
        ({"s1": 64, "s2": 0}, "at least one key"),
        ({"s1": 64, "d": 769}, "limit of 768"),
        ({"s1": 64, "dtype": "int8"}, "takes no dtype int8"),
        ({"s1": 64, "sparse_mode": 5}, "not modelled"),
        ({"s1": 64, "b": 1 << 18, "n1": 2}, "past the limit"),
        ({"s1": 64, "seq_lens_q": [64]}, "only for TND"),
        ({"s1": 64, "mask": "compressed"}, "not the compressed one"),
        ({"s1": 64, "pse_shape": "slope_n"}, "needs pse_type 2 or 3"),
        ({"s1": 64, "pse_shape": "bnss", "pse_type": 2}, "needs pse_type 0 or 1"),
        ({"s1": 64, "pse_shape": "tnd_ss"}, "takes no tnd_ss"),
        ({"s1": 64, "pse_shape": "1nhs", **CAUSAL}, "at least 1024"),
        ({"layout": "TND"}, "needs seq_lens_q"),
        ({"layout": "TND", "seq_lens_q": [4, 4], "seq_lens_kv": [4]}, "as many"),
        ({"layout": "TND", "seq_lens_q": [4, 8], "b": 3}, "the number of seq_lens_q"),
        ({"layout": "TND", "seq_lens_q": [4, 8], "s1": 12}, "the longest of seq_lens_q"),
        ({"layout": "TND", "seq_lens_q": [4, 8], "mask": "b1ss"}, "equal lengths"),
        ({"layout": "TND", "seq_lens_q": [8], "mask": "ss", "next_tokens": -1}, "no key"),
    ],
)
def test_inconsistent_keys_name_the_rule(keys, rule):
    (fault,) = tiletune.plan(attention(**keys)).findings
    assert fault.code == "invalid-case"
    assert rule in fault.message


@pytest.mark.parametrize("case", [attention(s1=0, s2=64), attention(b=0, s1=64), packed([0, 0])])
def test_an_empty_case_has_one_block_and_no_work(case):
    for result in (tiletune.verify(case), tiletune.search(case, trials=3)):
        assert (codes(result), result.tiling["blockDim"]) == (set(), 1)
        assert result.counts["gm_bytes_written"] == 0


@pytest.mark.parametrize(
    ("case", "vec1", "vec2"),
    [
        (attention(n1=8, s1=2048, d=128), 8, 64),
        (attention(n1=8, s1=2048, d=80, tiling={"nRatio": 3}), 16, 96),
        (attention(n1=8, s1=2048, d=64), 8, 128),
        (packed([6000, 6000], [77, 120], d=64), 64, 128),
    ],
)
def test_the_vector_base_sizes_are_those_of_a_full_tile(case, vec1, vec2):
    tiling = tiletune.plan(case).tiling
    assert (tiling["vec1S1BaseSize"], tiling["vec2S1BaseSize"]) == (vec1, vec2)


@pytest.mark.parametrize("sample", rows("pse_offsets.csv"), ids=lambda each: each["scenario"])
def test_pse_offsets_are_the_vendors(sample):
    info = {name: int(value) for name, value in sample.items() if value.lstrip("-").isdigit()}
    addressing = pse.Addressing.of(info, info["n2G"], bool(info["is_tnd"]), info["s1Size"])
    sequence = Sequence(
        info["boIdx"], info["s1Size"], info["s2Size"], 0, info["s2SizeAcc"], info["bSSOffset"]
    )
    head_at = addressing.head_offset(sequence, info["n2oIdx"] * info["gSize"] + info["goIdx"])
    row = info["s1oIdx"] * info["s1BaseSize"] + info["loopIdx"] * info["vec1S1BaseSize"]
    row += info["vecCoreOffset"]
    column = info["s2StartIdx"] + info["s2LoopCount"] * info["s2BaseNratioSize"]
    assert pse.needs_alibi(row, info["vec1S1BaseSize"], column) == info["need"]
    if sample["function"] == "PseComputeOffset":
        assert head_at + addressing.tile_offset(row, column, info["s2Size"]) == info["offset"]
    else:
        offset, columns = addressing.alibi_window(row, column, info["s2AlignedSize"])
        assert (head_at + offset, columns) == (info["offset"], info["readS2Size"])
        assert -(-columns // 16) * 16 == info["pseS2ComputeSize"]
