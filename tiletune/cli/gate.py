"""`tiletune gate`."""

import math
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from tiletune.cli import common
from tiletune.ground.errors import InputError, Problems
from tiletune.text.files import display_name, write_whole


def _file(metavar: str, help: str) -> object:
    return typer.Option(metavar=metavar, help=help, readable=False)


class _Paths(NamedTuple):
    judged: list[Path]
    baseline: list[Path]
    covers: list[Path]


def _read(
    paths: Iterable[Path], load: Callable[[Path], common.Loaded]
) -> dict[Path, common.Loaded]:
    problems, read = Problems(), {}
    for path in dict.fromkeys(paths):
        with problems.collect():
            read[path] = load(path)
    problems.raise_any()
    return read


def _gate_tables(
    paths: _Paths, read: dict[Path, common.Loaded], options: Any, names: list[str] | None, jobs: int
) -> list[Any]:
    from tiletune.jobs.tables import gate as job

    for path in filter(lambda each: read[each].rules, [*paths.baseline, *paths.covers]):
        raise InputError(f"{display_name(path)} is a rule, and only a rule is gated against one")
    chosen = common.select(
        [x for each in read.values() for x in each.cases], names, paths.judged[0]
    )
    with common.progress("gating", sum(len(read[path].cases) for path in paths.judged)) as show:
        return job.gate(
            {display_name(path): read[path].cases for path in paths.judged},
            options,
            baseline=[each for path in paths.baseline for each in read[path].cases],
            covers=[each for path in paths.covers for each in read[path].cases],
            only=chosen if names else None,
            jobs=jobs,
            on_progress=show,
        )


def gate(
    tables: Annotated[list[Path], typer.Argument(help="- is standard input.", readable=False)],
    baseline: Annotated[
        list[Path] | None, _file("TABLE", "No case of this may be missing or slower.")
    ] = None,
    covers: Annotated[list[Path] | None, _file("SPEC", "No case of this may be missing.")] = None,
    max_regression: Annotated[
        float, typer.Option(min=0, metavar="PERCENT", help="How much slower a case may be.")
    ] = 2,
    static: common.Static = False,
    full: common.Full = False,
    strict: Annotated[bool, typer.Option("--strict", help="A stale entry fails.")] = False,
    seed: common.Seed = 0,
    jobs: common.Jobs = 1,
    junit: Annotated[Path | None, _file("FILE", "Write JUnit XML.")] = None,
    markdown: Annotated[Path | None, _file("FILE", "Write a Markdown summary.")] = None,
    github: Annotated[bool, typer.Option("--github", help="Print GitHub annotations.")] = False,
    as_json: common.AsJson = False,
    chip: common.ChipOption = None,
    case: common.CaseOption = None,
    no_user_code: common.NoUserCode = False,
) -> None:
    """The CI check: verify and time every entry of the tables or rules again, as it stands."""
    from tiletune.jobs.tables import gate as job
    from tiletune.report import gate as report
    from tiletune.report.as_json import json_report

    common.check_depth(static, full)
    if math.isnan(max_regression):
        raise InputError("--max-regression: expected a number")
    paths = _Paths(tables, baseline or [], covers or [])
    load = partial(
        common.load_any, chip=chip, no_user_code=no_user_code, seed=seed, keep_duplicates=True
    )
    read = _read([*paths.judged, *paths.baseline], load)
    for output in filter(None, (junit, markdown)):
        common.check_output(output, *read, *paths.covers)
    options = job.GateOptions(
        static=static, full=full, seed=seed, strict=strict, max_regression_percent=max_regression
    )
    rules = [each for path in tables for each in read[path].rules]
    verdicts = []
    if others := [path for path in tables if not read[path].rules]:
        if rules and (case or baseline or covers):
            raise InputError("gate rules and tables apart, to use --case, --baseline or --covers")
        read |= _read([path for path in paths.covers if path not in read], load)
        verdicts += _gate_tables(paths._replace(judged=others), read, options, case, jobs)
    if rules:
        from tiletune.jobs.rule import blank_rules, chosen
        from tiletune.jobs.rule.checking import Depth
        from tiletune.jobs.rule.gate import gate_rules
        from tiletune.spec.loader import chip_option

        def named(some: Iterable[Any]) -> list[Any]:
            """Of rules or cases."""
            names = ((each, {each.name, each.family}) for each in some)
            return [each for each, own in names if not case or own & {*case}]

        parts = chip_option(chip), not no_user_code, seed
        with common.stages() as show:
            verdicts += gate_rules(
                chosen(rules, case or (), tables[0]),
                options,
                Depth(static=static, full=full, seed=seed, jobs=jobs, on_progress=show),
                baseline=named(x for path in paths.baseline for some in read[path] for x in some),
                covers=named(
                    x for path in paths.covers for x in blank_rules(path, path.parent, *parts)
                ),
            )
    if junit:
        write_whole(junit, report.junit(verdicts))
    if markdown:
        write_whole(markdown, report.markdown(verdicts))
    if as_json:
        sys.stdout.write(json_report(verdicts))
    else:
        report.print_verdicts(verdicts)
    if github:
        (sys.stderr if as_json else sys.stdout).writelines(report.annotations(verdicts))
    raise typer.Exit(0 if all(each.ok for each in verdicts) else common.FAILED)
