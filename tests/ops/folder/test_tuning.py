"""Search, tables, the gate and export, through an operator's host."""

import shutil
import struct

import yaml

from tests.jobs.tables.conftest import run  # noqa: F401
from tests.ops.folder.support import REPOSITORIES, folder_cases, tensor
from tiletune import verify
from tiletune.jobs.explore import all_paths, nearest_first

COLUMN_SUM = "ops/reduce/column_sum"
KEYS = {
    "inputs": {"x": tensor("float32", 6, 16)},
    "reference": f"{COLUMN_SUM}/reference.py:column_sum",
}


def test_given_knobs_and_fields_reach_the_host_and_the_kernel():
    told, changed, derived = (
        verify(each, stock=True)
        for each in folder_cases(
            COLUMN_SUM,
            {"tiling": {"hostCores": 1, "spare": [1, 2]}},
            {"tiling": {"scale": 2}},
            {"derive": {"perCore": "ceil_div(extent.rows, 2)", "blockDim": 2}},
            **KEYS,
        )
    )
    assert (told.ok, told.tiling["tilingKey"], told.tiling["spare"]) == (True, 1, (1, 2))
    assert [each.code for each in changed.findings] == ["wrong-result"]
    assert (derived.ok, derived.tiling["perCore"], derived.stock_tiling["perCore"]) == (True, 3, 1)


def test_a_searched_table_is_exported_and_gated_by_todays_host(tmp_path, run):  # noqa: F811
    host = tmp_path / "split.h"  # comes before the repository's own
    shutil.copy(REPOSITORIES / "ops/reduce/splitting/op_host/split.h", host)
    spec, table = tmp_path / "op.yaml", tmp_path / "table.yaml"
    keys = KEYS | {"op": str(REPOSITORIES / COLUMN_SUM), "include": ["."], "name": "six"}
    keys["reference"] = str(REPOSITORIES / keys["reference"])
    spec.write_text(yaml.safe_dump(keys | {"space": {"hostCores": [2, 3]}}))

    assert run("search", spec, "-o", table).status == 0
    (entry,) = yaml.safe_load(table.read_text())["cases"]
    assert entry["result"]["time_us"] <= entry["result"]["stock_time_us"]
    assert run("explain", table).status == 0

    entry["tiling"] |= {"hostCores": 2, "gone": 1, "perCore": 99}
    table.write_text(yaml.safe_dump({"format": 1, "cases": [entry]}))
    gated = run("gate --json", table)
    assert gated.status == 0
    assert "perCore 99 -> 3" in gated.out
    assert run("export", table, "--to", "bin", "-o", tmp_path / "bin").status == 0
    assert (tmp_path / "bin/six.bin").read_bytes() == struct.pack("<B7xIH2xIf", 2, 6, 16, 3, 1)
    assert run("export", table, "--to", "cpp", "-o", tmp_path / "table.h").status == 0
    assert "float scale" in (tmp_path / "table.h").read_text()

    host.write_text("#define RowsPerCore(rows, cores) 1 / (cores - 2)")
    assert run("gate --json", table).codes() == ["div-by-zero"]


def test_the_space_has_each_distinct_tiling_once():
    (case,) = folder_cases(COLUMN_SUM, **KEYS)
    found = all_paths(case.operator, {}, nearest_first({}))
    assert sorted(tuple(each.values()) for each in found) == [(n, 196352) for n in (1, 2, 5, 48)]
