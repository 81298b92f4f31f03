"""`tiletune plan`."""

from tiletune.cli import common


def plan(
    spec: common.Spec = common.DEFAULT_SPEC,
    stock: common.Stock = False,
    rule: common.RuleOption = None,
    output: common.Output = None,
    as_json: common.AsJson = False,
    chip: common.ChipOption = None,
    case: common.CaseOption = None,
    no_user_code: common.NoUserCode = False,
) -> None:
    """A legal tiling for each case, with its UB map, static checks and predicted time."""
    from tiletune.jobs.plan import plan as plan_case

    cases = common.load_cases(spec, chip, case, no_user_code)
    table = common.open_table(output, some_cases=bool(case))
    job = common.ruled(common.load_rules(rule, chip, no_user_code), plan_case, stock)
    common.finish(common.run_each("planning", cases, job), as_json, table)
