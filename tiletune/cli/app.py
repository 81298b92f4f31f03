"""The `tiletune` program, and its exit status."""

import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from tiletune import __version__
from tiletune.cli.common import BAD_INPUT, INTERRUPTED, complain
from tiletune.cli.streams import is_output_lost, prepare_streams
from tiletune.ground.errors import InputError

# Each command, and the module and function that are it.
COMMANDS = {
    "check": ("check", "check"),
    **{name: (name, name) for name in ("plan", "verify", "search", "rule")},
    **{name: (name, name) for name in ("explain", "gate", "export")},
    "import": ("import_", "import_"),
    **{name: (name, name) for name in ("run", "calibrate", "init")},
    **{name: ("catalog", name) for name in ("ops", "chips", "schema")},
}


def _print_version(asked: bool) -> None:
    if asked:
        print(f"tiletune {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def _app(first_argument: str) -> typer.Typer:
    """With only the command that is asked for, if one is: declaring all of them takes a while."""
    app = typer.Typer(
        help="Plan, verify, search and gate Ascend kernel tilings, with no NPU and no CANN.",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for name, (module, function) in COMMANDS.items():
        if first_argument == name or first_argument not in COMMANDS:
            home = import_module(f"tiletune.cli.{module}")
            app.command(name, cls=getattr(home, "Command", None))(getattr(home, function))
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    prepare_streams()
    try:
        try:
            _app("".join(arguments[:1]))(arguments, prog_name="tiletune")
        finally:
            sys.stdout.flush()
            if is_output_lost():
                sys.exit(BAD_INPUT)
    except InputError as error:
        for problem in error.problems:
            complain(str(problem))
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except MemoryError:
        complain("out of memory; use fewer or smaller cases, or --static")
        sys.exit(BAD_INPUT)
    except OSError as error:
        with suppress(OSError, ValueError):  # or Python complains again when it flushes at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        complain(str(error))
        sys.exit(BAD_INPUT)
