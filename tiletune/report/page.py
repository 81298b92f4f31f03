"""An explanation as one self-contained page, with no script. The template escapes all text."""

from collections.abc import Sequence
from math import log
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from tiletune.ground.arith import ceil_div
from tiletune.jobs.explain import Explanation
from tiletune.jobs.result import ub_map
from tiletune.report.breakdown import PIPES, breakdown_rows
from tiletune.report.terminal import brief_keys, spelled

if TYPE_CHECKING:
    from tiletune.jobs.rule.explain import Curve

_SHOWN_RATIO = 1.5  # of the fastest time: the most that a chart shows
_LEAST_RATIO = 1.05  # so that noise looks flat
_TICKS, _BESIDE_CURVES = 5, 12


def _chart(name: str, points: Sequence[tuple[Any, float]], chosen: Any) -> dict[str, Any]:
    """Places run from 0 to 1. Sizes lie on a log scale, and other values side by side.

    Times span only the region near the fastest. A slower point is `off` the chart, at its top.
    """
    are_sizes = len(points) > 3 and all(isinstance(value, int) and value > 0 for value, _ in points)
    places = [log(value) if are_sizes else n for n, (value, _) in enumerate(points)]
    times_us = [time_us for _, time_us in points]
    chosen_us = max((time_us for value, time_us in points if value == chosen), default=0)
    least_us = min(times_us)
    top_us = min(max(times_us), max(_SHOWN_RATIO * least_us, chosen_us))
    top_us = max(top_us, _LEAST_RATIO * least_us)
    bottom_us = least_us - (top_us - least_us) / 10
    dots = [
        {
            "x": (place - places[0]) / ((places[-1] - places[0]) or 1),
            "y": (min(time_us, top_us) - bottom_us) / (top_us - bottom_us),
            "off": time_us > top_us,
            "label": spelled(value) if not isinstance(value, tuple) else f"#{n + 1}",
            "time_us": time_us,
            "chosen": value == chosen,
        }
        for n, (place, (value, time_us)) in enumerate(zip(places, points, strict=True))
    ]
    return {"name": name, "dots": dots, "top_us": top_us, "bottom_us": bottom_us}


def _section(explanation: Explanation) -> dict[str, Any]:
    case, result, tilings = explanation
    best = list(tilings.values())[-1].evaluation.tiling if tilings else {}
    return {
        "case": case,
        "keys": {k: spelled(v) for k, v in brief_keys(case).items()},
        "result": result,
        "rows": breakdown_rows(case, result),
        "ub_maps": {label: ub_map(timed.program) for label, timed in tilings.items()},
        "timelines": explanation.timelines(),
        "end_us": max((timed.prediction.time_us for timed in tilings.values()), default=0),
        "charts": [
            _chart(name, points, best[name]) for name, points in explanation.sweeps().items()
        ],
    }


def _plot(curve: "Curve") -> dict[str, Any]:
    """Both axes are logarithmic, and places run from 0 to 1."""
    first, last = curve.sizes[0], curve.sizes[-1]
    lines = {"stock": curve.stock_us, "rule": curve.rule_us, "searched": curve.searched_us}
    times_us = [time_us for line in lines.values() for time_us in line.values()]
    low_us, high_us = (
        min(times_us, default=1) / _LEAST_RATIO,
        max(times_us, default=1) * _LEAST_RATIO,
    )

    def x(size: int) -> float:
        low, here, high = (log(each + max(1 - first, 0)) for each in (first, size, last))
        return (here - low) / (high - low or 1)

    def y(time_us: float) -> float:
        return log(time_us / low_us) / log(high_us / low_us)

    return {
        "curve": curve,
        "lines": {
            name: [(x(size), y(time_us), size, time_us) for size, time_us in line.items()]
            for name, line in lines.items()
        },
        "edges": list(map(x, curve.edges)),
        "sizes": [(x(each), each) for each in curve.sizes[:: len(curve.sizes) // _TICKS or 1]],
        "times_us": [
            (n / _TICKS, low_us * (high_us / low_us) ** (n / _TICKS)) for n in range(_TICKS + 1)
        ],
    }


def html_page(explanations: Sequence[Explanation], curves: Sequence["Curve"] = ()) -> str:
    """Beside the `curves` of a rule, only a few of the cases are shown."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("page.html")
    shown = explanations[:: ceil_div(len(explanations), _BESIDE_CURVES) if curves else 1]
    return template.render(
        plots=list(map(_plot, curves)),
        sections=list(map(_section, shown)),
        case_count=len(explanations),
        pipes=PIPES,
    )
