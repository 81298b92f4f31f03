"""Compiles a kernel against our headers. Builds are kept, and known by their content."""

import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import tempfile
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tiletune.ground.findings import Finding, Refusal
from tiletune.ops.custom.diagnostics import INCLUDE, build_refusal

RUNTIME = Path(__file__).with_name("runtime")
MAX_BUILD_SECONDS = 300

_LANGUAGE = ("-std=c++17", "-pipe", "-w", "-fno-pie", "-fdiagnostics-color=never")
# Unoptimised, so that the kernel does just what its source says. The sanitizers only supply hooks.
_KERNEL = ("-O0", "-g1", "-gdwarf-4", "-fsanitize=thread,integer-divide-by-zero", "-fno-builtin")
_LENIENT = ("-fwrapv", "-fno-strict-aliasing", "-fno-exceptions", "-fno-threadsafe-statics")
_GCC = ("-fpermissive", "-Wno-narrowing", "--param=tsan-instrument-func-entry-exit=0")
_CLANG = ("-Wno-c++11-narrowing", "-fdelayed-template-parsing")
_LAUNCH = re.compile(rb"\b[\w:]+\s*(<[^;{}<>]*>\s*)?<<<[^;{}]*?>>>\s*\([^;]*\)")


class Recipe(NamedTuple):
    """`prelude` is C++ that goes between our header and the source. `files` are all of its own."""

    source: Path
    entry: str
    include: Sequence[Path]
    defines: Mapping[str, str]
    prelude: str
    files: Sequence[Path]
    stand_ins: Mapping[str, str]


class Compiler(NamedTuple):
    command: tuple[str, ...]
    version: str


@cache
def _compiler(named: str, search_path: str) -> Compiler:
    for command in [shlex.split(named)] if named else [["g++"], ["clang++"], ["c++"]]:
        if program := shutil.which(command[0], path=search_path):
            with suppress(OSError):
                asked = subprocess.run([program, *command[1:], "--version"], capture_output=True)
                return Compiler((program, *command[1:]), asked.stdout.decode(errors="replace"))
    raise Refusal(
        "build-failed",
        f"CXX names {named}, which cannot be run" if named else "no C++ compiler was found",
        fix="install g++ 11 or newer, as with 'apt install g++' or 'dnf install gcc-c++'",
    )


def _run(compiler: Compiler, *arguments: str | Path) -> None:
    try:
        ended = subprocess.run(
            [*compiler.command, *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=MAX_BUILD_SECONDS,
            env={**os.environ, "LC_ALL": "C"},
        )
    except subprocess.TimeoutExpired:
        raise Refusal("build-failed", f"the compiler takes over {MAX_BUILD_SECONDS} s") from None
    if ended.returncode:
        raise build_refusal(ended.stderr.decode(errors="replace"))


@cache
def _temporary_cache() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="tiletune-")


def cache_folder() -> Path:
    """The user's cache, or where that cannot be written, one that lasts as long as this run."""
    with suppress(OSError, RuntimeError):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tiletune"
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder.resolve()
    return Path(_temporary_cache().name)


def _digest(files: Iterable[Path], *facts: object) -> str:
    digest = hashlib.sha256(repr(facts).encode(errors="replace"))
    for path in files:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:24]


@cache
def _own_files() -> list[Path]:
    return sorted(each for top in (INCLUDE, RUNTIME) for each in top.rglob("*") if each.is_file())


@contextmanager
def _workshop(folder: Path) -> Iterator[Path]:
    """Files are made here and then moved, so that no other run sees half of one."""
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix="draft-") as draft:
            yield Path(draft)
    except OSError as error:
        message = f"cannot build in {folder}: {error.strerror}"
        raise Refusal("build-failed", message, fix="set XDG_CACHE_HOME to another folder") from None


def _runtime(compiler: Compiler, folder: Path) -> Path:
    path = folder / f"runtime-{_digest(_own_files(), compiler)}.o"
    if not path.exists():
        with _workshop(folder) as draft:
            options = (*_LANGUAGE, "-O2", "-fno-exceptions", "-I", INCLUDE)
            _run(compiler, *options, "-c", RUNTIME / "main.cpp", "-o", draft / "runtime.o")
            (draft / "runtime.o").replace(path)
    return path


def _dependencies(rule: str) -> list[Path]:
    """The user's files in a make rule."""
    words = re.findall(r"(?:\\[ #]|\S)+", rule.replace("\\\n", " ").partition(": ")[2])
    paths = [Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")) for word in words]
    return [each for each in paths[1:] if INCLUDE not in each.parents]


def _source_for_host(source: Path, draft: Path) -> Path:
    """The source itself; but `kernel<<<...>>>(...)` is not C++, and is blanked in a copy."""
    text = source.read_bytes()
    blanked = _LAUNCH.sub(lambda launch: re.sub(rb"[^\n]", b" ", launch[0]), text)
    if blanked == text:
        return source
    quoted = re.sub(rb'["\\]', rb"\\\g<0>", os.fsencode(source))
    (draft / "source.cpp").write_bytes(
        b'#line 1 "%s"\n%s' % (quoted, blanked.removeprefix(BOM_UTF8))
    )
    return draft / "source.cpp"


def _compile(recipe: Recipe, compiler: Compiler, draft: Path) -> list[Path]:
    """Leaves `kernel.o` in `draft`, and returns the files that went into it."""
    stand_ins = draft / "stand/in/headers"  # deep enough for names that start with ../../
    stand_ins.mkdir(parents=True)
    for name, text in recipe.stand_ins.items():
        (stand_ins / name).parent.mkdir(parents=True, exist_ok=True)
        (stand_ins / name).write_bytes(os.fsencode(text))
    (draft / "prelude.h").write_bytes(
        os.fsencode(f'#include "kernel_operator.h"\n{recipe.prelude}')
    )
    (draft / "entry.cpp").write_text(
        '#include "tiletune/launch.h"\n#line 1 "<entry>"\n'
        f"void tiletune::run_kernel() {{ tiletune::launch_entry(&::{recipe.entry}); }}\n"
    )
    _run(
        compiler,
        *(*_LANGUAGE, *_KERNEL, *_LENIENT, *(_CLANG if "clang" in compiler.version else _GCC)),
        *(f"-I{each}" for each in (INCLUDE, recipe.source.parent, *recipe.include, stand_ins)),
        *(f"-D{name}={value}" for name, value in recipe.defines.items()),
        *("-include", draft / "prelude.h", "-include", _source_for_host(recipe.source, draft)),
        *("-MMD", "-MT", "kernel", "-MF", draft / "kernel.d"),
        *("-c", draft / "entry.cpp", "-o", draft / "kernel.o"),
    )
    files = _dependencies((draft / "kernel.d").read_text(errors="surrogateescape"))
    return [recipe.source, *(each for each in files if draft not in each.parents)]


_failures: dict[str, Finding] = {}  # so that a sweep of cases tries once


def _link(recipe: Recipe, compiler: Compiler, folder: Path, name: str) -> Path:
    with _workshop(folder) as draft:
        sources = _compile(recipe, compiler, draft)
        objects = draft / "kernel.o", _runtime(compiler, folder)
        _run(compiler, "-no-pie", *objects, "-o", draft / "kernel")
        executable = (draft / "kernel").replace(folder / _digest(sources, name))
        (draft / "sources").write_bytes(b"\0".join(map(os.fsencode, sources)))
        (draft / "sources").replace(folder / f"{name}.sources")
    return executable


def build(recipe: Recipe) -> Path:
    """The executable. Raises Refusal where the kernel does not compile."""
    if platform.system() != "Linux":
        message = f"Ascend C kernels run on Linux only, not on {platform.system()}"
        raise Refusal("build-failed", message, fix="use WSL or a Linux container")
    compiler = _compiler(os.environ.get("CXX", "").strip(), os.environ.get("PATH", os.defpath))
    folder = cache_folder()
    name = _digest([*_own_files(), *recipe.files], recipe, compiler, _KERNEL, _LENIENT)
    with suppress(OSError):  # the compiler may have read more files than the recipe knows of
        listed = (folder / f"{name}.sources").read_bytes().split(b"\0")
        executable = folder / _digest([Path(os.fsdecode(each)) for each in listed], name)
        if executable.exists():
            return executable
    if name not in _failures:
        try:
            return _link(recipe, compiler, folder, name)
        except Refusal as refusal:
            _failures[name] = refusal.finding
    failure = _failures[name]
    raise Refusal(failure.code, failure.message, *failure.where, fix=failure.fix)
