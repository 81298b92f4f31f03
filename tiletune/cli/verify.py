"""`tiletune verify`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tiletune.cli import common


def verify(
    spec: common.Spec = common.DEFAULT_SPEC,
    static: common.Static = False,
    full: common.Full = False,
    seed: common.Seed = 0,
    stock: common.Stock = False,
    rule: common.RuleOption = None,
    dump: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write the tensors as .npy, and the compiler's log."),
    ] = None,
    jobs: common.Jobs = 1,
    output: common.Output = None,
    as_json: common.AsJson = False,
    chip: common.ChipOption = None,
    case: common.CaseOption = None,
    no_user_code: common.NoUserCode = False,
) -> None:
    """Run each planned tiling on the emulator, and compare it with the reference."""
    from tiletune.jobs.verify import verify as verify_case

    common.check_depth(static, full)
    cases = common.load_cases(spec, chip, case, no_user_code)
    table = common.open_table(output, some_cases=bool(case))
    verifying = partial(verify_case, static=static, full=full, seed=seed, dump=dump)
    job = common.ruled(common.load_rules(rule, chip, no_user_code, seed), verifying, stock)
    common.finish(common.run_each("verifying", cases, job, jobs), as_json, table)
