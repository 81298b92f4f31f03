"""The structs that a parsed header declares, each with its layout or the reason why it has none."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from clang.cindex import Cursor, Type, TypeKind, conf
from clang.cindex import CursorKind as Kind

from tiletune.ascendc.toolchain.headers.unit import (
    ALIASES,
    METHODS,
    Unit,
    declarations_in,
    file_of,
    refusal,
)
from tiletune.ground.errors import InputError

MAX_STRUCT_BYTES = 1 << 20
MAX_FIELDS = 10_000

Layout = dict[str, Any]

_INTEGER = re.compile(r"(unsigned |signed )?(char|short|int|long|long long)")
_OTHER_SCALARS = {"bool": "bool", "_Float16": "float16", "float": "float32", "double": "float64"}


def _scope(cursor: Cursor) -> list[str]:
    parent = cursor.semantic_parent
    if parent is None or parent.kind == Kind.TRANSLATION_UNIT:
        return []
    return _scope(parent) + [parent.spelling] * parent.spelling.isidentifier()


def _is_macro_style(record: Cursor) -> bool:
    return any(
        each.kind == Kind.ANNOTATE_ATTR and each.spelling == "macro"
        for each in record.get_children()
    )


def _dtype_name(member: Cursor, type_: Type) -> str:
    if type_.kind == TypeKind.ENUM:
        declaration = type_.get_declaration()
        type_ = declaration.enum_type.get_canonical()
        tokens = (each.spelling for each in declaration.get_tokens())
        if next((each for each in tokens if each in ":{"), "") != ":" and type_.get_size() == 4:
            return "int32"
    spelling = re.sub(r"\b(const|volatile) ", "", type_.spelling)
    if spelling == "char":
        raise refusal(member, "the sign of a char depends on the host; use int8_t or uint8_t")
    if _INTEGER.fullmatch(spelling):
        return f"{'u' * spelling.startswith('unsigned')}int{8 * type_.get_size()}"
    if spelling not in _OTHER_SCALARS:
        what = "a pointer" if "*" in spelling else f"the type {spelling[:80]}"
        raise refusal(member, f"{what} is not supported in a tiling struct")
    return _OTHER_SCALARS[spelling]


def _member(unit: Unit, field: Cursor) -> Layout:
    if field.is_bitfield():
        raise refusal(field, "a bit-field is not supported in a tiling struct")
    type_, length = field.type.get_canonical(), None
    while type_.kind == TypeKind.CONSTANTARRAY:
        type_, length = type_.element_type.get_canonical(), (length or 1) * type_.element_count
    if length == 0:
        raise refusal(field, "an array cannot have 0 elements")
    inner = _layout(unit, type_) if type_.kind == TypeKind.RECORD else _dtype_name(field, type_)
    if not field.spelling.isidentifier():
        raise refusal(field, "a struct inside a tiling struct must be a member with a name")
    offset_bytes = field.get_field_offsetof() // 8
    if offset_bytes < 0:
        raise refusal(field, "cannot work out where this member lies")
    if offset_bytes + field.type.get_size() > MAX_STRUCT_BYTES:
        raise refusal(field, f"the struct grows past the limit of {MAX_STRUCT_BYTES >> 20} MiB")
    return {"name": field.spelling, "type": inner, "offset_bytes": offset_bytes, "length": length}


def _base(unit: Unit, record: Cursor) -> list[Layout]:
    """A base class is a member with no name."""
    bases = [each for each in record.get_children() if each.kind == Kind.CXX_BASE_SPECIFIER]
    if not bases:
        return []
    type_ = bases[0].type.get_canonical()
    if bases[1:] or conf.lib.clang_isVirtualBase(bases[0]) or type_.kind != TypeKind.RECORD:
        raise refusal(record, "only one base, itself a plain struct, is supported")
    last = list(type_.get_fields())[-1:]
    if last and last[0].get_field_offsetof() // 8 + last[0].type.get_size() != type_.get_size():
        raise refusal(record, f"the base {type_.spelling} ends in padding, which C++ may reuse")
    return [{"name": "", "type": _layout(unit, type_), "offset_bytes": 0, "length": None}]


def _names(members: list[Layout]) -> Iterator[str]:
    for each in members:
        yield from [each["name"]] if each["name"] else _names(each["type"]["members"])


def _field_count(members: list[Layout]) -> int:
    return sum(
        1 if isinstance(inner := each["type"], str) else inner["fields"] * (each["length"] or 1)
        for each in members
    )


def _check_definition(unit: Unit, record: Cursor) -> None:
    unit.check(record)
    if record.kind == Kind.UNION_DECL:
        raise refusal(record, "a union is not supported in a tiling struct")
    for each in record.get_children():
        if each.kind in METHODS and each.is_virtual_method():
            raise refusal(each, "a tiling struct cannot have virtual functions")


def _layout(unit: Unit, type_: Type) -> Layout:
    record = type_.get_declaration()
    template = conf.lib.clang_getSpecializedCursorTemplate(record)
    definition = record if template is None or any(record.get_children()) else template
    _check_definition(unit, definition)
    members = _base(unit, definition)
    for field in type_.get_fields():
        if field.spelling in _names(members):
            raise refusal(field, f"there are two members named '{field.spelling}'")
        members.append(_member(unit, field))
    if not members:
        raise refusal(record, f"{record.spelling} has no data members")
    if _field_count(members) > MAX_FIELDS or type_.get_size() > MAX_STRUCT_BYTES:
        limits = f"{MAX_STRUCT_BYTES >> 20} MiB or {MAX_FIELDS:,} fields"
        raise refusal(record, f"the struct grows past the limit of {limits}")
    is_named = record.spelling.isidentifier()
    return {
        "name": record.displayname if is_named else f"unnamed_{record.location.offset}",
        "scope": _scope(record),
        "macro": _is_macro_style(record),
        "members": members,
        "fields": _field_count(members),
        "size_bytes": type_.get_size(),
        "align_bytes": type_.get_align(),
    }


def _declared_layout(unit: Unit, cursor: Cursor) -> Layout:
    if cursor.kind == Kind.CLASS_TEMPLATE:
        raise refusal(cursor, f"name this template with its arguments, as {cursor.spelling}<...>")
    unit.check(cursor)
    type_ = cursor.type.get_canonical()
    if type_.kind != TypeKind.RECORD:
        raise refusal(cursor, f"{cursor.spelling} is not a struct")
    return _layout(unit, type_)


def declared_structs(unit: Unit) -> Iterator[dict[str, Any]]:
    """Each struct and alias, with the names of the types that it `holds`."""
    for cursor in declarations_in(unit.cursor):
        if not cursor.spelling.isidentifier():
            continue
        used = (each.referenced for each in cursor.walk_preorder() if each.kind == Kind.TYPE_REF)
        declared = {
            "path": [*_scope(cursor), cursor.spelling],
            "file": file_of(cursor.location),
            "is_alias": cursor.kind in ALIASES,
            "is_macro_style": _is_macro_style(cursor),
            "holds": sorted({each.spelling for each in used if each} - {cursor.spelling}),
        }
        try:
            yield declared | {"layout": _declared_layout(unit, cursor)}
        except InputError as error:
            yield declared | {"problem": asdict(error.problems[0])}
