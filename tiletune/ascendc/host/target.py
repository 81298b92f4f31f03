"""How host code is built: as a whole program, or beside a kernel that is checked on its own."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from tiletune.ascendc.device.target import kernel_target
from tiletune.ascendc.toolchain.build import build
from tiletune.ascendc.toolchain.includes import HOST_INCLUDE, Sources, find_sources
from tiletune.ascendc.toolchain.recipe import Recipe, Target

_DEVICE_CODE = re.compile(r"\b__(aicore|global)__\b|\bAICORE\b|<<<|kernel_operator\.h")
_TYPE_MACROS = re.compile(r"ORIG_DTYPE_|# ?(el)?if .*\b(DT|FORMAT)_")
_HOST_CODE = re.compile(r"""# ?include ?["<]acl/|\b(int|int32_t) main ?\(""")


def _mentions(sources: Sources, pattern: re.Pattern[str]) -> bool:
    return any(map(pattern.search, sources.files.values()))


def kernel_target_for(sources: Sources) -> Target:
    """Host code in a kernel's files is compiled, and then dropped by the linker."""
    target = kernel_target()
    if not _mentions(sources, _HOST_CODE):
        return target
    options = ("-Dmain=tiletune_unused_main", "-fexceptions", "-ffunction-sections")
    return target._replace(
        options=(*target.options, *options),
        include=[HOST_INCLUDE],
        link_options=(*target.link_options, "-Wl,--gc-sections"),
    )


def kernel_prelude_for(sources: Sources) -> str:
    """Host code tends to have enums whose names a kernel has as macros."""
    is_free = _mentions(sources, _HOST_CODE) and not _mentions(sources, _TYPE_MACROS)
    return '#include "tiletune/no_type_macros.h"\n' * is_free


def _recipe(file: Path, include: Sequence[Path], defines: Mapping[str, str]) -> Recipe:
    sources, target = find_sources(file, include, defines), kernel_target()
    target = target._replace(
        caller='#include "tiletune/launch.h"',
        runtime=Path(__file__).with_name("runtime") / "main.cpp",
        options=(*target.options, "-fexceptions", "-DTILETUNE_PROGRAM"),
        unset="pattern",
        include=[HOST_INCLUDE],
        link_options=(*target.link_options, "-Wl,--wrap=main", "-pthread"),
        launches=True,
    )
    prelude = '#include "tiletune/host_launch.h"'
    if file.suffix != ".asc" and not _mentions(sources, _DEVICE_CODE):
        options, prelude = ("-O0", "-g1", "-gdwarf-4", "-fexceptions"), ""
        target = target._replace(header="cstdint", caller="", options=options, unset=None)
    return Recipe(target, file, "", include, defines, prelude, sources.all_files, sources.stand_ins)


def build_program(
    files: Sequence[Path], include: Sequence[Path], defines: Mapping[str, str], jobs: int = 1
) -> Path:
    """The executable. A file with no device code is plain C++. Raises Refusal."""
    return build(*(_recipe(each, include, defines) for each in files), jobs=jobs)
