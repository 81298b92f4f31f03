"""The fields of a tiling struct, from its bytes or from a unit test's string."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tiletune.ground.arith import align_up
from tiletune.ground.errors import InputError, Problem
from tiletune.operator.structs import Field, Struct

_LITERALS = re.compile(r'(?:"[^"]*"\s*)+')
_DATA = re.compile(r"expect\w{0,20}Data\w{0,20}\s*[={(]\s*(?=\")", re.IGNORECASE)
_COMMENT = re.compile(r'("[^"\n]*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_LAUNCH = {
    "tilingKey": re.compile(r"TilingKey\s*=\s*(0x[0-9a-f]{1,16}|\d{1,20})", re.IGNORECASE),
    "blockDim": re.compile(r"(?:blockNum|blockDim|numBlocks)\s*[,=]\s*(\d{1,20})", re.IGNORECASE),
}


@dataclass
class Dump:
    """The fields that a source gave, and what the user should know about them."""

    fields: dict[str, Any]
    warnings: list[str] = field(default_factory=list)


def _shortest(value: Any, of: Field) -> Any:
    """0.1 where a float32 holds 0.10000000149. Both give the same bytes."""
    if isinstance(value, tuple):
        return [_shortest(each, of) for each in value]
    return float(str(of.dtype.numpy.type(value))) if of.dtype.is_float else value


def _unpacked(content: bytes, struct: Struct) -> Dump:
    values = struct.unpack(content)
    found = [each for each in struct.fields if each.name in values]
    dump = Dump({each.name: _shortest(values[each.name], each) for each in found})
    padding = np.frombuffer(content, np.uint8).copy()
    for each in struct.fields:
        padding[each.offset_bytes :][: each.dtype.size * (each.length or 1)] = 0
    if padding.any():
        dump.warnings.append(
            f"byte {padding.nonzero()[0][0]} is padding in {struct.name}, but is not 0; "
            "check that this is the right struct"
        )
    return dump


def from_bytes(content: bytes, struct: Struct, file: str) -> Dump:
    if len(content) not in (struct.size_bytes, align_up(struct.size_bytes, 8)):
        message = f"has {len(content)} B, but {struct.name} has {struct.size_bytes} B"
        raise InputError(Problem(f"{message}; check the operator or the struct", file))
    return _unpacked(content, struct)


def _words_text(code: str, file: str) -> str:
    starts = [found.end() for found in _DATA.finditer(code)]
    if len(starts) > 1:
        lines = ", ".join(str(code.count("\n", 0, start) + 1) for start in starts[:10])
        message = f"holds {len(starts)} strings, on lines {lines}; choose one with --lines"
        raise InputError(Problem(message, file))
    runs = [_LITERALS.match(code, starts[0])] if starts else list(_LITERALS.finditer(code))
    if len(runs) > 1:
        raise InputError(Problem("holds several strings; give expectTilingData alone", file))
    if not runs or runs[0] is None:
        return code.strip().strip("';")
    return "".join(runs[0][0].replace("\\\n", "").split('"')[1::2])


def from_unit_test(text: str, struct: Struct, file: str) -> Dump:
    """`text` is the words, their C literals, or a test's lines, which may give the key too."""
    text = re.sub("[\u201c\u201d]", '"', unicodedata.normalize("NFKC", text))
    code = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    content = bytearray()
    for position, word in enumerate(_words_text(code, file).split(), 1):
        if not re.fullmatch(r"-?[0-9]{1,20}", word) or not -(1 << 63) <= int(word) < 1 << 64:
            message = f"word {position}, {word[:40]!r}, is not a 64-bit whole number"
            raise InputError(Problem(f"{message}; expected decimals between spaces", file))
        content += (int(word) % (1 << 64)).to_bytes(8, "little")
    if len(content) not in (struct.size_bytes // 8 * 8, align_up(struct.size_bytes, 8)):
        message = (
            f"has {len(content) // 8} words, but the {struct.size_bytes} B of {struct.name} "
            f"make {struct.size_bytes // 8}; check the operator or the struct"
        )
        raise InputError(Problem(message, file))
    dump = _unpacked(bytes(content), struct)
    for name, pattern in _LAUNCH.items():
        values = {int(each, 16 if "x" in each.lower() else 10) for each in pattern.findall(code)}
        if len(values) == 1:
            dump.fields.setdefault(name, values.pop())
    return dump
