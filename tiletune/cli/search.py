"""`tiletune search`."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from tiletune.cli import common


@contextmanager
def _gentle_interrupt() -> Iterator[Callable[[], bool]]:
    """The first Ctrl-C asks every worker to stop after its trial. A second one ends all at once."""
    asked = multiprocessing.RawValue("b", 0)

    def on_interrupt(*_: object) -> None:
        if asked.value:
            for worker in multiprocessing.active_children():
                worker.kill()
            raise KeyboardInterrupt
        asked.value = 1

    previous = signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield lambda: bool(asked.value)
    finally:
        signal.signal(signal.SIGINT, previous)


def search(
    spec: common.Spec = common.DEFAULT_SPEC,
    trials: Annotated[
        int, typer.Option(min=1, help="Tilings for each case's study to hold.")
    ] = 200,
    timeout: Annotated[
        float | None, typer.Option(min=0, metavar="SECONDS", help="For each case.")
    ] = None,
    seed: common.Seed = 0,
    exhaustive: Annotated[bool, typer.Option("--exhaustive", help="Prove the optimum.")] = False,
    nominal: common.Nominal = False,
    top: Annotated[int, typer.Option(min=0, metavar="K", help="Also give K runners-up.")] = 0,
    retune: Annotated[
        bool, typer.Option("--retune", help="Start from the given fields; do not hold them.")
    ] = False,
    jobs: common.Jobs = 1,
    storage: Annotated[
        str | None, typer.Option(metavar="URL_OR_FILE", help="Keep trials, to resume or share.")
    ] = None,
    measure: Annotated[
        str | None,
        typer.Option(metavar="CMD", help="Time the best candidates; {dir} holds each one's files."),
    ] = None,
    measure_top: Annotated[int, typer.Option(min=1, help="How many to measure.")] = 5,
    measure_timeout: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="For each measurement.")
    ] = 60,
    output: common.Output = None,
    as_json: common.AsJson = False,
    chip: common.ChipOption = None,
    case: common.CaseOption = None,
    no_user_code: common.NoUserCode = False,
) -> None:
    """The fastest tiling for each case, verified."""
    cases = common.load_cases(spec, chip, case, no_user_code)
    table = common.open_table(output, some_cases=bool(case))
    with _gentle_interrupt() as stopped, common.progress("searching", len(cases)) as show:
        from tiletune.jobs.search import search_all
        from tiletune.jobs.search.result import Settings
        from tiletune.jobs.tables.incremental import current_results

        # A table cannot say whether an entry is proved or the fastest, nor what came second.
        reuses = output and not (retune or exhaustive or nominal or top)
        current = current_results(output, cases, seed) if output and reuses else {}
        results = {each: kept for each, kept in current.items() if kept.measured_us or not measure}
        left = [each for each in cases if each not in results]
        settings = Settings(
            trials=trials,
            timeout_s=timeout,
            seed=seed,
            exhaustive=exhaustive,
            nominal=nominal,
            top=top,
            retune=retune,
            storage=storage,
            measure=measure,
            measure_top=measure_top,
            measure_timeout_s=measure_timeout,
            stopped=stopped,
            on_progress=lambda share: show(len(results) + share) if jobs == 1 else None,
        )
        for result, each in zip(search_all(left, settings, jobs), left, strict=True):
            results[each] = result
            show(len(results))
    outcomes = [(each, results[each]) for each in cases]
    common.finish(outcomes, as_json, table, interrupted=stopped())
