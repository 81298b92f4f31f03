"""An explanation as a Chrome trace."""

import json
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from tiletune.jobs.explain import Explanation
from tiletune.program.steps import Pipe


def _events(explanations: Sequence[Explanation]) -> Iterator[dict[str, Any]]:
    # Perfetto takes a thread numbered 0, or as its process is, for the main one.
    numbers = count(1)
    for explanation in explanations:
        for label, spans in explanation.timelines().items():
            process, title = next(numbers), f"{explanation.case.name}: {label} (predicted)"
            yield {"ph": "M", "name": "process_name", "pid": process, "args": {"name": title}}
            pipes = [pipe.name for pipe in Pipe if any(each.pipe == pipe.name for each in spans)]
            tracks = {name: {"pid": process, "tid": next(numbers)} for name in ("launch", *pipes)}
            for name, track in tracks.items():
                yield {"ph": "M", "name": "thread_name", **track, "args": {"name": name}}
            launch = ("launch", "launch", 0.0, explanation.tilings[label].prediction.launch_us)
            for pipe, name, start_us, duration_us in (launch, *spans):
                # Perfetto drops slices that overlap, so both ends are rounded to its nanoseconds.
                start_ns, end_ns = round(1000 * start_us), round(1000 * (start_us + duration_us))
                timing = {"ts": start_ns / 1000, "dur": (end_ns - start_ns) / 1000}
                yield {"ph": "X", "name": name, "cat": pipe, **tracks[pipe], **timing}


def chrome_trace(explanations: Sequence[Explanation]) -> str:
    """A process for each tiling of each case, and a thread for each pipe of its slowest core."""
    return json.dumps({"traceEvents": list(_events(explanations)), "displayTimeUnit": "ns"}) + "\n"
