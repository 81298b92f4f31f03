"""Finds a legal tiling near a faulty one."""

import random
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

from tiletune.ground.findings import Code, Refusal, errors
from tiletune.jobs.evaluate import Evaluation, complete, evaluate
from tiletune.jobs.explore import all_paths, nearest_first, walk
from tiletune.operator.space import Illegal, Tiling
from tiletune.spec.case import Case

_NEAR_PATHS, _NEAR_PROGRAMS, _RANDOM_PATHS = 50_000, 20, 100
_BUILDS = 8


def spelled(knobs: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}: {value}" for name, value in knobs.items())


def repair(case: Case, wanted: Tiling, held: Tiling) -> Evaluation:
    """The legal tiling nearest to `wanted` that keeps `held`. Raises Refusal if there is none."""
    misses: list[Illegal] = []

    def legal(paths: Iterator[Tiling | Illegal]) -> Iterator[Tiling]:
        for outcome in paths:
            if not isinstance(outcome, Illegal):
                yield outcome
            elif not misses or outcome.excess < misses[0].excess:
                misses[:] = [outcome]

    rng = random.Random(0)
    nearby = legal(islice(all_paths(case.operator, held, nearest_first(wanted)), _NEAR_PATHS))
    far = legal(walk(case.operator, held, lambda _, v: rng.choice(v)) for _ in range(_RANDOM_PATHS))
    faulty: dict[str, Evaluation] = {}
    hopeless: dict[str, Evaluation] = {}
    built_with = case.operator.built_with
    for knobs in chain(islice(nearby, _NEAR_PROGRAMS), far):
        if repr(knobs) in faulty:
            continue
        evaluation = evaluate(case, complete(case.operator, knobs, case.tiling))
        if evaluation.prediction:
            return evaluation
        if any(each.code.traits.for_every_tiling for each in evaluation.findings):
            # That holds only for one build, where there are several.
            hopeless.setdefault(repr([evaluation.tiling[x] for x in built_with]), evaluation)
            if not built_with or len(hopeless) == _BUILDS:
                break
        else:
            faulty[repr(knobs)] = evaluation
    if hopeless and not (faulty and built_with):
        return next(iter(hopeless.values()))
    if faulty:
        first = next(iter(faulty.values()))
        fault = errors(first.findings)[0]
        knobs = {name: first.tiling[name] for name in case.operator.knobs}
        raise NoTiling(f"none of {len(faulty)} tilings tried passes: {fault.message}", knobs, first)
    raise NoTiling(f"no tiling is legal: {misses[0]}", misses[0].knobs)


class NoTiling(Refusal):
    """No tiling is legal. `nearest` is a faulty one that was tried, if any was."""

    def __init__(self, message: str, knobs: Tiling, nearest: Evaluation | None = None) -> None:
        where = [f"nearest miss: {spelled({k: v for k, v in knobs.items() if v})}"] if knobs else []
        super().__init__(Code.NO_TILING, message, *where)
        self.nearest = nearest
