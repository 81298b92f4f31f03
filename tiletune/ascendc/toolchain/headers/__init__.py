"""The layout of a tiling struct, read from C++ source in the vendor's macro style or plain.

libclang reads it, so it needs no compiler and none of the system's or the vendor's headers.
What cannot be read is refused with its line.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tiletune.ascendc.toolchain.headers.parser import parse
from tiletune.ascendc.toolchain.includes import find_sources
from tiletune.ground.dtypes import DTYPES
from tiletune.ground.errors import InputError, Problem, suggest
from tiletune.operator.structs import Member, Struct
from tiletune.text.files import STDIN, display_name, read_text

__all__ = ["macro_structs", "read_struct"]

MAX_HEADER_BYTES = 4 << 20

_DTYPES = {each.name: each for each in DTYPES}
_INSTANCE = "tiletune_instance"


class _Declared(NamedTuple):
    """A struct or an alias. It has a `layout`, or the `problem` that keeps it from having one."""

    path: list[str]
    file: str
    is_alias: bool
    is_macro_style: bool
    holds: list[str]
    layout: Any = None
    problem: Any = None


def read_struct(
    path: Path, name: str | None, include: Sequence[Path] = (), defines: Mapping[str, str] = {}
) -> Struct:
    """With no `name`, the file must have one tiling struct that no other holds."""
    file, ending = os.path.normpath(display_name(path)), ""
    if name and "<" in name:  # a template has a layout only once it is used
        ending = f"\n;using {_INSTANCE} = {name}; static_assert(sizeof({_INSTANCE}));"
        name = _INSTANCE
    declared = _declared(path, include, defines, ending)
    found = _named(declared, name, file) if name else _only(declared, file)
    if found.problem:
        raise InputError(Problem(**found.problem))
    return _struct(found.layout)


def macro_structs(path: Path, include: Sequence[Path], defines: Mapping[str, str]) -> list[Struct]:
    """Each struct in the macro style that the file itself declares, and that can be read."""
    own = (
        each for each in _declared(path, include, defines) if each.file == os.path.normpath(path)
    )
    return [_struct(each.layout) for each in own if each.is_macro_style and each.layout]


def _text_or_nothing(path: Path) -> str:
    """An include may lie in a branch that is not taken, so its fault counts only if it is read."""
    try:
        return read_text(path, MAX_HEADER_BYTES)
    except InputError as error:
        return f"#error unreadable include: {error.problems[0].message}"


def _declared(
    path: Path, include: Sequence[Path], defines: Mapping[str, str], ending: str = ""
) -> list[_Declared]:
    text = read_text(path, MAX_HEADER_BYTES)
    sources = find_sources(path, include, defines, text)
    texts = {"./" * (str(path) == STDIN) + display_name(path): text + ending}
    texts |= {str(each): _text_or_nothing(each) for each in sources.all_files[1:]}
    return [_Declared(**each) for each in parse(texts, [path.parent, *include], defines)]


def _struct(layout: Any) -> Struct:
    members = []
    for each in layout["members"]:
        inner = each["type"]
        type_ = _DTYPES[inner] if isinstance(inner, str) else _struct(inner)
        members.append(Member(each["name"], type_, each["offset_bytes"], each["length"]))
    return Struct(
        layout["name"],
        tuple(field for member in members for field in member.fields()),
        layout["size_bytes"],
        macro=layout["macro"],
        members=tuple(members),
        scope=tuple(layout["scope"]),
        align_bytes=layout["align_bytes"],
    )


def _named(declared: list[_Declared], name: str, file: str) -> _Declared:
    path = name.strip().removeprefix("::").split("::")
    types = [each for each in declared if each.path[-len(path) :] == path]
    if not types:
        known = [each.path[-1] for each in declared if not each.is_alias]
        hint = suggest(name, known) if known else "it declares none"
        raise InputError(Problem(f"no struct named '{name}'; {hint}", file))
    return _one_of([each for each in types if each.path == path] or types, file)


def _only(declared: list[_Declared], file: str) -> _Declared:
    structs = [each for each in declared if not each.is_alias]
    structs = [each for each in structs if each.file == file] or structs
    if not structs:
        raise InputError(Problem("no struct is declared here", file))
    in_macros = [each for each in structs if each.is_macro_style]
    tilings = in_macros or [e for e in structs if "tiling" in e.path[-1].lower()] or structs
    held = {name for each in tilings for name in each.holds}
    return _one_of([each for each in tilings if each.path[-1] not in held] or tilings, file)


def _one_of(candidates: list[_Declared], file: str) -> _Declared:
    names = list(dict.fromkeys("::".join(each.path) for each in candidates))
    if len(names) > 1:
        raise InputError(Problem(f"name one of these structs: {', '.join(names[:20])}", file))
    return next((each for each in candidates if each.problem), candidates[0])
