"""The compiler's options."""

import re

from tiletune.ascendc.toolchain.compiler import Compiler
from tiletune.ascendc.toolchain.includes import INCLUDE
from tiletune.ascendc.toolchain.recipe import Target, Unset

LANGUAGE = ("-std=c++17", "-pipe", "-w", "-fno-pie", "-fdiagnostics-color=never")
_LENIENT = ("-fwrapv", "-fno-strict-aliasing", "-fno-exceptions", "-fno-threadsafe-statics")
_GCC = ("-fpermissive", "-Wno-narrowing")
# A precompiled header outlives the draft of the files from which it is made.
_SELF_CONTAINED = ("-Xclang", "-fmodules-embed-all-files", "-Xclang", "-fno-validate-pch")
# Or it leaves out the hook of the load in `*pointer += 1`.
_EVERY_LOAD = ("-mllvm", "-tsan-instrument-read-before-write")
_CLANG = ("-Wno-c++11-narrowing", "-fdelayed-template-parsing", *_SELF_CONTAINED, *_EVERY_LOAD)
_ZERO_IN_OLD_CLANG = "-enable-trivial-auto-var-init-zero-knowing-it-will-be-removed-from-clang"


def _filling(compiler: Compiler, unset: Unset | None) -> list[str]:
    """The options that fill variables so. g++ has none before version 12."""
    version = re.search(r"\s(\d+)\.\d+\.\d+", compiler.version)
    major = int(version[1]) if version else 0
    if unset is None or (not compiler.is_clang and major < 12):
        return []
    needs_consent = compiler.is_clang and major < 16 and unset == "zero"
    return [f"-ftrivial-auto-var-init={unset}", *[_ZERO_IN_OLD_CLANG] * needs_consent]


def options_for(target: Target, compiler: Compiler) -> tuple[str, ...]:
    dialect = _CLANG if compiler.is_clang else (*_GCC, *target.gcc_options)
    own = *target.options, *_filling(compiler, target.unset)
    return (*LANGUAGE, *_LENIENT, *own, *dialect, f"-I{INCLUDE}")
