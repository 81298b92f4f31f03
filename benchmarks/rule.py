"""Rules on six domains: how near a search they come, what they cost, and whether C++ agrees.

python -m benchmarks.rule [--shapes N] [--jobs N] [DOMAIN ...]
"""

import argparse
import gc
import json
import resource
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path
from random import Random
from statistics import geometric_mean, mean

import tiletune
from benchmarks.support import ROOT
from tests.jobs.rule.support import add_keys, differences, looked_up, read_rules, span
from tiletune.jobs.check.domain import moved
from tiletune.jobs.rule.checking import Checker, Depth
from tiletune.jobs.rule.cpp.header import rule_header
from tiletune.jobs.rule.file import on_rule
from tiletune.jobs.rule.sampling import spread


def transpose(dtype, *shape, perm=(1, 0, 2)):
    return {"op": "transpose", "dtype": dtype, "shape": shape, "perm": perm}


TOKENS = span(1, 8192)
DOMAINS = {
    "heads": transpose("float16", TOKENS, 32, 128),
    "short-rows": transpose("float32", TOKENS, 12, 20),
    "two-sizes": transpose("float16", span(1, 1024), span(1, 32), 64),
    "attention": {
        "op": "flash_attention",
        "dtype": "bfloat16",
        "layout": "BNSD",
        "n1": 8,
        "s1": span(128, 4096, 128),
        "d": 128,
        "mask": "compressed",
        "sparse_mode": 2,
    },
    "custom": add_keys(vars={"tokens": span(1, 1024), "n": "tokens * 1000"}),
    "folder": {
        "op": str(ROOT / "tests/ops/folder/repositories/ops/experimental/shift"),
        "vars": {"tokens": span(1, 1024)},
        "inputs": {
            "x": {"dtype": "float16", "shape": ["tokens", 1024]},
            "amount": {"dtype": "int32", "shape": [1], "values": [3]},
        },
    },
}


def now_s():
    """The CPU time of this process, and of those that it has started."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def with_cpu_s(work):
    start_s = now_s()
    return work(), now_s() - start_s


class Stages:
    """Adds up the time between two reports of a stage's progress."""

    def __init__(self):
        self.spent_s, self._latest = Counter(), (None, 0, 0)

    def __call__(self, doing, share):
        before, self._latest = self._latest, (doing, share, now_s())
        if doing == before[0] and share > before[1]:
            self.spent_s[doing] += self._latest[2] - before[2]


def header_faults(rule, folder):
    """At every shape of the domain, and at those just outside."""
    shapes, header = rule.shapes, folder / "rule.h"
    header.write_text(rule_header({rule: Checker(Depth()).shapes_by_piece(rule)}, "tiletune", []))
    outside = [
        moved(shapes.start, n, size)
        for n, axis in enumerate(shapes.axes)
        for size in (axis.values[0] - 1, axis.values[-1] + 1)
    ]
    cases = [shapes.case(point) for point in (*shapes.points(), *outside)]
    planned = (on_rule([rule], partial(tiletune.plan, stock=True), each) for each in cases)
    return sum(map(bool, map(differences, looked_up(header, cases), cases, planned)))


def measure(name, shape_count, jobs, folder):
    spec, file = folder / "spec.json", folder / "rule.yaml"
    spec.write_text(json.dumps(DOMAINS[name]))
    tiletune.search(tiletune.load(ROOT / "specs" / "transpose.yaml")[0], trials=2)  # the imports
    start_s, stages = time.perf_counter(), Stages()
    (verdict,), making_s = with_cpu_s(
        partial(tiletune.rule, spec, file, jobs=jobs, on_progress=stages)
    )
    wall_s = time.perf_counter() - start_s
    (rule,) = read_rules(file)
    shapes, rng = rule.shapes, Random(2718)
    tuned = {tuple(map(int, each[:-1])) for each in shapes.some_case.stored["searched_us"]}
    points = spread(shapes.axes, shape_count * 2 // 3, rng)
    points += spread(shapes.axes, shape_count // 3, rng, is_even=True)
    ratios, searches_s = {}, []
    for point in sorted({*points} - tuned) or points:
        best, search_s = with_cpu_s(partial(tiletune.search, shapes.case_at(point)))
        ratios[point] = tiletune.plan(rule.case_at(point), stock=True).time_us / best.time_us
        searches_s.append(search_s)
    slower = sum(each.count for each in verdict.findings if each.code == "regression")
    worst = max(ratios, key=ratios.get)
    print(
        f"{name}: {verdict.shapes} shapes, {len(rule.pieces)} pieces, ok {verdict.ok}, "
        f"gain {verdict.gain}, {slower} slower than stock\n"
        f"  over a search of {len(ratios)} shapes: {geometric_mean(ratios.values()):.4f} in the "
        f"geometric mean, {ratios[worst]:.4f} at worst ({shapes.spelled(worst)})\n"
        f"  making and checking: {making_s / mean(searches_s):.1f} searches, of which "
        f"{stages.spent_s['checking'] / mean(searches_s):.1f} check every shape "
        f"({making_s:.0f} s of CPU, {wall_s:.0f} s by the clock)",
        flush=True,
    )
    print(f"  shapes at which the header differs: {header_faults(rule, folder)}", flush=True)


def main():
    gc.set_threshold(100_000)  # as the command does
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("domains", nargs="*", default=list(DOMAINS))
    parser.add_argument("--shapes", type=int, default=24)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the rules and headers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for name in options.domains:
            folder = (options.keep or Path(temporary)) / name
            folder.mkdir(parents=True, exist_ok=True)
            measure(name, options.shapes, options.jobs, folder)


if __name__ == "__main__":
    main()
