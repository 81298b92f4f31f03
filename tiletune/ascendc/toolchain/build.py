"""Builds an executable from a user's source, for any kind of entry point."""

import os
import re
import stat
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cache, partial
from itertools import chain, repeat, starmap
from pathlib import Path
from string import Template
from typing import NamedTuple

from tiletune.ascendc.toolchain.cache import (
    build_digest,
    cache_folder,
    draft_folder,
    drop_all_but_latest,
    keep,
    read_kept,
)
from tiletune.ascendc.toolchain.compiler import Compiler, find_compiler, logged, run_compiler
from tiletune.ascendc.toolchain.diagnostics import CompileRefusal, unsupported
from tiletune.ascendc.toolchain.includes import INCLUDE
from tiletune.ascendc.toolchain.launches import without_chevrons
from tiletune.ascendc.toolchain.source_lines import forget_lines
from tiletune.ground.findings import Finding, Refusal

_LANGUAGE = ("-std=c++17", "-pipe", "-w", "-fno-pie", "-fdiagnostics-color=never")
_LENIENT = ("-fwrapv", "-fno-strict-aliasing", "-fno-exceptions", "-fno-threadsafe-statics")
_GCC = ("-fpermissive", "-Wno-narrowing")
# A precompiled header outlives the draft of the files from which it is made.
_SELF_CONTAINED = ("-Xclang", "-fmodules-embed-all-files", "-Xclang", "-fno-validate-pch")
_CLANG = ("-Wno-c++11-narrowing", "-fdelayed-template-parsing", *_SELF_CONTAINED)
_OWN_SUFFIXES = (".h", ".cpp", ".txt")
_MAX_ATTEMPTS = 4
_THIS_CHIP = {"__NPU_ARCH__": "2201", "__CCE_AICORE__": "220"}
_NOT_CPP = re.compile(rb"<<<|\[ ?(host, ?)?aicore")
# `[aicore]` before a function, as against an index of that name.
_DEVICE_MARK = re.compile(r"\[ ?(?:host, ?)?aicore(?:, ?host)? ?\](?=\s*[\w#])")
_SEARCH_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH")


class Target(NamedTuple):
    """A kind of entry point, such as a kernel, and what is built around it.

    `header` goes before the user's source, and `caller` after it, with the entry's name for
    `$entry`. `runtime` has `main`. `generated` has the text of more headers, by name, and
    `include` more folders of ours. Unless it `launches`, each `<<<>>>` is left out.
    """

    header: str
    caller: str
    runtime: Path
    options: Sequence[str]
    gcc_options: Sequence[str]
    generated: Mapping[str, str]
    include: Sequence[Path] = ()
    link_options: Sequence[str] = ()
    launches: bool = False


class Recipe(NamedTuple):
    """All that a build depends on.

    `prelude` is C++ that goes between our header and the source, and `files` are all of the user's.
    """

    target: Target
    source: Path
    entry: str
    include: Sequence[Path]
    defines: Mapping[str, str]
    prelude: str
    files: Sequence[Path]
    stand_ins: Mapping[str, str]


@cache
def _digest_of_own(runtime: Path, generated: tuple[tuple[str, str], ...]) -> str:
    tops = {INCLUDE, INCLUDE.with_name("device"), runtime.parent.parent}
    files = (each for top in tops for each in top.rglob("*") if each.suffix in _OWN_SUFFIXES)
    return build_digest(sorted(files), generated)


def _own_digest(target: Target) -> str:
    """Of all our own C++. It is taken once, as it costs more than a small kernel's run."""
    return _digest_of_own(target.runtime, tuple(target.generated.items()))


def write_headers(folder: Path, headers: Mapping[str, str]) -> Path:
    """Writes each text under its name in `folder`, which it returns."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in headers.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(os.fsencode(text))
    return folder


def _runtime(target: Target, compiler: Compiler, folder: Path) -> Path:
    name = build_digest([], _own_digest(target), compiler)
    path = folder / f"runtime-{name}.o"
    if read_kept(path) is None:
        with draft_folder(folder) as draft:
            generated = write_headers(draft, target.generated)
            options = (*_LANGUAGE, "-O2", "-fno-exceptions", "-I", INCLUDE, "-I", generated)
            run_compiler(compiler, *options, "-c", target.runtime, "-o", draft / "runtime.o")
            keep(path, (draft / "runtime.o").read_bytes())
    return path


def _dependencies(rule: str) -> list[Path]:
    """The user's files in a make rule."""
    words = re.findall(r"(?:\\[ #]|\S)+", rule.replace("\\\n", " ").partition(": ")[2])
    paths = [Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")) for word in words]
    return [each for each in paths[1:] if INCLUDE not in each.parents]


def _options(target: Target, compiler: Compiler) -> tuple[str, ...]:
    dialect = _CLANG if compiler.is_clang else (*_GCC, *target.gcc_options)
    return (*_LANGUAGE, *_LENIENT, *target.options, *dialect, f"-I{INCLUDE}")


def _precompiled(target: Target, compiler: Compiler, folder: Path) -> Path:
    """The target's header, precompiled. It is most of what a small kernel's build would read."""
    options = _options(target, compiler)
    facts = target.header, _own_digest(target), compiler, options
    path = folder / f"precompiled-{build_digest([], *facts)}"
    if read_kept(path) is None:
        with draft_folder(folder) as draft:
            write_headers(draft, {**target.generated, "own.h": f'#include "{target.header}"'})
            output = draft / "own.h.gch"
            run_compiler(
                compiler, *options, "-I", draft, "-xc++-header", draft / "own.h", "-o", output
            )
            keep(path, output.read_bytes())
        drop_all_but_latest(folder, "precompiled-*")
    return path


def _definition(name: str, value: str) -> str:
    """As -D would, but after our header, which thus is the same for all. Its own macros stand."""
    first_line = value.partition("\n")[0].removesuffix("\\")
    return f"#ifndef {name.partition('(')[0]}\n#define {name} {first_line}\n#endif\n"


def _is_draft(file: Path, draft: Path) -> bool:
    """Of this build, or of the precompiled header's."""
    return any(each.parent == draft.parent and "draft-" in each.name for each in file.parents)


def _compile(recipe: Recipe, compiler: Compiler, draft: Path) -> list[Path]:
    """Leaves `kernel.o` in `draft`, and returns the files that went into it.

    It tries again while the compiler misses names that the catalog can then declare.
    """
    for name, value in recipe.defines.items():
        if _THIS_CHIP.get(name, value) != value:
            raise unsupported(f"the chip for which {name} is {value}")
    declare = _catalog_for(recipe)
    missed: set[str] = set()
    declarations = declare(missed)
    for _ in range(_MAX_ATTEMPTS - 1):
        try:
            return _compile_with(declarations, recipe, compiler, draft)
        except CompileRefusal as refusal:
            missed |= refusal.missed
            if declarations == (declarations := declare(missed)):
                raise
    return _compile_with(declarations, recipe, compiler, draft)


def _catalog_for(recipe: Recipe) -> Callable[[Collection[str]], str]:
    from tiletune.ascendc.toolchain import catalog  # only a cold build needs it

    if recipe.target.header != "kernel_operator.h":
        return lambda _: ""
    texts = [each.read_bytes().decode("latin-1") for each in recipe.files]
    code = [*texts, recipe.prelude, recipe.entry, *recipe.defines.values()]
    return partial(catalog.declarations, code, recipe.target.generated.values())


def _unit(
    declarations: str, recipe: Recipe, compiler: Compiler, draft: Path, *, is_rewritten: bool
) -> list[str | Path]:
    """What the compiler is given for a source. The files that it needs are left in `draft`."""
    target = recipe.target
    # Deep enough for names that start with ../../../
    stand_ins = write_headers(
        draft / "the/stand/in/headers", {**recipe.stand_ins, **target.generated}
    )
    definitions = starmap(_definition, recipe.defines.items())
    own = {
        "own.h": f'#include "{target.header}"',
        "prelude.h": "".join([declarations, *definitions, recipe.prelude]),
        "entry.cpp": Template(target.caller).substitute(entry=recipe.entry),
    }
    write_headers(draft, own)
    (draft / "own.h.gch").unlink(missing_ok=True)
    if not (is_rewritten and compiler.is_clang):  # which cannot preprocess with it
        (draft / "own.h.gch").symlink_to(_precompiled(target, compiler, draft.parent))
    options, folders = _options(target, compiler), (*recipe.include, *target.include, stand_ins)
    unit: list[str | Path] = [
        *(f"-I{each}" for each in (recipe.source.parent, *folders)),
        *("-include", draft / "own.h", "-include", draft / "prelude.h", "-include", recipe.source),
        *("-MMD", "-MT", "kernel", "-MF", draft / "kernel.d", draft / "entry.cpp"),
    ]
    if is_rewritten:
        whole = draft / "whole.ii"
        run_compiler(compiler, *options, *unit, "-E", "-fpch-preprocess", "-o", whole)
        text = without_chevrons(whole.read_text("latin-1"), launches=target.launches)
        whole.write_text(_DEVICE_MARK.sub(" ", text), "latin-1")
        return [whole]
    return unit


def preprocessed(recipe: Recipe) -> str:
    """The source with its headers and macros written out. Raises Refusal."""
    with draft_folder(cache_folder()) as draft:
        (whole,) = _unit("", recipe, find_compiler(), draft, is_rewritten=True)
        return Path(whole).read_text("latin-1")


def _compile_with(declarations: str, recipe: Recipe, compiler: Compiler, draft: Path) -> list[Path]:
    is_rewritten = any(_NOT_CPP.search(each.read_bytes()) for each in recipe.files)
    unit = _unit(declarations, recipe, compiler, draft, is_rewritten=is_rewritten)
    options = _options(recipe.target, compiler)
    run_compiler(compiler, *options, *unit, "-c", "-o", draft / "kernel.o")
    files = _dependencies(os.fsdecode((draft / "kernel.d").read_bytes()))
    return [recipe.source, *(each for each in files if not _is_draft(each, draft))]


_failures: dict[str, Finding] = {}  # so that a sweep of cases tries once


def _link(recipes: Sequence[Recipe], compiler: Compiler, name: str, jobs: int) -> Path:
    target, folder = recipes[0].target, cache_folder()
    with ExitStack() as stack:
        draft, *_ = drafts = [stack.enter_context(draft_folder(folder)) for _ in recipes]
        each_of = stack.enter_context(ThreadPoolExecutor(jobs)).map if jobs > 1 else map
        sources = list(chain(*each_of(_compile, recipes, repeat(compiler), drafts)))
        objects = *(each / "kernel.o" for each in drafts), _runtime(target, compiler, folder)
        run_compiler(compiler, "-no-pie", *target.link_options, *objects, "-o", draft / "kernel")
        executable = folder / build_digest(sources, name)
        keep(executable, (draft / "kernel").read_bytes())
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
    options = _options(recipes[0].target, compiler)
    facts = [
        (_own_digest(x.target), x._replace(target=x.target._replace(generated={}))) for x in recipes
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
