"""The C++ side of what has been declared."""

import re
from collections.abc import Iterable
from enum import Enum

from tiletune.ascendc.calls.declaring.registry import (
    ASCENDC,
    ENUMS,
    NOTES,
    OVERLOADS,
    PTO,
    STRUCTS,
    Overload,
)

_DEDUCES = re.compile(r"const (Local|Global)Tensor<")


def _within(namespace: str, text: str) -> str:
    return f"namespace {namespace} {{ {text} }}" if namespace else text


def header(includes: Iterable[str], definitions: Iterable[str]) -> str:
    lines = (f'#include "{each}"' for each in includes)
    return "\n".join(["#pragma once", *lines, *definitions, ""])


def _enum(kind: type[Enum], namespace: str) -> str:
    members = ", ".join(f"{name} = {each.value}" for name, each in kind.__members__.items())
    scoped = "class " if namespace else ""
    return _within(namespace, f"enum {scoped}{kind.__name__} : int {{ {members} }};")


def _record(overload: Overload, site: str) -> str:
    form = overload.form
    traced = ", ".join(f"{{{', '.join(each)}}}" for each in (form.operands, form.numbers))
    return f'tiletune::record({site}, "{overload.key}", {traced}, {{{", ".join(form.scalars)}}});'


def _function(overload: Overload) -> str:
    """A note is told the kernel's line that it stands for. Any other call is inlined into that."""
    form, is_note = overload.form, overload.namespace == NOTES
    template = ", ".join(form.template_parameters)
    parameters = ", ".join(["tiletune::Site site"] * is_note + [*form.declared])
    return _within(
        overload.namespace,
        f"{'using namespace AscendC; ' if is_note else ''}"
        f"{f'template <{template}> ' if template else ''}"
        f"TILETUNE_CALL void {overload.name}({parameters}) {{ "
        f"{_record(overload, 'site' if is_note else 'tiletune::kCaller')} }}",
    )


def _tile_operation(overload: Overload) -> str:
    """It waits for any events that follow its arguments, and gives something to record one."""
    form = overload.form
    template = ", ".join([*form.template_parameters, "typename... Events"])
    condition = " && ".join([*form.conditions, "all_events_v<Events...>"])
    return _within(
        PTO,
        f"template <{template}> TILETUNE_CALL std::enable_if_t<{condition}, RecordEvent> "
        f"{overload.name}({', '.join([*form.declared, 'Events&... events'])}) {{ TSYNC(events...); "
        f"{' '.join([_record(overload, 'tiletune::kCaller'), *form.afterwards])} return {{}}; }}",
    )


def _addressable(overload: Overload) -> str:
    """The overload that fits a function pointer with the vendor's parameter types.

    Ours are wider, so that a cut can be reported. This one takes whichever types the pointer has.
    Only a pointer can give it its result type, so no plain call ever chooses it.
    """
    wide = [each.partition(" = ")[0] for each in overload.form.declared]
    types = {n: f"Type{n}" for n, each in enumerate(wide) if not _DEDUCES.match(each)}
    given = [f"{types[n]} given{n}" if n in types else each for n, each in enumerate(wide)]
    template = [
        *overload.form.template_parameters,
        *(f"typename {each}" for each in ("Result", *types.values())),
        f"tiletune::IfConvertible<Result({', '.join(given)}), void({', '.join(wide)})> = 0",
    ]
    return _within(
        overload.namespace,
        f"template <{', '.join(template)}> Result {overload.name}({', '.join(given)}) {{ "
        f"{' '.join(f'{wide[n]} = given{n};' for n in types)} "
        f"{_record(overload, 'tiletune::Site(__builtin_return_address(0))')} }}",
    )


def generated_headers() -> dict[str, str]:
    """The text of each header, by name. It is sorted, so that no build depends on import order."""
    overloads = [OVERLOADS[key] for key in sorted(OVERLOADS)]
    # The runtime makes the notes that need no tensor types.
    basic = [
        each for each in overloads if each.namespace == NOTES and not each.form.template_parameters
    ]
    structs = [_within(ASCENDC, STRUCTS[name]) for name in sorted(STRUCTS)]
    calls = [each for each in overloads if each not in basic and each.namespace != PTO]
    on_tiles = [each for each in overloads if each.namespace == PTO]
    # Some kernels call the vendor's inner functions, which take the same arguments.
    names = sorted({*(each.name for each in on_tiles), "TASSIGN", "TRESHAPE", "TSUBVIEW"})
    inner_names = [f"#define {name}_IMPL {name}" for name in names]
    enums = {
        is_pto: sorted(_enum(*x) for x in ENUMS.items() if (x[1] == PTO) == is_pto)
        for is_pto in (False, True)
    }
    on_tensors = [
        each
        for each in calls
        if each.namespace == ASCENDC and any(map(_DEDUCES.match, each.form.declared))
    ]
    functions = *map(_function, calls), *map(_addressable, on_tensors)
    return {
        "generated/enums.h": header([], enums[False]),
        "generated/pto_enums.h": header([], enums[True]),
        "generated/pto_calls.h": header(
            ["pto/parts/tile.h"], [*map(_tile_operation, on_tiles), *inner_names]
        ),
        "generated/notes.h": header(["tiletune/runtime.h"], map(_function, basic)),
        "generated/calls.h": header(["tiletune/library_types.h"], [*structs, *functions]),
    }
