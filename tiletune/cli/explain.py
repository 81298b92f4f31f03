"""`tiletune explain`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tiletune.cli import common
from tiletune.ground.errors import InputError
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
    rule: common.RuleOption = None,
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
        common.check_output(output, spec, *filter(None, [rule]))
    cases, rules = common.load_any(spec, chip, no_user_code, seed)
    if rules and rule:
        raise InputError(f"{spec} is a rule itself; leave out --rule, or give a spec before it")
    rules = rules or common.load_rules(rule, chip, no_user_code, seed)
    job, curves = partial(explain_case, trials=trials, seed=seed), []
    if rules:
        from tiletune.jobs.rule import chosen
        from tiletune.jobs.rule import explain as of_rules

        if not cases and not rule:
            rules = chosen(rules, case or (), spec)
            cases, case = [x for each in rules for x in of_rules.telling_cases(each)], None
        job = partial(of_rules.explain, rules)
    cases = common.selected(cases, case, spec)
    explanations = [each for _, each in common.run_each("explaining", cases, job)]
    if rules and html:
        curves = [x for each in of_rules.used(rules, cases) for x in of_rules.curves(each)]
    if trace:
        write_whole(trace, chrome_trace(explanations))
    if html:
        write_whole(html, html_page(explanations, curves))
    common.finish(
        [(each.case, each.result) for each in explanations], as_json, more=breakdown_lines
    )
