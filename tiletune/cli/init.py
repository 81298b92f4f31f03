"""`tiletune init`."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from tiletune.ground.errors import InputError, Problem
from tiletune.text.files import check_writable, write_whole

_TEMPLATE = Path(__file__).with_name("operator.py.txt")


def _check_new(path: Path) -> None:
    check_writable(path)
    if path.is_file():
        raise InputError(Problem("already exists; delete it, or name another file", str(path)))


def _starter_spec(op: str, folder: Path) -> str:
    from tiletune.ops.registry import find_operator
    from tiletune.spec.schema import starter_spec
    from tiletune.text.tree import Node

    operator = find_operator(Node(op), folder, user_code=True)
    text = starter_spec(operator)
    return text.replace(f"op: {operator.name}", f"op: {op}", 1) if ".py" in op else text


def _folder_spec(op: str, folder: Path) -> str:
    """A document for each operator in it. `folder` is the spec's."""
    from tiletune.ascendc.framework.folders import is_operator_folder, operators_in
    from tiletune.ground.findings import Refusal
    from tiletune.jobs.check.examples.starter import folder_spec

    if not is_operator_folder(Path(op)):
        raise InputError(Problem("is no operator's folder: it has no op_host", op))
    try:
        return "---\n".join(folder_spec(each, folder) for each in operators_in(Path(op)))
    except Refusal as refusal:
        found = refusal.finding
        raise InputError(Problem("; ".join([found.message, *found.where]), op)) from None


def _new_operator(name: str, spec: Path | None) -> None:
    """Both files go into the spec's folder."""
    name = name.removesuffix(".py")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,99}", name):
        raise InputError(f"--python: {name[:60]!r} is not a name; use letters, digits and _")
    spec = spec or Path(f"{name}.yaml")
    code = spec.with_name(f"{name}.py")
    if spec == code:
        raise InputError(Problem("-o names the spec, as in op.yaml", str(spec)))
    _check_new(code)
    _check_new(spec)
    class_name = "".join(word[:1].upper() + word[1:] for word in name.split("_")) + "Operator"
    write_whole(code, _TEMPLATE.read_text().replace("$CLASS", class_name).replace("$NAME", name))
    write_whole(spec, _starter_spec(code.name, code.parent))
    print(f"wrote {code} and {spec}; try: tiletune verify {spec}", file=sys.stderr)


def init(
    op: Annotated[
        str, typer.Argument(help="A built-in operator, an operator's folder, or a new name.")
    ],
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write it to a new file.")
    ] = None,
    python: Annotated[
        bool, typer.Option("--python", help="Write a new operator, OP.py, and its spec, OP.yaml.")
    ] = False,
) -> None:
    """Print a commented starter spec, or start an operator of your own."""
    if python:
        _new_operator(op, output)
        return
    from tiletune.ops.registry import BUILT_IN

    is_folder = op not in BUILT_IN and os.path.isdir(op)  # noqa: PTH112
    home = output.parent if output else Path()
    text = _folder_spec(op, home) if is_folder else _starter_spec(op, Path())
    if output is None:
        sys.stdout.write(text)
    else:
        _check_new(output)
        write_whole(output, text)
