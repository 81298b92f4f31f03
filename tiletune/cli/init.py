"""`tiletune init`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tiletune.ground.errors import InputError, Problem
from tiletune.ground.files import write_whole


def init(
    op: Annotated[str, typer.Argument(help="An operator that 'tiletune ops' lists.")],
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write it to a new file.")
    ] = None,
) -> None:
    """Print a commented starter spec."""
    from tiletune.ground.tree import Node
    from tiletune.ops.registry import find_operator
    from tiletune.spec.schema import starter_spec

    text = starter_spec(find_operator(Node(op), Path(), user_code=True))
    if output is None:
        sys.stdout.write(text)
    elif output.is_file():
        raise InputError(Problem("already exists; delete it, or name another file", str(output)))
    else:
        write_whole(output, text)
