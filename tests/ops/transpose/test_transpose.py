"""Folding, repairs, advice and sheer size."""

import random
from dataclasses import replace

import pytest

import tiletune
from tests.ops.random_cases import random_point, size
from tests.support import case_of, codes
from tiletune.jobs.explore import objection
from tiletune.jobs.plan import make_plan
from tiletune.jobs.search.bounds import Bound


def transpose(shape, perm, dtype="float16", **keys):
    return case_of(op="transpose", shape=shape, perm=perm, dtype=dtype, **keys)


def warnings(result):
    return {each.code for each in result.findings if each.severity == "warning"}


@pytest.mark.parametrize(
    ("shape", "perm", "folded"),
    [
        ([300, 70], [1, 0], "300x70x1, perm 102"),
        ([4, 6, 20, 30], [0, 1, 3, 2], "24x20x30, perm 021"),
        ([2, 3, 5, 7], [0, 2, 3, 1], "2x3x35, perm 021"),
        ([2, 64, 30, 30], [0, 2, 3, 1], "2x64x900x1, perm 0213"),
        ([5, 1, 6, 2, 8], [2, 1, 0, -2, -1], "5x6x16, perm 102"),
        ([6, 10], [0, 1], "1x1x60, perm 102"),
        ([], [], "1x1x1, perm 102"),
    ],
)
def test_a_permutation_that_folds(shape, perm, folded):
    result = tiletune.verify(transpose(shape, perm))
    assert (result.ok, result.checked, result.notes) == (
        True,
        "full",
        [f"folded to shape {folded}"],
    )


def test_a_permutation_that_does_not_fold():
    result = tiletune.plan(transpose([2, 3, 4], [2, 1, 0]))
    assert (codes(result), result.tiling, result.counts) == ({"no-tiling"}, None, None)
    assert "folds to [2, 1, 0]" in result.findings[0].message


@pytest.mark.parametrize("keys", [{"perm": [0, 0, 1]}, {"perm": [1, 0]}, {"dtype": "int8"}])
def test_a_case_that_breaks_a_rule(keys):
    assert codes(tiletune.plan(transpose(**{"shape": [2, 3, 4], "perm": "102"} | keys))) == {
        "invalid-case"
    }


@pytest.mark.parametrize(
    ("shape", "perm"), [("0x4x4", "021"), ("4x0x4", "102"), ("2x2x2x0", "0213"), ("3x0x2", "210")]
)
def test_an_empty_tensor_does_no_work(shape, perm):
    for job in (tiletune.verify, tiletune.search):
        result = job(transpose(shape, perm))
        assert (result.ok, result.tiling["blockDim"], any(result.counts.values())) == (
            True,
            1,
            False,
        )


def test_nothing_legal_names_the_limit_and_the_nearest_miss():
    (fault,) = tiletune.search(transpose([2, 2, 49089], "102")).findings
    assert (
        fault.message == "no tiling is legal: one row needs 98208 B, but there is room for 98176 B"
    )
    assert "doubleBuffer: 1" in fault.where[0]
    assert tiletune.verify(transpose([2, 2, 49088], "102")).ok


def test_the_gap_that_wraps_at_8_gib_costs_no_more_than_a_small_case():
    huge, small = transpose([8388655, 2, 256], "102"), transpose([48 * 300 + 47, 2, 256], "102")
    (fault,) = tiletune.plan(huge, stock=True).findings
    assert (fault.code, fault.severity) == ("narrowing", "error")
    assert "does not fit its uint32" in fault.message
    sites = [len(make_plan(each, unrepaired=True).chosen.program.sites) for each in (huge, small)]
    assert sites[0] == sites[1]
    repaired = tiletune.verify(huge)
    assert (repaired.ok, repaired.checked, repaired.stock_time_us) == (True, "sampled", None)
    assert warnings(repaired) == {"stock-repaired"}


def test_given_fields_stand_and_the_fix_names_the_limit():
    result = tiletune.plan(
        transpose([4096, 8, 128], "102", tiling={"dim1OnceMax": 24, "doubleBuffer": 2})
    )
    (fault,) = result.findings
    assert fault.message == "a tile needs 49152 B, but each queIn buffer holds 49088 B"
    assert fault.fix == "dim1OnceMax <= 23, or doubleBuffer: 1"


def test_other_knobs_are_repaired_to_suit_the_given_ones():
    case = transpose([4096, 8, 128], "102", tiling={"dim1OnceMax": 24})
    result = tiletune.verify(case)
    assert (result.ok, result.tiling["dim1OnceMax"], result.tiling["doubleBuffer"]) == (True, 24, 1)
    assert codes(tiletune.plan(case, stock=True)) == {"ub-overflow"}


@pytest.mark.parametrize(
    ("shape", "checked"), [([512, 8, 128], "full"), ([1 << 22, 8, 128], "sampled")]
)
def test_a_scrambling_tiling_passes_only_the_static_checks(shape, checked):
    case = transpose(shape, "102", tiling={"dim1OnceMax": 4, "dim2OnceMax": 4})
    assert tiletune.verify(case, static=True).ok
    result = tiletune.verify(case)
    assert (codes(result), result.checked) == ({"wrong-result"}, checked)
    assert "dim2OnceMax >= 8" in result.findings[0].fix


@pytest.mark.parametrize(
    ("tiling", "code"),
    [
        ({"tilingKey": 141}, "launch"),
        ({"blockDim": 0}, "launch"),
        ({"blockDim": 65536}, "launch"),
        ({"doubleBuffer": 0}, "div-by-zero"),
        ({"tailCore": 2**64 + 16}, "narrowing"),
        ({"dim3LenAlign": 2**40}, "narrowing"),
        ({"dim1Len": 4095}, "core-overlap"),
    ],
)
def test_a_derived_or_launch_field_is_taken_literally(tiling, code):
    result = tiletune.verify(transpose([4096, 8, 128], "102", tiling=tiling), stock=True)
    assert code in codes(result)
    assert tiling.items() <= result.tiling.items()


@pytest.mark.parametrize("seed", range(200))
def test_the_space_objects_to_just_the_knobs_that_fail(seed):
    case, knobs = random_point("transpose", seed)
    rng = random.Random(seed)
    knobs |= {
        name: size(rng, 400)
        for name in rng.sample(["dim1OnceMax", "dim2OnceMax", "tasksOnceMax", "hOnce"], 3)
    }
    result = tiletune.verify(replace(case, tiling=knobs))
    assert result.ok == (objection(case.operator, knobs) is None)


def test_the_bound_of_trans_mode_is_near_its_time():
    knobs = {"tilingKey": 140, "subMode": 0, "doubleBuffer": 2, "blockDim": 8}
    knobs |= {"dim1OnceMax": 32, "dim2OnceMax": 32, "tasksOnceMax": 0, "hOnce": 0}
    case = case_of(op="transpose", dtype="float32", shape=[1024, 1024, 2], perm="102")
    bound, time_us = Bound(case, knobs), tiletune.plan(replace(case, tiling=knobs)).time_us
    assert bound.rough_us < 0.5 * time_us < 0.75 * time_us < bound.least_us <= time_us
