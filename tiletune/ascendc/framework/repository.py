"""What lies around an operator's folder: shared headers, sibling operators and build settings."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tiletune.ground.errors import InputError
from tiletune.text.files import read_text

_MAX_LEVELS_UP = 6
_SHARED = ("common/inc", "common/include", "utils/inc")
_SETTINGS = "scripts/kernel/binary_config/ascendc_config.json"
_NO_PART = re.compile(r"op_api|op_graph|framework|tests?|examples?|docs|build(_out)?|stub|\..*")


class Settings(NamedTuple):
    """What the repository's build says of one operator's kernel, for one chip."""

    auto_sync: bool
    defines: dict[str, str]
    kernel_file: str


def text_of(path: Path) -> str:
    """Empty for a file that cannot be read."""
    with suppress(InputError):
        return read_text(path) if os.path.isfile(path) else ""  # noqa: PTH113
    return ""


def files_under(top: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """Those that may be part of a host or a kernel, in a fixed order, the outermost first."""
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(each for each in inner if not _NO_PART.fullmatch(each))
        yield from (Path(folder, each) for each in sorted(names) if each.endswith(suffixes))


def plain_name(name: str) -> str:
    """The same for AddV2 and add_v2."""
    return name.replace("_", "").lower()


class Repository:
    """The surroundings of one operator's folder. A folder on its own is its own root."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        above = [folder, *folder.parents[:_MAX_LEVELS_UP]]
        tops = [n for n, each in enumerate(above) if os.path.lexists(each / ".git")][:1] or [
            n
            for n, each in enumerate(above)
            if any(os.path.exists(each / mark) for mark in (*_SHARED, _SETTINGS))  # noqa: PTH110
        ]
        self._above = above[: max(tops, default=0) + 1]

    @cached_property
    def _commands(self) -> list[tuple[str, list[str]]]:
        """Each command of the operator's own CMake files, with its words."""
        places = (self.folder / each / "CMakeLists.txt" for each in ("", "op_host", "op_kernel"))
        text = re.sub(r"#.*", "", "\n".join(map(text_of, places)))
        found = re.findall(r"(\w+)\s*\(([^()]*)\)", text)
        return [(name, words.replace('"', " ").split()) for name, words in found]

    @cached_property
    def dependencies(self) -> list[Path]:
        """The folders of the sibling operators that its CMake files name."""
        names = [each for _, words in self._commands for each in _after("DEPENDENCIES", words)]
        groups = [*self._above[1:], *(x for top in self._above[1:] for x in _folders_in(top))]
        found = ([x / name for x in groups if os.path.isdir(x / name)] for name in names)  # noqa: PTH112
        return [each[0] for each in found if each]

    @cached_property
    def shared_sources(self) -> list[Path]:
        tops = (top / each for top in self._above for each in ("common/src", "utils/src"))
        return [file for top in tops for file in files_under(top, (".cpp",))]

    @cached_property
    def include(self) -> list[Path]:
        """The folders in which the repository's build looks for a header."""
        shared = [top / each for top in self._above for each in _SHARED]
        own = [top / part for top in (self.folder, *self.dependencies) for part in ("op_host", "")]
        folders = [*own, *shared, *(each / "op_host" for each in shared), *self._above[1:]]
        return list(filter(os.path.isdir, folders))

    @cached_property
    def _headers(self) -> list[Path]:
        shared = (top / each for top in self._above[1:] for each in ("common", "utils"))
        tops = self.folder, *self.dependencies, *shared
        return [file for top in tops for file in files_under(top, (".h", ".hpp"))]

    def header_in_include(self, name: str) -> Path | None:
        return next(filter(os.path.isfile, (each / name for each in self.include)), None)

    def header_ending_in(self, name: str, side: str) -> Path | None:
        """The nearest one in any shared folder, and one in the `side` of an operator if it can."""
        if "." not in name or os.path.exists(f"/usr/include/{name}"):  # noqa: PTH110
            return None
        found = [each for each in self._headers if str(each).endswith(f"/{name}")]
        return min(found, key=lambda each: side not in each.parts, default=None)

    def _listed_auto_sync(self, name: str, unit: str) -> bool:
        for top in self._above:
            with suppress(ValueError, TypeError, AttributeError):
                for entry in json.loads(text_of(top / _SETTINGS) or "[]"):
                    if entry.get("name") == name and unit in entry.get("compute_units", [unit]):
                        setting = entry.get("auto_sync", True)
                        return bool(setting.get(unit, True) if type(setting) is dict else setting)
        return True

    def settings(self, name: str, unit: str) -> Settings:
        """`unit` is the build's name for a chip, such as ascend910b."""
        auto_sync, defines, kernel_file = self._listed_auto_sync(name, unit), {}, ""
        for command, words in self._commands:
            units = _after("COMPUTE_UNITS", words) + _after("COMPUTE_UNIT", words)
            users = _after("OP_NAME", words) + _after("OP_TYPE", words)
            users = users or words[:1] * (command == "add_ops_compile_options")
            is_for_chip = not units or any(x.lower().startswith((unit, "$")) for x in units)
            is_for_it = not users or {"all", plain_name(name)} & set(map(plain_name, users))
            if not (is_for_chip and is_for_it and re.search("kernel|ops_compile", command)):
                continue
            for word in [*words, *(f"--cce-auto-sync={x}" for x in _after("AUTO_SYNC", words)[:1])]:
                if word.startswith("--cce-auto-sync"):
                    auto_sync = not word.lower().endswith(("=off", "=false"))
                elif macro := re.fullmatch(r"-D(\w+)(?:=([^$]*))?", word):
                    defines[macro[1]] = macro[2] or "1"
            if file := _after("KERNEL_SRC", words) + _after("KERNEL_FILE", words):
                kernel_file = "/".join([*_after("KERNEL_DIR", words), file[0]])
        return Settings(auto_sync, defines, kernel_file.removesuffix(".cpp"))


def _folders_in(top: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(Path(each) for each in os.scandir(top) if each.is_dir())
    return []


def _after(keyword: str, words: list[str]) -> list[str]:
    """The words that follow a keyword of a CMake command, up to the next keyword."""
    rest = words[words.index(keyword) + 1 :] if keyword in words else []
    keywords = (
        n
        for n, x in enumerate(rest)
        if re.fullmatch(r"[A-Z]+_[A-Z_]+|OPTIONS|\w*TYPE|DEPENDENCIES", x)
    )
    return rest[: next(keywords, len(rest))]
