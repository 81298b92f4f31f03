"""The reference of `op: custom`: a function of the user's in Python, or none."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tiletune.comparison.tolerance import SCALED, AnyTolerance, Tolerance
from tiletune.ground.dtypes import Array, int4
from tiletune.ground.errors import some_of
from tiletune.ground.findings import Code, Refusal
from tiletune.operator.expressions import Number
from tiletune.operator.parts import Reference
from tiletune.operator.pointers import Pointer
from tiletune.operator.space import Tiling
from tiletune.operator.user_code import as_tensor, guarded
from tiletune.ops.custom.keys import UserFunction
from tiletune.program.isa import nibbles
from tiletune.program.memory import Tensor
from tiletune.program.program import Program


def _own_copy(values: Array, tensor: Tensor) -> Array:
    return nibbles.unpacked(values) if tensor.dtype is int4 else values.copy()


class NoReference(Reference):
    """Expects no values: outputs need only be written and defined."""

    compares = False

    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        return {}

    def notes(self, tiling: Tiling) -> Iterator[str]:
        yield "there is no reference, so the outputs are not compared with anything"


class FunctionReference(Reference):
    """A function that takes the inputs in order, and any constants that it has parameters for."""

    def __init__(
        self,
        source: UserFunction,
        pointers: Sequence[Pointer],
        constants: Mapping[str, Number],
        given_tolerances: Mapping[str, Tolerance],
        *,
        passes_absent: bool = False,
    ) -> None:
        """`given_tolerances` are by the name of a pointer. With `passes_absent`, that is None."""
        self._passes_absent = passes_absent
        self._source, self._constants = source, constants
        self._inputs = [each for each in pointers if each.role != "output"]
        self._outputs = [each for each in pointers if each.role != "input" and not each.is_absent]
        self._given_tolerances = {
            tensor.name: given_tolerances[each.name]
            for each in pointers
            if each.name in given_tolerances
            for tensor in each.tensors
        }

    def _parameters(self) -> list[inspect.Parameter]:
        try:
            return list(inspect.signature(self._source.function).parameters.values())
        except ValueError:  # a built-in function
            return []

    def _call(self, inputs: Mapping[str, Array]) -> Any:
        """An absent input is left out, unless the function has a parameter for it."""
        parameters = self._parameters()
        needed = [
            each
            for each in parameters
            if each.default is each.empty
            and each.kind <= each.POSITIONAL_OR_KEYWORD
            and each.name not in self._constants
        ]
        given: list[Any] = []
        for pointer in self._inputs:
            arrays = [_own_copy(inputs[each.name], each) for each in pointer.tensors]
            is_named = [each.name for each in parameters[len(given) :][:1]] == [pointer.name]
            if not pointer.is_absent:
                given.append(arrays if pointer.is_list else arrays[0])
            elif self._passes_absent or is_named or len(needed) >= len(self._inputs):
                given.append(None)
        for each in needed:
            if each not in parameters[: len(given)]:
                message = f"the reference's parameter {each.name} is no input, attribute or var"
                fix = f"after the inputs, it may name {some_of([*self._constants][::-1])}"
                raise Refusal(Code.INVALID_CASE, message, fix=fix)
        names = [each.name for each in parameters[len(given) :] if each.name in self._constants]
        return self._source.function(*given, **{name: self._constants[name] for name in names})

    def notes(self, tiling: Tiling) -> Iterator[str]:
        for each in self._parameters()[len(self._inputs) :]:
            if each.default is not each.empty and each.name not in self._constants:
                yield f"the reference's {each.name} is no attribute or var, so it has its default"

    def _parts(self, result: Any) -> list[Any]:
        """What the function has returned for each output."""
        outputs = self._outputs
        if isinstance(result, Mapping):
            parts = [result[each.name] for each in outputs if each.name in result]
        elif not outputs[1:] and outputs[0].is_list:
            is_wrapped = isinstance(result, tuple) and list(map(type, result)) == [list]
            parts = list(result) if is_wrapped else [result]
        elif isinstance(result, tuple) or (isinstance(result, list) and outputs[1:]):
            parts = list(result)
        else:
            parts = [] if result is None else [result]
        if len(parts) != len(outputs):
            names = ", ".join(each.name for each in outputs)
            message = f"the reference returns {len(parts)} of the {len(outputs)} outputs: {names}"
            raise Refusal(Code.INVALID_CASE, message, fix="return an array for each, in order")
        return parts

    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        expected = {}
        with guarded(self._source.file.path, "the reference"):
            for part, output in zip(self._parts(self._call(inputs)), self._outputs, strict=True):
                arrays, count = part if output.is_list else [part], len(output.tensors)
                if not isinstance(arrays, list | tuple) or len(arrays) != count:
                    message = f"the reference gives no list of {count} arrays for {output.name}"
                    raise Refusal(
                        Code.INVALID_CASE, message, fix="return one for each of its shapes"
                    )
                for values, tensor in zip(arrays, output.tensors, strict=True):
                    expected[tensor.name] = as_tensor(values, tensor.unpacked, "the reference")
        return expected

    def tolerance_for(self, output: Tensor, tiling: Tiling, program: Program) -> AnyTolerance:
        """Unless the spec says otherwise, integers and data that is only moved are exact."""
        if output.name in self._given_tolerances:
            return self._given_tolerances[output.name]
        only_moves = all(each.only_moves for each, _ in program.instructions)
        return None if only_moves else SCALED.get(output.dtype)
