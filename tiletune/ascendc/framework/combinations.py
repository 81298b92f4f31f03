"""Finds the OpDef's combinations of types and formats that suit a call."""

from collections.abc import Iterator

from tiletune.ascendc.framework.calls import Call, Operand
from tiletune.ascendc.framework.definition import Combination, Definition, Port, Slot
from tiletune.ground.errors import some_of
from tiletune.ground.findings import Code, Refusal


def _asked(
    definition: Definition, call: Call, combination: Combination
) -> Iterator[tuple[Port, Operand, Slot]]:
    """Each port for which the call names a type or a format."""
    sides = (
        (definition.inputs, call.inputs, combination.inputs),
        (definition.outputs, call.outputs, combination.outputs),
    )
    for ports, operands, slots in sides:
        for port, slot in zip(ports, slots, strict=True):
            operand = operands.get(port.name, Operand())
            if (operand.dtype or operand.format) and operand.shapes != ():
                yield port, operand, slot


def _require_all(definition: Definition, call: Call) -> None:
    lacking = [
        *(
            x.name
            for x in definition.inputs
            if not (x.is_optional or x.is_list or call.inputs.get(x.name, Operand()).shapes)
        ),
        *(x.name for x in definition.attributes if call.attributes.get(x.name, x.default) is None),
    ]
    if lacking:
        raise Refusal(Code.INVALID_CASE, f"{definition.name} needs {some_of(lacking)}")


def matching(definition: Definition, call: Call) -> list[Combination]:
    """Those with the most ND come first. Raises Refusal if there is none."""
    _require_all(definition, call)
    if not definition.combinations:
        message = f"the type {some_of(definition.unmodelled_types)} is not modelled"
        raise Refusal(Code.UNSUPPORTED_CALL, message, fix="only other types can be checked")
    found = [
        each
        for each in definition.combinations
        if all(
            operand.dtype in (None, slot.dtype) and operand.format in (None, slot.format)
            for _, operand, slot in _asked(definition, call, each)
        )
    ]
    if found:
        return sorted(
            found, key=lambda x: sum(slot.format != "ND" for slot in x.inputs + x.outputs)
        )

    def spelled(asked: Operand, shown: Operand | Slot) -> str:
        return " ".join(
            [str(shown.dtype)] * bool(asked.dtype) + [str(shown.format)] * bool(asked.format)
        )

    asked = list(_asked(definition, call, definition.combinations[0]))
    given = ", ".join(f"{port.name} in {spelled(each, each)}" for port, each, _ in asked)
    legal = {
        "/".join(spelled(each, slot) for _, each, slot in _asked(definition, call, combination)): 0
        for combination in definition.combinations
    }
    message = f"the OpDef of {definition.name} has no combination with {given}"
    raise Refusal(Code.INVALID_CASE, message, fix=f"use one of {some_of(list(legal))}")
