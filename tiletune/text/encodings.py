"""Bytes become text here, and nowhere else."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

# In the order of preference. gb2312 is the everyday part of GBK, and gb18030 all of it.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb2312", "cp1252", "gb18030", "utf_16_le", "utf_16_be"]


def _rank(match: "CharsetMatch") -> tuple[int, bool, float, int]:
    """Bytes seldom fit the first four by chance, and nearly always fit the last two."""
    position = min(map(_ENCODINGS.index, match.could_be_from_charset))
    return min(position, 4), position > 5, match.chaos, position


def _is_text(match: "CharsetMatch") -> bool:
    """Unmarked UTF-16 must have a line end, or any binary file would pass for it."""
    is_unmarked = match.encoding in _ENCODINGS[-2:]
    return "\0" not in str(match) and (not is_unmarked or "\n" in str(match))


def decode(content: bytes) -> str | None:
    """The text in UTF-8, UTF-16, GBK or Western Windows bytes. None if they are not text."""
    if content.isascii() and b"\0" not in content:
        return content.decode()
    from charset_normalizer import from_bytes  # slow to load

    matches = from_bytes(content, threshold=10, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    best = min(filter(_is_text, matches), key=_rank, default=None)
    return None if best is None else str(best)
