"""What every registered operator has to pass, on random cases and random points of its space."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

import tiletune
from tests.ops.random_cases import points, random_point
from tests.support import cases_of, codes
from tiletune.emulator import batched
from tiletune.emulator.plain import run_plain
from tiletune.emulator.races import find_races
from tiletune.jobs import values as values_job
from tiletune.jobs.evaluate import evaluate
from tiletune.jobs.result import counts
from tiletune.jobs.search.bounds import Bound
from tiletune.ops.registry import BUILT_IN, built_in
from tiletune.spec.schema import starter_spec
from tiletune.timing import predict


@pytest.fixture
def any_batch_size(seed, monkeypatch):
    batch_bytes = random.Random(seed).choice([300, 5000, batched.BATCH_BYTES])
    monkeypatch.setattr(batched, "BATCH_BYTES", batch_bytes)


def alarms(result):
    """All findings but two warnings that the vendor's own kernels and dispatcher deserve."""
    return [
        each
        for each in result.findings
        if each.code != "not-dispatched" and "a DataCopy of nothing" not in each.message
    ]


@points()
def test_every_tiling_of_the_space_verifies_and_respects_the_bounds(op, seed, any_batch_size):
    case, knobs = random_point(op, seed)
    result = tiletune.verify(case, full=True, seed=seed)
    assert (alarms(result), result.checked, result.tiling) == ([], "full", case.tiling)
    bound = Bound(replace(case, tiling={}), knobs)
    assert bound.rough_us <= bound.least_us <= result.time_us + 1e-4
    # What a user's kernel reads is known only from a run, which the search's bounds do without.
    assert result.bound_us <= (result.time_us if case.operator.kernel_files() else bound.rough_us)


@points(every=3)
def test_shortcuts_equal_the_unrolled_run(op, seed, any_batch_size):
    case, _ = random_point(op, seed)
    operator, evaluation = case.operator, evaluate(case, case.tiling)
    program, unrolled = evaluation.program, operator.program(case.tiling, unroll=True)
    assert counts(program) == counts(unrolled)
    assert not unrolled.routines

    inputs = operator.inputs(seed)
    plain, findings = run_plain(unrolled, inputs)
    assert findings == find_races(unrolled, widen=False) == find_races(program) == []
    # Routines run one instruction at a time.
    fast = (
        run_plain(program, inputs)[0] if program.routines else batched.run_batched(program, inputs)
    )
    for tensor, written in fast.items():
        assert np.array_equal(written.values, plain[tensor].values)

    every_pass = predict(program, case.chip, case.warm, extrapolate=False)
    assert evaluation.time_us == pytest.approx(every_pass.time_us, rel=0.01)
    if program.routines:
        assert evaluation.prediction.group_us == pytest.approx(every_pass.group_us, rel=1e-9)


@points(every=10)
def test_sampling_passes_a_sound_tiling(op, seed, monkeypatch):
    monkeypatch.setattr(values_job, "FULL_TENSOR_BYTES", 0)
    case, _ = random_point(op, seed)
    result = tiletune.verify(case)
    checked = "sampled" if case.operator.for_tiling(case.tiling).sample(0) else "full"
    assert (codes(result), result.checked) == (set(), checked)


@points()
def test_any_value_in_any_field_gets_a_verdict(op, seed):
    case, _ = random_point(op, seed)
    rng, tiling = random.Random(seed), dict(case.tiling)
    numbers = [name for name, value in tiling.items() if isinstance(value, int)]
    for name in rng.sample(numbers, 2):
        value = tiling[name]
        tiling[name] = rng.choice(
            [0, 1, value + 1, max(value - 1, 0), 2 * value, 2 ** rng.randint(2, 70)]
        )
    result = tiletune.verify(replace(case, tiling=tiling))
    assert result.tiling == tiling
    assert result.checked != "static" or not result.ok


# The starter of custom names files that the user has yet to write.
@pytest.mark.parametrize("op", [op for op in BUILT_IN if op != "custom"])
def test_the_starter_spec_plans_and_its_tiling_pastes_back(op):
    starter = starter_spec(built_in(op))
    planned = tiletune.plan(*cases_of(starter))
    again = tiletune.plan(*cases_of(f"{starter}tiling: {json.dumps(planned.tiling)}"))
    assert planned.ok
    assert (again.tiling, again.time_us) == (planned.tiling, planned.time_us)
