"""Fingerprints follow behaviour: the recorded ones are current, and comments change none."""

import json
import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest

import tiletune
from tests.ascendc.calls.support import CASES
from tests.ascendc.support import needs_compiler
from tests.golden.behaviour import described
from tiletune.fingerprints import RECORD, code_fingerprint, digest
from tiletune.jobs.evaluate import complete, evaluate
from tiletune.jobs.explore import walk
from tiletune.jobs.plan import make_plan
from tiletune.operator.space import Illegal
from tiletune.ops.registry import BUILT_IN
from tiletune.program.isa import rearrange
from tiletune.timing import banks, predict

PROBES = Path(__file__).with_name("probes.yaml")
POINTS_PER_CASE = 8


def evaluations(case):
    """Of the planned tiling, and of some seeded points of the space."""
    yield make_plan(case).chosen
    rng = random.Random(case.name)
    for _ in range(POINTS_PER_CASE):
        knobs = walk(case.operator, {}, lambda _, values: rng.choice(values))
        if not isinstance(knobs, Illegal):
            yield evaluate(case, complete(case.operator, knobs, {}))


def behaviour(probes):
    """The digests of the Programs and of the times of some cases and their evaluations."""
    programs, times = [], []
    for case, each in probes:
        programs.append(digest(each.tiling, described(each.program)))
        for chip in (case.chip, replace(case.chip, l2_bytes=1 << 20)) if each.prediction else ():
            times.append(f"{predict(each.program, chip, case.warm).time_us:.7g}")
    return {"programs": digest(programs), "times": digest(times)}


def of_built_ins(*names):
    probes = defaultdict(list)
    for case in tiletune.load(PROBES):
        if case.op in names:
            probes[case.op] += [(case, each) for each in evaluations(case)]
    return {name: behaviour(probes[name]) for name in names}


def of_calls():
    cases = [each.case() for each in CASES]
    pairs = [(each, evaluate(each, complete(each.operator, {}, each.tiling))) for each in cases]
    return behaviour((case, replace(each, tiling=None)) for case, each in pairs)


def updated(old, probes):
    """A kernel's own change moves its own times too. Any other change is one of the model."""
    before = old["probes"]
    model_changed = probes["calls"] != before.get("calls") or any(
        now["programs"] == before[name]["programs"] and now["times"] != before[name]["times"]
        for name, now in probes.items()
        if name in before
    )
    return {"timing": digest(probes) if model_changed else old["timing"], "probes": probes}


@needs_compiler
def test_the_recorded_fingerprints_are_current(golden):
    probes = of_built_ins(*(name for name in BUILT_IN if name != "custom")) | {"calls": of_calls()}
    record = updated(json.loads(RECORD.read_text()), probes)
    golden(RECORD, json.dumps(record, indent=2) + "\n")


def moved_by(name):
    """Which fingerprints of an operator's table are no longer the recorded ones."""
    old = json.loads(RECORD.read_text())
    new = updated(old, old["probes"] | of_built_ins(name))
    kernel = new["probes"][name]["programs"] != old["probes"][name]["programs"]
    return {"kernel": kernel, "timing": new["timing"] != old["timing"]}


def test_another_unit_for_brcb_changes_the_kernels_fingerprint(monkeypatch):
    make = rearrange.VectorCopy
    monkeypatch.setattr(rearrange, "VectorCopy", lambda name, _, *rest: make(name, "exp", *rest))
    assert moved_by("row_expand") == {"kernel": True, "timing": False}


def test_another_cost_changes_the_timing_fingerprint(monkeypatch):
    monkeypatch.setattr(banks, "fullest_group", lambda _: 1)
    assert moved_by("transpose") == {"kernel": False, "timing": True}


@pytest.mark.parametrize(
    ("suffix", "first", "second", "same"),
    [
        (".cpp", "int a = 1;\nint b;", "// A.\r\nint a  = 1; // B.\r\n\r\nint/* C.\n*/b;\n", True),
        (".cpp", "int a = 1'000; // A's", "int a = 1'000; // B's", True),
        (".cpp", "int a = 1;", "int a = 2;", False),
        (".cpp", 'f("// a")', 'f("// b")', False),
        (".cpp", 'f(R"(" // a)")', 'f(R"(" // b)")', False),
        (".h", "#define A 1\n+ 2", "#define A 1 + 2", False),
        (".py", "def f():\n  return 1", '"""A."""\ndef f():\n    "B."\n    return 1  # C.', True),
        (".py", "a = '# 1'", "a = '# 2'", False),
    ],
)
def test_a_users_code_counts_and_its_comments_and_place_do_not(
    tmp_path, suffix, first, second, same
):
    files = tmp_path / f"first{suffix}", tmp_path / f"second{suffix}"
    for file, text in zip(files, (first, second), strict=True):
        file.write_bytes(text.encode())
    assert (code_fingerprint(files[:1]) == code_fingerprint(files[1:])) is same
