"""What a candidate, a verify and a default search cost, against another checkout of tiletune.

Each checkout runs in a process of its own. They take turns, so that a busy machine slows both.
"""

import argparse
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.support import ROOT, bench_specs

_WORKER = """
import sys, tiletune
from benchmarks.support import bench_specs, cases_of, cpu_s
from tiletune.jobs.evaluate import evaluate
from tiletune.jobs.plan import make_plan

cases = cases_of(bench_specs())
for line in sys.stdin:
    job, number = line.split()
    case = cases[int(number)]
    tiling = make_plan(case).chosen.tiling
    if job == "search":
        print(cpu_s(lambda: tiletune.search(case), 1), flush=True)
    elif job == "verify":
        print(cpu_s(lambda: tiletune.verify(case, full=True), 2), flush=True)
    else:
        print(cpu_s(lambda: evaluate(case, tiling), 3), flush=True)
"""


def worker(root):
    return subprocess.Popen(
        [sys.executable, "-B", "-c", _WORKER],
        cwd=root,
        env=os.environ | {"PYTHONPATH": str(root)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def job_s(process, job, number):
    print(job, number, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def ratio(workers, job, numbers, rounds):
    times_s = [[[job_s(each, job, n) for each in workers] for n in numbers] for _ in range(rounds)]
    ours_s, theirs_s = np.min(times_s, 0).sum(0)
    return ours_s / theirs_s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    roots, numbers = (ROOT, parser.parse_args().checkout.resolve()), range(len(bench_specs()))
    with ExitStack() as stack:
        workers = [stack.enter_context(worker(each)) for each in roots]
        print(f"a candidate: {ratio(workers, 'candidate', numbers, 4):.2f}", flush=True)
        print(f"a full verify: {ratio(workers, 'verify', numbers[::3], 1):.2f}", flush=True)
        ratio(workers, "search", numbers[12:13], 1)  # for the imports
        print(f"a default search: {ratio(workers, 'search', numbers[::6], 1):.2f}")


if __name__ == "__main__":
    main()
