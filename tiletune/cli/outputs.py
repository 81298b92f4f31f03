"""Guards the files that a command reads against the files that it writes."""

import os
from collections.abc import Iterable
from pathlib import Path

from tiletune.ground.errors import InputError, Problem
from tiletune.ground.files import check_writable


def check_output(output: Path, inputs: Iterable[Path | None]) -> None:
    check_writable(output)
    if any(each and os.path.realpath(each) == os.path.realpath(output) for each in inputs):
        raise InputError(Problem("this file is an input too; choose another name", str(output)))
