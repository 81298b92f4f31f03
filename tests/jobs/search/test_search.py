"""What a search finds and reports."""

import json
import random
import shlex
import sys
from dataclasses import replace

import pytest
import yaml

import tiletune
from tests.support import case_of, cli, codes
from tiletune.jobs.evaluate import complete, evaluate
from tiletune.jobs.explore import all_paths, walk
from tiletune.jobs.search import study
from tiletune.jobs.search.bounds import Bound
from tiletune.operator.space import Illegal
from tiletune.ops.elementwise import Elementwise

LARGE = {"op": "transpose", "dtype": "fp32", "shape": "100x64x9", "perm": "102"}
SMALL = {"op": "transpose", "dtype": "fp32", "shape": "6x16x16", "perm": "021"}


def every_time_us(case):
    legal = [
        knobs for knobs in all_paths(case.operator, case.tiling) if not isinstance(knobs, Illegal)
    ]
    return sorted(evaluate(case, complete(case.operator, knobs, {})).time_us for knobs in legal)


def test_no_tiling_is_evaluated_twice_and_the_winner_is_verified(monkeypatch):
    seen = []
    monkeypatch.setattr(
        study, "evaluate", lambda case, tiling: seen.append(str(tiling)) or evaluate(case, tiling)
    )
    result = tiletune.search(case_of(**LARGE), trials=80, nominal=True)
    assert (result.ok, result.checked, result.trials, result.trials_run) == (True, "full", 80, 80)
    assert len(set(seen)) == 79 == len(seen)  # stock was planned
    assert result.bound_us <= result.time_us < result.stock_time_us


@pytest.mark.parametrize("limit", [{"trials": 1}, {"timeout": 0}])
def test_a_search_cut_short_gives_the_stock_tiling(limit):
    result = tiletune.search(case_of(**LARGE), **limit)
    assert (result.tiling, result.trials, result.partial) == (
        result.stock_tiling,
        1,
        "timeout" in limit,
    )


def test_a_small_space_is_enumerated():
    case = case_of(**SMALL)
    times_us, result = every_time_us(case), tiletune.search(case, nominal=True)
    assert result.trials - len(times_us) in (0, 1)  # stock may lie outside the reduced space
    assert result.time_us == round(times_us[0], 4)


def test_exhaustive_proves_the_optimum_and_the_runners_up():
    case = case_of(**LARGE | {"shape": "40x24x9"}, chip={"vector_cores": 3})
    times_us, result = every_time_us(case), tiletune.search(case, trials=5, exhaustive=True, top=3)
    assert [result.time_us, *(each["time_us"] for each in result.top)] == [
        round(t, 4) for t in times_us[:4]
    ]
    assert len({str(each["tiling"]) for each in result.top} | {str(result.tiling)}) == 4
    assert (
        result.coverage["tilings"]
        == len(times_us)
        == result.coverage["evaluated"] + result.coverage["pruned"]
    )
    assert result.coverage["pruned"] > 0


@pytest.mark.parametrize("seed", range(60))
def test_no_tiling_beats_the_bound_that_prunes_it(seed):
    rng = random.Random(seed)
    perm = rng.choice(["102", "102", "102", "021", "0213"])
    shape = [*(rng.randint(1, 700) for _ in perm[1:]), rng.choice([1, 2, 3, 8, 9, 16, 49])]
    case = case_of(op="transpose", dtype=rng.choice(["fp16", "fp32"]), shape=shape, perm=perm)
    for _ in range(8):
        knobs = walk(case.operator, {}, lambda _, values: rng.choice(values))
        if not isinstance(knobs, Illegal):
            time_us = evaluate(case, complete(case.operator, knobs, {})).time_us
            assert 0 < Bound(case, knobs).least_us <= time_us


def test_given_fields_are_held_unless_retuned():
    case = case_of(**LARGE, tiling={"blockDim": 1})
    held, retuned = (tiletune.search(case, trials=40, retune=each) for each in (False, True))
    assert held.tiling["blockDim"] == 1 < retuned.tiling["blockDim"]


def test_a_gain_within_the_models_error_is_marked():
    slight = tiletune.search(case_of(**LARGE | {"shape": "4096x32x128"}), trials=60, nominal=True)
    assert 1 < slight.stock_time_us / slight.time_us < 1.1
    assert slight.gain_within_model_error
    assert not tiletune.search(case_of(**LARGE), trials=60).gain_within_model_error


class WrongWithTwoBuffers(Elementwise):
    def kernel(self, core, tiling):
        function = "sub" if tiling["bufferNum"] == 2 else "add"
        Elementwise(self.chip, {**self.values, "function": function}).kernel(core, tiling)


def test_a_winner_that_fails_is_reported_and_the_next_is_tried():
    case = case_of(
        op="elementwise", function="add", dtype="fp32", shape=[512], chip={"vector_cores": 1}
    )
    case = replace(case, operator=WrongWithTwoBuffers(case.chip, case.operator.values))
    result = tiletune.search(case, top=20)
    assert (result.ok, result.tiling["bufferNum"]) == (True, 1)
    assert [(each.code, each.severity) for each in result.findings] == [("wrong-result", "warning")]
    assert codes(tiletune.search(replace(case, tiling={"bufferNum": 2}))) == {"wrong-result"}


def test_one_seed_gives_one_table_whatever_the_jobs(tmp_path):
    spec = json.dumps({"cases": [LARGE, SMALL, LARGE | {"dtype": "fp16"}]})
    for name, jobs in (("a", 1), ("b", 1), ("c", 2)):
        assert (
            cli(
                "search", "-", "--trials", 40, "--jobs", jobs, "-o", tmp_path / name, stdin=spec
            ).returncode
            == 0
        )
    assert len({(tmp_path / name).read_text() for name in "abc"}) == 1


def test_more_jobs_than_cases_share_a_study():
    result = tiletune.search(case_of(**LARGE), trials=40, jobs=2)
    assert (result.ok, result.trials, result.trials_run) == (True, 40, 40)


BENCH = """
import json, pathlib, sys, time
folder, log = map(pathlib.Path, sys.argv[1:3])
case = json.loads((folder / "case.json").read_text())
assert (folder / "tiling.bin").stat().st_size == 152
with log.open("a") as file:
    print(json.dumps(case), file=file)
call = len(log.read_text().splitlines())
print("warming up")
if call == 1: sys.exit("no device")
if call == 2: time.sleep(600)
print({3: "nan", 4: 7.5}.get(call, 9))
"""


def test_measured_times_decide_and_a_bad_run_costs_one_candidate(tmp_path):
    (tmp_path / "my bench.py").write_text(BENCH)
    words = [sys.executable, str(tmp_path / "my bench.py"), "{dir}", str(tmp_path / "log")]
    name = "$(touch owned); x"
    options = (
        "--trials",
        30,
        "--measure",
        shlex.join(words),
        "--measure-timeout",
        3,
        "-o",
        "t.yaml",
        "--json",
    )
    done = cli("search", "-", *options, stdin=json.dumps(LARGE | {"name": name}), cwd=tmp_path)
    (result,) = json.loads(done.stdout)["cases"]
    calls = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    assert (done.returncode, result["measured_us"], result["tiling"]) == (
        0,
        7.5,
        calls[3]["tiling"],
    )
    assert [
        cause in note
        for cause, note in zip(("no device", "did not end", "'nan'"), result["notes"], strict=True)
    ] == [True] * 3
    assert calls[0]["name"] == name
    assert not (tmp_path / "owned").exists()
    stored = yaml.safe_load((tmp_path / "t.yaml").read_text())["cases"][0]["result"]
    assert (stored["measured_us"], len(stored["measurements"])) == (7.5, len(calls) - 3)
