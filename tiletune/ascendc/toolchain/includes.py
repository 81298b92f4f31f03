"""Finds the user's files that a source may include, in the order in which a compiler looks.

It follows every branch of every #if, so the answer holds for each tiling key and each compiler.
The struct reader, the build cache and the kernel's fingerprint all go by it.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tiletune.fingerprints import cpp_code
from tiletune.ground.errors import InputError
from tiletune.text.files import read_text

INCLUDE = Path(__file__).resolve().parent.with_name("include")

_OPERAND = re.compile(
    r'(?:^ ?# ?(?:include|import)|\b__has_include)(_next)?\b ?\(? ?(?:(["<])([^">\n]+)|\w)', re.M
)
_VENDOR_HEADER = re.compile(
    r"(adv_api|ascendc|basic_api|graph|kernel_tiling|lib|register|tiling|utils/std)/[\w/]+\.h"
    r"|kernel_(common|event|log|macros|operator_\w+|struct\w+|tensor|tpipe\w*|type|utils\w*)\.h"
)
_SIBLING = re.compile(r"(?:\.\./){1,2}(\w+)/(\w[\w/]*\.h)")


class Sources(NamedTuple):
    """The code of each of the user's files, and a file's text for each include that has none."""

    files: dict[Path, str]
    stand_ins: dict[str, str]


def _files_among(places: Iterable[Path]) -> list[Path]:
    """A link keeps its own folder, since the compiler looks there for what it includes."""
    return [each.parent.resolve() / each.name for each in places if os.path.isfile(each)]  # noqa: PTH113


def _code(path: Path) -> str:
    with suppress(InputError):  # the compiler tells of it, if it ever reads the file
        return cpp_code(read_text(path))
    return ""


def _included(path: Path, folders: Sequence[Path], found: Sources) -> Iterator[Path]:
    """The files that `path` names. Adds a stand-in to `found` for a vendor's that is missing."""
    for is_next, quote, name in _OPERAND.findall(found.files[path].replace("\\\n", "")):
        near = [path.parent, *folders] if quote == '"' else folders
        if files := _files_among(each / name for each in near):
            yield from files if is_next else files[:1]
        elif _VENDOR_HEADER.fullmatch(name):
            found.stand_ins[name] = '#include "kernel_operator.h"'
        elif sibling := _SIBLING.fullmatch(name):
            # The vendor's build lays each operator's op_kernel folder beside the others.
            places = (each / "../.." / sibling[1] / "op_kernel" / sibling[2] for each in near)
            for file in _files_among(places)[:1]:
                found.stand_ins[name] = f'#include "{file}"'
                yield file


def find_sources(
    source: Path, include: Sequence[Path], defines: Mapping[str, str] = {}, text: str | None = None
) -> Sources:
    """`source` comes first among the files. `text` is its text, where that has been read."""
    found = Sources({source: _code(source) if text is None else cpp_code(text)}, {})
    folders, waiting, itself = [source.parent, *include], [source], _files_among([source])
    while waiting:
        for file in _included(waiting.pop(0), folders, found):
            if file not in found.files and file not in itself:
                found.files[file] = _code(file)
                waiting.append(file)
    return found
