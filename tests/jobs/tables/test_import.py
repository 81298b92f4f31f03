import struct
from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.jobs.tables.conftest import read
from tests.jobs.tables.test_export import VENDOR_WORDS
from tiletune.ground import dtypes
from tiletune.jobs.tables.export.text import ut_string
from tiletune.jobs.tables.importers.dumps import from_bytes, from_unit_test
from tiletune.jobs.tables.importers.logs import from_log
from tiletune.operator.structs import Member, Struct

CASE = "--op TransposeV2 --dtype fp16 --shape 1x30x68 --perm 021"
NAMED = {
    "doubleBuffer": 2,
    "tasksTail": 1,
    "inputH": 30,
    "inputW": 68,
    "inputH16Align": 32,
    "inputWAlign": 80,
    "hOnce": 256,
    "tasksOnceMax": 8,
    "transLoop": 1,
    "repeatH": 2,
    "tilingKey": 20,
    "blockDim": 1,
}
LOG = """\
[DEBUG] OP(7,python):2025-01-01-10:00:00.123.456 [tiling.cpp:75][Dump] Start printing
[DEBUG] tasksPerCore is:0
[DEBUG] tasksTail is: 1.
[DEBUG] shape: inputH=30, input_w = 68, tiling->inputH16Align:32 params.inputWAlign[80]
[DEBUG] rows at once\N{FULLWIDTH COLON}256; tasksOnceMax is 8, transLoop: 0x1 repeatH: 2
[DEBUG] doubleBuffer: 2 numBlocks is: 1, Tiling Key: 20
"""
seeded = settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)


def nonzero(text):
    return {name: value for name, value in yaml.safe_load(text)["tiling"].items() if value}


@pytest.mark.parametrize(
    "pasted",
    [
        VENDOR_WORDS,
        VENDOR_WORDS.strip().replace(" ", "\N{NO-BREAK SPACE}"),
        f'"{VENDOR_WORDS}";',
        f"\u201c{VENDOR_WORDS}\u201d",
        f'Para p("Op");\nstring expectTilingData = "{VENDOR_WORDS[:23]}" // "x"\n'
        f'  "{VENDOR_WORDS[23:]}";',
    ],
)
def test_the_vendors_vector_comes_in_and_verifies(run, pasted):
    assert run(f"import {CASE} --key 20 --block-dim 1 -o op.yaml --ut", pasted).status == 0
    assert nonzero(Path("op.yaml").read_text()) == NAMED
    ran = run("verify --json")
    assert (ran.status, ran.json["cases"][0]["checked"]) == (0, "full")


def test_a_string_goes_in_and_a_faster_one_comes_out(run):
    slow = "512 8 128 128 512 0 0 4 8 2 0 0 0 0 0 0 0 0 0 "
    case = "--op transpose --dtype half --shape 512,8,128 --perm 102"
    assert run(f"import {case} --key 121 --block-dim 1 -o op.yaml --ut", slow).status == 0
    before = run("verify --json").json["cases"][0]
    after = run("search --retune --trials 10 -o t.yaml --json").json["cases"][0]
    assert before["ok"] and after["time_us"] < before["time_us"]
    back = run(f"import {case} --ut", run("export t.yaml --to ut").out)
    assert yaml.safe_load(back.out)["tiling"] == after["tiling"]


def test_what_the_source_lacks_is_named_and_the_fields_are_still_shown(run):
    ran = run("import --op transpose --dtype half --shape 1x30x68 -o op.yaml --ut", VENDOR_WORDS)
    assert (ran.status, Path("op.yaml").exists()) == (2, False)
    assert "lacks perm, tilingKey, blockDim; give --perm, --key, --block-dim" in ran.err
    assert nonzero(ran.out)["hOnce"] == 256


@pytest.mark.parametrize(
    ("options", "source", "cause"),
    [
        (f"{CASE} --ut", "1 2 3 ", "has 3 words, but the 152 B"),
        (f"{CASE} --ut", "1 2 x", "word 3, 'x'"),
        (f"{CASE} --ut", str(1 << 64), "not a 64-bit"),
        (f"{CASE} --ut", 'expectTilingData = "1";\nexpectTilingData = "2";', "lines 1, 2"),
        (f"{CASE} --bin", "spec.yaml", "but TransposeV2TilingData has 152 B"),
        (f"{CASE} --log", "spec.yaml", "names no field"),
        (f"{CASE} --set hOnse=1 --ut", VENDOR_WORDS, "did you mean 'hOnce'"),
        (f"{CASE} --block-dim x --ut", VENDOR_WORDS, "blockDim: expected a whole number"),
        (f"{CASE} -o spec.yaml --ut", VENDOR_WORDS, "exists already"),
        (f"{CASE} --log a --ut", VENDOR_WORDS, "give one of"),
        ("--ut", VENDOR_WORDS, "say whose"),
        ("--op transpose --dtype fp17 --shape 1 --perm 0 --ut", VENDOR_WORDS, "unknown dtype"),
    ],
)
def test_bad_input_is_explained(run, options, source, cause):
    ran = run(f"import {options}", source)
    assert ran.status == 2
    assert cause in ran.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_a_log_gives_its_fields_and_lists_those_it_lacks(run, encoding):
    Path("plog").write_bytes((LOG * 2).replace("\n", "\r\n").encode(encoding))
    ran = run(f"import {CASE} --log plog --json")
    assert "hOnce" in ran.json["missing"] and "inputH" not in ran.json["missing"]
    assert "hOnce" in ran.err
    assert nonzero(run(f"import {CASE} --log plog --map once=hOnce").out) == NAMED


def test_a_log_of_several_tilings_needs_a_choice(run):
    Path("plog").write_text(LOG + LOG.replace("inputH=30", "inputH=31"))
    ran = run(f"import {CASE} --log plog")
    assert (ran.status, ran.out) == (2, "")
    assert "plog:10: inputH is 31 here, but 30 on line 4" in ran.err
    assert nonzero(run(f"import {CASE} --log plog --lines 7-12").out)["inputH"] == 31


def test_a_log_gives_arrays_nested_fields_and_words():
    fields = {"a": (), "b": (), "in.x": (), "scale": (), "variant": ("ub", "gm")}
    text = "a: [1, 2, 3]\nb[1]=5 b[0]=4\ntiling.in.x: -7, scale is 1.5e-3. variant: 1"
    expected = {"a": [1, 2, 3], "b": [4, 5], "in.x": -7, "scale": 0.0015, "variant": "gm"}
    assert from_log(text, fields, "log").fields == expected


def test_a_users_struct_gives_named_fields_and_says_what_the_string_cannot_hold(run):
    Path("t.h").write_text("struct T { int16_t a[N]; float scale; int32_t b; uint32_t tail; };")
    content = struct.pack("<4hfiI", 1, 64, 1, 64, 0.1, -2, 9)
    assert ut_string(content).split()[0] == "18014402808643585"
    ran = run("import --struct t.h -D N=4 --json --ut", ut_string(content))
    assert ran.json["spec"]["tiling"] == {"a": [1, 64, 1, 64], "scale": 0.1, "b": -2}
    assert (ran.status, ran.json["missing"]) == (0, ["tilingKey", "blockDim", "tail"])


def test_a_users_struct_can_feed_a_built_in_operator(run):
    Path("t.h").write_text("struct T { uint8_t buffer_num; uint32_t tile_length, spare; };")
    Path("t.bin").write_bytes(struct.pack("<BBxxII", 2, 1, 512, 7))
    case = "--op elementwise --dtype half --shape 4096 --set function=abs --cores 8"
    ran = run(f"import {case} --struct t.h --bin t.bin --block-dim 4 -o op.yaml")
    assert read("op.yaml")["tiling"] == {"blockDim": 4, "tileLength": 512, "bufferNum": 2}
    assert read("op.yaml")["chip"]["vector_cores"] == 8
    assert "not modelled: spare" in ran.err and "byte 1 is padding" in ran.err


@st.composite
def tilings(draw):
    kinds = st.sampled_from([*dtypes.INTEGERS, dtypes.float16, dtypes.float32, dtypes.float64])
    fields, tiling, end_bytes = [], {}, 0
    for number, dtype in enumerate(draw(st.lists(kinds, min_size=1, max_size=8))):
        bits, length = 8 * dtype.size, draw(st.sampled_from([None, 1, 3]))
        low = -(1 << bits - 1) * dtype.name.startswith("int")
        values = st.integers(low, low + (1 << bits) - 1)
        if dtype.is_float:
            values = st.floats(width=bits, allow_nan=False).map(
                lambda x, d=dtype: float(str(d.numpy.type(x)))
            )
        tiling[f"f{number}"] = draw(
            st.lists(values, min_size=length, max_size=length) if length else values
        )
        fields += Member(f"f{number}", dtype, end_bytes, length).fields()
        end_bytes += dtype.size * (length or 1)
    return Struct("T", tuple(fields), -(-end_bytes // 8) * 8), tiling


@seeded
@given(tilings())
def test_export_then_import_gives_the_same_tiling(drawn):
    layout, tiling = drawn
    content = layout.pack(tiling)
    assert from_bytes(content, layout, "").fields == tiling
    assert from_unit_test(ut_string(content), layout, "").fields == tiling


@seeded
@given(
    option=st.sampled_from(["--bin", "--ut", "--log"]),
    content=st.binary(max_size=160)
    | st.binary(min_size=152, max_size=152)
    | st.lists(
        st.sampled_from(
            [
                *LOG.split(" "),
                VENDOR_WORDS,
                *'"[]=:-.\n',
                "expectTilingData=",
                "hOnce[1]=",
                "9" * 40,
                "1e99",
                "/*",
            ]
        ),
        max_size=12,
    ).map(lambda words: " ".join(words).encode()),
)
def test_any_source_gives_a_spec_or_a_clean_error(run, option, content):
    Path("source").write_bytes(content)
    ran = run(f"import {CASE} --key 20 --block-dim 1 {option} source")
    assert ran.status in (0, 2)
    assert yaml.safe_load(ran.out)["tiling"] if ran.status == 0 else "error: " in ran.err
