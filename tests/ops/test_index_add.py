import json

import numpy as np
import pytest

import tiletune
from tests.ops.index_support import calls, count, program_of, verified, without
from tests.support import DATA, case_of, codes, run_kernel
from tiletune.emulator.batched import run_batched
from tiletune.emulator.plain import run_plain
from tiletune.ground.dtypes import bfloat16, float32
from tiletune.jobs.explore import all_paths
from tiletune.program.builder import Core
from tiletune.program.memory import Tensor

ADD = {"op": "index_add", "dtype": "float32"}
ROUNDING = json.loads((DATA / "index_add_rounding.json").read_text())["cases"]


def bound(**keys):
    """The operator, and its Program on the planned tiling."""
    case = case_of(**keys)
    tiling = tiletune.plan(case).tiling
    return case.operator.for_tiling(tiling), case.operator.program(tiling)


@pytest.mark.parametrize("listed", ROUNDING, ids=lambda listed: listed["id"])
def test_the_bits_are_the_vendors(listed):
    operator, program = bound(
        **ADD | {key: listed[key] for key in ("dtype", "index_dtype", "axis", "alpha")},
        shape=listed["self_shape"],
        indices=len(listed["index"]),
        tiling={"variant": listed["path"][:2]},
    )

    def bits(words):
        return np.array([int(word, 16) for word in words], operator.dtype.bits)

    inputs = {name: bits(listed[name]) for name in ("self", "source")}
    inputs["index"] = np.array(listed["index"], operator.index_dtype.numpy)
    (fast,), (plain,) = (
        run_batched(program, inputs).values(),
        run_plain(program, inputs)[0].values(),
    )
    expected = bits(listed["expected"]).tobytes()
    assert fast.values.tobytes() == plain.values.tobytes() == expected
    assert operator.reference(inputs)["self"].tobytes() == expected
    assert listed["wrong"]
    assert expected not in [bits(words).tobytes() for words in listed["wrong"].values()]


@pytest.mark.parametrize("variant", ["ub", "gm"])
@pytest.mark.parametrize("tiles", [(1, 1, 16), (2, 7, 16), (3, 50, 48)])
def test_in_order_the_bits_do_not_depend_on_the_tiles(variant, tiles):
    tiling = dict(zip(("tileOuter", "tileIndex", "tileInner"), tiles, strict=True))
    keys = {"dtype": "float16", "shape": [3, 4, 40], "axis": 1, "indices": 50, "alpha": 1.2}
    result = verified(**ADD | keys, tiling={"variant": variant, "blockDim": 2, **tiling})
    assert (result.findings, result.checked) == ([], "full")
    assert not any("compared within" in note for note in result.notes)


@pytest.mark.parametrize(
    ("dtype", "deterministic", "splits"),
    [("float32", True, {0}), ("float32", False, {0, 1}), ("int32", True, {0, 1})],
)
def test_the_index_is_split_only_where_the_order_is_free(dtype, deterministic, splits):
    keys = {"dtype": dtype, "shape": [8, 8], "indices": 64, "deterministic": deterministic}
    operator = case_of(**ADD | keys).operator
    assert {knobs["splitIndex"] for knobs in all_paths(operator, {})} == splits


SPLIT = ADD | {"shape": [16, 64], "indices": 500}
SPLIT["tiling"] = {"variant": "gm", "splitIndex": True, "tileIndex": 7, "blockDim": 24}


@pytest.mark.parametrize("alpha", [0, 1.2, -3.108, 1 + 2**-8, 1 + 3 * 2**-8, 1e-40, 3e38])
def test_alpha_is_rounded_to_even_in_bfloat16(alpha):
    assert bfloat16.from_float32(alpha) == np.float32(alpha).astype(bfloat16.numpy)


def test_a_split_index_breaks_a_deterministic_case():
    (found,) = verified(**SPLIT).findings
    assert (found.code, found.fix) == ("invalid-case", "use splitIndex: 0, or deterministic: false")


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("values", ["random", "same"])
def test_a_split_index_is_compared_within_a_stated_tolerance(dtype, values):
    result = verified(**SPLIT | {"dtype": dtype}, deterministic=False, index_values=values)
    assert (result.findings, result.tiling["splitIndex"]) == ([], 1)
    assert any("compared within rtol 0, atol" in note for note in result.notes)


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_the_tolerance_hides_no_lost_row(dtype, monkeypatch):
    monkeypatch.setattr(
        "tiletune.ops.shared.grid.Axis.tiles", property(lambda axis: axis[0] // axis[1])
    )
    keys = SPLIT | {"dtype": dtype, "indices": 64}
    assert codes(verified(**keys, deterministic=False)) == {"wrong-result"}


@pytest.mark.parametrize("alpha", [1e-4, -60_000])
def test_an_extreme_alpha_neither_hides_a_fault_nor_overflows(alpha, monkeypatch):
    keys = SPLIT | {"dtype": "float16", "alpha": alpha, "deterministic": False}
    assert verified(**keys).findings == []
    monkeypatch.setattr(
        "tiletune.ops.shared.grid.Axis.tiles", property(lambda axis: axis[0] // axis[1])
    )
    assert codes(verified(**keys)) == {"wrong-result"}


def test_plain_stores_in_place_of_atomic_ones_are_a_fault(monkeypatch):
    without(monkeypatch, "SetAtomicAdd")
    assert "core-overlap" in codes(verified(**SPLIT, deterministic=False))


@pytest.mark.parametrize(("barrier", "faults"), [(True, set()), (False, {"core-overlap"})])
def test_a_plain_store_has_to_come_before_the_atomic_ones(barrier, faults):
    def kernel(core):
        x, y, tile = core.GlobalTensor("x"), core.GlobalTensor("y"), core.TBuf("tile", 32)
        core.DataCopy(tile.Get(float32), x, 8)
        core.SetWaitFlag("MTE2_MTE3")
        if core.GetBlockIdx() == 0:
            core.DataCopy(y, tile.Get(float32), 8)
        core.SyncAll() if barrier else core.PipeBarrier("ALL")
        core.SetAtomicAdd(float32)
        core.DataCopy(y, tile.Get(float32), 8)

    tensors = [Tensor("x", float32, (8,)), Tensor("y", float32, (8,), "output")]
    expected = {"y": 4 * np.arange(8, dtype=np.float32)}
    assert codes(run_kernel(kernel, tensors, None, expected, 3)[1]) == faults


@pytest.mark.parametrize("value", [-1, 5])
def test_a_bad_index_is_named_with_its_position_and_value(value):
    (found,) = verified(**ADD, shape=[5, 3], indices=3, index_values=[4, 0, value]).findings
    assert (found.code, found.message) == ("bad-index", f"index[2] = {value} is outside 0 to 4")
    assert found.fix.startswith("write 4:") == (value < 0)


@pytest.mark.parametrize(("value", "faults"), [(3, set()), (4, {"gm-out-of-bounds"})])
def test_the_kernel_itself_checks_no_index(value, faults):
    _, program = bound(**ADD, shape=[2, 4], axis=1, indices=1, tiling={"blockDim": 1})
    inputs = {"self": np.zeros(8, "f4"), "source": np.ones(2, "f4"), "index": np.int32([value])}
    outputs, findings = run_plain(program, inputs)
    assert codes(findings) == faults
    assert next(iter(outputs.values())).values.view("f4")[value] == 1  # 4 is in the next row


def test_the_ub_variant_adds_into_the_loaded_tile_and_scales_the_source_in_place():
    program = program_of(**ADD, shape=[4, 10], indices=5, alpha=2, tiling={"variant": "ub"})
    homes = [calls(program, name)[0][0].writes[0].memory.home.name for name in ("Add", "Muls")]
    assert homes == ["selfQue", "sourceQue"]


def test_the_ub_variant_computes_on_padding_which_is_no_fault():
    keys = ADD | {"shape": [4, 10], "indices": 5, "tiling": {"variant": "ub", "tileInner": 16}}
    assert calls(program_of(**keys), "Add")[0][0].writes[0].run_bytes == 64
    assert verified(**keys).findings == []


def test_the_gm_variant_scales_bfloat16_in_float32_and_stores_one_burst_a_row():
    program = program_of(**ADD | {"dtype": "bfloat16"}, shape=[4, 100], indices=5, alpha=2)
    assert [step.dtype for step, _ in calls(program, "Muls")] == [float32]
    ((store, runs),) = calls(program, "store")
    assert (store.describe(), runs) == ("atomic add of 1 x 200 B", 5)


def test_the_last_axis_takes_one_atomic_store_for_each_element_or_no_vector_work():
    keys = ADD | {"shape": [6, 100], "axis": -1, "indices": 9, "alpha": 3}
    assert count(program_of(**keys), "store") == 54
    assert count(program_of(**keys, tiling={"variant": "ub"}), "vector") == 0


@pytest.mark.parametrize(("variant", "event"), [("ub", "V_S"), ("gm", "MTE3_S")])
@pytest.mark.parametrize("axis", [0, 1])
def test_the_index_is_read_after_its_load_only_through_a_chain(variant, event, axis, monkeypatch):
    keys = ADD | {"shape": [8, 8], "axis": axis, "indices": 5, "tiling": {"variant": variant}}
    assert verified(**keys).findings == []
    without(monkeypatch, "SetWaitFlag", event)
    assert "race" in codes(verified(**keys))


def test_offsets_in_gm_pass_2_to_the_31():
    keys = ADD | {"shape": [600_000, 1024], "indices": 3, "index_values": [599_999, 0, 599_999]}
    result = verified(**keys)
    assert (result.findings, result.checked) == ([], "sampled")


@pytest.mark.parametrize(
    "keys",
    [
        {"shape": [12_000_000, 7, 9], "axis": 1, "tiling": {"variant": "ub"}},
        {"shape": [12_000_000, 63], "axis": 1, "tiling": {"variant": "ub"}, "index_dtype": "int64"},
        {"shape": [12_000, 63_000], "axis": 1, "tiling": {"tileOuter": 2}, "indices": 40_000},
        {"shape": [12_000, 63_000], "dtype": "int16", "tiling": {"splitIndex": 1, "tileIndex": 2}},
    ],
)
def test_a_large_case_is_sampled_and_a_fault_still_shows(keys, monkeypatch):
    keys = ADD | {"dtype": "bfloat16", "indices": 11} | keys
    result = verified(**keys)
    assert (result.findings, result.checked) == ([], "sampled")
    real = Core.DataCopyPad

    def shifted(core, dst, src, *rest):
        real(core, dst, src[-src.start // 2] if src.memory.home.name == "source" else src, *rest)

    monkeypatch.setattr(Core, "DataCopyPad", shifted)
    assert codes(verified(**keys)) == {"wrong-result"}


def test_a_tall_tensor_does_not_fit_the_ub_variant():
    keys = ADD | {"shape": [50257, 768], "indices": 8192}
    assert "ub-overflow" in codes(tiletune.plan(case_of(**keys, tiling={"variant": "ub"})))
    assert tiletune.plan(case_of(**keys)).ok


@pytest.mark.parametrize(
    "keys",
    [
        {"dtype": "uint8"},
        {"axis": 2},
        {"axis": -3},
        {"shape": [2] * 6},
        {"shape": []},
        {"shape": [2**16, 2**15]},
        {"dtype": "int8", "alpha": 128},
        {"dtype": "int32", "alpha": 2**31 - 1},
        {"dtype": "float16", "alpha": 70_000},
        {"alpha": 1e39},
        {"tiling": {"variant": "ub", "splitIndex": 1}},
    ],
)
def test_a_case_outside_the_rules_is_refused(keys):
    assert codes(verified(**ADD | {"shape": [4, 8], "indices": 3} | keys)) == {"invalid-case"}
