"""What the tests of the index operators share."""

import random

import numpy as np

import tiletune
from tests.support import case_of
from tiletune.checks import check
from tiletune.emulator.batched import run_batched
from tiletune.emulator.plain import run_plain
from tiletune.emulator.races import find_races
from tiletune.jobs.evaluate import complete
from tiletune.jobs.explore import walk
from tiletune.program.builder import Core


def verified(**keys):
    return tiletune.verify(case_of(**keys))


def program_of(**keys):
    case = case_of(**keys)
    return case.operator.program(tiletune.plan(case).tiling)


def calls(program, name):
    """The instructions of this name or kind, each with how often it runs."""
    return [
        (step, site.runs) for step, site in program.instructions if name in (step.name, step.kind)
    ]


def count(program, name):
    return sum(runs for _, runs in calls(program, name))


def without(monkeypatch, method, *arguments):
    """Takes the calls of a Core method that start with these arguments out of every kernel."""
    real = getattr(Core, method)

    def patched(core, *given):
        if given[: len(arguments)] != arguments:
            real(core, *given)

    monkeypatch.setattr(Core, method, patched)


def check_a_random_tiling(keys, seed):
    """A tiling from the space is clean, and both emulators give the reference's bits."""
    case, rng = case_of(**keys), random.Random(seed)
    knobs = walk(case.operator, {}, lambda _, values: rng.choice(values))
    assert isinstance(knobs, dict), knobs
    tiling = complete(case.operator, knobs, {})
    operator = case.operator.for_tiling(tiling)
    program, inputs = operator.program(tiling), operator.inputs(seed)
    assert check(program, case.chip) == [], tiling
    assert find_races(program) == [], tiling
    (fast,) = run_batched(program, inputs).values()
    outputs, findings = run_plain(program, inputs)
    assert findings == [], tiling
    (plain,) = outputs.values()
    with np.errstate(all="ignore"):
        (expected,) = operator.reference(inputs).values()
    if operator.tolerance(tiling) is None:
        assert fast.values.tobytes() == plain.values.tobytes() == expected.tobytes(), tiling
    pasted = tiletune.verify(case_of(**keys, tiling=tiling), seed=seed)
    assert (pasted.findings, pasted.tiling, pasted.checked) == ([], tiling, "full")
    assert pasted.bound_us <= pasted.time_us
