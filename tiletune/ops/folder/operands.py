"""From a spec's inputs, outputs and attributes to the host's call, and the kernel's pointers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from tiletune.ascendc.framework.calls import Answer, Call, Operand, Shape
from tiletune.ascendc.framework.definition import Definition, Port, Slot
from tiletune.ground.dtypes import Array, DType, uint8, uint64
from tiletune.ground.errors import Problems, suggest
from tiletune.operator.array_values import GivenArray
from tiletune.operator.expressions import Expression, Number
from tiletune.ops.custom.arguments import Argument, check_sharing
from tiletune.ops.custom.values import constant, input_values, pointers_of
from tiletune.ops.folder.keys import Given, attribute_value
from tiletune.text.tree import Node

READ_SEED = 0  # of the values that a host reads, since a tiling must hold for every seed

_WORDS_OF_A_SHAPE = 9  # its rank, and up to 8 sizes


class Operands(NamedTuple):
    """A case's keys. `node` is where a fault is told that has no other place."""

    definition: Definition
    inputs: Mapping[str, Given]
    outputs: Mapping[str, Given]
    attrs: Mapping[str, Node]
    constants: dict[str, Number]
    node: Node

    def _check(self, given: Mapping[str, Given], ports: Sequence[Port], problems: Problems) -> None:
        by_name, noun = {x.name: x for x in ports}, "input" if given is self.inputs else "output"
        for name, each in given.items():
            argument, port = each.argument, by_name.get(name)
            if port is None:
                hint = suggest(name, by_name) if by_name else "it has none"
                problems.add(argument.node.error(f"is no {noun} of {self.definition.name}; {hint}"))
            elif argument.is_absent and not (port.is_optional or port.is_list):
                problems.add(argument.node.error("is required, so it cannot be absent"))
            elif argument.is_list and not port.is_list:
                problems.add(argument.node.error("is one tensor; give it a shape, not shapes"))

    def check(self) -> None:
        """Raises InputError."""
        definition, problems = self.definition, Problems()
        self._check(self.inputs, definition.inputs, problems)
        self._check(self.outputs, definition.outputs, problems)
        names = [each.name for each in definition.attributes]
        for name in self.attrs.keys() - names:
            hint = suggest(name, names) if names else "it has none"
            problems.add(self.attrs[name].error(f"is no attribute of {definition.name}; {hint}"))
        needed = [
            *(
                (x.name, "inputs")
                for x in definition.inputs
                if not x.is_optional and x.name not in self.inputs
            ),
            *(
                (x.name, "attrs")
                for x in definition.attributes
                if x.default is None and x.name not in self.attrs
            ),
        ]
        for name, key in needed:
            problems.add(self.node.error(f"{definition.name} needs '{name}'; add it under {key}"))
        problems.raise_any()

    def _operand(self, given: Given) -> Operand:
        argument = given.argument
        sizes = partial(constant, constants=self.constants, whole=True)
        shapes = (
            None
            if argument.shapes is None
            else tuple(tuple(map(sizes, x)) for x in argument.shapes)
        )
        if shapes:  # refuses one past the limits before the host sees it
            pointers_of(
                [replace(argument, dtype=argument.dtype or uint8, same_as=None, values=None)],
                self.constants,
                False,
            )
        return Operand(argument.dtype, () if argument.is_absent else shapes, given.format)

    def _read_values(self, name: str, position: int, dtype: DType) -> Array:
        number = [each.name for each in self.definition.inputs].index(name)
        argument = replace(self.inputs[name].argument, dtype=dtype)
        (pointer,) = pointers_of([argument], self.constants, False)
        tensor = pointer.tensors[position]
        return input_values(argument, pointer, tensor, self.constants, (READ_SEED, number))

    def call(self) -> Call:
        """Raises InputError."""
        inputs = {
            name: self._operand(each)._replace(values=cache(partial(self._read_values, name)))
            for name, each in self.inputs.items()
        }
        attributes: dict[str, Any] = {
            x.name: attribute_value(x, self.attrs[x.name], self.constants)
            if x.name in self.attrs
            else x.default
            for x in self.definition.attributes
        }
        outputs = {name: self._operand(each) for name, each in self.outputs.items()}
        for name, each in self.outputs.items():
            if (like := inputs.get(each.argument.same_as or "")) and outputs[name].shapes is None:
                outputs[name] = outputs[name]._replace(shapes=like.shapes)
        return Call(inputs, attributes, outputs)

    def _bare(self, name: str) -> Argument:
        return Argument(self.node, name, None, None, "input", False, True, None, None, None)

    def _input(self, port: Port, slot: Slot) -> Argument:
        given = (
            self.inputs[port.name].argument if port.name in self.inputs else self._bare(port.name)
        )
        role = given.role if self.definition.outputs else "inout"
        return replace(given, dtype=slot.dtype, is_list=port.is_list, role=role)

    def _output(self, port: Port, slot: Slot, shapes: Sequence[Shape]) -> Argument:
        given = self.outputs[port.name].argument if port.name in self.outputs else self._bare("")
        source = self.inputs.get(port.name) if port.in_place else None
        is_shared = source is not None and not source.argument.is_absent
        return replace(
            given,
            name=f"{port.name}_out" if port.in_place else port.name,
            dtype=slot.dtype,
            shapes=[[Expression(self.node.holding(str(x))) for x in each] for each in shapes],
            role="output",
            is_list=port.is_list,
            is_absent=not shapes,
            same_as=given.same_as or (port.name if is_shared else None),
        )

    def arguments(self, answer: Answer) -> list[Argument]:
        """The inputs and the outputs, as a reference sees them. Raises InputError."""
        assert answer.combination
        definition, combination = self.definition, answer.combination
        arguments = [
            *map(self._input, definition.inputs, combination.inputs),
            *map(self._output, definition.outputs, combination.outputs, answer.output_shapes),
        ]
        shared = {each.same_as for each in arguments}
        arguments = [replace(x, role="input") if x.name in shared else x for x in arguments]
        check_sharing(arguments)
        return arguments

    def as_launched(self, arguments: Sequence[Argument], answer: Answer) -> list[Argument]:
        """The framework fills some outputs first, and adds one for shapes that the kernel finds.

        Such an output need not be written whole, so it starts as zeros here.
        """
        assert answer.combination
        ports, launched = self.definition.outputs, list(arguments)
        for n, port in enumerate(ports, len(self.definition.inputs)):
            if (port.first_values or port.is_computed) and not arguments[n].same_as:
                column = answer.combination.column
                (first,) = port.first_values[column : column + 1] or port.first_values[:1] or [0]
                launched[n] = replace(
                    arguments[n], role="inout", values=GivenArray(np.array([first]))
                )
        if words := _WORDS_OF_A_SHAPE * sum(each.is_computed for each in ports):
            shapes = self._output(Port("shape_out"), Slot(uint64, "ND"), [(words,)])
            launched.append(replace(shapes, role="inout", values=GivenArray(np.zeros(1, int))))
        return launched
