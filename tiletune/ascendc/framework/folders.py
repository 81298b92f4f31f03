"""Recognises operators' folders from their text alone, and tells which files make up each."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tiletune.ascendc.framework.repository import Repository, files_under, plain_name, text_of

UNITS = ("ascend910b", "ascend910_93")  # the build's names for Atlas A2 and A3

_OTHER_CHIP = re.compile(r"arch(20|35|38)|regbase|_apt\b|ascend(950|910_95|310[pb]?)/")
_THIS_CHIP = re.compile(r"(^|/)(arch[23]2|ascend910b)/")
_NO_HOST = re.compile(r"(aclnn|fallback)_.*|.*_(fallback|plugin)\.cpp")
_DECLARED = re.compile(r"^\s*OP_ADD\s*\(\s*(\w+)", re.M)
_NOT_SEARCHED = re.compile(r"tests?|docs|scripts|build(_out)?|third_party|node_modules|\..*")


def is_for_other_chip(file: Path, top: Path) -> bool:
    """By its name within `top`."""
    name = Path(os.path.relpath(file, top)).as_posix()
    return bool(_OTHER_CHIP.search(name) and not _THIS_CHIP.search(name))


def host_files(folder: Path) -> list[Path]:
    found = files_under(folder / "op_host", (".cpp", ".cc"))
    return [each for each in found if not _NO_HOST.fullmatch(each.name)]


def is_operator_folder(folder: Path) -> bool:
    return any(os.path.isdir(folder / each) for each in ("op_host", "op_kernel"))  # noqa: PTH112


@dataclass(frozen=True)
class Found:
    """One operator of a folder. `name` is its OpDef's, and `declaration` the file with that.

    In a `project` it shares the folder with others.
    """

    folder: Path
    name: str
    declaration: Path | None
    in_project: bool = False

    @cached_property
    def repository(self) -> Repository:
        return Repository(self.folder)

    @cached_property
    def kernel_files(self) -> list[Path]:
        """The sources that may have its entry."""
        found = files_under(self.folder / "op_kernel", (".cpp", ".asc", ".cc"))
        return [each for each in found if not is_for_other_chip(each, self.folder)]

    @cached_property
    def reason(self) -> str:
        """Why it cannot be run, as far as shows without a build. Empty if nothing does."""
        if self.declaration is None:
            return "it has no OpDef in op_host"
        text = text_of(self.declaration).lower()
        if re.search(r'addconfig\s*\(\s*"', text) and not any(f'"{x}"' in text for x in UNITS):
            return "it has no kernel for Atlas A2 or A3: its OpDef lists only other chips"
        if not self.kernel_files:
            return "it has no Ascend C kernel for Atlas A2 or A3 in op_kernel"
        return ""

    def kernel_source(self, *stems: str) -> Path | None:
        """`stems` are what the OpDef and the build call it, where they do."""
        top, files = self.folder / "op_kernel", self.kernel_files
        named = [top / f"{each}.cpp" for each in stems if each]
        wanted = [plain_name(Path(each).name) for each in (*stems, self.name, self.folder.name)]
        alike = [x for name in wanted for x in files if plain_name(x.stem) == name]
        entries = (each for each in files if _has_entry(each, self.name * self.in_project))
        return next(filter(os.path.isfile, [*named, *alike]), None) or next(entries, None)


def _has_entry(file: Path, name: str) -> bool:
    entries = re.findall(r"__global__[\w\s]*?(\w+)\s*\(", text_of(file))
    return any(not name or plain_name(each) == plain_name(name) for each in entries)


def operators_in(folder: Path) -> list[Found]:
    """Those of one folder with op_host and op_kernel. There is always at least one."""
    folder = folder.resolve()
    files = [each for each in host_files(folder) if not is_for_other_chip(each, folder)]
    declared = {name: file for file in files for name in _DECLARED.findall(text_of(file))}
    if declared:
        return [Found(folder, name, file, len(declared) > 1) for name, file in declared.items()]
    by_macro = (each for each in files if each.stem.endswith("_def"))
    return [Found(folder, folder.name.title().replace("_", ""), next(by_macro, None))]


def find_operators(top: Path) -> Iterator[Found]:
    """Every operator in a folder or below it, in a fixed order. Shared code is no operator."""
    for name, inner, _ in os.walk(top):
        folder = Path(name)
        if "op_host" in inner and ("op_kernel" in inner or folder == top or _declares(folder)):
            found = operators_in(folder)
            yield from (x for x in found if x.declaration or folder == top or x.kernel_files)
        inner[:] = sorted(x for x in inner if not (_NOT_SEARCHED.fullmatch(x) or x[:3] == "op_"))


def _declares(folder: Path) -> bool:
    return operators_in(folder)[0].declaration is not None
