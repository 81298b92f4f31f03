"""Where the time goes: for the planned tiling, the stock one, and the best that a search finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tiletune.ground.arith import ceil_div
from tiletune.ground.findings import Refusal
from tiletune.jobs.evaluate import Evaluation, complete, evaluate
from tiletune.jobs.explore import near, offers
from tiletune.jobs.plan import make_plan, reported
from tiletune.jobs.result import Result, bare_result, rounded_us
from tiletune.operator.space import Illegal
from tiletune.program.program import Program
from tiletune.spec.case import Case
from tiletune.timing import Prediction
from tiletune.timing.timeline import Span, busy_us, slowest_group, timeline

_PIPE_BOUND_SHARE = 0.7  # of a core's time; under this, it mostly waits
_SWEEP_POINTS = 24


@dataclass
class Explained(Result):
    """A Result with a `breakdown` of time for the stock, planned and tuned tilings that differ."""

    breakdown: dict[str, dict[str, Any]] = field(default_factory=dict)


class Timed(NamedTuple):
    """One of the tilings that are compared, with its timing."""

    evaluation: Evaluation
    program: Program
    prediction: Prediction


class Explanation(NamedTuple):
    """All that `explain` shows of one case."""

    case: Case
    result: Explained
    tilings: dict[str, Timed]

    def timelines(self) -> dict[str, Sequence[Span]]:
        return {
            label: timeline(timed.program, timed.prediction, self.case.chip, self.case.warm)
            for label, timed in self.tilings.items()
        }

    def sweeps(self) -> dict[str, list[tuple[Any, float]]]:
        """Predicted time against each knob, the others staying as near the best as is legal."""
        if not self.tilings:
            return {}
        operator, best = self.case.operator, list(self.tilings.values())[-1].evaluation
        knobs, curves = {name: best.tiling[name] for name in operator.knobs}, {}
        for name, values in offers(operator, {}, knobs).items():
            points = {knobs[name]: best.time_us}
            for value in values[:: ceil_div(len(values), _SWEEP_POINTS)]:
                moved = near(operator, {}, knobs | {name: value})
                if value not in points and not isinstance(moved, Illegal):
                    points[value] = evaluate(self.case, complete(operator, moved, {})).time_us
            curves[name] = sorted((value, time_us) for value, time_us in points.items() if time_us)
        return curves


def _limit(prediction: Prediction, busy: dict[str, float]) -> str:
    shares = {"launch": prediction.launch_us, "HBM": prediction.hbm_us, "L2": prediction.l2_us}
    shares["line"] = prediction.line_us
    if max(shares.values()) >= prediction.core_us:
        return max(shares, key=lambda name: shares[name])
    pipe = max(busy, key=lambda name: busy[name])
    return pipe if busy[pipe] >= _PIPE_BOUND_SHARE * max(prediction.group_us) else "waiting"


def _breakdown(case: Case, timed: Timed, bound_us: float) -> dict[str, Any]:
    evaluation, program, prediction = timed
    busy = busy_us(program, slowest_group(program, prediction), case.chip, case.warm)
    pairs = zip(program.groups, prediction.group_us, strict=True)
    cores = min(program.core_count, case.chip.vector_cores)
    mean_us = sum(group.index.count * time_us for group, time_us in pairs) / cores
    times = ("time_us", "launch_us", "core_us", "hbm_us", "l2_us", "line_us")
    return {
        "tiling": evaluation.tiling,
        **{name: rounded_us(getattr(prediction, name)) for name in times},
        "busy_us": {pipe: rounded_us(time_us) for pipe, time_us in busy.items()},
        "limit": _limit(prediction, busy),
        "imbalance": round(prediction.core_us / mean_us, 4) if mean_us else 1.0,
        "over_bound": round(prediction.time_us / bound_us, 4) if bound_us else None,
    }


def explain(case: Case, trials: int = 200, seed: int = 0, label: str = "planned") -> Explanation:
    """Shows where a case's time goes.

    A search of `trials` gives the tuned tiling, unless the case has fixed every knob. `label` is
    what the case's own tiling is called.
    """
    try:
        chosen, stock = made = make_plan(case)
    except Refusal as refusal:
        return Explanation(case, Explained(**vars(bare_result(case, refusal.finding))), {})
    result = Explained(**vars(reported(case, made)))
    found = {case.operator.stock_name: stock}
    if stock is None or chosen.tiling != stock.tiling:
        found[label] = chosen
    if trials and not case.tiling.keys() >= case.operator.knobs.keys():
        from tiletune.jobs.search import search

        tuned = search(case, trials=trials, seed=seed)
        found["tuned"] = evaluate(case, tuned.tiling) if tuned.ok and tuned.tiling else None
    tilings = {
        label: Timed(each, each.program, each.prediction)
        for label, each in found.items()
        if each and each.program and each.prediction
    }
    result.breakdown = {
        label: _breakdown(case, timed, result.bound_us or 0) for label, timed in tilings.items()
    }
    return Explanation(case, result, tilings)
