"""Lines of the user's C++, as findings quote them."""

from functools import lru_cache
from pathlib import Path

from tiletune.ascendc.toolchain.includes import INCLUDE
from tiletune.ground.errors import InputError
from tiletune.program.program import cite
from tiletune.text.files import read_text

Source = tuple[str, int]
NOWHERE: Source = ("", 0)


def is_users(file: str) -> bool:
    return not file.startswith((str(INCLUDE.parent), "/usr/", "?", "<")) and "/draft-" not in file


@lru_cache(maxsize=64)
def _lines(file: str) -> list[str]:
    try:
        return read_text(Path(file)).split("\n")
    except InputError:
        return []


def forget_lines() -> None:
    """For a new build, whose files may have changed."""
    _lines.cache_clear()


def line_text(source: Source) -> str:
    return "".join(_lines(source[0])[source[1] - 1 : source[1]]).strip()


def quoted(source: Source) -> str:
    """As in `Add(z, x, y, n); (add.cpp:17)`."""
    return (line_text(source)[:120] + cite(source)).strip()
