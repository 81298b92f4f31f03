"""The layouts of an operator's tiling structs, by which its bytes are told as fields."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from tiletune.ascendc.framework.repository import text_of
from tiletune.ascendc.toolchain.headers import read_struct
from tiletune.ascendc.toolchain.includes import INCLUDE
from tiletune.ascendc.toolchain.prelude import c_type
from tiletune.ground.dtypes import DTYPES, bool_
from tiletune.ground.errors import InputError
from tiletune.operator.structs import Member, Struct

_DTYPES = {f"{each.name[0]}{each.size}": each for each in DTYPES if each.name[0] != "b"}
_DTYPES["b1"] = bool_


def _macro_struct(layout: Sequence[Any]) -> Struct:
    name, size_bytes, listed = layout
    members = tuple(
        Member(
            own, _DTYPES[kind] if isinstance(kind, str) else _macro_struct(kind), at, length or None
        )
        for own, kind, at, length in listed
    )
    fields = tuple(field for member in members for field in member.fields())
    return Struct(name, fields, size_bytes, members=members)


@cache
def saved_struct(layout: str) -> Struct:
    """From the text of runtime/structs.h."""
    return _macro_struct(json.loads(layout))


@cache
def library_structs() -> set[str]:
    """The names of those that the toolkit declares, for the kernel too."""
    return {
        "TCubeTiling",
        *re.findall(r"X\((\w+),", text_of(INCLUDE / "tiletune/library_tilings.h")),
    }


def declarations_of(struct: Struct, known: Collection[str]) -> Iterator[str]:
    """For a kernel: of a struct in the macro style and of those that it holds, but the `known`."""
    members, follows_struct = [], False
    for each in struct.members if struct.name not in known else ():
        is_struct = isinstance(each.type, Struct)
        if isinstance(each.type, Struct):
            yield from declarations_of(each.type, known)
        name = each.type.name if isinstance(each.type, Struct) else c_type(each.type)
        length = f"[{each.length}]" if each.length else ""
        members.append(
            f"{'alignas(8) ' * (is_struct or follows_struct)}{name} {each.name}{length};"
        )
        follows_struct = is_struct
    if struct.name not in known:
        yield f"struct alignas(8) {struct.name} {{ {' '.join(members)} }};"


def _declares(code: str, name: str) -> bool:
    """Whether some code defines a type of this name."""
    defined = rf"\b(struct|class)\b[^;{{}}()]*?\b{name} ?(final ?)?[{{:](?!:)"
    return bool(re.search(rf"{defined}|\}} ?{name} ?;|\busing {name} ?=", " ".join(code.split())))


class Layouts:
    """`registered` are the structs in the macro style, by their users: Op, or Op_KEY."""

    def __init__(
        self,
        name: str,
        registered: Sequence[Any],
        sources: Mapping[Path, str],
        include: Sequence[Path],
        defines: Mapping[str, str],
    ) -> None:
        self._name, self._sources, self._include, self._defines = name, sources, include, defines
        self.registered = {user: _macro_struct(layout) for user, layout in registered}
        self._plain: dict[str, Struct | None] = {}

    def for_key(self, key: int) -> Struct | None:
        return self.registered.get(f"{self._name}_{key}") or self.registered.get(self._name)

    def plain(self, name: str) -> Struct | None:
        """None if it cannot be read."""
        if name not in self._plain:
            self._plain[name] = None
            known = re.sub(r"\{anonymous\}::|\(anonymous namespace\)::", "", name)
            bare = re.escape(known.partition("<")[0].rpartition(":")[2])
            for file in (file for file, code in self._sources.items() if _declares(code, bare)):
                with suppress(InputError):
                    self._plain[name] = read_struct(file, known, self._include, self._defines)
                    break
        return self._plain[name]
