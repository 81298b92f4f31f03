"""What the benchmarks share: the transpose shapes, and CPU clocks."""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tiletune.spec.loader import parse

ROOT = Path(__file__).parent.parent


def bench_specs():
    with (ROOT / "tests" / "data" / "bench_shapes.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    return [
        {"op": "transpose", **{key: row[key] for key in ("shape", "perm", "dtype")}} for row in rows
    ]


def cases_of(specs):
    return parse(json.dumps({"cases": specs}), "benchmark", ROOT)


def cpu_s(work, repeats=3):
    """The least CPU time of some runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mib: float


def command_cost(*arguments):
    """Of one `python ...` command."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, cwd=ROOT
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        raise RuntimeError(f"{arguments} ended with status {status}")
    return Cost(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    )


def empty_study_s():
    """A 200-trial in-memory TPE study of four integers, with nothing to evaluate."""
    import optuna

    def study():
        def objective(trial):
            return sum(trial.suggest_int(name, 1, 64) for name in "abcd")

        optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0)).optimize(objective, 200)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    return cpu_s(study)
