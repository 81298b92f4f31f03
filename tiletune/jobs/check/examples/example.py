"""One call of an operator, by the names of its OpDef."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any

import numpy as np

from tiletune.ascendc.framework.calls import Call, Operand, Shape
from tiletune.ascendc.framework.definition import Attribute, Combination, Definition, Port
from tiletune.ground.dtypes import DType, dtype_named
from tiletune.jobs.check.examples.cpp_calls import Symbol
from tiletune.jobs.check.examples.unit_tests import Seen, TestCall

Shapes = Mapping[str, tuple[Shape, ...]]

_TYPES: dict[str, Any] = {"Bool": bool, "Int": int, "Float": float, "String": str}


@dataclass(frozen=True)
class Example:
    """Outputs that are left out have InferShape's shapes. `values` serve where the host reads."""

    origin: str
    combination: Combination
    inputs: Shapes
    outputs: Shapes = field(default_factory=dict)
    attrs: Mapping[str, Any] = field(default_factory=dict)
    values: Mapping[str, Sequence[float]] = field(default_factory=dict)
    deterministic: bool = False

    def call(self, definition: Definition) -> Call:
        def operand(name: str, dtype: DType, layout: str) -> Operand:
            shapes, given = self.inputs[name], self.values.get(name, [1])

            def values(n: int, dtype: DType) -> Any:
                return np.resize(np.array(given), prod(shapes[n])).astype(dtype.numpy)

            return Operand(dtype, shapes, layout, values)

        inputs = zip(definition.inputs, self.combination.inputs, strict=True)
        outputs = zip(definition.outputs, self.combination.outputs, strict=True)
        return Call(
            {port.name: operand(port.name, *x) for port, x in inputs if port.name in self.inputs},
            self.attrs,
            {
                port.name: Operand(x.dtype, self.outputs.get(port.name), x.format)
                for port, x in outputs
            },
            self.deterministic,
        )


def plain_combinations(definition: Definition) -> list[Combination]:
    """One for each choice of types. Other formats than ND bring rules of their own for shapes."""
    by_types: dict[tuple[DType, ...], Combination] = {}
    ranked = sorted(
        definition.combinations, key=lambda x: any(s.format != "ND" for s in x.inputs + x.outputs)
    )
    for each in ranked:
        by_types.setdefault(tuple(slot.dtype for slot in each.inputs + each.outputs), each)
    return list(by_types.values())


def _typed(value: Any, attribute: Attribute, depth: int) -> Any:
    """Raises TypeError where the value is not known, or of another type."""
    if depth:
        items = value if isinstance(value, list) else [value]
        return [_typed(each, attribute, depth - 1) for each in items]
    is_text = isinstance(value, str) and not isinstance(value, Symbol)
    if not (is_text if attribute.element == "String" else isinstance(value, int | float)):
        raise TypeError
    return _TYPES[attribute.element](value)


def _attrs(definition: Definition, values: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    for attribute, value in zip(definition.attributes, values, strict=False):
        try:
            yield attribute.name, _typed(value, attribute, attribute.depth)
        except (TypeError, OverflowError):
            continue


def _shared_out(
    ports: Sequence[Port], tensors: Sequence[Seen | None], instances: Sequence[int] | None
) -> dict[str, list[Seen]]:
    """Tests are lax about counts, so those count only where they add up."""
    counts = list(instances or ())[: len(ports)]
    counts += [0] * (len(ports) - len(counts))
    if len(tensors) == len(ports) and not any(count > 1 for count in counts):
        counts = [1] * len(ports)
    elif sum(counts) != len(tensors) or not all(
        count or port.is_optional for port, count in zip(ports, counts, strict=True)
    ):
        lists = sum(port.is_list for port in ports)
        length = max((len(tensors) - len(ports)) // max(lists, 1), 0) + 1
        counts = [length if port.is_list else 1 for port in ports]
    rest, found = list(tensors), {}
    for port, count in zip(ports, counts, strict=True):
        own, rest = [*filter(None, rest[:count])], rest[count:]
        if own and not (port.is_optional and 0 in own[0].shape):
            found[port.name] = own if port.is_list else own[:1]
    return found


def _sides(definition: Definition, call: TestCall) -> list[dict[str, list[Seen]]]:
    if not call.is_sample:
        inputs = _shared_out(definition.inputs, call.inputs, call.instances)
        return [inputs, _shared_out(definition.outputs, call.outputs, None)]
    # A sample calls an interface that may differ from the OpDef. In-place outputs are not passed.
    fresh = [port for port in definition.outputs if not port.in_place]
    counts = call.instances or []
    if len(counts) != len(definition.inputs) + len(fresh):
        return [{}, {}]
    tensors, sides = iter(call.inputs), list[dict[str, list[Seen]]]([{}, {}])
    for n, (port, count) in enumerate(zip([*definition.inputs, *fresh], counts, strict=True)):
        if count:
            sides[n >= len(definition.inputs)][port.name] = [next(tensors) for _ in range(count)]
    return sides


def from_test(definition: Definition, call: TestCall, origin: str) -> Example | None:
    """None where the call lacks an input, or has an empty one."""
    inputs, outputs = _sides(definition, call)
    if any(not port.is_optional and port.name not in inputs for port in definition.inputs):
        return None
    if not inputs or any(0 in each.shape for own in inputs.values() for each in own):
        return None

    def likeness(combination: Combination) -> int:
        slots = zip(definition.inputs, combination.inputs, strict=True)
        return sum(
            dtype_named(inputs[port.name][0].dtype) is slot.dtype
            for port, slot in slots
            if port.name in inputs
        )

    def shapes(side: Mapping[str, list[Seen]]) -> Shapes:
        return {name: tuple(each.shape for each in own) for name, own in side.items()}

    is_aligned = not call.is_sample or len(call.attrs) == len(definition.attributes)
    made = Example(origin, max(plain_combinations(definition), key=likeness), shapes(inputs))
    return replace(
        made,
        outputs=shapes(outputs),
        attrs=dict(_attrs(definition, call.attrs if is_aligned else ())),
        values={name: own[0].values for name, own in inputs.items() if own[0].values},
    )
