"""Other ways to spend the same number of evaluations. Each returns the best time that it found."""

import random
import warnings
from contextlib import suppress
from math import inf

import numpy as np
import optuna

from tiletune.jobs.explore import all_paths, objection
from tiletune.jobs.plan import make_plan
from tiletune.operator.space import Illegal


def _raw_ranges(case):
    operator = case.operator
    stock = {name: make_plan(case).chosen.tiling[name] for name in operator.knobs}
    ranges = {name: (value, value) for name, value in stock.items()}
    ranges |= {"blockDim": (1, case.chip.vector_cores), "doubleBuffer": (1, 2)}
    form, shape = operator.folded
    if form == "021":
        return ranges | {"tasksOnceMax": (1, shape[0])}
    if form == "102":
        ranges["tilingKey"] = (100 + 10 * operator.dtype.size, 101 + 10 * operator.dtype.size)
    return ranges | {
        "subMode": (0, 1),
        "dim1OnceMax": (1, shape[-3]),
        "dim2OnceMax": (1, shape[-2]),
    }


def _on_raw_ranges(sampler, case, price, evaluations):
    ranges = _raw_ranges(case)

    def objective(trial):
        knobs = {name: trial.suggest_int(name, *ends) for name, ends in ranges.items()}
        return inf if objection(case.operator, knobs) else price(knobs)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=sampler)
    study.optimize(objective, evaluations)
    return study.best_value


def raw_tpe(case, price, evaluations, seed):
    return _on_raw_ranges(optuna.samplers.TPESampler(seed=seed), case, price, evaluations)


class LegalSet:
    """Every tiling of tiletune's own space. These rivals are handed it, legal and reduced."""

    def __init__(self, case):
        self.tilings = [
            each for each in all_paths(case.operator, {}) if not isinstance(each, Illegal)
        ]
        values = {name: sorted({each[name] for each in self.tilings}) for name in self.tilings[0]}
        self.varying = {name: each for name, each in values.items() if len(each) > 1}

    def random_search(self, case, price, evaluations, seed):
        return min(
            map(
                price, random.Random(seed).sample(self.tilings, min(evaluations, len(self.tilings)))
            )
        )

    def kernel_tuner(self, strategy):
        from kernel_tuner.searchspace import Searchspace

        if not hasattr(self, "space"):
            listed = [{name: each[name] for name in self.varying} for each in self.tilings]
            self.space = Searchspace(
                None,
                None,
                None,
                from_cache={
                    "tune_params": self.varying,
                    "tune_params_keys": list(self.varying),
                    "cache": dict(enumerate(listed)),
                },
            )
        return lambda case, price, evaluations, seed: self._tune(strategy, price, evaluations, seed)

    def _tune(self, strategy, price, evaluations, seed):
        from kernel_tuner.interface import Options, strategy_map
        from kernel_tuner.util import StopCriterionReached, TuningBudget

        random.seed(seed)
        np.random.seed(seed)
        runner = _Runner(
            lambda values: price(self.tilings[0] | dict(zip(self.varying, values, strict=True)))
        )
        options = Options(
            tune_params=self.varying,
            objective=["time"],
            objective_higher_is_better=[False],
            strategy_options=Options(constraint_aware=True, max_fevals=evaluations),
            budget=TuningBudget(max_fevals=min(evaluations, len(self.tilings))),
            verbose=False,
        )
        with suppress(StopCriterionReached), warnings.catch_warnings(action="ignore"):
            strategy_map[strategy].tune(self.space, runner, options)
        return min(runner.times_us.values())


class _Runner:
    """Stands in for Kernel Tuner's GPU. A tiling that is asked for again is free."""

    def __init__(self, price):
        self._price, self.times_us = price, {}

    def add_strategy_time(self, seconds):
        pass

    def run(self, configurations, options):
        results = []
        for values in map(tuple, configurations):
            if values not in self.times_us and not options.budget.is_done():
                self.times_us[values] = self._price(tuple(map(int, values)))
                options.budget.add_evaluations()
            known = values in self.times_us
            named = dict(zip(options.tune_params, values, strict=True))
            results.append(named | {"time": self.times_us[values]} if known else None)
        return results
