"""Has libclang parse a header in a child process, and keeps the answer in the cache.

The child bounds the time that a runaway macro can take, and a warm run never loads libclang.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from tiletune.ascendc.toolchain.cache import build_digest, cache_folder, keep, read_kept
from tiletune.ascendc.toolchain.includes import INCLUDE
from tiletune.ground.errors import InputError, Problem

MAX_PARSE_SECONDS = 30

_FOLDER = Path(__file__).resolve().parent
_LIBRARY_TILINGS = INCLUDE / "tiletune" / "library_tilings.h"
_DEFINED = re.compile(r"(?:#\s*define|\bstruct|\bclass)\s+(\w+)")
_CALLED = re.compile(r"(?:^|[;{}])[ \t]*([A-Z][A-Z0-9_]{2,})\s*\(", re.M)
_PACK = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+(pack[ \t]*\([\w ,]*\))", re.M)
_TILING_MACRO = re.compile(
    r"(#[ \t]*(?:define|undef)[ \t]+)((?:BEGIN|END)_TILING_DATA_DEF|TILING_DATA_FIELD_DEF)"
)


@cache
def _own_digest() -> str:
    return build_digest(sorted([*_FOLDER.glob("*.py"), *_FOLDER.glob("*.h"), _LIBRARY_TILINGS]))


def _unknown_macros(code: str, defines: Mapping[str, str]) -> list[str]:
    """Options that make each call of an unknown macro one error, which spares what follows."""
    known = {*_DEFINED.findall(code), *(name.partition("(")[0] for name in defines)}
    unknown = sorted(set(_CALLED.findall(code)) - known)
    return [f"-D{name}(...)=static_assert(0, \"unknown macro '{name}'\");" for name in unknown]


def _library_tilings(code: str) -> list[str]:
    """Options that declare the library's tiling structs, if the code has none of its own."""
    text = _LIBRARY_TILINGS.read_text(encoding="utf-8")
    names = "|".join(re.findall(r"(?m)(?:\bX\(|^struct )(\w+)", text))
    has_its_own = re.search(rf"(?:\bstruct\s+|_DATA_DEF\s*\(\s*)(?:{names})\s*[{{)]", code)
    return [] if has_its_own else ["-include", str(_LIBRARY_TILINGS)]


def _ask_child(request: str, file: str) -> bytes:
    try:
        ended = subprocess.run(
            [sys.executable, "-P", "-m", __package__],
            input=request.encode(),
            capture_output=True,
            timeout=MAX_PARSE_SECONDS,
            env={**os.environ, "PYTHONPATH": os.pathsep.join([str(_FOLDER.parents[3]), *sys.path])},
        )
    except subprocess.TimeoutExpired:
        message = f"parsing it passes the limit of {MAX_PARSE_SECONDS} s; look for a runaway macro"
        raise InputError(Problem(message, file)) from None
    if ended.returncode:
        reason = os.fsdecode(ended.stderr).strip().rpartition("\n")[2][:200]
        raise InputError(Problem(f"libclang cannot parse it: {reason or 'it crashes'}", file))
    return ended.stdout


@lru_cache(maxsize=16)
def _answer(request: str, file: str) -> Any:
    path = cache_folder() / f"header-{build_digest([], request, _own_digest())}"
    if (answer := read_kept(path)) is None:
        keep(path, answer := _ask_child(request, file))
    return json.loads(answer)


def parse(texts: Mapping[str, str], folders: Sequence[Path], defines: Mapping[str, str]) -> Any:
    """What the first of `texts`, which are by file name, declares."""
    # Our tiling macros hold, even where the vendor's are on the include path.
    texts = {name: _TILING_MACRO.sub(r"\1IGNORED_\2", text) for name, text in texts.items()}
    # A semicolon keeps libclang from skipping a pack along with a faulty statement before it.
    texts = {name: _PACK.sub(r';_Pragma("\1")', text) for name, text in texts.items()}
    code = "\n".join(texts.values())
    options = [
        *_unknown_macros(code, defines),
        *(f"-I{each}" for each in folders),
        *(f"-D{name}={value}" for name, value in defines.items()),
        *("-include", str(_FOLDER / "builtins.h")),
        *_library_tilings(code),
    ]
    answer = _answer(json.dumps({"texts": texts, "options": options}), next(iter(texts)))
    if "problem" in answer:
        raise InputError(Problem(**answer["problem"]))
    return [each for each in answer["structs"] if each["file"] != str(_LIBRARY_TILINGS)]
