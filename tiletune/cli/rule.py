"""`tiletune rule`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tiletune.cli import common


def rule(
    spec: common.Spec = common.DEFAULT_SPEC,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="RULE", help="Write the rule.", readable=False),
    ] = None,
    trials: Annotated[int, typer.Option(min=1, help="Of each search.")] = 200,
    nominal: common.Nominal = False,
    seed: common.Seed = 0,
    jobs: common.Jobs = 1,
    as_json: common.AsJson = False,
    chip: common.ChipOption = None,
    case: common.CaseOption = None,
    no_user_code: common.NoUserCode = False,
) -> None:
    """A function from shape to tiling, over each case's ranges, checked at every shape."""
    from tiletune.jobs.rule import rule as make_rules
    from tiletune.report.as_json import json_report
    from tiletune.report.rule import print_rules

    if output:
        common.check_output(output, spec)
    with common.stages(logs=True) as show:
        verdicts = make_rules(
            spec,
            output,
            trials=trials,
            nominal=nominal,
            seed=seed,
            jobs=jobs,
            chip=chip,
            cases=case or (),
            user_code=not no_user_code,
            on_progress=show,
        )
    if as_json:
        sys.stdout.write(json_report(verdicts))
    else:
        print_rules(verdicts)
    raise typer.Exit(0 if all(each.ok for each in verdicts) else common.FAILED)
