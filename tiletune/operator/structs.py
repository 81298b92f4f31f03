"""Tiling structs: named fields at byte offsets."""

import math
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tiletune.ground.arith import CInt, align_up
from tiletune.ground.dtypes import DType
from tiletune.ground.findings import Code, Finding, finding

_FORMATS = {
    "int8": "b",
    "int16": "h",
    "int32": "i",
    "int64": "q",
    "bool": "B",
    "uint8": "B",
    "uint16": "H",
    "uint32": "I",
    "uint64": "Q",
    "bfloat16": "H",
    "float16": "e",
    "float32": "f",
    "float64": "d",
}


@dataclass(frozen=True)
class Field:
    """A scalar, or with `length` an array. Members of nested structs have dotted names.

    A field with `words` takes one of them, and stores its position.
    """

    name: str
    dtype: DType
    offset_bytes: int
    length: int | None = None
    words: tuple[str, ...] = ()

    @property
    def format(self) -> str:
        return f"<{self.length or ''}{_FORMATS[self.dtype.name]}"

    def narrow(self, value: Any) -> Any:
        """What the kernel reads back after the host stores `value` here."""
        if self.words:
            return value
        if self.length is None:
            return self._narrow_scalar(value)
        padded = [*value, *[0] * self.length][: self.length]
        return tuple(map(self._narrow_scalar, padded))

    def cuts(self, value: Any) -> bool:
        """Whether the kernel would read back another value."""
        kept = self.narrow(value)
        return bool(kept != value and (not self.length or kept[: len(value)] != tuple(value)))

    def unlike(self, value: Any) -> list[Any]:
        """Some other values, on which a kernel that uses the field would act otherwise."""
        if self.length:
            return list(zip(*[(0, 1, -1, each + 1) for each in value], strict=True))
        return [0, 1, -1, value + 1]

    def spelled(self, stored: Any) -> Any:
        """The word that a stored number stands for, if it stands for one."""
        return dict(enumerate(self.words)).get(stored, stored)

    def _narrow_scalar(self, value: Any) -> Any:
        if self.dtype.is_float:
            with np.errstate(over="ignore"):
                return value if math.isfinite(self.dtype.numpy.type(value)) else value * math.inf
        if 0 <= value < 128:
            return value
        return CInt(8 * self.dtype.size, self.dtype.name.startswith("int")).wrap(value)


@dataclass(frozen=True)
class Member:
    """A member as a header declares it. A base class is a member with no name."""

    name: str
    type: "DType | Struct"
    offset_bytes: int
    length: int | None = None

    def fields(self) -> Iterator[Field]:
        if isinstance(self.type, DType):
            yield Field(self.name, self.type, self.offset_bytes, self.length)
            return
        for index in range(self.length or 1):
            prefix = f"{self.name}[{index}]." if self.length else self.name and f"{self.name}."
            start_bytes = self.offset_bytes + index * self.type.size_bytes
            for each in self.type.fields:
                offset_bytes = start_bytes + each.offset_bytes
                yield replace(each, name=prefix + each.name, offset_bytes=offset_bytes)


@dataclass(frozen=True)
class Struct:
    """A tiling struct's layout. One from a header has `members`, and its namespaces as `scope`."""

    name: str
    fields: tuple[Field, ...]
    size_bytes: int
    macro: bool = True
    members: tuple[Member, ...] = ()
    scope: tuple[str, ...] = ()
    align_bytes: int = 8

    @classmethod
    def of(
        cls,
        name: str,
        members: Iterable[tuple[str, DType]],
        words: Mapping[str, Sequence[str]] = {},
    ) -> "Struct":
        """Scalars, laid out as the vendor's tiling macros would."""
        fields, end_bytes = [], 0
        for member, dtype in members:
            offset_bytes = align_up(end_bytes, dtype.size)
            fields.append(Field(member, dtype, offset_bytes, words=tuple(words.get(member, ()))))
            end_bytes = fields[-1].offset_bytes + dtype.size
        return cls(name, tuple(fields), align_up(end_bytes, 8))

    def narrow(self, tiling: Mapping[str, Any]) -> tuple[dict[str, Any], list[Finding]]:
        """The tiling as the kernel sees it, and a finding for each value that changed."""
        seen, findings = dict(tiling), []
        for field in self.fields:
            given = tiling[field.name]
            seen[field.name] = kept = field.narrow(given)
            if kept is not given and field.cuts(given):
                c_type = f"{field.dtype}[{field.length}]" if field.length else field.dtype
                message = f"{field.name} = {given} does not fit its {c_type} and becomes {kept}"
                findings.append(finding(Code.NARROWING, message, f"tiling struct {self.name}"))
        return seen, findings

    def pack(self, tiling: Mapping[str, Any], onto: bytes = b"") -> bytes:
        content = bytearray(onto.ljust(self.size_bytes, b"\0"))
        for field in self.fields:
            value = field.narrow(tiling[field.name])
            values = (
                value if field.length else (field.words.index(value) if field.words else value,)
            )
            if field.dtype.name == "bfloat16":
                values = np.array(values, field.dtype.numpy).view(np.uint16).tolist()
            struct.pack_into(field.format, content, field.offset_bytes, *values)
        return bytes(content)

    def unpack(self, content: bytes) -> dict[str, Any]:
        """The fields that lie within `content`."""
        tiling = {}
        for field in self.fields:
            if field.offset_bytes + struct.calcsize(field.format) <= len(content):
                values = struct.unpack_from(field.format, content, field.offset_bytes)
                tiling[field.name] = values if field.length else field.spelled(values[0])
        return tiling
