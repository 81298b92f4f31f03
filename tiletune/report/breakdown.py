"""An explanation as rows of text."""

from collections.abc import Iterator
from typing import Any

from rich.text import Text

from tiletune.jobs.explain import Explained
from tiletune.jobs.result import Result
from tiletune.report.terminal import inert, microseconds, spelled
from tiletune.spec.case import Case

PIPES = {"S": "scalar", "V": "vector", "MTE2": "loads", "MTE3": "stores", "M": "cube"}
_LIMITS = {
    "launch": "launch cost",
    "HBM": "HBM bandwidth",
    "L2": "L2 bandwidth",
    "line": "stores to one 512 B line",
    "waiting": "waits between pipes",
    **{pipe: f"{pipe} ({work})" for pipe, work in PIPES.items()},
}


def breakdown_rows(case: Case, result: Explained) -> list[list[str]]:
    """A header, and then a row for each figure, with a column for each tiling."""
    columns = list(result.breakdown.values())
    if not columns:
        return []

    def row(title: str, cells: Iterator[Any]) -> list[str]:
        return [title, *map(str, cells)]

    def times(title: str, key: str) -> list[str]:
        return row(title, (microseconds(each[key]) for each in columns))

    knobs = [
        k
        for k in case.operator.knobs
        if any(c["tiling"][k] != columns[0]["tiling"][k] for c in columns)
    ]
    return [
        row("", iter(result.breakdown)),
        *(row(knob, (spelled(each["tiling"][knob]) for each in columns)) for knob in knobs),
        times("predicted time", "time_us"),
        row("limited by", (_LIMITS[each["limit"]] for each in columns)),
        times("launch", "launch_us"),
        times("HBM traffic", "hbm_us"),
        times("L2 traffic", "l2_us"),
        times("stores to the busiest line", "line_us"),
        times("slowest core, alone", "core_us"),
        *(
            row(
                f"  {pipe} busy ({PIPES[pipe]})",
                (microseconds(each["busy_us"][pipe]) for each in columns),
            )
            for pipe in columns[0]["busy_us"]
        ),
        row("imbalance (slowest / mean core)", (f"{each['imbalance']:.2f}x" for each in columns)),
        row("time / bound", (f"{each['over_bound'] or 0:.2f}x" for each in columns)),
    ]


def breakdown_lines(case: Case, result: Result) -> Iterator[Text]:
    assert isinstance(result, Explained)
    rows = breakdown_rows(case, result)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, (title, *cells) in enumerate(rows):
        figures = "".join(
            cell.rjust(width + 3) for cell, width in zip(cells, widths[1:], strict=True)
        )
        yield inert(f"  {title.ljust(widths[0])}{figures}", "" if number else "bold")
