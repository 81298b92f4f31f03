"""Builds an operator's host functions, unmodified, into a program that serves calls of them.

The toolkit links a whole repository into one library. Here only the operator's own files are
built, and then those of its neighbours that define what is still missing.
"""

import json
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tiletune.ascendc.framework.folders import Found, host_files, is_for_other_chip
from tiletune.ascendc.framework.repository import text_of
from tiletune.ascendc.framework.toolkit import OWN_INCLUDE, host_stand_in, unmodelled_helper
from tiletune.ascendc.toolchain.build import build, runtime_object
from tiletune.ascendc.toolchain.cache import (
    build_digest,
    cache_folder,
    draft_folder,
    keep,
    read_kept,
)
from tiletune.ascendc.toolchain.compiler import find_compiler, logged, run_compiler
from tiletune.ascendc.toolchain.includes import HOST_INCLUDE, Sources, find_sources
from tiletune.ascendc.toolchain.recipe import Recipe, Target
from tiletune.ground.findings import Code, Finding, Refusal

# Whatever stays undefined gets a place here, where nothing is mapped, so that a fault names it.
_HOLES_START, _HOLE_BYTES = 0x100000, 0x400

_OPTIONS = (
    *("-O0", "-g1", "-gdwarf-4", "-fexceptions", "-ffunction-sections", "-fdata-sections"),
    *("-fsanitize=integer-divide-by-zero", "-fsanitize-coverage=trace-pc"),
)
_REGISTERS = re.compile(r"\b(OP_ADD|IMPL_OP(_OPTILING)?|REGISTER_\w*TEMPLATE\w*)\s*\(")
_UNDEFINED = re.compile(r"undefined (?:reference to .|symbol: )([\w.$]+)")


class Built(NamedTuple):
    """A host's program, and what went into it.

    `holes` name what nothing defines. `failures` are of files that do not compile, and that only
    some calls need.
    """

    executable: Path
    sources: dict[Path, str]
    holes: list[str]
    failures: dict[Path, Finding]

    def hole_at(self, address: int) -> str:
        index = (address - _HOLES_START) // _HOLE_BYTES
        return _readable([self.holes[index]])[0] if 0 <= index < len(self.holes) else ""


def _target() -> Target:
    compiler = find_compiler()
    dialect = ["-Wno-non-pod-varargs"] * compiler.is_clang
    return Target(
        header="framework/all.h",
        caller="",
        runtime=Path(__file__).with_name("runtime") / "main.cpp",
        options=(*_OPTIONS, *dialect),
        gcc_options=("--param=ggc-min-heapsize=1048576",),
        generated={},
        include=(OWN_INCLUDE, HOST_INCLUDE),
        links=False,
        runtime_options=("-O0",),  # a call's time goes into its fork
        unset="zero",
    )


def _readable(symbols: Sequence[str]) -> list[str]:
    if not (tool := shutil.which("c++filt") or shutil.which("llvm-cxxfilt")):
        return list(symbols)
    names = subprocess.run([tool, "-p"], input="\n".join(symbols), capture_output=True, text=True)
    return names.stdout.splitlines() or list(symbols)


def _link(objects: Sequence[Path], holes: Sequence[str]) -> tuple[Path, list[str]]:
    """The executable, and the symbols that it lacks."""
    compiler, folder = find_compiler(), cache_folder()
    objects = [*objects, runtime_object(_target(), compiler, folder)]
    path = folder / f"host-{build_digest([], objects, holes)}"
    if not (read_kept(path) and (lacking := read_kept(path.with_suffix(".lacks")))):
        places = [f"--defsym={x}={_HOLES_START + n * _HOLE_BYTES}" for n, x in enumerate(holes)]
        options = ["--gc-sections", "--no-demangle", "--warn-unresolved-symbols", *places]
        with draft_folder(folder) as draft, logged() as log:
            linking = (f"-Wl,{each}" for each in options)
            run_compiler(compiler, "-no-pie", "-pthread", *linking, *objects, "-o", draft / "host")
            keep(path, (draft / "host").read_bytes())
        lacking = json.dumps(sorted(set(_UNDEFINED.findall(log[-1])))).encode()
        keep(path.with_suffix(".lacks"), lacking)
    return path, json.loads(lacking)


def _definition_of(symbol: str) -> str:
    """A pattern for the text that defines a function, a member, or a class's virtual functions."""
    words = re.findall(r"\w+", re.sub(r"<.*>|\[.*?\]", "", symbol))
    if " for " in symbol:
        return rf"\b{words[-1]}::~?\w+\s*\("
    member = rf"\b{words[-2]}::~?{words[-1]}\b[^;]*[{{=]|" if words[1:] else ""
    return rf"{member}^\w[\w:<>*& ]*[ *&]{words[-1]}\s*(\([^;{{]*\{{|=)"


class _Builder:
    def __init__(self, found: Found, include: Sequence[Path], defines: Mapping[str, str]) -> None:
        self._found, self._include, self._defines = found, include, defines
        self._objects: dict[Path, Path] = {}
        self._sources: dict[Path, str] = {}
        self._failures: dict[Path, Finding] = {}

    def _elsewhere(self, name: str) -> Path | str:
        repository = self._found.repository
        found = repository.header_in_include(name) or host_stand_in(name)
        return found or repository.header_ending_in(name, "op_host") or ""

    def _add(self, file: Path) -> None:
        """A file that registers nothing may fail, since only a call into it shows the lack."""
        sources = find_sources(file, self._include, self._defines, elsewhere=self._elsewhere)
        self._sources |= sources.files
        recipe = Recipe(
            _target(),
            file,
            "",
            self._include,
            self._defines,
            "",
            sources.all_files,
            sources.stand_ins,
        )
        try:
            self._objects[file] = build(recipe)
        except Refusal as refusal:
            self._failures[file] = failure = _of_the_host(refusal.finding, sources)
            if file == self._found.declaration or _REGISTERS.search(sources.files[file]):
                raise Refusal(
                    failure.code, failure.message, *failure.where, fix=failure.fix
                ) from None

    def _neighbours(self) -> Iterator[Path]:
        """The files not yet built: shared ones, and those of each operator that it uses."""
        found = self._found
        used = [x for file in self._sources for x in file.parents if x.name == "op_host"]
        folders = [found.folder, *(each.parent for each in used), *found.repository.dependencies]
        files = [
            file
            for folder in dict.fromkeys(folders)
            for file in host_files(folder)
            if not is_for_other_chip(file, folder)
        ]
        for each in [*files, *found.repository.shared_sources]:
            if each not in self._objects and each not in self._failures:
                yield each

    def _add_registration(self, function: str, more: Sequence[Path]) -> None:
        """Adds the file that registers a function of the operator, unless one has."""
        pattern = re.compile(
            rf"(?m)^\s*IMPL_OP\w*\s*\(\s*{self._found.name}\s*\)[^;]*\b{function}\s*\("
        )
        if not any(map(pattern.search, self._sources.values())):
            files = (x for x in [*self._neighbours(), *more] if pattern.search(text_of(x)))
            if file := next(files, None):
                self._add(file)

    def _own_files(self) -> Iterator[Path]:
        found = self._found
        for each in host_files(found.folder):
            is_own = not found.in_project or re.search(rf"\b{found.name}\b", text_of(each))
            if is_own and not is_for_other_chip(each, found.folder):
                yield each

    def built(self) -> Built:
        folder = self._found.folder
        for each in self._own_files():
            self._add(each)
        self._add_registration("Tiling", host_files(folder))
        self._add_registration("InferShape", [*host_files(folder), *folder.glob("op_graph/*.cpp")])
        while True:
            objects = list(self._objects.values())
            executable, lacking = _link(objects, [])
            if not lacking:
                return Built(executable, self._sources, [], self._failures)
            defines = re.compile("|".join(map(_definition_of, _readable(lacking))), re.M)
            if not (more := [x for x in self._neighbours() if defines.search(text_of(x))]):
                return Built(_link(objects, lacking)[0], self._sources, lacking, self._failures)
            for each in more:
                self._add(each)


def _of_the_host(failure: Finding, sources: Sources) -> Finding:
    cause = failure.message.replace("the kernel does not", "the host does not")
    if helper := unmodelled_helper(sources.files.values()):
        message, fix = f"{helper} is not modelled", "only vector operators can be run"
        return Finding(Code.UNSUPPORTED_CALL, "error", message, fix, (*failure.where[:1], cause))
    fix = failure.fix.replace(
        "is Ascend C, docs/calls.md lists the calls",
        "is the toolkit's, docs/folders.md lists the parts",
    )
    return replace(failure, message=cause, fix=fix)


def build_host(found: Found, include: Sequence[Path], defines: Mapping[str, str]) -> Built:
    """Raises Refusal where the OpDef or the tiling function does not compile."""
    return _Builder(found, include, defines).built()
