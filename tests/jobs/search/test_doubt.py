"""The range of a gain, and the default search's care not to lose within it."""

import json
import random
from dataclasses import replace

import pytest
import yaml

import tiletune
from tests.support import case_of, cli

COPY = {"op": "transpose", "dtype": "fp16", "shape": "64x32x128", "perm": "102"}

# On such a chip fewer cores gain as things stand, and lose if cores start for nothing.
FREE_OR_NOT = {"timing": {"launch_per_core_us": {"value": 0.1, "range": [0, 0.12]}}}


def gain(result):
    return result.stock_time_us / result.time_us


def test_the_default_does_not_take_a_gain_that_could_be_a_loss():
    case = case_of(**COPY, chip=FREE_OR_NOT)
    nominal, robust = (tiletune.search(case, trials=60, nominal=each) for each in (True, False))
    assert nominal.gain_range[0] < 0.9 < 1.3 < gain(nominal) <= nominal.gain_range[1]
    assert nominal.gain_rests_on == "launch_per_core_us"
    assert 0.98 <= robust.gain_range[0] <= gain(robust) < gain(nominal)
    assert robust.tiling["blockDim"] > nominal.tiling["blockDim"]


def test_the_range_holds_the_gain_under_any_constants_within_theirs():
    keys = {"op": "transpose", "dtype": "fp32", "shape": "100x64x9", "perm": "102"}
    case, rng = case_of(**keys), random.Random(0)
    found = tiletune.search(case, trials=40)
    low, high = found.gain_range
    assert high > 1.05 * low
    for _ in range(20):
        drawn = {name: rng.uniform(*ends) for name, ends in case.chip.ranges.items()}
        other = tiletune.plan(replace(case_of(**keys, chip={"timing": drawn}), tiling=found.tiling))
        assert low <= gain(other) <= high


def test_a_gain_that_is_noise_leaves_the_stock_tiling():
    case = case_of(op="elementwise", function="add", dtype="fp16", shape=[1 << 28])
    nominal, robust = (tiletune.search(case, trials=40, nominal=each) for each in (True, False))
    assert 1 < gain(nominal) < 1.02
    assert (robust.tiling, robust.gain_range) == (robust.stock_tiling, [1, 1])


def test_a_table_keeps_a_safe_entry_with_its_range_but_not_one_that_could_lose(tmp_path):
    spec, table = json.dumps(COPY | {"chip": FREE_OR_NOT}), tmp_path / "table.yaml"

    def searched(*options):
        done = cli("search", "-", "--trials", 40, "-o", table, "--json", *options, stdin=spec)
        return json.loads(done.stdout)["cases"][0]

    nominal, robust, again = searched("--nominal"), searched(), searched()
    assert nominal["gain_range"][0] < 0.98 <= robust["gain_range"][0]
    assert (again["trials_run"], again["gain_range"]) == (0, robust["gain_range"])
    stored = yaml.safe_load(table.read_text())["cases"][0]["result"]
    assert stored["gain_range"] == robust["gain_range"]


@pytest.mark.parametrize(
    ("arguments", "mark"),
    [
        (("plan",), "* over a stock tiling that the vendor would not dispatch"),
        (("export", "--to", "csv"), "stock_not_dispatched"),
        (("export", "--to", "cpp"), 'would not dispatch "other" to this kernel'),
    ],
)
def test_a_stock_tiling_that_the_vendor_would_not_dispatch_is_marked(arguments, mark):
    other = COPY | {"name": "other", "shape": "64x32x512"}
    command, *options = arguments
    assert mark in cli(command, "-", *options, stdin=json.dumps({"cases": [other, COPY]})).stdout
