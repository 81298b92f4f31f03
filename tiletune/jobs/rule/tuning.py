"""The best tiling of one shape: by a whole search, or by a descent from a neighbour's tiling."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf

from tiletune.ground.findings import Refusal
from tiletune.jobs.check.domain import Point
from tiletune.jobs.evaluate import Evaluation, complete, evaluate
from tiletune.jobs.explore import near, nearest, offers
from tiletune.jobs.gains import Gains, is_safe
from tiletune.jobs.plan import make_plan
from tiletune.jobs.rule.domain import Shapes
from tiletune.jobs.rule.forms import Tuned, tuned
from tiletune.jobs.rule.pieces import STOCK, Formulas, assess
from tiletune.jobs.search.result import Settings
from tiletune.jobs.search.robust import RobustChoice
from tiletune.jobs.search.study import Study
from tiletune.operator.space import Illegal, Tiling
from tiletune.spec.case import Case

_DESCENT_TRIALS = 60
_STEPS = ((-1, 1), (-2, 2, -4, 4), (-8, 8, -16, 16))
_LEAST_GAIN = 1.002  # of a step


def searched(shapes: Shapes, point: Point, settings: Settings) -> list[Tuned]:
    """The tiling that `search` would pick, unverified; and the fastest, if that is another."""
    with suppress(Refusal):
        case = shapes.case_at(point)
        study = Study(case, settings)
        ranked = [each for each in study.fill().ranked if each.time_us < inf]
        found = ranked[:1]
        if ranked and not settings.nominal:
            found[:0] = filter(None, [RobustChoice(study, Gains(case), ranked, False).best()])
        return [tuned(case, each.knobs, shapes.sizes_at(point)) for each in found]
    return []


def _neighbours(case: Case, knobs: Tiling, steps: tuple[int, ...]) -> Iterator[Tiling]:
    for name, values in offers(case.operator, case.tiling, knobs).items():
        place = nearest(values, knobs[name])
        for step in steps:
            if 0 <= place + step < len(values):
                moved = near(case.operator, case.tiling, knobs | {name: values[place + step]})
                if not isinstance(moved, Illegal):
                    yield moved


def descended(shapes: Shapes, point: Point, start: Formulas, settings: Settings) -> list[Tuned]:
    """Moves one knob at a time while that is faster, and safe. A faulty start is planned anew."""
    sizes = shapes.sizes_at(point)
    try:
        case = shapes.case_at(point)
        stock, best = assess(case, STOCK, sizes), assess(case, start, sizes)
        best = best if best.prediction else make_plan(case).chosen
    except Refusal:
        return []
    operator, gains = case.operator, Gains(case)

    def is_better(tried: Evaluation) -> bool:
        if (tried.time_us or inf) * _LEAST_GAIN >= (best.time_us or inf):
            return False
        return settings.nominal or not stock.time_us or is_safe(gains.range_of(tried, stock).lowest)

    if not best.prediction:
        return []
    knobs, seen, ring = {name: best.tiling[name] for name in operator.knobs}, set[str](), 0
    while ring < len(_STEPS) and len(seen) < _DESCENT_TRIALS:
        ring += 1
        for each in _neighbours(case, knobs, _STEPS[ring - 1]):
            if repr(each) not in seen and len(seen) < _DESCENT_TRIALS:
                seen.add(repr(each))
                if is_better(tried := evaluate(case, complete(operator, each, case.tiling))):
                    best, knobs, ring = tried, each, 0
                    break
    return [tuned(case, knobs, sizes)]
