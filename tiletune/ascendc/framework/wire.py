"""Writes a call as the words that runtime/request.h reads."""

import math
import struct
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from tiletune.ascendc.framework.calls import Call, Operand, Shape
from tiletune.ascendc.framework.definition import Attribute, Combination, Definition, Slot
from tiletune.ascendc.framework.enums import format_numbers, type_number

_FORMATS = {"Bool": "?", "Int": "q", "Float": "f"}
_MAX_FLOAT = 3.4028235e38


def _hex(values: Sequence[Any], element: str) -> str:
    if element == "Float":
        values = [each * math.inf if abs(each) > _MAX_FLOAT else each for each in values]
    return struct.pack(f"<{len(values)}{_FORMATS[element]}", *values).hex() + "00"


def _attribute(attribute: Attribute, value: Any) -> Iterator[object]:
    yield attribute.depth
    if attribute.type == "String":
        yield value.encode().hex() + "00"
    elif not attribute.depth:
        yield _hex([value], attribute.element)
    else:
        yield from [len(value)] * (attribute.depth == 2)
        for each in value if attribute.depth == 2 else [value]:
            yield from (len(each), _hex(each, attribute.element))


def _side(
    slots: Sequence[Slot], shapes: Sequence[Sequence[Shape]], read: Sequence[Operand | None]
) -> Iterator[object]:
    yield from (len(shapes), *map(len, shapes))
    for slot, own, operand in zip(slots, shapes, read, strict=True):
        for position, shape in enumerate(own):
            yield from (type_number(slot.dtype), format_numbers()[slot.format], len(shape), *shape)
            if operand and operand.values:
                yield (
                    operand.values(position, slot.dtype).astype(slot.dtype.numpy).tobytes().hex()
                    + "00"
                )
            else:
                yield "-"


def node_words(
    definition: Definition,
    call: Call,
    combination: Combination,
    output_shapes: Sequence[Sequence[Shape]],
    read_inputs: Collection[str],
) -> str:
    inputs = [call.inputs.get(each.name, Operand()) for each in definition.inputs]
    read = [call.inputs.get(x.name) if x.name in read_inputs else None for x in definition.inputs]
    words = [
        *_side(combination.inputs, [each.shapes or () for each in inputs], read),
        *_side(combination.outputs, output_shapes, [None] * len(output_shapes)),
    ]
    for port, shapes in zip(definition.outputs, output_shapes, strict=True):
        is_given = port.in_place or call.outputs.get(port.name, Operand()).shapes is not None
        words += [int(is_given)] * len(shapes)
    words.append(len(definition.attributes))
    for each in definition.attributes:
        words += _attribute(each, call.attributes.get(each.name, each.default))
    words.append(int(call.deterministic))
    return " ".join(map(str, words))
