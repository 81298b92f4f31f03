"""`tiletune gate`."""

import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from tiletune.cli import common
from tiletune.ground.errors import InputError, Problems
from tiletune.text.files import display_name, write_whole


def _file(metavar: str, help: str) -> object:
    return typer.Option(metavar=metavar, help=help, readable=False)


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
    """The CI check: verify and time every entry of the tables again, as it stands."""
    from tiletune.jobs.tables import gate as job
    from tiletune.report import gate as report
    from tiletune.report.as_json import json_report
    from tiletune.spec.loader import load

    common.check_depth(static, full)
    if math.isnan(max_regression):
        raise InputError("--max-regression: expected a number")
    problems, read = Problems(), {}
    for path in dict.fromkeys([*tables, *(baseline or ()), *(covers or ())]):
        with problems.collect():
            read[path] = load(path, chip=chip, user_code=not no_user_code, keep_duplicates=True)
    problems.raise_any()
    for output in filter(None, (junit, markdown)):
        common.check_output(output, *read)
    chosen = common.select([each for some in read.values() for each in some], case, tables[0])
    options = job.GateOptions(
        static=static, full=full, seed=seed, strict=strict, max_regression_percent=max_regression
    )
    with common.progress("gating", sum(len(read[path]) for path in tables)) as show:
        verdicts = job.gate(
            {display_name(path): read[path] for path in tables},
            options,
            baseline=[each for path in baseline or () for each in read[path]],
            covers=[each for path in covers or () for each in read[path]],
            only=chosen if case else None,
            jobs=jobs,
            on_progress=show,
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
