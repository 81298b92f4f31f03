"""A self-contained C++ header that looks a table's tilings up."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tiletune.ground.errors import InputError
from tiletune.jobs.tables.export import query
from tiletune.jobs.tables.export.shipped import Shipped, c_string
from tiletune.operator.space import LAUNCH_FIELDS
from tiletune.spec.case import Case


def _named_fields(shipped: Sequence[Shipped]) -> dict[str, tuple[str, int | None]]:
    """For an operator with no bytes: each field's C type, and its length if it is an array."""
    fields = {}
    for name in dict.fromkeys(name for each in shipped for name in each.tiling):
        values = [each.tiling.get(name) for each in shipped]
        c_type = query.c_type_of(values)
        length = max(len(query.converted(v, c_type)) for v in values) if c_type == query.LIST else 0
        element = {query.LIST: query.INT, query.TEXT: "const char*"}.get(c_type, c_type)
        if name not in LAUNCH_FIELDS:
            fields[name] = (element, max(length, 1) if c_type == query.LIST else None)
    return fields


def _field_literal(value: Any, element: str, length: int | None) -> str:
    if value is None:
        return "{}"
    c_type = query.LIST if length else query.TEXT if "char" in element else element
    return query.literal(query.converted(value, c_type))


def _operator(name: str, shipped: Sequence[Shipped]) -> dict[str, Any]:
    queries = [query.asked(each.case) for each in shipped]
    parameters = query.parameters([each.case for each in shipped], queries)
    by_key: dict[str, Shipped] = {}
    for each, asked in zip(shipped, queries, strict=True):
        key = "".join(parameter.encoded(asked.get(parameter.name)) for parameter in parameters)
        first = by_key.setdefault(key, each)
        if first.tiling != each.tiling:
            raise each.error(
                f"a host cannot tell it from {first.case.name}, whose tiling differs: they have "
                "the same shape, dtype and core count; choose one with --case"
            )
    has_bytes = all(each.case.operator.struct for each in shipped)
    fields = _named_fields(shipped)
    if has_bytes:
        fields = {k: v for k, v in fields.items() if k in shipped[0].case.operator.built_with}
    entries = [
        {
            "key": key,
            "ub_bytes": each.case.chip.ub_reported_bytes,
            "content": each.content() if has_bytes else b"",
            "head": [
                query.literal(each.case.name),
                *(f"{value}U" for value in (each.key, each.block_dim, each.workspace_bytes)),
                *(_field_literal(each.tiling.get(name), *form) for name, form in fields.items()),
            ],
        }
        for key, each in sorted(by_key.items(), key=lambda pair: pair[0].encode())
    ]
    declarations = [
        f"{element} {query.identifier(field)}{f'[{length}]' if length else ''}"
        for field, (element, length) in fields.items()
    ]
    return {
        "name": name,
        "parameters": parameters,
        "has_bytes": has_bytes,
        "fields": declarations,
        "entries": entries,
    }


def namespace_of(case: Case) -> str:
    return query.identifier(case.operator.entry_name.rstrip(">"))


def rendered(
    template: Path, namespace: str, operators: Sequence[Any], not_dispatched: Sequence[str]
) -> str:
    """The template extends frame.h.jinja."""
    import jinja2

    if query.identifier(namespace) != namespace:
        raise InputError(f"--namespace: {namespace!r} is not a C++ name")
    loader = jinja2.FileSystemLoader([template.parent, Path(__file__).parent])
    environment = jinja2.Environment(loader=loader, trim_blocks=True, keep_trailing_newline=True)
    environment.filters |= {"identifier": query.identifier, "literal": query.literal}
    return environment.get_template(template.name).render(
        namespace=namespace,
        operators=operators,
        digest=hashlib.sha256(repr((namespace, operators)).encode()).hexdigest()[:16].upper(),
        not_dispatched=list(map(c_string, not_dispatched)),
    )


def header(shipped: Sequence[Shipped], namespace: str) -> str:
    """Each operator gets a namespace of its own inside `namespace`."""
    groups: dict[str, list[Shipped]] = {}
    for each in shipped:
        groups.setdefault(namespace_of(each.case), []).append(each)
    operators = [_operator(name, group) for name, group in groups.items()]
    elsewhere = [each.case.name for each in shipped if each.result.stock_not_dispatched]
    return rendered(Path(__file__).with_name("header.h.jinja"), namespace, operators, elsewhere)
