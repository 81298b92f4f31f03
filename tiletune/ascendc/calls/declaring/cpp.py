"""The C++ side of what has been declared."""

from collections.abc import Iterable
from enum import Enum

from tiletune.ascendc.calls.declaring.registry import (
    ASCENDC,
    ENUMS,
    NOTES,
    OVERLOADS,
    STRUCTS,
    Overload,
)


def _within(namespace: str, text: str) -> str:
    return f"namespace {namespace} {{ {text} }}" if namespace else text


def header(includes: Iterable[str], definitions: Iterable[str]) -> str:
    lines = (f'#include "{each}"' for each in includes)
    return "\n".join(["#pragma once", *lines, *definitions, ""])


def _enum(kind: type[Enum], namespace: str) -> str:
    members = ", ".join(f"{name} = {each.value}" for name, each in kind.__members__.items())
    scoped = "class " if namespace else ""
    return _within(namespace, f"enum {scoped}{kind.__name__} : int {{ {members} }};")


def _function(overload: Overload) -> str:
    """A note is told the kernel's line that it stands for. Any other call is inlined into that."""
    form, is_note = overload.form, overload.namespace == NOTES
    template = ", ".join(form.template_parameters)
    parameters = ", ".join(["tiletune::Site site"] * is_note + [*form.declared])
    traced = ", ".join(f"{{{', '.join(each)}}}" for each in (form.operands, form.numbers))
    return _within(
        overload.namespace,
        f"{'using namespace AscendC; ' if is_note else ''}"
        f"{f'template <{template}> ' if template else ''}"
        f"TILETUNE_CALL void {overload.name}({parameters}) {{ "
        f'tiletune::record({"site" if is_note else "tiletune::kCaller"}, "{overload.key}", '
        f"{traced}, {{{', '.join(form.scalars)}}}); }}",
    )


def generated_headers() -> dict[str, str]:
    """The text of each header, by name. It is sorted, so that no build depends on import order."""
    overloads = [OVERLOADS[key] for key in sorted(OVERLOADS)]
    # The runtime makes the notes that need no tensor types.
    basic = [
        each for each in overloads if each.namespace == NOTES and not each.form.template_parameters
    ]
    structs = [_within(ASCENDC, STRUCTS[name]) for name in sorted(STRUCTS)]
    calls = [each for each in overloads if each not in basic]
    return {
        "generated/enums.h": header([], sorted(_enum(*each) for each in ENUMS.items())),
        "generated/notes.h": header(["tiletune/runtime.h"], map(_function, basic)),
        "generated/calls.h": header(["tiletune/tensors.h"], [*structs, *map(_function, calls)]),
    }
