"""The search for the fastest tiling."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from tiletune.ground.errors import InputError
from tiletune.ground.findings import Refusal
from tiletune.jobs.parallel import map_parallel
from tiletune.jobs.search.builds import build_ahead
from tiletune.jobs.search.measure import split_command
from tiletune.jobs.search.result import SearchResult, Settings
from tiletune.jobs.search.storage import open_storage
from tiletune.jobs.search.study import Study
from tiletune.jobs.search.winner import search_case
from tiletune.spec.case import Case


def _fill(case: Case, settings: Settings) -> int:
    with suppress(Refusal):
        return Study(case, settings).fill().trials_run
    return 0


def search_all(cases: Sequence[Case], settings: Settings, jobs: int = 1) -> Iterator[SearchResult]:
    """Searches many cases, one to a process. Spare processes share a case's study."""
    if min(settings.trials, jobs) < 1 or settings.top < 0:
        raise InputError("trials and jobs must be at least 1, and top at least 0")
    if settings.measure is not None:
        split_command(settings.measure)
    if settings.storage is not None:
        open_storage(settings.storage)
    for case in cases:
        build_ahead(case, settings)
    sharers = jobs // max(len(cases), 1)
    # Two measurements at once would disturb each other.
    if (sharers < 2 and settings.measure is None) or jobs == 1:
        yield from map_parallel(lambda case: search_case(case, settings), cases, jobs)
        return
    with tempfile.TemporaryDirectory(prefix="tiletune-") as folder:
        shared = replace(settings, storage=settings.storage or str(Path(folder) / "journal.log"))
        filling, sharers = replace(shared, exhaustive=False), max(sharers, 1)
        runs = list(map_parallel(lambda case: _fill(case, filling), [*cases] * sharers, jobs))
        # The time has been spent, unless there is a proof still to do.
        finishing = shared if settings.exhaustive else replace(shared, filled=True)
        results = map_parallel(
            lambda case: search_case(case, finishing), cases, 1 if settings.measure else jobs
        )
        for number, result in enumerate(results):
            result.trials_run += sum(runs[number :: len(cases)])
            yield result


def search(
    case: Case,
    *,
    trials: int = 200,
    timeout: float | None = None,
    seed: int = 0,
    exhaustive: bool = False,
    nominal: bool = False,
    top: int = 0,
    retune: bool = False,
    jobs: int = 1,
    storage: str | PathLike[str] | None = None,
    measure: str | None = None,
) -> SearchResult:
    """The best tiling that verifies. The arguments are the options of `tiletune search`."""
    settings = Settings(
        trials=trials,
        timeout_s=timeout,
        seed=seed,
        exhaustive=exhaustive,
        nominal=nominal,
        top=top,
        retune=retune,
        storage=None if storage is None else str(storage),
        measure=measure,
    )
    (result,) = search_all([case], settings, jobs)
    return result
