"""Where each member lies: by the vendor's rules in a macro struct, by the C ABI in a plain one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from math import prod
from typing import NamedTuple

from tiletune.ascendc.toolchain.headers.declarations import (
    ATTRIBUTES,
    Declaration,
    Declarations,
    Scope,
    is_function,
    looks_like_macro,
    statements_of,
)
from tiletune.ascendc.toolchain.headers.expressions import evaluate
from tiletune.ascendc.toolchain.headers.tokens import Token, Tokens, name_length, split, texts
from tiletune.ground import dtypes
from tiletune.ground.arith import align_up
from tiletune.ground.dtypes import DType
from tiletune.operator.structs import Member, Struct

MAX_STRUCT_BYTES = 1 << 20
MAX_FIELDS = 10_000

_QUALIFIERS = {"const", "constexpr", "static", "inline", "volatile", "mutable", "struct", "enum"}
_C_INTEGER_WORDS = {"signed", "unsigned", "char", "short", "int", "long"}
_SCALARS = {f"{dtype}_t": dtype for dtype in (*dtypes.INTEGERS, dtypes.float16)} | {
    "bool": dtypes.bool_,
    "half": dtypes.float16,
    "float": dtypes.float32,
    "double": dtypes.float64,
    "size_t": dtypes.uint64,
}
_MACRO_FIELDS = {
    "TILING_DATA_FIELD_DEF": ("type", "name"),
    "TILING_DATA_FIELD_DEF_ARR": ("type", "count", "name"),
    "TILING_DATA_FIELD_DEF_STRUCT": ("type", "name"),
}
_AFTER_PARAMETERS = ("const", "noexcept", "override", "final", "{", "=", ":", "-", "&")


class _Declared(NamedTuple):
    name: Token
    type: DType | Struct
    length: int | None = None
    min_align_bytes: int = 1


def _size_bytes(type_: DType | Struct) -> int:
    return type_.size if isinstance(type_, DType) else type_.size_bytes


def _c_integer(words: list[str]) -> DType | None:
    """Not a bare `char`, whose sign differs between x86 and Arm."""
    if not words or not _C_INTEGER_WORDS.issuperset(words) or words == ["char"]:
        return None
    bits = 8 if "char" in words else 16 if "short" in words else 64 if "long" in words else 32
    return _SCALARS[f"{'u' * ('unsigned' in words)}int{bits}_t"]


@dataclass(frozen=True)
class Reader:
    """Gives meaning to the names that are used in one scope."""

    declarations: Declarations
    known: dict[Declaration, int | Struct]
    scope: Scope = ()

    def _inside(self, scope: Scope) -> "Reader":
        return replace(self, scope=scope)

    def _find(self, name: Tokens) -> Declaration | None:
        is_name = name and name_length(name) == len(name)
        return self.declarations.find(name, self.scope) if is_name else None

    def value(self, name: Tokens) -> int:
        found = self._find(name)
        if found is None or found.kind != "constant":
            raise name[-1].error(_unknown("constant", name))
        value = self.known.get(found)
        if not isinstance(value, int):
            reader = self._inside(found.scope)
            value = evaluate(found.body, reader, found.name)
            if found.head and "auto" not in texts(found.head):
                value = reader.cast(found.head, value)
            self.known[found] = value
        return value

    def is_type(self, name: Tokens) -> bool:
        words = [word for word in texts(name) if word not in ("std", "::")]
        found = self._find(name)
        is_scalar = "".join(words) in _SCALARS or _c_integer(words) is not None
        return found.kind != "constant" if found else is_scalar

    def size_bytes(self, type_name: Tokens) -> int:
        return _size_bytes(self.type(type_name))

    def cast(self, type_name: Tokens, value: int) -> int:
        dtype = self.type(type_name)
        if isinstance(dtype, Struct) or dtype.is_float:
            raise type_name[0].error(f"expected a whole number, not a {dtype.name}")
        bits = 1 if dtype is dtypes.bool_ else 8 * dtype.size
        lowest = -(1 << bits - 1) if dtype.name.startswith("int") else 0
        if not lowest <= value < lowest + (1 << bits):
            raise type_name[0].error(f"{value} does not fit its {dtype}")
        return value

    def type(self, tokens: Tokens) -> DType | Struct:
        name = [each for each in tokens if each.text not in _QUALIFIERS]
        words = [word for word in texts(name) if word not in ("std", "::")]
        if scalar := _SCALARS.get(" ".join(words)) or _c_integer(words):
            return scalar
        found = self._find(name)
        if words == ["char"]:
            raise tokens[0].error("the sign of a char depends on the host; use int8_t or uint8_t")
        if found is None or found.kind == "constant":
            raise tokens[0].error(_unknown("type", tokens))
        if found.kind == "alias":
            return self._inside(found.scope).type(found.body)
        if found.kind == "enum":
            base = split(found.head, ":")[1:]
            if "__attribute__" in texts(found.head):
                raise found.name.error("an enum with attributes is not supported; give it a type")
            if base and base[0]:
                return self._inside(found.scope).type(base[0])
            for enumerator in filter(None, split(found.body, ",")):
                self._inside(found.path).cast(
                    [enumerator[0]._replace(text="int")],
                    self._inside(found.path).value(enumerator[:1]),
                )
            return dtypes.int32
        return self.struct(found)

    def struct(self, declaration: Declaration) -> Struct:
        struct = self.known.get(declaration)
        if not isinstance(struct, Struct):
            reader = self._inside(declaration.path)
            read = reader._macro_struct if declaration.kind == "macro" else reader._plain_struct
            struct = self.known[declaration] = read(declaration)
        return struct

    def _length(self, tokens: Tokens, place: Token) -> int:
        length = evaluate(tokens, self, place)
        if length < 1:
            raise place.error(f"an array cannot have {length} elements")
        return length

    def _macro_struct(self, declaration: Declaration) -> Struct:
        tokens = [each for each in declaration.body if each.text != ";"]
        members = []
        for at in range(0, len(tokens), 2):
            macro, form = tokens[at], _MACRO_FIELDS.get(tokens[at].text)
            if form is None:
                raise macro.error(f"expected one of {', '.join(_MACRO_FIELDS)}: '{macro.text}'")
            parts = split(tokens[at + 1].inner if at + 1 < len(tokens) else (), ",")
            if len(parts) != len(form) or not all(parts) or name_length(parts[-1]) != 1:
                raise macro.error(f"expected {macro.text}({', '.join(form)})")
            type_ = self.type(parts[0])
            is_nested = isinstance(type_, Struct)
            if is_nested != macro.text.endswith("STRUCT") or not getattr(type_, "macro", True):
                message = "nests only a macro struct, and only with TILING_DATA_FIELD_DEF_STRUCT"
                raise macro.error(f"a macro struct {message}")
            length = self._length(parts[1], macro) if "count" in form else None
            members.append(_Declared(parts[-1][0], type_, length))
        return _laid_out(declaration, members, pack_bytes=None, min_align_bytes=8)

    def _plain_struct(self, declaration: Declaration) -> Struct:
        *head, body = declaration.head
        if head[0].text in ("template", "union"):
            raise head[0].error(f"a {head[0].text} is not supported as a tiling struct")
        own, *bases = split(head[1:], ":")
        rest, packed, min_align_bytes = self._attributes(own)
        if rest and texts(rest) != ["final"]:
            raise rest[0].error(f"cannot tell what '{rest[0].text}' does to the layout")
        for token in declaration.body:
            if token.pack_bytes != body.pack_bytes:
                raise token.error("#pragma pack changes inside the struct; move it outside")
        for first, *_ in statements_of(declaration.body):
            if looks_like_macro(first) and not self._find([first]):  # it may declare members
                raise first.error(_unknown("type or macro", [first]))
        members = [member for base in bases for member in self._base(base, declaration.name)]
        for statement in declaration.statements:
            members += self._members(statement, declaration.name.text)
        return _laid_out(declaration, members, body.pack_bytes, min_align_bytes, packed)

    def _base(self, tokens: Tokens, place: Token) -> Iterator[_Declared]:
        name = [each for each in tokens if each.text != "public"]
        base = self.type(name) if name and "," not in texts(name) else None
        if not isinstance(base, Struct) or base.macro:
            raise place.error("only one public base, itself a plain struct, is supported")
        last = base.members[-1]
        if last.offset_bytes + _size_bytes(last.type) * (last.length or 1) != base.size_bytes:
            raise place.error(f"the base {base.name} ends in padding, which C++ may reuse")
        yield _Declared(place._replace(text=""), base)

    def _attributes(self, tokens: Tokens) -> tuple[list[Token], bool, int]:
        """The other tokens, whether `packed` is asked for, and the least alignment."""
        rest, packed, align_bytes = list(tokens), False, 1
        while found := [at for at, each in enumerate(rest[:-1]) if each.text in ATTRIBUTES]:
            word, group = rest.pop(found[0]), rest.pop(found[0])
            asked = [[word._replace(text="aligned"), group]]
            if word.text == "__attribute__" and len(group.inner) == 1:
                asked = split(group.inner[0].inner, ",")
            for attribute in asked:
                words = [text.strip("_") for text in texts(attribute)]
                if words == ["packed"]:
                    packed = True
                elif words == ["aligned", "("]:
                    align_bytes = max(align_bytes, evaluate(attribute[1].inner, self, word))
                else:
                    raise word.error("only the attributes packed and aligned(N) are supported")
            if align_bytes.bit_count() != 1:
                raise word.error(f"an alignment must be a power of two, not {align_bytes}")
        return rest, packed, align_bytes

    def _members(self, statement: Tokens, owner: str) -> Iterator[_Declared]:
        first = statement[0]
        if "virtual" in texts(statement):
            raise first.error("a tiling struct cannot have virtual functions")
        if first.text in ("static_assert", "friend") or _is_method(statement, owner):
            return
        type_ = None
        parts = split(statement, ",")
        for part in parts:
            head = list(takewhile(lambda each: each.text not in ("=", "{"), part))
            head, packed, align_bytes = self._attributes(head)
            lengths = []
            while head and head[-1].text == "[":
                lengths.append(self._length(head[-1].inner, head.pop()))
            if not head or packed or (align_bytes > 1 and len(parts) > 1):
                raise first.error("cannot read this member; declare it as 'type name;'")
            _check_member(head, has_type=type_ is None)
            type_ = type_ or self.type(head[:-1])
            yield _Declared(head[-1], type_, prod(lengths) if lengths else None, align_bytes)


def _unknown(noun: str, name: Tokens) -> str:
    spelt = " ".join(texts(name)).replace(" :: ", "::")[:80]
    return f"unknown {noun} '{spelt}'; declare it, or add the folder of its header to the includes"


def _is_method(statement: Tokens, owner: str) -> bool:
    """As opposed to a data member, or a call of an unknown macro that may declare some."""
    words = texts(statement)
    if not is_function(statement) or "operator" in words:
        return "operator" in words
    at = next(at for at, word in enumerate(words) if word == "(")
    is_pointer = texts(statement[at].inner[:1]) == ["*"]
    is_named = at > 1 or words[0] == owner
    ends_well = all(word in _AFTER_PARAMETERS for word in words[at + 1 : at + 2])
    return is_named and ends_well and not is_pointer


def _check_member(head: Tokens, has_type: bool) -> None:
    kinds = {"*": "a pointer", "&": "a reference", ":": "a bit-field", "<": "a template"}
    for token in head:
        if token.text in kinds:
            raise token.error(f"{kinds[token.text]} is not supported in a tiling struct")
    name = head[-1].text
    if not name.isidentifier() or name in _C_INTEGER_WORDS or (len(head) > 1) != has_type:
        raise head[0].error(f"cannot read the member at '{head[0].text[:40]}'; write 'type name;'")


def _laid_out(
    declaration: Declaration,
    declared: list[_Declared],
    pack_bytes: int | None,
    min_align_bytes: int,
    packed: bool = False,
) -> Struct:
    members: dict[str, Member] = {}
    end_bytes, field_count, struct_align_bytes = 0, 0, min_align_bytes
    for name, type_, length, asked_bytes in declared:
        natural_bytes = type_.size if isinstance(type_, DType) else type_.align_bytes
        align_bytes = max(1 if packed and name.text else natural_bytes, asked_bytes)
        align_bytes = min(align_bytes, pack_bytes or align_bytes)
        struct_align_bytes = max(struct_align_bytes, align_bytes)
        inherited = members[""].type if "" in members else None
        taken = [each.name for each in inherited.fields] if isinstance(inherited, Struct) else []
        if name.text in members or name.text in taken:
            raise name.error(f"there are two members named '{name.text}'")
        members[name.text] = Member(name.text, type_, align_up(end_bytes, align_bytes), length)
        end_bytes = members[name.text].offset_bytes + _size_bytes(type_) * (length or 1)
        field_count += 1 if isinstance(type_, DType) else len(type_.fields) * (length or 1)
        if max(end_bytes, struct_align_bytes) > MAX_STRUCT_BYTES or field_count > MAX_FIELDS:
            limits = f"{MAX_STRUCT_BYTES >> 20} MiB or {MAX_FIELDS:,} fields"
            raise name.error(f"the struct grows past the limit of {limits}")
    if not members:
        raise declaration.name.error(f"{declaration.name.text} has no data members")
    return Struct(
        declaration.name.text,
        tuple(field for member in members.values() for field in member.fields()),
        align_up(end_bytes, struct_align_bytes),
        macro=declaration.kind == "macro",
        members=tuple(members.values()),
        scope=declaration.scope,
        align_bytes=struct_align_bytes,
    )
