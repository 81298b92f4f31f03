"""The child process that runs libclang: a request on standard input, and the answer as JSON."""

import json
import os
import sys
from contextlib import suppress
from dataclasses import asdict

from clang import cindex

from tiletune.ascendc.toolchain.headers.layout import declared_structs
from tiletune.ascendc.toolchain.headers.unit import Unit
from tiletune.ground.errors import InputError


def _string(pointer: cindex.c_interop_string) -> str:
    return os.fsdecode(cindex.c_char_p.value.__get__(pointer) or b"")


def _complete_bindings() -> None:
    """They lack one function and some kinds, and raise on a file name that is not UTF-8."""
    cindex.c_interop_string.value = property(_string)
    cindex.conf.lib.clang_isInvalidDeclaration.argtypes = [cindex.Cursor]
    for kinds in cindex.CursorKind, cindex.TypeKind:
        for number in range(1000):
            with suppress(ValueError):  # it is known
                kinds(number)


def main() -> None:
    _complete_bindings()
    unit = Unit(**json.load(sys.stdin))
    try:
        unit.check_directives()
        json.dump({"structs": list(declared_structs(unit))}, sys.stdout)
    except InputError as error:
        json.dump({"problem": asdict(error.problems[0])}, sys.stdout)


if __name__ == "__main__":
    main()
