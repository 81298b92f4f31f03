"""Times a tiling with the user's own command."""

import json
import math
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from tiletune.ground.errors import InputError
from tiletune.operator.space import Tiling
from tiletune.spec.case import Case

_TAIL_BYTES = 4096


class MeasureFailed(Exception):
    """The user's measuring command gave no time."""


def split_command(command: str) -> list[str]:
    """Splits a command into words, as a shell would. No shell ever runs it."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"--measure: {error}") from None
    if not words or not shutil.which(words[0]):
        raise InputError(f"--measure: cannot find a program named {(words or [''])[0]!r}")
    return words


def _last_line(output: IO[bytes]) -> str:
    output.seek(max(output.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
    return output.read().decode(errors="replace").strip().rpartition("\n")[2].strip()


def _run(words: list[str], timeout_s: float) -> str:
    """Runs a command, and returns its last line of output.

    Output goes to files, since a child that outlives the command would hold a pipe open.
    """
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as complaints:
        try:
            process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=complaints,
                start_new_session=True,
            )
        except OSError as error:
            raise MeasureFailed(f"could not start: {error.strerror}") from None
        try:
            status = process.wait(timeout_s)
        except subprocess.TimeoutExpired:
            raise MeasureFailed(f"did not end within {timeout_s:g} s") from None
        finally:
            with suppress(OSError, AttributeError):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()
        if status:
            raise MeasureFailed(
                f"ended with status {status}: {_last_line(complaints)[:200]}".rstrip(": ")
            )
        return _last_line(output)


def measure_us(words: list[str], case: Case, tiling: Tiling, timeout_s: float) -> float:
    operator = case.operator
    with tempfile.TemporaryDirectory(prefix="tiletune-") as folder:
        described = {"name": case.name, **case.spelled_out(Path(folder)), "tiling": tiling}
        (Path(folder) / "case.json").write_text(json.dumps(described, indent=2) + "\n")
        if operator.struct:
            (Path(folder) / "tiling.bin").write_bytes(operator.packed(tiling))
        line = _run([word.replace("{dir}", folder) for word in words], timeout_s)
    with suppress(ValueError):
        if 0 < (time_us := float(line.removesuffix("us"))) < math.inf:
            return time_us
    raise MeasureFailed(f"printed {line[:60]!r}, not a time in microseconds")
