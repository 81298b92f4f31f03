"""Finding a legal tiling near a faulty one, and telling the user what to change."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from tiletune.ground.findings import Code, Finding, Refusal, errors
from tiletune.jobs.evaluate import Evaluation, complete, evaluate
from tiletune.jobs.explore import all_paths, distance, near, nearest_first, objection, offers, walk
from tiletune.operator.space import Illegal, Tiling
from tiletune.spec.case import Case

_NEAR_PATHS, _NEAR_PROGRAMS, _RANDOM_PATHS = 50_000, 20, 100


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
    for knobs in chain(islice(nearby, _NEAR_PROGRAMS), far):
        if repr(knobs) in faulty:
            continue
        evaluation = evaluate(case, complete(case.operator, knobs, case.tiling))
        if evaluation.prediction or any(
            each.code.traits.for_every_tiling for each in evaluation.findings
        ):
            return evaluation
        faulty[repr(knobs)] = evaluation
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


def _one_change(case: Case, knobs: Tiling, name: str) -> str | None:
    def legal(value: Any) -> bool:
        return objection(case.operator, knobs | {name: value}) is None

    closest = near(case.operator, {}, knobs)
    only = () if isinstance(closest, Illegal) else (closest[name],)
    current, offered = knobs[name], offers(case.operator, {}, knobs).get(name, only)
    by_distance = sorted(offered, key=lambda value: distance(value, current))
    value = next(filter(legal, by_distance), None)
    if value is None:
        return None
    is_limit = len(offered) > 2 and isinstance(value, int) and value < current
    is_limit = is_limit and all(legal(each) for each in offered if each < value)
    too_large = current
    while is_limit and too_large - value > 1:
        middle = (value + too_large) // 2
        value, too_large = (middle, too_large) if legal(middle) else (value, middle)
    if not evaluate(case, complete(case.operator, knobs | {name: value}, {})).prediction:
        return None
    return f"{name} <= {value}" if is_limit else f"{name}: {value}"


def _advice(case: Case, tiling: Tiling, code: Code) -> str | None:
    operator = case.operator
    knobs = {name: tiling[name] for name in operator.knobs}
    if illegal := objection(operator, knobs):
        free = [name for name in knobs if name not in operator.variant_knobs]
        free.sort(key=lambda name: name == "blockDim")
        changes = [each for name in free if (each := _one_change(case, knobs, name))]
        if changes and code in (Code.UB_OVERFLOW, Code.DIV_BY_ZERO):
            return ", or ".join(changes)
        return f"{', or '.join(changes)} ({illegal})" if changes else str(illegal)
    derived = complete(operator, knobs, {})
    changed = {name: value for name, value in derived.items() if tiling.get(name) != value}
    if changed and evaluate(case, derived).prediction:
        return f"{spelled(changed)} (as tiletune derives from the knobs)"
    return None


def with_advice(case: Case, tiling: Tiling, findings: list[Finding]) -> list[Finding]:
    """Replaces the general fix of each error with changes to this very tiling."""
    advice: dict[str, str | None] = {}
    advised = []
    for each in findings:
        if (
            each.severity == "error"
            and each.fix == each.code.traits.fix
            and not each.code.traits.for_every_tiling
        ):
            if each.code not in advice:
                advice[each.code] = _advice(case, tiling, each.code)
            each = replace(each, fix=advice[each.code] or each.fix)
        advised.append(each)
    return advised
