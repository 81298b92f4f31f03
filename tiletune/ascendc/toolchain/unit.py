"""Compiles one source of the user's, after our header and what it needs of the catalog."""

import os
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import lru_cache, partial
from itertools import starmap
from pathlib import Path
from string import Template

from tiletune.ascendc.toolchain.cache import (
    build_digest,
    cache_folder,
    draft_folder,
    drop_all_but_latest,
    keep,
    read_kept,
)
from tiletune.ascendc.toolchain.compiler import Compiler, find_clang, find_compiler, run_compiler
from tiletune.ascendc.toolchain.diagnostics import CompileRefusal, unsupported
from tiletune.ascendc.toolchain.includes import INCLUDE
from tiletune.ascendc.toolchain.launches import without_chevrons
from tiletune.ascendc.toolchain.options import options_for
from tiletune.ascendc.toolchain.recipe import MISSED, Recipe, Target, own_digest, write_headers
from tiletune.ascendc.toolchain.stand_ins import is_of_pto

_MAX_ATTEMPTS = 5
_PLAIN_FIELDS = "-DTILETUNE_PLAIN_FIELDS"
_THIS_CHIP = {"__NPU_ARCH__": "2201", "__CCE_AICORE__": "220"}
_NOT_CPP = re.compile(rb"<<<|\[ ?(host, ?)?aicore")
# `[aicore]` before a function, as against an index of that name.
_DEVICE_MARK = re.compile(r"\[ ?(?:host, ?)?aicore(?:, ?host)? ?\](?=\s*[\w#])")


@lru_cache(maxsize=8)
def _is_whole(path: Path, _state: object) -> bool:
    return read_kept(path) is not None


def _place_precompiled(target: Target, compiler: Compiler, place: Path) -> None:
    """The target's header, precompiled. It is most of what a small kernel's build would read.

    Another run may drop it from the cache at any time, so the build gets a link or a copy.
    """
    folder, options = cache_folder(), options_for(target, compiler)
    facts = target.header, own_digest(target), compiler, options
    path = folder / f"precompiled-{build_digest([], *facts)}"
    with suppress(OSError):
        state = path.stat()
        if _is_whole(path, (state.st_ino, state.st_size, state.st_mtime_ns)):
            place.hardlink_to(path)
            return
    if (content := read_kept(path)) is None:
        with draft_folder(folder) as draft:
            write_headers(draft, {**target.generated, "own.h": f'#include "{target.header}"'})
            folders = (f"-I{each}" for each in (*target.include, draft))
            source = *folders, "-xc++-header", str(draft / "own.h")
            run_compiler(compiler, *options, *source, "-o", draft / "own.h.gch")
            keep(path, content := (draft / "own.h.gch").read_bytes())
        drop_all_but_latest(folder, "precompiled-*")
    place.write_bytes(content)


def _definition(name: str, value: str) -> str:
    """As -D would, but after our header, which thus is the same for all. Its own macros stand."""
    first_line = value.partition("\n")[0].removesuffix("\\")
    return f"#ifndef {name.partition('(')[0]}\n#define {name} {first_line}\n#endif\n"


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
        _place_precompiled(target, compiler, draft / "own.h.gch")
    # Ours go before a checkout of PTO that is among the user's folders.
    pto = {name: text for name, text in recipe.stand_ins.items() if is_of_pto(name)}
    first = write_headers(draft / "pto-headers", pto), recipe.source.parent
    options, folders = options_for(target, compiler), (*recipe.include, *target.include, stand_ins)
    unit: list[str | Path] = [
        *(f"-I{each}" for each in (*first, *folders)),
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


def _dependencies(rule: str) -> list[Path]:
    """The user's files in a make rule."""
    words = re.findall(r"(?:\\[ #]|\S)+", rule.replace("\\\n", " ").partition(": ")[2])
    paths = [Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")) for word in words]
    return [each for each in paths[1:] if INCLUDE not in each.parents]


def _is_draft(file: Path, draft: Path) -> bool:
    """Of this build, or of the precompiled header's."""
    return any(each.parent == draft.parent and "draft-" in each.name for each in file.parents)


def _compile_with(declarations: str, recipe: Recipe, compiler: Compiler, draft: Path) -> list[Path]:
    is_rewritten = any(_NOT_CPP.search(each.read_bytes()) for each in recipe.files)
    unit = _unit(declarations, recipe, compiler, draft, is_rewritten=is_rewritten)
    options = options_for(recipe.target, compiler)
    run_compiler(compiler, *options, *unit, "-c", "-o", draft / "kernel.o")
    files = _dependencies(os.fsdecode((draft / "kernel.d").read_bytes()))
    return [recipe.source, *(each for each in files if not _is_draft(each, draft))]


def _catalog_for(recipe: Recipe) -> Callable[[Collection[str]], str]:
    from tiletune.ascendc.toolchain import catalog  # only a cold build needs it

    if recipe.target.header != "kernel_operator.h":
        return lambda _: ""
    texts = [each.read_bytes().decode("latin-1") for each in recipe.files]
    code = [*texts, recipe.prelude, recipe.entry, *recipe.defines.values()]
    generated = [text for name, text in recipe.target.generated.items() if "pto" not in name]
    return partial(catalog.declarations, code, generated)


def _compile_declaring(recipe: Recipe, compiler: Compiler, draft: Path) -> list[Path]:
    """Tries again while the compiler's errors show something that we can change."""
    catalog, asked = _catalog_for(recipe), set(re.findall(rf"{MISSED}(\w+)", recipe.prelude))

    def declare(names: set[str]) -> str:
        return catalog(names) + "".join(f"#define {MISSED}{x}\n" for x in sorted(names & asked))

    missed: set[str] = set()
    for _ in range(_MAX_ATTEMPTS - 1):
        tried = declare(missed), recipe
        try:
            return _compile_with(*tried, compiler, draft)
        except CompileRefusal as refusal:
            if refusal.needs_plain_fields and _PLAIN_FIELDS not in recipe.target.options:
                options = *recipe.target.options, _PLAIN_FIELDS
                recipe = recipe._replace(target=recipe.target._replace(options=options))
                continue
            missed |= refusal.missed
            if tried == (declare(missed), recipe):
                raise
    return _compile_with(declare(missed), recipe, compiler, draft)


def compile_unit(recipe: Recipe, compiler: Compiler, draft: Path) -> list[Path]:
    """Leaves `kernel.o` in `draft`, and returns the files that went into it. Raises Refusal.

    The vendor's compiler is a clang, so one gets the last word on what g++ rejects.
    """
    for name, value in recipe.defines.items():
        if _THIS_CHIP.get(name, value) != value:
            raise unsupported(f"the chip for which {name} is {value}")
    try:
        return _compile_declaring(recipe, compiler, draft)
    except CompileRefusal as refusal:
        if refusal.may_be_dialect and not compiler.is_clang and (clang := find_clang()):
            with suppress(CompileRefusal):
                return _compile_declaring(recipe, clang, draft)
        raise
