"""Makes a kernel's unset variables hold other bytes, with no second build.

g++ fills them with 0xFE, which is a large negative number in any type. That serves as the start of
a running maximum, so a copy of the executable gets another byte in its place.
"""

from pathlib import Path

from tiletune.ascendc.toolchain.cache import keep, read_kept

OTHER_FILLS = (0x7E, 0x00)  # a large positive number in any type, and 0
_PATTERN = 0xFE


def _spellings(byte: int) -> tuple[bytes, bytes]:
    """A constant of 4 bytes or more; and on x86-64, the arguments of a large object's memset."""
    return bytes([byte] * 4), bytes([0xBE, byte, 0, 0, 0, 0x48, 0x89, 0xC7])


def refilled(executable: Path, byte: int) -> Path:
    """A copy in which the pattern is this byte. A like constant of the kernel's own changes too."""
    path = executable.with_name(f"{executable.name}-{byte:02x}")
    if read_kept(path) is None:
        code = executable.read_bytes()
        for old, new in zip(_spellings(_PATTERN), _spellings(byte), strict=True):
            code = code.replace(old, new)
        keep(path, code)
    return path
