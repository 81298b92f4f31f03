"""The optimum of a whole space, with what lower bounds rule out left unevaluated."""

from collections.abc import Callable
from math import inf

from tiletune.jobs.explore import all_paths
from tiletune.jobs.search.bounds import Bound
from tiletune.jobs.search.history import History, Price, Trial, key_of
from tiletune.operator.space import Illegal
from tiletune.spec.case import Case

_KEPT = 32  # at least, for runners-up and for winners that fail verification


def exhaust(
    case: Case,
    history: History,
    price: Price,
    must_stop: Callable[[], bool],
    ranks: int,
) -> tuple[dict[str, int], list[Trial]]:
    """Goes through the space. Returns its coverage, and the best trials, `ranks` of them proved."""
    coverage = {"tilings": 0, "evaluated": 0, "pruned": 0, "rejected": 0}
    best = history.ranked()

    for knobs in all_paths(case.operator, case.tiling):
        if must_stop():
            break
        if isinstance(knobs, Illegal):
            continue
        coverage["tilings"] += 1
        known = history.trials.get(key_of(knobs))
        to_beat_us = best[ranks - 1].time_us if len(best) >= ranks else inf
        if not known and not Bound(case, knobs).may_beat(to_beat_us):
            coverage["pruned"] += 1
            continue
        time_us = known.time_us if known else price(knobs)
        coverage["evaluated" if time_us < inf else "rejected"] += 1
        if not known and time_us < inf:
            best = sorted([*best, Trial(knobs, time_us)], key=lambda each: each.time_us)[
                : ranks + _KEPT
            ]
    return coverage, best
