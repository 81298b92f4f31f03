"""`tiletune explain`."""

from pathlib import Path
from typing import Annotated

import typer

from tiletune.cli import common
from tiletune.text.files import write_whole


def explain(
    spec: common.Spec = common.DEFAULT_SPEC,
    trace: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a Chrome trace, for Perfetto.")
    ] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write one page.")] = None,
    trials: Annotated[
        int, typer.Option(min=0, help="Of the search for the tuned tiling; 0 skips it.")
    ] = 200,
    seed: common.Seed = 0,
    as_json: common.AsJson = False,
    chip: common.ChipOption = None,
    case: common.CaseOption = None,
    no_user_code: common.NoUserCode = False,
) -> None:
    """Where the time goes, with the stock tiling beside the tuned one."""
    from tiletune.jobs.explain import explain as explain_case
    from tiletune.report.breakdown import breakdown_lines
    from tiletune.report.page import html_page
    from tiletune.report.trace import chrome_trace

    for output in filter(None, (trace, html)):
        common.check_output(output, spec)
    cases = common.load_cases(spec, chip, case, no_user_code)
    outcomes = common.run_each("explaining", cases, lambda each: explain_case(each, trials, seed))
    explanations = [explanation for _, explanation in outcomes]
    if trace:
        write_whole(trace, chrome_trace(explanations))
    if html:
        write_whole(html, html_page(explanations))
    common.finish(
        [(each.case, each.result) for each in explanations], as_json, more=breakdown_lines
    )
