"""GM that is no argument: a constant table in the kernel's own binary, or the tiling.

The child tells of one when a tensor is first pointed at it. It then becomes an input like any
other, and the launch starts again.
"""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tiletune.ground.dtypes import uint8
from tiletune.ground.findings import Code, Refusal
from tiletune.program.memory import Tensor

TILING_ADDRESS = 1  # stands for the tiling's, which only the child knows

_SECTION, _SYMBOL = struct.Struct("<4xI8xQQQI20x"), struct.Struct("<IBxHQQ")
_SYMBOL_TABLE, _DATA_OBJECT = 2, 1


class Table(NamedTuple):
    """`address` is where the child has it."""

    tensor: Tensor
    address: int


class NewTable(Exception):
    """The kernel has pointed a tensor at this address, which no known table holds."""


def _table(name: str, address: int, content: bytes) -> Table:
    return Table(
        Tensor(name, uint8, (len(content),), sparse=True, padded=True, content=content), address
    )


def _plain_name(symbol: bytes) -> str:
    """The last name in a C++ symbol, in which each follows its length."""
    text, at, name = symbol.decode(errors="replace"), 0, ""
    while text.startswith("_Z") and (
        length := re.compile(r"[1-9]\d*(?=[A-Za-z_])").search(text, at)
    ):
        at = length.end() + int(length[0])
        name = text[length.end() : at]
    return name or text


def _objects_at(image: bytes, address: int) -> Iterator[Table]:
    """The variables of an ELF file that hold an address."""
    first, count = struct.unpack_from("<Q12xH", image, 40)
    sections = [_SECTION.unpack_from(image, first + n * _SECTION.size) for n in range(count)]
    for kind, _, offset, size_bytes, names in sections:
        symbols = image[offset : offset + size_bytes] if kind == _SYMBOL_TABLE else b""
        for name, flags, section, start, length in _SYMBOL.iter_unpack(symbols):
            if flags & 15 == _DATA_OBJECT and start <= address < start + length:
                _, base, place, _, _ = sections[section]
                name += sections[names][2]
                symbol = image[name : image.index(b"\0", name)]
                content = image[place + start - base :][:length]
                yield _table(f"the table {_plain_name(symbol)}", start, content)


def table_at(address: int, executable: Path, tiling: bytes) -> Table:
    if address == TILING_ADDRESS:
        return _table("the tiling", address, tiling)
    for table in _objects_at(executable.read_bytes(), address):
        return table
    raise Refusal(Code.CRASH, "a GlobalTensor is pointed outside every argument and constant table")
