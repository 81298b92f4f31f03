"""The optimum of a whole space, with what lower bounds rule out left unevaluated."""

from collections.abc import Callable, Mapping
from functools import cache
from math import inf
from typing import Any

from tiletune.jobs.evaluate import complete
from tiletune.jobs.explore import all_paths
from tiletune.jobs.search.history import History, Price, Trial, key_of
from tiletune.ops.space import Illegal
from tiletune.spec.case import Case
from tiletune.timing import bound_us

_KEPT = 32  # at least, for runners-up and for winners that fail verification


def exhaust(
    case: Case,
    given: Mapping[str, Any],
    history: History,
    price: Price,
    must_stop: Callable[[], bool],
    ranks: int,
) -> tuple[dict[str, int], list[Trial]]:
    """What was covered, and the best trials. The first `ranks` of those are proved."""
    operator = case.operator
    coverage = {"tilings": 0, "evaluated": 0, "pruned": 0, "rejected": 0}
    best = history.ranked()

    @cache
    def least_us(block_dim: int) -> float:
        cores = block_dim * (1 + operator.mixed)
        return bound_us(operator.arguments, case.chip, case.warm, cores)

    for knobs in all_paths(operator, given):
        if must_stop():
            break
        if isinstance(knobs, Illegal):
            continue
        coverage["tilings"] += 1
        known = history.trials.get(key_of(knobs))
        block_dim = knobs.get("blockDim") or complete(operator, knobs, given)["blockDim"]
        if not known and len(best) >= ranks and least_us(block_dim) >= best[ranks - 1].time_us:
            coverage["pruned"] += 1
            continue
        time_us = known.time_us if known else price(knobs)
        coverage["evaluated" if time_us < inf else "rejected"] += 1
        if not known and time_us < inf:
            best = sorted([*best, Trial(knobs, time_us)], key=lambda each: each.time_us)[
                : ranks + _KEPT
            ]
    return coverage, best
