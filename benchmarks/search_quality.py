"""A `--nominal` search against the exhaustive optimum and against its rivals, on 20 shapes.

It takes about ten minutes, and needs the `bench` extra.
"""

from collections import defaultdict
from functools import cache
from math import inf
from statistics import median

from benchmarks import rivals
from benchmarks.support import bench_specs, cases_of
from tiletune.jobs.evaluate import complete, evaluate
from tiletune.jobs.search.result import Settings
from tiletune.jobs.search.study import Study

SEEDS, EVALUATIONS = range(3), 200


def gaps_of(case):
    """For each method and seed, how far above the optimum it ends."""

    @cache
    def time_us(knobs):
        return evaluate(case, complete(case.operator, dict(knobs), {})).time_us or inf

    def price(knobs):
        return time_us(tuple(knobs.items()))

    def best_us(**settings):
        study = Study(case, Settings(**settings))
        found_us = study.fill().ranked[0].time_us
        assert found_us <= study.plan.stock.time_us
        return found_us

    legal = rivals.LegalSet(case)
    methods = {
        "tiletune": lambda case, price, evaluations, seed: best_us(seed=seed),
        "TPE on raw ranges": rivals.raw_tpe,
        "random search": legal.random_search,
        "Kernel Tuner PSO": legal.kernel_tuner("pso"),
        "Kernel Tuner differential evolution": legal.kernel_tuner("diff_evo"),
    }
    found = {
        name: [run(case, price, EVALUATIONS, seed) for seed in SEEDS]
        for name, run in methods.items()
    }
    optimum_us = best_us(exhaustive=True)
    return {name: [each / optimum_us - 1 for each in times] for name, times in found.items()}


def main():
    gaps = defaultdict(list)
    for case in cases_of(bench_specs())[::3]:
        found = gaps_of(case)
        print(case.name, *(f"{max(each):.1%}" for each in found.values()), flush=True)
        for name, each in found.items():
            gaps[name] += each
    for name, each in gaps.items():
        close = sum(gap <= 0.01 for gap in each)
        print(
            f"{name}: {close} of {len(each)} within 1%; median {median(each):.1%}, worst "
            f"{max(each):.1%}"
        )


if __name__ == "__main__":
    main()
