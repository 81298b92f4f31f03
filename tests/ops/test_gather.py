import numpy as np
import pytest

import tiletune
from tests.ops.index_support import calls, count, verified, without
from tests.support import CHIP, case_of, codes, rows, run_kernel
from tiletune.checks import check
from tiletune.ground.dtypes import dtype_named, float32, int32, uint8
from tiletune.jobs.explore import all_paths
from tiletune.ops.gather.kernel import GatherCall, SourceRow, gather_extend
from tiletune.program.builder import build
from tiletune.program.index import first_value
from tiletune.program.isa.copies import DataCopyExtParams
from tiletune.program.memory import Buffer, Tensor
from tiletune.program.tensors import LocalTensor

GATHER = {"op": "gather", "dtype": "float32"}


def fragment(row, length, tmp_bytes, rows=1):
    """One call on the first row, with a temp tensor of exactly `tmp_bytes`."""

    def kernel(core):
        x, index, y = map(core.GlobalTensor, ("x", "index", "y"))
        core.TBuf("room for tmp", tmp_bytes)
        dst = core.TBuf("dst", length * row.dtype.size).Get(row.dtype)
        tmp = LocalTensor(Buffer("tmp", 0, tmp_bytes), uint8)
        gather_extend(core, GatherCall(dst, x, index, row, length, tmp))
        core.PipeBarrier("ALL")
        core.DataCopyPad(y, dst, DataCopyExtParams(1, length * row.dtype.size))

    return kernel, [
        Tensor("x", row.dtype, (rows, row.length)),
        Tensor("index", row.index_dtype, (length,)),
        Tensor("y", row.dtype, (length,), "output"),
    ]


@pytest.mark.parametrize("listed", rows("gather_paths.csv"))
def test_the_fragment_has_the_vendors_paths_and_counts(listed):
    types = (dtype_named(listed.pop(key)) for key in ("dtype", "index_dtype"))
    row = SourceRow(*types, int(listed.pop("param_last_axis")))
    length, tmp_bytes = int(listed.pop("vector_axis_size")), int(listed.pop("tmp_bytes"))
    program = build(*fragment(row, length, tmp_bytes))
    scalar = [region for step, _ in calls(program, "scalar") for region in step.reads]

    def gm_reads(name, dtype):
        return (
            sum(each.size_bytes for each in scalar if each.memory.home.name == name) // dtype.size
        )

    ends = [
        first_value(region.start) + region.reach_bytes
        for step, _ in program.instructions
        for region in step.writes
        if region.memory.name == "tmp"
    ]
    assert row.path(length, tmp_bytes) == listed.pop("path")
    assert {key: int(value) for key, value in listed.items()} == {
        "gm_scalar_index_reads": gm_reads("index", row.index_dtype),
        "gm_scalar_param_reads": gm_reads("x", row.dtype),
        "dma_loads": count(program, "load"),
        "dma_bytes": sum(step.reads[0].size_bytes for step, _ in calls(program, "load")),
        "casts": count(program, "Cast"),
        "muls": count(program, "Muls"),
        "gathers": min(count(program, "Gather"), 1),  # a remainder is a second instruction
        "flag_pairs": sum(site.step.name == "SetFlag" for site in program.sites),
        "tmp_high_water_bytes": max(ends, default=0),
    }


@pytest.mark.parametrize(
    ("tmp_bytes", "path"), [(0, "all_gm"), (2048, "index_in_ub"), (8192, "full_load")]
)
@pytest.mark.parametrize("index_dtype", ["int32", "int64"])
def test_each_path_verifies_and_is_reported(tmp_bytes, path, index_dtype):
    keys = GATHER | {"shape": [5, 1001], "indices": [20, 30], "index_dtype": index_dtype}
    result = verified(**keys, tiling={"tileLength": 200, "tmpBytes": tmp_bytes})
    assert (result.findings, result.tiling["path"]) == ([], path)
    assert verified(**keys, tiling={"path": path}).tiling["path"] == path
    other = "all_gm" if path == "full_load" else "full_load"
    assert codes(verified(**keys, tiling=result.tiling | {"path": other})) == {"invalid-case"}


@pytest.mark.parametrize(
    ("length", "faults"), [(16383, set()), (16384, {"narrowing", "uninitialized"})]
)
def test_the_count_form_of_gather_wraps(length, faults):
    tiling = {"blockDim": 1, "tileLength": length, "tmpBytes": 81920, "bufferNum": 1}
    assert codes(verified(**GATHER, shape=[256], indices=32768, tiling=tiling)) == faults


def test_the_space_keeps_a_full_load_below_the_wrap_in_the_tail_too():
    operator = case_of(**GATHER, shape=[256], indices=41_000).operator
    tilings = [each for each in all_paths(operator, {"blockDim": 1}) if isinstance(each, dict)]
    loads = [each["tileLength"] for each in tilings if operator.derive(each)["path"] == "full_load"]
    assert max(loads) == 16376
    for knobs in tilings:
        assert check(operator.program(knobs), CHIP) == []


def test_a_short_tail_takes_another_path():
    tiling = {"blockDim": 1, "tileLength": 1000, "tmpBytes": 4000}
    result = verified(**GATHER, shape=[3, 500], indices=2010, tiling=tiling)
    assert (result.findings, result.tiling["path"]) == ([], "index_in_ub")
    assert "of 10 elements, takes the full_load path" in result.notes[0]


def test_a_full_load_reads_the_row_for_every_tile():
    result = verified(**GATHER, shape=[1000], indices=800, tiling={"tileLength": 200})
    assert result.counts["gm_bytes_read"] == 4 * 4000 + 3200


def test_search_leaves_a_long_row_in_gm_for_a_few_indices():
    result = tiletune.search(case_of(**GATHER, shape=[64, 32000], indices=4), trials=60)
    assert result.ok
    assert result.stock_tiling["path"] == "full_load" != result.tiling["path"]
    assert result.time_us < result.stock_time_us


def test_the_vendors_temp_size_just_misses_a_full_load():
    row = SourceRow(float32, int32, 25001)
    assert row.path(101, 4 * 25001 + 4 * 101) == "index_in_ub"
    assert row.path(101, 100_448) == "full_load"


@pytest.mark.parametrize(("tmp_bytes", "faults"), [(52, {"ub-overflow"}), (64, set())])
def test_the_padded_index_load_can_pass_an_unaligned_temp(tmp_bytes, faults):
    assert (
        codes(check(build(*fragment(SourceRow(float32, int32, 1001), 13, tmp_bytes)), CHIP))
        == faults
    )


def test_a_row_of_4_gib_wrongly_selects_a_full_load():
    case = case_of(**GATHER, shape=[2**30 + 8], indices=100)
    faulty = tiletune.plan(case, stock=True)
    assert faulty.tiling["path"] == "full_load"
    assert "narrowing" in codes(faulty)
    repaired = tiletune.verify(case)
    assert (repaired.ok, repaired.checked) == (True, "sampled")
    assert repaired.tiling["path"] != "full_load"


@pytest.mark.parametrize(
    ("method", "argument", "tmp_bytes"),
    [("PipeBarrier", "V", 8192), ("SetWaitFlag", "V_S", 0), ("SetWaitFlag", "S_MTE2", 512)],
)
def test_the_fragment_races_without_the_callers_order(method, argument, tmp_bytes, monkeypatch):
    keys = GATHER | {"shape": [1001], "indices": 1000}
    keys["tiling"] = {"blockDim": 1, "tileLength": 100, "tmpBytes": tmp_bytes, "bufferNum": 1}
    assert verified(**keys).findings == []
    without(monkeypatch, method, argument)
    assert codes(verified(**keys)) == {"race"}


@pytest.mark.parametrize("value", [-1, 10, 2**30, 2**40])
def test_a_bad_index_is_named_with_its_position_and_value(value):
    keys = GATHER | {"shape": [3, 10], "indices": [2, 2], "index_values": [[0, 9], [value, 3]]}
    (found,) = tiletune.plan(case_of(**keys)).findings
    assert (found.code, found.message) == ("bad-index", f"index[1, 0] = {value} is outside 0 to 9")


@pytest.mark.parametrize(
    ("value", "tmp_bytes", "faults"),
    [
        (8, 0, {"wrong-result"}),  # the next row
        (16, 0, {"bad-index"}),
        (-1, 32, {"bad-index"}),
        (8, 64, {"wrong-result"}),  # the offsets, which follow the row in the UB
        (16, 64, {"bad-index"}),
        (2**30, 64, set()),  # times 4 it wraps to element 0
    ],
)
def test_the_fragment_itself_checks_no_index(value, tmp_bytes, faults):
    x = np.arange(1, 17, dtype=np.float32)
    inputs = {"x": x, "index": np.array([value], np.int32)}
    _, findings = run_kernel(
        *fragment(SourceRow(float32, int32, 8), 1, tmp_bytes, 2), inputs, {"y": x[:1]}
    )
    assert codes(findings) - {"uninitialized"} == faults


@pytest.mark.parametrize(
    "keys",
    [
        {"dtype": "int8"},
        {"dtype": "int64"},
        {"index_dtype": "int16"},
        {"shape": []},
        {"shape": [4, 0]},
        {"index_values": [1, 2]},
    ],
)
def test_a_case_outside_the_rules_is_refused(keys):
    assert codes(verified(**GATHER | {"shape": [8], "indices": 3} | keys)) == {"invalid-case"}
