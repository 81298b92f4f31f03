"""`tiletune verify`."""

from functools import partial
from typing import Annotated

import typer

from tiletune.cli import common
from tiletune.ground.errors import InputError


def verify(
    spec: common.Spec = common.DEFAULT_SPEC,
    static: Annotated[bool, typer.Option("--static", help="Compute no values.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Never sample a large case.")] = False,
    seed: common.Seed = 0,
    stock: common.Stock = False,
    output: common.Output = None,
    as_json: common.AsJson = False,
    chip: common.ChipOption = None,
    case: common.CaseOption = None,
    no_user_code: common.NoUserCode = False,
) -> None:
    """Run each planned tiling on the emulator, and compare it with the reference."""
    from tiletune.jobs.verify import verify as verify_case

    if static and full:
        raise InputError("--static and --full contradict each other; give one")
    cases = common.load_cases(spec, chip, case, no_user_code, output)
    job = partial(verify_case, static=static, full=full, seed=seed, stock=stock)
    common.finish(common.run_each("verifying", cases, job), as_json, output, some_cases=bool(case))
