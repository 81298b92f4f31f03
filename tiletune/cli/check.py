"""`tiletune check`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tiletune.cli import common
from tiletune.ground.errors import printable, some_of
from tiletune.text.files import write_whole

if TYPE_CHECKING:
    from tiletune.jobs.check.outcome import OperatorCheck


def check(
    targets: Annotated[
        list[Path],
        typer.Argument(help="An operator's folder, a folder of many, or a spec.", readable=False),
    ],
    shapes: Annotated[
        int, typer.Option(min=1, max=100_000, help="Kernel runs for each operator.")
    ] = 200,
    define: common.Defines = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="SPEC", help="Write the failing cases."),
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    github: Annotated[bool, typer.Option("--github", help="Print GitHub annotations.")] = False,
    changed: Annotated[
        bool, typer.Option("--changed", help="The targets are files: check their operators.")
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if one is skipped.")] = False,
    seed: common.Seed = 0,
    jobs: common.Jobs = 1,
    as_json: common.AsJson = False,
    chip: common.ChipOption = None,
    no_user_code: common.NoUserCode = False,
) -> None:
    """Hunt for a shape on which an operator fails, with its own tiling rule."""
    from tiletune.jobs.check import check as hunt
    from tiletune.jobs.tables.table import dump_for
    from tiletune.report import check as report

    for path in filter(None, (output, junit)):
        common.check_output(path, *targets)
    with common.progress("checking", 1) as show:

        def on_progress(share: float, finished: OperatorCheck | None) -> None:
            show(share)
            if finished:
                print(
                    printable(f"[{share:4.0%}] {finished.name} {finished.status}"), file=sys.stderr
                )

        made = hunt(
            *targets,
            shapes=shapes,
            seed=seed,
            jobs=jobs,
            chip=chip,
            defines=common.macros(define),
            user_code=not no_user_code,
            changed=changed,
            folder=output.parent if output else ".",
            on_progress=on_progress,
        )
    try:
        if output:
            write_whole(output, dump_for(output, {"cases": [each.case for each in made.cases]}))
        if junit:
            write_whole(junit, report.junit(made))
    finally:
        if as_json:
            sys.stdout.write(report.as_json(made))
        else:
            report.print_check(made)
    if github:
        (sys.stderr if as_json else sys.stdout).writelines(report.annotations(made))
    if made.cases:
        raise typer.Exit(common.FAILED)
    if strict and (skipped := [x.name for x in made.operators if x.status == "skipped"]):
        common.complain(f"--strict, and not checked: {some_of(skipped)}")
        raise typer.Exit(common.FAILED)
    if not (made.ok or changed):
        common.complain("every operator was skipped, so nothing was checked")
        raise typer.Exit(common.BAD_INPUT)
