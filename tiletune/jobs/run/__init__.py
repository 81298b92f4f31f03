"""Builds a whole program, and runs its `main` with tiletune as its device."""

import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TextIO

from tiletune.ascendc.host.acl import Acl
from tiletune.ascendc.host.device import Device
from tiletune.ascendc.host.process import Ended, started
from tiletune.ascendc.host.target import build_program
from tiletune.ascendc.toolchain.includes import find_sources
from tiletune.chips import DEFAULT_CHIP, built_in
from tiletune.ground.errors import InputError, Problem
from tiletune.ground.findings import Code, Finding, Refusal, errors, finding
from tiletune.jobs.result import Result
from tiletune.jobs.run.launch import Launcher
from tiletune.spec.loader import allowed_codes, chip_option
from tiletune.text.files import read_bytes
from tiletune.text.tree import Node

DEFAULT_TIME_LIMIT_S = 60.0
_MAX_TIME_LIMIT_S = 86400

# Findings are worded for a kernel with a spec.
_REWORDED = {
    "the kernel does not compile": "it does not compile",
    "the source or the spec": "the source",
    "under defines": "with -D",
    "its folder to include": "its folder with -I",
    "its time_limit": "the time limit",
}

AnyPath = str | PathLike[str]


@dataclass
class ProgramResult:
    """`cases` has a result for each launch, and `findings` those that belong to none.

    `exit_status` is that of `main`, or None if it did not get to its end.
    """

    name: str
    cases: list[Result] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    exit_status: int | None = None

    @property
    def ok(self) -> bool:
        return not errors(self.findings) and all(each.ok for each in self.cases)


def _paths(given: AnyPath | Iterable[AnyPath]) -> list[Path]:
    return [Path(each) for each in ([given] if isinstance(given, str | PathLike) else given)]


def _check_input(
    files: Sequence[Path], include: Sequence[Path], defines: Mapping[str, str], time_limit_s: float
) -> None:
    if not files:
        raise InputError("name at least one source file")
    for each in files:
        read_bytes(each)
        if each.suffix.lower() in (".yaml", ".yml", ".json"):
            raise InputError(Problem("is no C++ source; for a spec, use verify", str(each)))
        if each.suffix in (".h", ".hpp") and files[1:]:
            raise InputError(Problem("is a header; name only the files that include it", str(each)))
    for each in include:
        if not os.path.isdir(each):  # noqa: PTH112
            raise InputError(Problem("-I: there is no such folder", str(each)))
    for name, text in defines.items():
        if (
            not re.fullmatch(r"[A-Za-z_]\w*(\([\w, .]*\))?", name, re.ASCII)
            or not text.isprintable()
        ):
            raise InputError(f"-D: {name[:60]!r} is not NAME=VALUE on one line")
    if not 0 < time_limit_s <= _MAX_TIME_LIMIT_S:
        raise InputError(f"the time limit has to be above 0, and at most {_MAX_TIME_LIMIT_S} s")


def _as_reported(found: Finding, allowed: Sequence[Code]) -> Finding:
    message, fix = found.message, found.fix
    for old, new in _REWORDED.items():
        message, fix = message.replace(old, new), fix.replace(old, new)
    severity = "warning" if found.code in allowed else found.severity
    return replace(found, message=message, fix=fix, severity=severity)


def run(
    files: AnyPath | Iterable[AnyPath],
    *,
    include: AnyPath | Iterable[AnyPath] = (),
    defines: Mapping[str, object] = {},
    arguments: Sequence[str] = (),
    chip: AnyPath | None = None,
    seed: int = 0,
    jobs: int = 1,
    auto_sync: bool | None = None,
    allow: Iterable[str] = (),
    time_limit: float = DEFAULT_TIME_LIMIT_S,
    output: TextIO | None = None,
) -> ProgramResult:
    """Builds host and device code together, and runs `main` in the current folder.

    Each launch is checked, emulated and timed. What the program prints goes to `output`, or else
    to standard output. Bad input raises InputError.
    """
    sources, folders = _paths(files), _paths(include)
    macros = {name: str(value) for name, value in defines.items()}
    if any("\0" in each for each in arguments):
        raise InputError("a program's argument cannot hold a null character")
    _check_input(sources, folders, macros, time_limit)
    allowed = allowed_codes(Node([Node(each, key="--allow") for each in allow], key="--allow"))
    device_chip = chip_option(chip) or built_in(DEFAULT_CHIP)
    result, device = ProgramResult(sources[0].name), None
    try:
        whole_paths = list(dict.fromkeys(each.parent.resolve() / each.name for each in sources))
        whole_folders = [each.resolve() for each in folders]
        executable = build_program(whole_paths, whole_folders, macros, jobs)
        if auto_sync is None:
            auto_sync = not any(find_sources(x, whole_folders, macros).use_pto for x in whole_paths)
        launcher = Launcher(executable, device_chip, auto_sync, time_limit, result.cases)
        command = [sources[0].stem, *arguments]
        with started(executable, command, time_limit, output or sys.stdout, sys.stderr) as host:
            device = Device(host, launcher, seed)
            with suppress(Ended):
                Acl(host, device, device_chip).serve()
            result.exit_status = host.exit_status()
    except Refusal as refusal:
        result.findings.append(refusal.finding)
    result.findings[:0] = device.faults.findings if device else []
    if result.exit_status:
        result.findings.append(finding(Code.MAIN_FAILED, f"main returns {result.exit_status}"))
    elif result.exit_status == 0 and not result.cases:
        fix = "check the program's arguments, and the files that it reads"
        result.findings.append(finding(Code.WEAK_CHECK, "the program launches no kernel", fix=fix))
    for each in result.findings, *(case.findings for case in result.cases):
        each[:] = [_as_reported(found, allowed) for found in each]
    return result
