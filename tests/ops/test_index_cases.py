"""The upstream tests and the model workloads, empty cases, and large ones."""

import random
from math import prod

import pytest

import tiletune
from tests.ops.index_support import count, program_of, verified
from tests.ops.random_cases import with_random_tiling
from tests.support import ROOT, case_of, codes, rows

ROWS = rows("index_cases.csv")
INT8_IN_UB = ("ub_22", "ub_23")
_FULL_ELEMENTS = 3_000_000  # benchmarks/index_ops.py verifies the larger ones in full


def sizes(text):
    return [int(each) for each in text.split("x")]


def gather_keys(row):
    given = dict(each.split("=") for each in row["tiling"].split(";") if each)
    tiling = given and {
        "blockDim": given["block_dim"],
        "tileLength": row["tile_shape"],
        "tmpBytes": given["tmp_bytes"],
    }
    return {"shape": row["data_shape"], "indices": row["index_shape"], "tiling": tiling or None}


def index_add_keys(row):
    shape, tiling = sizes(row["data_shape"]), {"variant": row["op"][-2:]}
    axis = int(row["axis"]) % len(shape)
    if row["tile_shape"]:
        tile = sizes(row["tile_shape"])
        merged = prod(tile[:axis]), tile[axis], prod(tile[axis + 1 :])
        tiling |= dict(zip(("tileOuter", "tileIndex", "tileInner"), merged, strict=True))
    keys = {key: row[key] for key in ("axis", "alpha")}
    return keys | {"shape": shape, "indices": row["index_shape"], "tiling": tiling}


def row_expand_keys(row):
    tiling = None
    if row["tile_shape"]:
        height, width = sizes(row["tile_shape"])
        tiling = {"mode": row["path"], "blockDim": 1, "tileRows": height, "tileCols": width}
    return {"shape": row["output_shape"], "tiling": tiling}


def keys_of(row):
    op = row["op"].removesuffix("_ub").removesuffix("_gm")
    own = {"gather": gather_keys, "index_add": index_add_keys, "row_expand": row_expand_keys}[op]
    types = {key: row[key] for key in ("dtype", "index_dtype") if row[key]}
    return {"op": op, **types, **own(row)}


COVERED = [row for row in ROWS if row["path"] != "row_copy" and row["name"] not in INT8_IN_UB]


@pytest.mark.parametrize("row", COVERED, ids=lambda row: row["name"])
def test_a_listed_case_plans_and_verifies_on_its_path(row):
    keys = keys_of(row)
    case = case_of(**keys)
    is_large = sum(prod(each.shape) for each in case.operator.arguments) > _FULL_ELEMENTS
    result = tiletune.verify(case, static=is_large)
    assert codes(result) == set()
    assert result.checked == ("static" if is_large else "full")
    if keys["op"] == "index_add":
        assert f"path {row['path']}" in result.notes
    elif keys["op"] == "gather":
        assert row["path"] in ("", result.tiling["path"])
    else:
        assert bool(count(program_of(**keys), "Brcb")) == (row["path"] == "brcb")


@pytest.mark.parametrize("name", INT8_IN_UB)
def test_the_ub_variant_refuses_int8_and_the_gm_variant_takes_it(name):
    keys = keys_of(next(row for row in ROWS if row["name"] == name))
    refused = verified(**keys)
    assert codes(refused) == {"invalid-case"}
    assert "variant: gm" in refused.findings[0].fix
    assert verified(**keys | {"tiling": None}).ok


@pytest.mark.parametrize("op", ["gather", "index_add", "row_expand"])
def test_the_shipped_spec_holds_the_workloads(op):
    listed = [row for row in ROWS if row["kind"] == "workload" and row["op"].startswith(op)]
    shipped = tiletune.load(ROOT / "specs" / f"{op}.yaml")
    assert {case.name: case.spelled_out() for case in shipped} == {
        row["name"]: case_of(**keys_of(row)).spelled_out() for row in listed
    }


@pytest.mark.parametrize(
    "keys",
    [
        {"op": "gather", "shape": [0, 5], "indices": 3},
        {"op": "gather", "shape": [4, 0], "indices": 0},
        {"op": "index_add", "shape": [4, 5], "indices": 0},
        {"op": "index_add", "shape": [4, 0], "indices": 3},
        {"op": "index_add", "shape": [0, 4], "indices": 3, "axis": 1},
        {"op": "row_expand", "shape": [0, 5]},
        {"op": "row_expand", "shape": [5, 0]},
    ],
)
def test_an_empty_case_has_one_core_and_no_work(keys):
    result = verified(dtype="float32", **keys)
    assert (result.findings, result.tiling["blockDim"], result.counts["load"]) == ([], 1, 0)
    case, _ = with_random_tiling(case_of(dtype="float32", **keys), random.Random(0))
    result = tiletune.verify(case)
    assert (result.findings, result.checked) == ([], "full")


@pytest.mark.parametrize(
    ("small", "large"),
    [
        (
            {"op": "gather", "shape": [7, 99_999], "indices": 900_001},
            {"shape": [7001, 99_999], "indices": 900_000_001},
        ),
        (
            {"op": "index_add", "shape": [99, 1001], "indices": 1001},
            {"shape": [9999, 1001], "indices": 2_000_001},
        ),
        ({"op": "row_expand", "shape": [1001, 99_999]}, {"shape": [100_001, 9_999_999]}),
    ],
)
def test_the_program_does_not_grow_with_the_case(small, large):
    sites = [len(program_of(dtype="float32", **keys).sites) for keys in (small, small | large)]
    assert sites[1] <= sites[0] < 400
