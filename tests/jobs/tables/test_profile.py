import csv
import io
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.jobs.tables.test_import import seeded
from tests.support import DATA
from tiletune.ground.errors import InputError
from tiletune.jobs.tables.profile import read_tasks
from tiletune.text.sheets import read_rows

# The values are made up, in the profiler's format.
SAMPLE = (DATA / "tables" / "op_summary.csv").read_text()
ROWS = list(csv.reader(io.StringIO(SAMPLE)))
RENAMED = "Device_id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Block Num"


def written(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def through_excel(decimal_mark, group_mark):
    def cell(text):
        if not re.fullmatch(r"\d+\.\d+\t?", text):
            return text
        number = "1.7E+15" if "\t" in text else f"{float(text):,}".removesuffix(".0")
        return number.translate({ord("."): decimal_mark, ord(","): group_mark})

    return [[*map(cell, row), ""] for row in ROWS] + [[""] * 13]


SAVED = {
    "as written": SAMPLE.encode(),
    "kernel_details": (RENAMED + SAMPLE[SAMPLE.index(",Input Shapes") :]).encode(),
    "columns reversed": written(row[::-1] for row in ROWS).encode(),
    "excel": written(through_excel(".", ",")).encode("utf-8-sig"),
    "chinese excel": written(through_excel(".", "")).encode("gbk"),
    "german excel": ("sep=;\r\n" + written(through_excel(",", "."), delimiter=";")).encode(),
    "unicode text": written(through_excel(".", ""), delimiter="\t").encode("utf-16"),
    "titled": f"Run 3, the slow one\n\n{SAMPLE.replace('Op Name', ' op name ')}".encode(),
    "full-width": SAMPLE.replace(",Add,", ",\uff21dd,").encode(),
    "quotes lost": SAMPLE.replace('"""', '"').encode(),
}


def imported(run, content, options=""):
    Path("p.csv").write_bytes(content)
    return run(f"import --profile p.csv --json {options}")


@pytest.mark.parametrize("form", SAVED)
def test_a_profile_gives_its_distinct_shapes_costliest_first(run, form):
    ran = imported(run, SAVED[form], "-o op.yaml")
    assert [(each["name"], *each["x-profile"].values()) for each in ran.json["spec"]["cases"]] == [
        ("transpose-bfloat16-4096x32x128-102", 1, 1025.5),
        ("elementwise-float16-512x1024-add", 2, 25.75),
        ("transpose-float32-8x64x64-021", 1, 25.125),
    ]
    assert (ran.json["rows"], ran.json["skipped_rows"], len(ran.json["skipped"])) == (9, 5, 5)
    assert "skipped 5 rows" in ran.err and "1 x Transpose: several permutations fit" in ran.err
    assert run("plan").status == 0


def test_perm_settles_only_what_the_shapes_leave_open(run):
    cases = imported(run, SAMPLE.encode(), "--perm 102 --op transpose").json["spec"]["cases"]
    assert [each["perm"] for each in cases] == [[1, 0, 2], [0, 2, 1], [1, 0, 2]]


ATTENTION = {"op": "flash_attention", "b": 2, "n1": 8, "n2": 2, "s1": 256, "s2": 2048, "d": 64}
TASKS = [
    ("GatherV2", "64,1000;300;1", "64,300", "", {"op": "gather", "indices": [300]}),
    ("GatherV2", "1000,64;300;1", "300,64", "", "last axis"),
    ("GatherV2", "64,64;64;1", "64,64", "", "--set axis"),
    ("GatherV2", "64,64;64;1", "64,64", "--set axis=-1", {"op": "gather"}),
    ("InplaceIndexAdd", "50,64;9;50,9", "50,64", "", {"op": "index_add", "axis": 1, "indices": 9}),
    ("BroadcastTo", "4,8,1;3", "4,8,96", "", {"op": "row_expand", "shape": [32, 96]}),
    ("BroadcastTo", "1,96;2", "4,96", "", "last axis"),
    ("Transpose", "1,32,128;3", "32,1,128", "", {"op": "transpose", "perm": [1, 0, 2]}),
    ("Transpose", "2,3,4;3", "4,3,2", "", "folds to"),
    (
        "FlashAttentionScore",
        "2,8,256,64;2,2,2048,64",
        "2,8,256,8",
        "",
        ATTENTION | {"layout": "BNSD"},
    ),
    ("FlashAttentionScore", "256,2,512;2048,2,128", "2,8,256,8", "", ATTENTION | {"layout": "SBH"}),
    ("FlashAttentionScore", "2,256,8,64;2,2048,2,64;;;;;2048,2048", "2,8,256,8", "", "sparse_mode"),
    (
        "FlashAttentionScore",
        "2,256,8,64;2,2048,2,64;;;;;2048,2048",
        "2,8,256,8",
        "--set sparse_mode=3",
        ATTENTION | {"layout": "BSND", "mask": "compressed"},
    ),
]


@pytest.mark.parametrize(("kind", "inputs", "output", "options", "expected"), TASKS)
def test_each_operator_is_recognised_or_skipped_with_a_reason(
    run, kind, inputs, output, options, expected
):
    row = [0, "x", kind, "MIX_AIV", 0, 1, 1, inputs, "FLOAT16;INT32", "ND", output]
    ran = imported(run, written([ROWS[0], row]).encode(), options)
    if isinstance(expected, str):
        assert ran.status == 2 and expected in ran.err
    else:
        assert ran.json["spec"]["cases"][0].items() >= expected.items()


def test_op_basic_info_gives_a_task_but_no_spec(run):
    text = "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,\n"
    text += "add_0,vector,12.500000,40,NA,\n"
    assert "no input shapes" in imported(run, text.encode()).err
    (task,) = read_tasks(Path("p.csv"))
    assert (task.name, task.duration_us, task.block_dim, task.line) == ("add_0", 12.5, 40, 2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a,t\nx,"1,234"\ny,0.5', [1234, 0.5]),
        ("a;t\nx;1,234\ny;NA", [1.234, None]),
        ("a;t\nx;1.234\ny;0,5", [1234, 0.5]),
        ("a;t\nx;1.234\ny;2", [1.234, 2]),
        ('a,t\nx,"1,234"', ":2: t: 1,234 may be 1234 or 1.234"),
        ('a,t\n"x\ny",1\n\nz,fast', ":5: t: expected a number"),
        ("a,t\nx,1,5", ":2: 3 cells under 2 titles"),
        ("a,t,T\nx,1,2", "two columns"),
        ("a,t\n", "no rows"),
    ],
)
def test_a_number_is_read_as_its_column_writes_them_or_refused(tmp_path, text, expected):
    (tmp_path / "s.csv").write_text(text)
    if isinstance(expected, list):
        assert [row.number("t") for row in read_rows(tmp_path / "s.csv")] == expected
    else:
        with pytest.raises(InputError, match=expected):
            [row.number("t") for row in read_rows(tmp_path / "s.csv")]


PIECES = [
    *',;"\n\t\0-0',
    "1e999",
    "9" * 30,
    "GatherV2",
    "FlashAttentionScore",
    "IndexAdd",
    "Expand",
]


@seeded
@given(
    cells=st.lists(
        st.tuples(
            st.integers(0, 9), st.integers(0, 11), st.sampled_from(PIECES) | st.text(max_size=4)
        ),
        max_size=8,
    ),
    at=st.integers(0, len(SAMPLE)),
    noise=st.binary(max_size=2),
)
def test_any_profile_gives_a_spec_or_a_clean_error(run, cells, at, noise):
    rows = [list(row) for row in ROWS]
    for row, column, text in cells:
        rows[row][column] = text
    content = written(rows, escapechar="\\").encode()
    ran = imported(run, content[:at] + noise + content[at:])
    assert (
        ran.json["spec"]["cases"]
        if ran.status == 0
        else (ran.status, "error: " in ran.err) == (2, True)
    )
