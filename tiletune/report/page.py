"""An explanation as one self-contained page, with no script. The template escapes all text."""

from collections.abc import Sequence
from math import log
from pathlib import Path
from typing import Any

import jinja2

from tiletune.jobs.explain import Explanation
from tiletune.jobs.result import ub_map
from tiletune.report.breakdown import PIPES, breakdown_rows
from tiletune.report.terminal import spelled

_SHOWN_RATIO = 1.5  # of the fastest time: the most that a chart shows
_LEAST_RATIO = 1.05  # so that noise looks flat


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
        "keys": {k: spelled(v) for k, v in case.spelled_out().items() if k in case.operator.values},
        "result": result,
        "rows": breakdown_rows(case, result),
        "ub_maps": {label: ub_map(timed.program) for label, timed in tilings.items()},
        "timelines": explanation.timelines(),
        "end_us": max((timed.prediction.time_us for timed in tilings.values()), default=0),
        "charts": [
            _chart(name, points, best[name]) for name, points in explanation.sweeps().items()
        ],
    }


def html_page(explanations: Sequence[Explanation]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("page.html")
    return template.render(sections=list(map(_section, explanations)), pipes=PIPES)
