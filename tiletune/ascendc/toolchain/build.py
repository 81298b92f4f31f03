"""Builds an executable from a user's sources, and keeps it."""

import os
import stat
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import chain, repeat
from pathlib import Path

from tiletune.ascendc.toolchain.cache import (
    build_digest,
    cache_folder,
    draft_folder,
    keep,
    read_kept,
)
from tiletune.ascendc.toolchain.compiler import Compiler, find_compiler, logged, run_compiler
from tiletune.ascendc.toolchain.includes import INCLUDE
from tiletune.ascendc.toolchain.options import LANGUAGE, options_for
from tiletune.ascendc.toolchain.recipe import Recipe, Target, own_digest, write_headers
from tiletune.ascendc.toolchain.source_lines import forget_lines
from tiletune.ascendc.toolchain.unit import compile_unit
from tiletune.ground.findings import Finding, Refusal

_SEARCH_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH")

_failures: dict[str, Finding] = {}  # so that a sweep of cases tries once


def runtime_object(target: Target, compiler: Compiler, folder: Path) -> Path:
    name = build_digest([], own_digest(target), compiler)
    path = folder / f"runtime-{name}.o"
    if read_kept(path) is None:
        with draft_folder(folder) as draft:
            generated = write_headers(draft, target.generated)
            folders = (f"-I{each}" for each in (INCLUDE, *target.include, generated))
            options = (*LANGUAGE, *target.runtime_options, "-fno-exceptions", *folders)
            run_compiler(compiler, *options, "-c", target.runtime, "-o", draft / "runtime.o")
            keep(path, (draft / "runtime.o").read_bytes())
    return path


def _link(recipes: Sequence[Recipe], compiler: Compiler, name: str, jobs: int) -> Path:
    target, folder = recipes[0].target, cache_folder()
    with ExitStack() as stack:
        draft, *_ = drafts = [stack.enter_context(draft_folder(folder)) for _ in recipes]
        each_of = stack.enter_context(ThreadPoolExecutor(jobs)).map if jobs > 1 else map
        sources = list(chain(*each_of(compile_unit, recipes, repeat(compiler), drafts)))
        made = draft / ("kernel" if target.links else "kernel.o")
        if target.links:
            objects = *(x / "kernel.o" for x in drafts), runtime_object(target, compiler, folder)
            run_compiler(compiler, "-no-pie", *target.link_options, *objects, "-o", made)
        executable = folder / build_digest(sources, name)
        keep(executable, made.read_bytes())
        keep(folder / f"{name}.sources", b"\0".join(map(os.fsencode, sources)))
    return executable


def _built_before(folder: Path, name: str) -> Path | None:
    """The compiler's own list of what it read counts too, as it also searches CPATH."""
    with suppress(OSError):
        if listed := read_kept(folder / f"{name}.sources"):
            sources = [Path(os.fsdecode(each)) for each in listed.split(b"\0")]
            executable = folder / build_digest(sources, name)
            if read_kept(executable) and executable.stat().st_mode & stat.S_IXUSR:
                return executable
    return None


def build(*recipes: Recipe, jobs: int = 1) -> Path:
    """The executable of one source, or of several. Raises Refusal where one does not compile."""
    compiler, folder = find_compiler(), cache_folder()
    files = chain.from_iterable(each.files for each in recipes)
    options = options_for(recipes[0].target, compiler)
    facts = [
        (own_digest(x.target), x._replace(target=x.target._replace(generated={}))) for x in recipes
    ]
    name = build_digest(files, facts, compiler, options, list(map(os.getenv, _SEARCH_PATHS)))
    forget_lines()
    if executable := _built_before(folder, name):
        return executable
    if name not in _failures:
        try:
            return _link(recipes, compiler, name, jobs)
        except Refusal as refusal:
            _failures[name] = refusal.finding
    failure = _failures[name]
    raise Refusal(failure.code, failure.message, *failure.where, fix=failure.fix)


def build_log(recipe: Recipe) -> str:
    """Builds afresh, and gives all that the compiler says. Raises Refusal if there is none."""
    compiler = find_compiler()
    with logged() as log, suppress(Refusal):
        _link([recipe], compiler, build_digest([], recipe, "log"), 1)
    return "".join(log)
