"""Finds the C++ compiler, and runs it."""

import os
import platform
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tiletune.ascendc.toolchain.diagnostics import build_refusal
from tiletune.ground.findings import Code, Refusal

MAX_BUILD_SECONDS = 300


class Compiler(NamedTuple):
    command: tuple[str, ...]
    version: str

    @property
    def is_clang(self) -> bool:
        return "clang" in self.version


@cache
def _compiler(named: str, search_path: str) -> Compiler:
    for command in [shlex.split(named)] if named else [["g++"], ["clang++"], ["c++"]]:
        if program := shutil.which(command[0], path=search_path):
            with suppress(OSError):
                asked = subprocess.run([program, *command[1:], "--version"], capture_output=True)
                return Compiler((program, *command[1:]), os.fsdecode(asked.stdout))
    raise Refusal(
        Code.BUILD_FAILED,
        f"CXX names {named}, which cannot be run" if named else "no C++ compiler was found",
        fix="install g++ 11 or newer, as with 'apt install g++' or 'dnf install gcc-c++'",
    )


_log: ContextVar[list[str] | None] = ContextVar("log", default=None)


@contextmanager
def logged() -> Iterator[list[str]]:
    """Collects each command of the compiler, and all that it prints."""
    log: list[str] = []
    token = _log.set(log)
    try:
        yield log
    finally:
        _log.reset(token)


def run_compiler(compiler: Compiler, *arguments: str | Path) -> None:
    try:
        ended = subprocess.run(
            [*compiler.command, *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=MAX_BUILD_SECONDS,
            env={**os.environ, "LC_ALL": "C"},
        )
    except subprocess.TimeoutExpired:
        raise Refusal(Code.BUILD_FAILED, f"the compiler takes over {MAX_BUILD_SECONDS} s") from None
    if (log := _log.get()) is not None:
        log += [f"$ {shlex.join(ended.args)}\n", os.fsdecode(ended.stdout + ended.stderr)]
    if ended.returncode:
        raise build_refusal(ended.stderr.decode(errors="replace"))


def find_clang() -> Compiler | None:
    """For a source that g++ rejects. There is none where CXX has chosen the compiler."""
    if os.environ.get("CXX", "").strip() or not shutil.which("clang++"):
        return None
    return _compiler("clang++", os.environ.get("PATH", os.defpath))


def find_compiler() -> Compiler:
    """The compiler that CXX names, or else the system's. Raises Refusal where there is none."""
    if platform.system() != "Linux":
        message = f"Ascend C kernels run on Linux only, not on {platform.system()}"
        raise Refusal(Code.BUILD_FAILED, message, fix="use WSL or a Linux container")
    return _compiler(os.environ.get("CXX", "").strip(), os.environ.get("PATH", os.defpath))
