"""The reference of an operator that has none: its own run, with its host told of one core."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from tiletune.checks import check
from tiletune.chips import Chip
from tiletune.comparison.outputs import unpacked
from tiletune.comparison.tolerance import SCALED, AnyTolerance, Tolerance
from tiletune.emulator.batched import run_batched
from tiletune.emulator.independence import Doubt
from tiletune.emulator.plain import Emulated, run_plain
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Refusal, errors
from tiletune.operator.parts import Reference
from tiletune.operator.space import Tiling
from tiletune.program.memory import Tensor
from tiletune.program.program import Program


def outputs_of(program: Program, inputs: Mapping[str, Array], chip: Chip) -> dict[str, Array]:
    """By their memories' names. Raises Refusal where the run has an error of its own."""
    faults = check(program, chip)
    if not errors(faults):
        outputs, faults = _emulated(
            program, inputs, is_clean=not any(x.code in _STRAYS for x in faults)
        )
    for each in errors(faults):
        raise Refusal(each.code, each.message)
    for tensor, written in outputs.items():
        if any(x is not None and np.any(x) for x in (written.undefined, written.unwritten)):
            raise Refusal(Code.UNINITIALIZED, f"some of {tensor.name} is left undefined")
    return {
        tensor.name: unpacked(written, tensor).values.view(tensor.unpacked.dtype.numpy)
        for tensor, written in outputs.items()
    }


_STRAYS = (Code.UB_OVERFLOW, Code.GM_OUT_OF_BOUNDS)


def _emulated(program: Program, inputs: Mapping[str, Array], *, is_clean: bool) -> Emulated:
    try:
        return (run_batched(program, inputs), []) if is_clean else run_plain(program, inputs)
    except Doubt:
        return run_plain(program, inputs)


class OneCoreReference(Reference):
    """It shows a wrong split of the work, but not a wrong formula.

    `obstacle` says why a tiling cannot be compared so, if it cannot.
    """

    compares = False  # garbage that both runs share passes

    def __init__(
        self, obstacle: Callable[[Tiling], str], given_tolerances: Mapping[str, Tolerance]
    ) -> None:
        self._obstacle, self._given_tolerances = obstacle, given_tolerances

    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        return {}

    def tolerance_for(self, output: Tensor, tiling: Tiling, program: Program) -> AnyTolerance:
        """Sums depend on their order. Integers, and data that is only moved, are exact."""
        if given := self._given_tolerances.get(output.name.partition("[")[0]):
            return given
        only_moves = all(each.only_moves for each, _ in program.instructions)
        return None if only_moves else SCALED.get(output.dtype)

    def notes(self, tiling: Tiling) -> Iterator[str]:
        if obstacle := self._obstacle(tiling):
            yield f"there is no reference, and {obstacle}, so values are compared with nothing"
        else:
            yield "there is no reference, so values are compared with its own run on one core"
