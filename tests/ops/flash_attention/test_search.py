"""Attention's search space, its shortcuts, and its times."""

from dataclasses import replace
from statistics import median

import numpy as np
import pytest

import tiletune
from benchmarks.attention import predicted_and_measured
from tests.ops.flash_attention.support import CAUSAL, attention, packed
from tests.support import ROOT, codes
from tiletune.jobs.evaluate import evaluate
from tiletune.jobs.explore import all_paths
from tiletune.jobs.result import counts
from tiletune.operator.space import Illegal


@pytest.mark.parametrize(
    ("keys", "keeps"),
    [
        ({}, lambda ahead: ahead < 999),
        (CAUSAL, lambda ahead: ahead <= 0),
        ({**CAUSAL, "sparse_mode": 3}, lambda ahead: ahead <= 30),
        ({"mask": "ss", "pre_tokens": 5, "next_tokens": 5}, lambda ahead: abs(ahead) <= 5),
        (
            {**CAUSAL, "sparse_mode": 4, "pre_tokens": 40, "next_tokens": 0},
            lambda ahead: (ahead >= -10) & (ahead <= 30),
        ),
    ],
)
def test_the_bound_counts_two_multiplies_for_each_kept_score(keys, keeps):
    operator = attention(n1=3, s1=70, s2=100, d=64, **keys).operator
    kept = keeps(np.arange(100) - np.arange(70)[:, None]).sum()
    assert list(operator.multiply_adds.values()) == [2 * 64 * 3 * kept]


def test_a_low_core_count_in_the_struct_does_not_free_the_cubes():
    keys = {"n1": 48, "s1": 1024, "d": 128}
    stock = tiletune.plan(attention(**keys))
    claimed = tiletune.plan(attention(**keys, tiling=stock.tiling | {"coreNum": 1}))
    assert stock.time_us / 8 < stock.bound_us < claimed.time_us == stock.time_us


def test_a_program_grows_with_one_head_not_with_all():
    few, many = (
        evaluate(case, tiletune.plan(case).tiling).program
        for case in (attention(n1=n1, s1=8192, **CAUSAL) for n1 in (16, 256))
    )
    assert counts(many)["matmul"] == pytest.approx(16 * counts(few)["matmul"], rel=0.02)
    assert len(many.sites) < 2 * len(few.sites)


def test_with_an_alibi_table_the_space_keeps_to_its_period():
    operator = attention(s1=2048, pse_shape="1nhs", **CAUSAL, chip={"vector_cores": 2}).operator
    legal = [
        knobs for knobs in all_paths(operator, {"coreNum": 1}) if not isinstance(knobs, Illegal)
    ]
    assert {knobs["s1BaseSize"] for knobs in legal} == {16, 32, 64, 128}
    assert all(knobs["s2BaseSize"] * knobs["nRatio"] % knobs["s1BaseSize"] == 0 for knobs in legal)


def test_the_balanced_split_beats_weights_that_ignore_causality():
    sizes = {"s1BaseSize": 128, "s2BaseSize": 128, "nRatio": 8, "coreNum": 8}
    case = packed([2048, 100], d=16, mask="compressed", sparse_mode=3, tiling=sizes)
    result = tiletune.search(case)
    assert codes(result) == set()
    assert result.time_us < 0.9 * tiletune.plan(case, stock=True).time_us
    assert tiletune.plan(replace(case, tiling=result.tiling)).time_us == result.time_us


def test_l1_reuse_is_predicted_to_help():
    on, off = (
        attention(n1=48, s1=2048, d=128, tiling={"enableL1Reuse": n, "coreNum": 48}) for n in (1, 0)
    )
    assert tiletune.plan(on).time_us < tiletune.plan(off).time_us


def test_the_median_error_on_measured_attention_kernels():
    errors = [abs(predicted / measured - 1) for _, predicted, measured in predicted_and_measured()]
    assert len(errors) == 22
    assert median(errors) <= 0.25


def test_the_example_specs_plan_cleanly():
    cases = tiletune.load(ROOT / "specs" / "attention.yaml")
    assert [tiletune.plan(case).findings for case in cases] == [[]] * 4
