"""What every operator has to pass, on seeded random cases and random points of its space."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

import tiletune
from tests.support import case_of, cases_of, codes
from tiletune.emulator.batched import run_batched
from tiletune.emulator.plain import run_plain
from tiletune.emulator.races import find_races
from tiletune.jobs import verify as verify_job
from tiletune.jobs.evaluate import complete, evaluate
from tiletune.jobs.explore import objection, walk
from tiletune.jobs.result import counts
from tiletune.jobs.search.bounds import Bound
from tiletune.operator.space import Illegal
from tiletune.ops.registry import BUILT_IN, built_in
from tiletune.spec.schema import starter_spec
from tiletune.timing import predict

FLOATS = ["float16", "bfloat16", "float32"]


def size(rng, most):
    return rng.choice([round(most ** rng.random()), 8 * rng.randint(1, max(most // 8, 1))])


def transposes(rng):
    perm, limits = rng.choice(
        [("021", (200, 70, 70)), ("102", (150, 150, 48)), ("0213", (30, 20, 20, 32))]
    )
    shape = [size(rng, most) for most in limits]
    return {"op": "transpose", "perm": perm, "shape": shape, "dtype": rng.choice(FLOATS)}


def elementwise(rng):
    function = rng.choice(["copy", "add", "sub", "mul", "div", "max", "min", "abs", "exp", "sqrt"])
    dtypes = FLOATS + ["int32"] * (function not in ("div", "abs", "exp", "sqrt"))
    return {
        "op": "elementwise",
        "function": function,
        "shape": [size(rng, 100_000)],
        "dtype": rng.choice(dtypes),
    }


def random_point(keys, seed):
    rng = random.Random(seed)
    chip = {"vector_cores": rng.choice([1, 2, 5, 48])}
    case = case_of(**keys(rng), chip=chip, cache=rng.choice(["cold", "warm"]))
    while isinstance(
        knobs := walk(case.operator, {}, lambda _, values: rng.choice(values)), Illegal
    ):
        pass
    return replace(case, tiling=complete(case.operator, knobs, {})), knobs


POINTS = [(transposes, seed) for seed in range(150)] + [(elementwise, seed) for seed in range(60)]


@pytest.mark.parametrize(("keys", "seed"), POINTS)
def test_every_tiling_of_the_space_verifies_and_respects_the_bounds(keys, seed):
    case, knobs = random_point(keys, seed)
    result = tiletune.verify(case, full=True, seed=seed)
    assert (codes(result), result.checked) == (set(), "full")
    assert (
        result.bound_us <= Bound(replace(case, tiling={}), knobs).least_us <= result.time_us + 1e-4
    )


@pytest.mark.parametrize(("keys", "seed"), POINTS[::3])
def test_shortcuts_equal_the_unrolled_run(keys, seed):
    case, _ = random_point(keys, seed)
    operator, evaluation = case.operator, evaluate(case, case.tiling)
    program, unrolled = evaluation.program, operator.program(case.tiling, unroll=True)
    assert counts(program) == counts(unrolled)

    inputs = operator.inputs(seed)
    plain, findings = run_plain(unrolled, inputs)
    assert findings == find_races(unrolled, widen=False) == find_races(program) == []
    for tensor, written in run_batched(program, inputs).items():
        assert np.array_equal(written.values, plain[tensor].values)

    every_pass = predict(program, case.chip, case.warm, extrapolate=False)
    assert evaluation.time_us == pytest.approx(every_pass.time_us, rel=0.01)


@pytest.mark.parametrize(("keys", "seed"), POINTS[::10])
def test_sampling_passes_a_sound_tiling(keys, seed, monkeypatch):
    monkeypatch.setattr(verify_job, "FULL_TENSOR_BYTES", 0)
    result = tiletune.verify(random_point(keys, seed)[0])
    assert (codes(result), result.checked) == (set(), "sampled")


@pytest.mark.parametrize("seed", range(300))
def test_any_value_in_any_field_gets_a_verdict(seed):
    case, _ = random_point(transposes if seed % 5 else elementwise, seed)
    rng, tiling = random.Random(seed), dict(case.tiling)
    for name in rng.sample(list(tiling), 2):
        value = tiling[name]
        tiling[name] = rng.choice(
            [0, 1, value + 1, max(value - 1, 0), 2 * value, 2 ** rng.randint(2, 70)]
        )
    result = tiletune.verify(replace(case, tiling=tiling))
    assert result.tiling == tiling
    assert result.checked != "static" or not result.ok


@pytest.mark.parametrize("seed", range(200))
def test_the_transpose_space_objects_to_just_the_knobs_that_fail(seed):
    case, knobs = random_point(transposes, seed)
    rng = random.Random(seed)
    knobs |= {
        name: size(rng, 400)
        for name in rng.sample(["dim1OnceMax", "dim2OnceMax", "tasksOnceMax", "hOnce"], 3)
    }
    result = tiletune.verify(replace(case, tiling=knobs))
    assert result.ok == (objection(case.operator, knobs) is None)


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name != "custom"])
def test_the_starter_spec_plans_and_its_tiling_pastes_back(name):
    starter = starter_spec(built_in(name))
    planned = tiletune.plan(*cases_of(starter))
    again = tiletune.plan(*cases_of(f"{starter}tiling: {json.dumps(planned.tiling)}"))
    assert planned.ok
    assert (again.tiling, again.time_us) == (planned.tiling, planned.time_us)
