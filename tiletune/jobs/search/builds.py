"""Compiles a kernel for each value of its compile-time knobs, before a search needs them."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from tiletune.ground.findings import Refusal
from tiletune.jobs.evaluate import complete
from tiletune.jobs.explore import all_paths
from tiletune.jobs.search.result import Settings
from tiletune.operator.space import Illegal
from tiletune.spec.case import Case

_MOST_VALUES = 32  # of one knob; a search would not come to each of more
_MOST_PATHS = 4096


def build_ahead(case: Case, settings: Settings) -> None:
    """Does nothing where there are more builds than the search is likely to use."""
    operator, given = case.operator, {} if settings.retune else case.tiling
    if operator.checked_code != "source" or not operator.knows_fields or settings.stopped():
        return
    built_with = [*operator.built_with, *{"tilingKey"} & operator.knobs.keys()]

    def order(name: str, values: Sequence[Any]) -> Sequence[Any]:
        return values if len(values) <= _MOST_VALUES else [values[0], values[-1]]

    tilings = {}
    for knobs in islice(all_paths(operator, given, order), _MOST_PATHS if built_with else 0):
        if not isinstance(knobs, Illegal):
            with suppress(Refusal):
                tiling = complete(operator, knobs, given)
                tilings[tuple(tiling[name] for name in built_with)] = tiling
    if len(tilings) <= settings.trials // 2:
        operator.build(list(tilings.values()))
