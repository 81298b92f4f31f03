"""What a build is made from."""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from tiletune.ascendc.toolchain.cache import build_digest
from tiletune.ascendc.toolchain.includes import INCLUDE

Unset = Literal["pattern", "zero"]

# A prelude may ask for this macro, with a name after it: whether the compiler has missed that name.
MISSED = "TILETUNE_MISSED_"

_OWN_SUFFIXES = (".h", ".hpp", ".cpp", ".txt")


class Target(NamedTuple):
    """A kind of entry point, such as a kernel, and what is built around it.

    `header` goes before the user's source, and `caller` after it, with the entry's name for
    `$entry`. `runtime` has `main`. `generated` has the text of more headers, by name, and
    `include` more folders of ours. Unless it `launches`, each `<<<>>>` is left out. Unless it
    `links`, a build gives an object. `unset` is what variables hold before they are set.
    """

    header: str
    caller: str
    runtime: Path
    options: Sequence[str]
    gcc_options: Sequence[str]
    generated: Mapping[str, str]
    include: Sequence[Path] = ()
    link_options: Sequence[str] = ()
    launches: bool = False
    links: bool = True
    runtime_options: Sequence[str] = ("-O2",)
    unset: Unset | None = None


class Recipe(NamedTuple):
    """All that a build depends on.

    `prelude` is C++ that goes between our header and the source, and `files` are all of the user's.
    """

    target: Target
    source: Path
    entry: str
    include: Sequence[Path]
    defines: Mapping[str, str]
    prelude: str
    files: Sequence[Path]
    stand_ins: Mapping[str, str]


@cache
def _digest_of_own(
    runtime: Path, include: tuple[Path, ...], generated: tuple[tuple[str, str], ...]
) -> str:
    tops = {INCLUDE, *include, INCLUDE.with_name("device"), runtime.parent.parent}
    files = (each for top in tops for each in top.rglob("*") if each.suffix in _OWN_SUFFIXES)
    return build_digest(sorted(files), generated)


def own_digest(target: Target) -> str:
    """Of all our own C++. It is taken once, as it costs more than a small kernel's run."""
    return _digest_of_own(target.runtime, tuple(target.include), tuple(target.generated.items()))


def write_headers(folder: Path, headers: Mapping[str, str]) -> Path:
    """Writes each text under its name in `folder`, which it returns."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in headers.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(os.fsencode(text))
    return folder
