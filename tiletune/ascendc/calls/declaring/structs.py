"""Structs of parameters, such as DataCopyParams."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args

from tiletune.ascendc.calls.declaring.forms import Form, joined, literal
from tiletune.ascendc.calls.declaring.parameters import constant
from tiletune.ascendc.calls.declaring.registry import STRUCTS
from tiletune.ground.arith import CInt

Member = CInt | type[bool] | Form


def _member_form(member: Member) -> Form:
    """An integer remembers what it was given, so that a wrap can be reported."""
    if isinstance(member, CInt):
        declared = f"tiletune::Field<{member.name}_t> $"
        return Form(lambda each: each.number(), (declared,), numbers=("tiletune::given($)",))
    if isinstance(member, Form):
        return member
    return Form(lambda each: bool(each.number()), ("bool $",), numbers=("bool($)",))


def struct(
    kind: Any,
    members: Mapping[str, Member],
    *,
    name: str = "",
    aliases: Mapping[str, str] = {},
    defaults: Mapping[str, object] = {},
    more: str = "",
    aggregate: bool = False,
) -> Form:
    """Declares a C++ struct, and returns the form that passes it as the NamedTuple `kind`.

    `members` are in the order of C++. One that `kind` lacks is reserved: no call reads it. `more`
    is further C++ for the body. An `aggregate` has no constructors, so it takes designators.
    `defaults` are those of C++ that `kind` does not share.
    """
    name = name or kind.__name__
    bare_name, is_template, _ = name.partition("<")
    forms = {member: _member_form(each) for member, each in members.items()}
    defaults = {**kind._field_defaults, **defaults}
    lines = [f"{'template <typename T> ' if is_template else ''}struct {bare_name} {{"]
    for member, form in forms.items():
        (declared,) = form.named(member).declared
        line = f"{declared} = {literal(defaults.get(member, 0))};"
        if member in aliases:
            line = f"union {{ {line} {form.named(aliases[member]).declared[0]}; }};"
        lines.append(line)
    if not aggregate:
        parameters = ", ".join(form.named(member).declared[0] for member, form in forms.items())
        initialisers = ", ".join(f"{member}({member})" for member in members)
        lines.append(f"TILETUNE_CALL constexpr {bare_name}() {{}}")
        lines.append(f"TILETUNE_CALL constexpr {bare_name}({parameters}) : {initialisers} {{}}")
    STRUCTS[bare_name] = "\n    ".join([*lines, more]).rstrip() + "\n};"
    read = {each: form.named(f"$.{each}") for each, form in forms.items() if each in kind._fields}
    return replace(joined(read, kind), declared=(f"const {name}& $",))


def _field_form(kind: object) -> Form:
    if kind is float:
        return constant("float")
    if isinstance(kind, type):
        return Form(lambda each: kind(each.number()), numbers=("static_cast<int64_t>($)",))
    form: Form = get_args(kind)[1]
    return form


def fields_of(kind: Any, declared: str, value: str = "$") -> Form:
    """The form that passes a struct of include/ as the NamedTuple `kind`, field by field.

    `declared` is the C++ parameter, and `value` the expression that has the fields.
    """
    forms = {
        name: _field_form(each).named(f"{value}.{name}")
        for name, each in kind.__annotations__.items()
    }
    return replace(joined(forms, kind), declared=(declared,))
