"""TransposeV2 against what the vendor's own code answered."""

import pytest

import tiletune
from tests.support import case_of, codes, rows
from tiletune.ops.transpose.tiling import FIELDS

TILING = ["tilingKey", "blockDim", *FIELDS]
COUNTS = {
    "load": "n_copy_in",
    "store": "n_copy_out",
    "ub_copy": "n_ub_copy",
    "trans5hd": "n_trans5hd",
    "gm_bytes_read": "gm_bytes_read",
    "gm_bytes_written": "gm_bytes_written",
}


def row_id(row):
    return f"{row['perm']}-{row['dtype']}-{row['shape']}-{row.get('case') or row['cores']}"


def tiling_of(row):
    return {name: int(row[name]) for name in TILING}


def row_case(row, **keys):
    chip = {"base": "Ascend910B2", "vector_cores": row.get("cores", 48)}
    shape, perm, dtype = row["shape"], row["perm"], row["dtype"]
    return case_of(op="transpose", shape=shape, perm=perm, dtype=dtype, chip=chip, **keys)


def assert_verdict(result, row):
    assert result.ok == (row["ok"] == "true")
    if result.ok:
        assert result.counts == {ours: int(row[theirs]) for ours, theirs in COUNTS.items()}
    else:
        assert codes(result) & set(row["faults"].split("|"))


@pytest.mark.parametrize("row", rows("stock_tiling.csv"), ids=row_id)
def test_stock_rule_and_its_repair(row):
    case = row_case(row)
    stock, planned = tiletune.plan(case, stock=True), tiletune.verify(case)
    warnings = {each.code for each in planned.findings}
    if row["host_status"] == "ok":
        assert stock.tiling == tiling_of(row)
    elif row["host_status"] == "rejected":
        assert codes(stock) == {"no-tiling"}
    if row["run"] == "done":
        assert_verdict(stock, row)
    if row["shape"] == "8x64x3136":  # one matrix is larger than the UB
        assert codes(planned) == {"no-tiling"}
        return
    assert planned.ok
    assert ("stock-repaired" in warnings) == (not stock.ok)
    assert ("not-dispatched" in warnings) == (row["dispatched"] == "false")


@pytest.mark.parametrize("row", rows("verdicts.csv"), ids=row_id)
def test_verdict_on_a_given_tiling(row):
    result = tiletune.verify(row_case(row, tiling=tiling_of(row)))
    assert result.tiling == tiling_of(row)
    assert_verdict(result, row)
