"""Finds the user's files that a source may include, in the order in which a compiler looks.

It follows every branch of every #if, so the answer holds for each tiling key and each compiler.
The struct reader, the build cache and the kernel's fingerprint all go by it.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from tiletune.ascendc.toolchain.stand_ins import is_of_pto, sibling_places, toolkit_stand_in
from tiletune.fingerprints import cpp_code
from tiletune.ground.errors import InputError
from tiletune.text.files import read_text

INCLUDE = Path(__file__).resolve().parent.with_name("include")
HOST_INCLUDE = INCLUDE.with_name("host") / "include"

# For an include that no folder has: its file, the text that stands in for it, or nothing.
Elsewhere = Callable[[str], Path | str]

_Depth = Literal["literal", "macros", "possible"]

_INCLUDE = re.compile(r"^ ?# ?(?:include|import)(_next)?\b ?(.+)", re.M)
_HAS_INCLUDE = re.compile(r"\b__has_include(_next)? ?\( ?([^)\n]+)")
_INDIRECT = re.compile(r"# ?(?:include(?:_next)?|import) \w|__has_include")
_DEFINE = re.compile(r"^ ?# ?define (\w+)(?: (.+))?", re.M)
_LITERAL = re.compile(r'["<]([^">]+)[">]')
_FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]+\.h\w{0,2}\b")
_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".def", ".tpp")


class Sources(NamedTuple):
    """The code of each of the user's files, and a file's text for each include that has none.

    `possible` are more files that may matter: those that __has_include asks for, and those that a
    macro may name by pasting words together.
    """

    files: dict[Path, str]
    stand_ins: dict[str, str]
    possible: list[Path]

    @property
    def all_files(self) -> list[Path]:
        return [*self.files, *self.possible]

    @property
    def use_pto(self) -> bool:
        return any(map(is_of_pto, self.stand_ins))


def _files_among(places: Iterable[Path]) -> list[Path]:
    """A link keeps its own folder, since the compiler looks there for what it includes."""
    return [each.parent.resolve() / each.name for each in places if os.path.isfile(each)]  # noqa: PTH113


def _code(path: Path, text: str | None = None) -> str:
    with suppress(InputError):  # the compiler tells of it, if it ever reads the file
        return cpp_code((read_text(path) if text is None else text).replace("\\\n", ""))
    return ""


class _Scan:
    def __init__(
        self,
        source: Path,
        include: Sequence[Path],
        defines: Mapping[str, str],
        elsewhere: Elsewhere,
    ) -> None:
        self._elsewhere = elsewhere
        self._folders, self._defines = [source.parent, *include], defines
        self._itself = _files_among([source])
        self.files: dict[Path, str] = {}
        self.stand_ins: dict[str, str] = {}

    def _found(self, operand: str, beside: Path, every: bool) -> list[Path]:
        """The file that "name" or <name> is. A missing one of the vendor's gets a stand-in."""
        name = operand[1:].replace(">", '"').partition('"')[0]
        folders = [beside.parent, *self._folders] if operand[0] == '"' else self._folders
        if not is_of_pto(name) and (files := _files_among(each / name for each in folders)):
            return files if every else files[:1]
        files, other = [], self._elsewhere(name)
        if other and isinstance(other, str):
            self.stand_ins[name] = other
        elif files := _files_among([Path(other)] if other else sibling_places(name, folders))[:1]:
            self.stand_ins[name] = f'#include "{files[0]}"'
        return files

    def _meanings(self, operand: str) -> list[str]:
        """All that an operand may stand for, through macros that have no parameters."""
        if _LITERAL.match(operand):
            return [operand]
        defined = [pair for code in self.files.values() for pair in _DEFINE.findall(code)]
        defined += self._defines.items()
        meanings = [operand]
        for meaning in meanings:
            bodies = dict.fromkeys(body.strip() for name, body in defined if name == meaning)
            meanings += [each for each in bodies if each not in meanings]
        return [each for each in meanings if each not in dict(defined)]

    def _headers_near(self, file: Path) -> Iterator[Path]:
        """Each in the include folders, and in those below them whose names the code has."""
        code = "\n".join([*self.files.values(), *self._defines.values()])
        words = set(re.findall(r"[\w-]+", code))
        for top in file.parent, *self._folders:
            for folder, inner, names in os.walk(top):
                inner[:] = sorted(words.intersection(inner))
                headers = sorted(each for each in names if each.endswith(_HEADER_SUFFIXES))
                yield from _files_among(Path(folder, each) for each in headers)
            yield from _files_among(top / each for each in _FILE_NAME.findall(code))

    def _named(self, file: Path, depth: _Depth) -> Iterator[Path]:
        patterns = [_INCLUDE, _HAS_INCLUDE] if depth == "possible" else [_INCLUDE]
        for is_next, operand in (
            pair for each in patterns for pair in each.findall(self.files[file])
        ):
            for meaning in [operand] if depth == "literal" else self._meanings(operand.strip()):
                if _LITERAL.match(meaning):
                    yield from self._found(meaning, file, bool(is_next))
                elif depth == "possible":
                    yield from self._headers_near(file)

    def follow(self, depth: _Depth) -> None:
        """Adds files until none is new: a later one may define a macro that an earlier one uses."""
        files = list(self.files)
        while True:
            count = len(files)
            for file in files:
                for each in list(self._named(file, depth)):
                    if each not in self.files and each not in self._itself:
                        self.files[each] = _code(each)
                        files.append(each)
            if len(files) == count or depth == "literal":
                return


def find_sources(
    source: Path,
    include: Sequence[Path],
    defines: Mapping[str, str] = {},
    text: str | None = None,
    elsewhere: Elsewhere = toolkit_stand_in,
) -> Sources:
    """`source` comes first among the files. `text` is its text, where that has been read."""
    scan = _Scan(source, include, defines, elsewhere)
    scan.files[source] = _code(source, text)
    scan.follow("literal")
    files = dict(scan.files)
    if any(map(_INDIRECT.search, files.values())):
        scan.follow("macros")
        files = dict(scan.files)
        scan.follow("possible")
    return Sources(files, scan.stand_ins, list(scan.files)[len(files) :])
