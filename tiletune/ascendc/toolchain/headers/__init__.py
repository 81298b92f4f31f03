"""The layout of a tiling struct, read from C++ source in the vendor's macro style or plain.

It needs no compiler and none of the vendor's headers. What cannot be read is refused with its line.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tiletune.ascendc.toolchain.headers.declarations import Declaration, Declarations
from tiletune.ascendc.toolchain.headers.layout import Reader
from tiletune.ascendc.toolchain.headers.preprocessor import preprocess
from tiletune.ascendc.toolchain.headers.tokens import flattened
from tiletune.ground.errors import InputError, Problem, suggest
from tiletune.operator.structs import Struct
from tiletune.text.files import display_name

__all__ = ["read_struct"]


def read_struct(
    path: Path, name: str | None, include: Sequence[Path] = (), defines: Mapping[str, str] = {}
) -> Struct:
    """With no `name`, the file must have one tiling struct that no other holds."""
    file = display_name(path)
    try:
        declarations = Declarations(preprocess(path, include, defines))
        found = _named(declarations, name, file) if name else _only(declarations, file)
        reader = Reader(declarations, {}, found.scope)
        struct = reader.type(found.body) if found.kind == "alias" else reader.struct(found)
    except RecursionError:
        message = "a type, a constant or a macro is defined by itself, or nested too deep"
        raise InputError(Problem(message, file)) from None
    if not isinstance(struct, Struct):
        raise found.name.error(f"{name} is not a struct")
    return struct


def _structs(declarations: Declarations) -> list[Declaration]:
    return [each for each in declarations.all if each.kind in ("macro", "plain")]


def _named(declarations: Declarations, name: str, file: str) -> Declaration:
    path = tuple(name.strip().removeprefix("::").split("::"))
    types = [each for each in declarations.matching(path) if each.kind not in ("constant", "enum")]
    if not types:
        known = [each.name.text for each in _structs(declarations)]
        hint = suggest(name, known) if known else "it declares none"
        raise InputError(Problem(f"no struct named '{name}'; {hint}", file))
    return _one_of([each for each in types if each.path == path] or types, file)


def _only(declarations: Declarations, file: str) -> Declaration:
    structs = _structs(declarations)
    structs = [each for each in structs if each.name.file == file] or structs
    in_macros = [each for each in structs if each.kind == "macro"]
    tilings = in_macros or [each for each in structs if _says_tiling(each)] or structs
    held = {
        token.text
        for each in tilings
        for token in flattened([*each.head[:-1], *each.body])
        if token.text != each.name.text
    }
    outermost = [each for each in tilings if each.name.text not in held]
    if not tilings:
        raise InputError(Problem("no struct is declared here", file))
    return _one_of(outermost or tilings, file)


def _says_tiling(declaration: Declaration) -> bool:
    return "tiling" in declaration.name.text.lower()


def _one_of(candidates: list[Declaration], file: str) -> Declaration:
    if len(candidates) > 1:
        names = ", ".join("::".join(each.path) for each in candidates[:20])
        raise InputError(Problem(f"name one of these structs: {names}", file))
    return candidates[0]
