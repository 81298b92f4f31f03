import csv
import json
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from tests.jobs.tables.conftest import SCRAMBLING, read, save
from tests.support import ROOT
from tiletune import load
from tiletune.jobs.tables.export.query import asked, identifier, literal
from tiletune.ops.registry import built_in

VENDOR_WORDS = "0 0 0 0 0 0 0 0 0 2 1 30 68 32 80 256 8 1 2 "
VENDOR_SPEC = "{name: v, op: transpose, dtype: float16, shape: [1, 30, 68], perm: [0, 2, 1]}"
NAMES = [
    "../up",
    "a/b",
    "a_b",
    "A_B",
    "NUL",
    '"; */ ??/\\',
    "x\n#error",
    "=1+1",
    "中文",
    "-rf",
    "n" * 300,
]
SMALL = {
    "transpose": "dtype: float32, shape: [9, 33, 64], perm: [-2, 0, 2]",
    "elementwise": "dtype: float16, shape: [70000], function: add",
    "gather": "dtype: float32, shape: [4, 900], indices: 40",
    "index_add": "dtype: float32, shape: [20, 64], axis: -2, indices: 9, alpha: 0.1",
    "row_expand": "dtype: float16, shape: [40, 96]",
    "flash_attention": "dtype: float16, layout: BNSD, b: 1, n1: 2, s1: 128, s2: 1100, d: 64",
}
WITH_BYTES = [op for op in SMALL if built_in(op).struct]


def planned(run, *cases):
    Path("spec.yaml").write_text("cases:\n" + "".join(f"- {case}\n" for case in cases))
    ran = run("plan spec.yaml -o table.yaml")
    assert ran.status == 0, ran
    return read("table.yaml")


def small(op):
    return f"{{name: {op}, op: {op}, {SMALL[op]}}}"


def awkwardly_named():
    keys = {"op": "transpose", "dtype": "float16", "perm": [1, 0, 2]}
    return [
        json.dumps(keys | {"name": name, "shape": [2 + n, 8, 64]}) for n, name in enumerate(NAMES)
    ]


def test_the_vendors_vector_comes_out(run):
    planned(run, VENDOR_SPEC)
    text = run("export table.yaml --to ut").out
    for line in (
        "expectTilingKey = 20;",
        f'expectTilingData = "{VENDOR_WORDS}";',
        "expectWorkspaces = {16777216};",
        "EXPECT_EQ(tilingInfo.blockNum, 1U);",
    ):
        assert line in text
    assert run("export table.yaml --to bin -o out").status == 0
    assert run("export table.yaml --to bin -o tiling.bin").status == 0
    expected = struct.pack("<19q", *map(int, VENDOR_WORDS.split()))
    assert Path("out/v.bin").read_bytes() == Path("tiling.bin").read_bytes() == expected


def test_msprof_gets_a_config_whose_files_exist(run):
    planned(run, VENDOR_SPEC)
    assert run("export table.yaml --to msprof -o out --inputs --kernel-path k.o").status == 0
    config = json.loads(Path("out/v.json").read_text())
    assert (config["blockdim"], config["tiling_key"], config["kernel_path"]) == (1, 20, "k.o")
    (case,) = config["test_cases"]
    x, y, workspace, tiling = case["param_desc"]
    assert (y["param_type"], y["shape"], workspace["user_workspace_size"]) == (
        "output",
        [1, 68, 30],
        0,
    )
    assert Path("out", x["data_path"]).stat().st_size == 30 * 68 * 2
    assert (
        Path("out", tiling["tiling_data_path"]).stat().st_size == tiling["tiling_data_size"] == 152
    )


@pytest.mark.parametrize("form", ["bin", "ut", "cpp", "msprof", "csv"])
def test_a_scrambling_tiling_stops_the_export_unless_forced(run, table, form):
    table["cases"][0]["tiling"] |= SCRAMBLING
    save("table.yaml", table)
    ran = run(f"export table.yaml --to {form} -o out")
    assert (ran.status, Path("out").exists()) == (1, False)
    assert "wrong-result" in ran.err
    assert run(f"export table.yaml --to {form} -o out --force").status == 0
    assert Path("out").exists()


def test_names_stay_text_in_file_names_and_spreadsheets(run):
    planned(run, *awkwardly_named())
    assert run("export table.yaml --to bin -o deep/out").status == 0
    files = [each for each in Path("deep").rglob("*") if each.is_file()]
    assert {each.parent for each in files} == {Path("deep/out")}
    assert len({each.name.casefold() for each in files}) == len(NAMES)
    assert not any(each.name.startswith((".", "-", "NUL.")) for each in files)
    assert run("export table.yaml --to csv -o t.csv").status == 0
    with Path("t.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["name"] for row in rows] == ["'" * (name[0] in "=-") + name for name in NAMES]
    assert "\n#error" not in run("export table.yaml --to ut").out


@pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")
def test_the_header_compiles_and_finds_every_case_and_no_other(run):
    on_40_cores = VENDOR_SPEC.replace("name: v", "name: w, chip: 910B4").replace("[1,", "[90,")
    planned(run, *awkwardly_named(), *map(small, SMALL), on_40_cores)
    assert run("export table.yaml --to cpp -o t.h --namespace mine").status == 0
    blocks, expected = [], []
    for case in load("table.yaml"):
        settings = "".join(f"q.{identifier(k)} = {literal(v)};" for k, v in asked(case).items())
        layout = case.operator.struct
        shown = 'for (size_t i = 0; i < t.dataBytes; ++i) printf("%02x", t.data[i]);'
        if not layout:
            shown = 'printf("%d %d", int(t.s1BaseSize), int(t.sparseStartIdx[1]));'
        blocks.append(f"""{{
            mine::{case.op}::Query q; mine::{case.op}::Tiling t; {settings}
            if (!Lookup(q, t)) return 1;
            for (const char* c = t.name; *c; ++c) printf("%02x", *c & 255);
            printf(" %d %d ", int(t.tilingKey), int(t.blockDim)); {shown} puts("");
            auto a = q, b = q, c = q; a.cores -= 1; b.dtype = "int8"; c.ubBytes = 1024;
            if (Lookup(a, t) || Lookup(b, t) || Lookup(c, t)) return 2;
        }}""")
        tiling = case.tiling
        fields = (
            layout.pack(tiling).hex()
            if layout
            else f"{tiling['s1BaseSize']} {(*tiling['sparseStartIdx'], 0, 0)[1]}"
        )
        launch = f"{tiling.get('tilingKey', 0)} {tiling['blockDim']}"
        expected.append(f"{case.name.encode().hex()} {launch} {fields}")
    blocks.append("""
        mine::transpose::Tiling t;
        if (!mine::transpose::Lookup({{90, 30, 68}, "float16", 40, {0, 2, 1}}, t)) return 3;
        if (mine::transpose::Lookup({{90, 30, 68}, "float16", 40, {1, 0, 2}}, t)) return 4;
        if (mine::transpose::Lookup({{90, 30, 69}, "float16", 40, {0, 2, 1}}, t)) return 5;""")
    head = '#include "t.h"\n#include "t.h"\n#include <cstdio>\n'
    Path("main.cpp").write_text(f"{head}int main() {{{''.join(blocks)}}}")
    subprocess.run(
        ["g++", "-std=c++14", "-Wall", "-Wextra", "-Werror", "-pedantic", "main.cpp"], check=True
    )
    assert subprocess.check_output("./a.out", text=True).splitlines() == expected


def test_a_header_refuses_two_tilings_for_one_query(run):
    case = "{op: elementwise, dtype: half, shape: 70000, function: abs, "
    case += "name: %s, tiling: {blockDim: %d}}"
    planned(run, case % ("a", 2), case % ("b", 3))
    ran = run("export table.yaml --to cpp")
    assert (ran.status, ran.out) == (2, "")
    assert "cannot tell it from a" in ran.err


@pytest.mark.parametrize("op", [op for op in SMALL if op not in WITH_BYTES])
def test_a_partly_modelled_struct_gives_named_fields_and_no_bytes(run, op):
    planned(run, small(op))
    assert "s1BaseSize" in run("export table.yaml --to csv").out
    for form in ("bin", "ut", "msprof"):
        ran = run(f"export table.yaml --to {form} -o out")
        assert (ran.status, Path("out").exists()) == (2, False)
        assert "no bytes" in ran.err


@pytest.mark.parametrize("op", WITH_BYTES)
def test_each_operator_goes_out_and_comes_back(run, op):
    (entry,) = planned(run, small(op))["cases"]
    assert run("gate table.yaml --covers spec.yaml --strict").status == 0
    run("export table.yaml --to ut -o test.cpp")
    run("export table.yaml --to bin -o t.bin")
    launch = (
        f"--block-dim {entry['tiling']['blockDim']} --key {entry['tiling'].get('tilingKey', 0)}"
    )
    for source in ("--ut test.cpp", f"--bin t.bin {launch}"):
        ran = run(f"import {source} --spec spec.yaml -o back.yaml --force")
        assert (ran.status, ran.err) == (0, "")
        assert run("plan back.yaml --json").json["cases"][0]["tiling"] == entry["tiling"]


@pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")
def test_a_users_kernel_is_gated_exported_and_imported_across_folders(run):
    shutil.copytree(ROOT / "specs" / "custom_add", "specs/custom_add")
    spec = read(ROOT / "specs" / "custom_add.yaml")
    save("specs/k.yaml", spec | {"cases": [{"name": "k", "vars": {"n": "3 * 1000"}}]})
    Path("tables").mkdir()
    assert run("plan specs/k.yaml -o tables/k.yaml").status == 0
    for folder in ("specs", "tables"):
        shutil.copytree(folder, Path("base", folder))
    assert run("gate tables/k.yaml --covers specs/k.yaml --baseline base/tables/k.yaml").status == 0
    assert run("gate tables/k.yaml --no-user-code").status == 2
    assert run("export tables/k.yaml --to cpp -o t.h").status == 0
    Path("main.cpp").write_text("""#include "t.h"
        int main() {
            tiletune::add_custom::Tiling t;
            return !Lookup({{3000}, "float16", 48, 3000, {3000}, "float16"}, t);
        }""")
    subprocess.run("g++ -Wall -Wextra -Werror main.cpp && ./a.out", shell=True, check=True)
    back = run("import --spec specs/k.yaml --json --ut", run("export tables/k.yaml --to ut").out)
    assert back.json["spec"]["tiling"] == read("tables/k.yaml")["cases"][0]["tiling"]


def test_a_key_left_to_be_implied_makes_no_other_case(run):
    planned(run, small("flash_attention"))
    Path("spec.yaml").write_text(small("flash_attention").replace("n1: 2", "n1: 2, n2: 2"))
    assert run("gate table.yaml --covers spec.yaml --static").status == 0
