"""`tiletune run`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer.core import TyperCommand

from tiletune.cli import common
from tiletune.ground.errors import InputError


class Command(TyperCommand):
    """Keeps what follows `--` apart from the files."""

    def parse_args(self, ctx, args):  # type: ignore[no-untyped-def]
        end = args.index("--") if "--" in args else len(args)
        ctx.obj = args[end + 1 :]
        return super().parse_args(ctx, args[:end])


def _repeatable(name: str, metavar: str, help: str) -> object:
    return typer.Option(name, metavar=metavar, help=f"{help} May be repeated.")


def run(
    context: typer.Context,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE... [-- ARGUMENTS]", help="The program's sources.", readable=False
        ),
    ],
    include: Annotated[list[Path] | None, _repeatable("-I", "FOLDER", "Headers are here.")] = None,
    define: common.Defines = None,
    allow: Annotated[
        list[str] | None, _repeatable("--allow", "CODE", "Make this error a warning.")
    ] = None,
    auto_sync: Annotated[
        bool | None,
        typer.Option(help="Whether the vendor's compiler adds its own sync: yes, but not for PTO."),
    ] = None,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="CPU time for the host, and for each kernel.")
    ] = 60,
    as_json: common.AsJson = False,
    chip: common.ChipOption = None,
    seed: common.Seed = 0,
    jobs: common.Jobs = 1,
    no_user_code: common.NoUserCode = False,
) -> None:
    """Build a program with its own main, run it, and check and time each launch."""
    from tiletune.jobs.run import run as run_program
    from tiletune.report.program import print_program, program_json

    if no_user_code:
        raise InputError("run would run the code that it is given, and --no-user-code is on")
    result = run_program(
        files,
        include=include or (),
        defines=common.macros(define),
        arguments=context.obj,
        chip=chip,
        seed=seed,
        jobs=jobs,
        auto_sync=auto_sync,
        allow=allow or (),
        time_limit=time_limit,
        output=sys.stderr if as_json else sys.stdout,
    )
    if as_json:
        sys.stdout.write(program_json(result))
    else:
        print_program(result)
    raise typer.Exit(0 if result.ok else common.FAILED)
