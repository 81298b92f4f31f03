"""The reference of `op: custom`: a function of the user's in Python, or none."""

import inspect
from collections.abc import Iterator, Mapping, Sequence

from tiletune.comparison.tolerance import SCALED, AnyTolerance, Tolerance
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Refusal
from tiletune.operator.parts import Reference
from tiletune.operator.space import Tiling
from tiletune.operator.user_code import as_tensor, guarded
from tiletune.ops.custom.expressions import Number
from tiletune.ops.custom.keys import UserFunction
from tiletune.program.memory import Tensor
from tiletune.program.program import Program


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
        tensors: Sequence[Tensor],
        constants: Mapping[str, Number],
        given_tolerances: Mapping[str, Tolerance],
    ) -> None:
        self._source, self._constants, self._given_tolerances = source, constants, given_tolerances
        self._outputs = [each for each in tensors if each.is_result]

    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        function, outputs = self._source.function, self._outputs
        with guarded(self._source.file.path, "the reference"):
            try:
                parameters = list(inspect.signature(function).parameters)[len(inputs) :]
            except ValueError:  # a built-in function
                parameters = []
            named = {name: self._constants[name] for name in parameters if name in self._constants}
            result = function(*[each.copy() for each in inputs.values()], **named)
            if isinstance(result, Mapping):
                parts = [result[each.name] for each in outputs if each.name in result]
            elif isinstance(result, tuple) or (isinstance(result, list) and outputs[1:]):
                parts = list(result)
            else:
                parts = [] if result is None else [result]
            if len(parts) != len(outputs):
                names = ", ".join(each.name for each in outputs)
                message = (
                    f"the reference returns {len(parts)} of the {len(outputs)} outputs: {names}"
                )
                raise Refusal(Code.INVALID_CASE, message, fix="return an array for each, in order")
            pairs = zip(parts, outputs, strict=True)
            return {each.name: as_tensor(part, each, "the reference") for part, each in pairs}

    def tolerance_for(self, output: Tensor, tiling: Tiling, program: Program) -> AnyTolerance:
        """Unless the spec says otherwise, integers and data that is only moved are exact."""
        if output.name in self._given_tolerances:
            return self._given_tolerances[output.name]
        only_moves = all(each.only_moves for each, _ in program.instructions)
        return None if only_moves else SCALED.get(output.dtype)
