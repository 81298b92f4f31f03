"""An entry's parameters that are passed by value, where no struct describes them.

Their names come from the preprocessed source, and their types from the executable.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tiletune.ascendc.device.target import signature
from tiletune.ascendc.toolchain.cache import keep, read_kept
from tiletune.ascendc.toolchain.recipe import Recipe
from tiletune.ascendc.toolchain.unit import preprocessed
from tiletune.ground.errors import InputError, Problem
from tiletune.ground.findings import Code, Refusal
from tiletune.operator.structs import Struct

_POINTER = re.compile(r"\*|\bGM_ADDR\b")
_ATTRIBUTE = re.compile(r"\[\[.*?\]\]|__attribute__ ?\(\(.*?\)\)|\b(const|volatile)\b|&")
_TYPE_WORD = re.compile(r"u?int\d*(_t)?|size_t|char|short|long|(un)?signed|float|double|bool")


def _split(parameters: str) -> list[str]:
    parts, depth = [""], 0
    for letter in parameters:
        depth += (letter in "(<[{") - (letter in ")>]}")
        parts[-1] += letter * (letter != "," or depth > 0)
        parts += [""] * (letter == "," and not depth)
    return [each.strip() for each in parts if each.strip() not in ("", "void")]


def _definitions(entry: str, code: str) -> Iterator[list[str]]:
    """The parameters of each function that is called as the entry is."""
    name = re.escape(entry.partition("<")[0].rpartition(":")[2].strip())
    nested = r"(?:[^();]|\((?:[^();]|\([^();]*\))*\))*"
    for found in re.finditer(rf"\b{name}\s*\(({nested})\)\s*(?:noexcept\s*)?\{{", code):
        yield _split(found[1])


def takes_only_pointers(entry: str, texts: Iterable[str]) -> bool:
    """Whether the text alone shows that, so that no compiler need be asked."""
    found = [each for text in texts for each in _definitions(entry, text)]
    return bool(found) and all(_POINTER.search(each) for own in found for each in own)


def _name(parameter: str) -> str:
    """Empty for a parameter that has none."""
    declared = _ATTRIBUTE.sub(" ", parameter.partition("=")[0])
    found = re.search(r"[\w>]\s+(\w+)\s*$", declared)
    return found[1] if found and not _TYPE_WORD.fullmatch(found[1]) else ""


def _names(recipe: Recipe, kinds: str) -> list[str]:
    code = re.sub(r"^#.*", "", preprocessed(recipe), flags=re.M)
    matches = [
        parameters
        for parameters in _definitions(recipe.entry, code)
        if len(parameters) == len(kinds)
        and not any("*" in x and kind == "v" for x, kind in zip(parameters, kinds, strict=True))
    ]
    if not matches:
        message = f"the names of the parameters of {recipe.entry} cannot be read"
        raise Refusal(Code.BUILD_FAILED, message, fix="describe those by value with a struct")
    return [_name(each) for each, kind in zip(matches[-1], kinds, strict=True) if kind == "v"]


def value_parameters(recipe: Recipe, executable: Path) -> Struct | None:
    """As the fields of a struct. One with no name cannot be used, so it is no field.

    Raises Refusal, or InputError for one that is no number.
    """
    kinds, dtypes = signature(executable)
    if not dtypes:
        return None
    kept = executable.with_suffix(".names")
    if (names := read_kept(kept)) is None:
        keep(kept, names := ",".join(_names(recipe, kinds)).encode())
    members = []
    for name, dtype in zip(names.decode().split(","), dtypes, strict=True):
        if dtype is None:
            message = f"{recipe.entry} takes {name or 'a value'} by value, and that is no number"
            raise InputError(
                Problem(f"{message}; name its type under 'struct'", str(recipe.source))
            )
        members.append((name, dtype))
    whole = Struct.of(f"of {recipe.entry}'s parameters", members)
    return Struct(whole.name, tuple(each for each in whole.fields if each.name), whole.size_bytes)
