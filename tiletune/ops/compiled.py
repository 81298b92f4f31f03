"""An operator put together from a compiled kernel, a tiling rule and a reference."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from tiletune.ascendc.compiled_kernel import CompiledKernel
from tiletune.chips import Chip
from tiletune.emulator.compare import Tolerance
from tiletune.ground.dtypes import Array, uint8
from tiletune.operator.base import BaseOperator, Parameter
from tiletune.operator.parts import Reference, TilingRule
from tiletune.operator.space import Chooser, Tiling
from tiletune.program.memory import Tensor
from tiletune.program.program import Program
from tiletune.text.kinds import Kind

_NO_WORKSPACE = Tensor("workspace", uint8, (0,), "workspace")


class CompiledOperator(BaseOperator):
    """An operator whose kernel is the user's C++. It passes each question on to one of its parts.

    A subclass declares the keys, the tensors and their values, and makes the other three parts.
    """

    checked_code = "source"

    rule: TilingRule
    kernel: CompiledKernel
    expected: Reference

    def __init__(self, chip: Chip, values: Mapping[str, Any]) -> None:
        super().__init__(chip, values)
        self._seed = 0
        self._inputs: dict[tuple[str, int], Array] = {}

    @abstractmethod
    def input_values(self, tensor: Tensor, seed: int) -> Array:
        """The values with which an input or inout tensor starts."""

    @cached_property
    def fields(self) -> dict[str, Kind[Any]]:
        return self.rule.fields

    @cached_property
    def knobs(self) -> Mapping[str, Kind[Any]]:  # type: ignore[override]
        return self.rule.knobs

    @cached_property
    def derived(self) -> Mapping[str, Kind[Any]]:  # type: ignore[override]
        return self.rule.derived

    def space(self, choose: Chooser) -> None:
        self.rule.space(choose)

    def stock(self) -> Tiling | None:
        return self.rule.stock()

    def restock(self, knobs: Tiling, given: Tiling) -> Tiling:
        return self.rule.restock(knobs, given)

    def derive(self, knobs: Tiling) -> Tiling:
        return self.rule.derive(knobs)

    def workspace(self, tiling: Tiling) -> Tensor | None:
        return self.rule.workspace(tiling)

    def workspace_bytes(self, tiling: Tiling) -> int:
        return self.rule.workspace_bytes(tiling)

    def program(self, tiling: Tiling, *, unroll: bool = False) -> Program:
        program = self.kernel.record(
            [*self.arguments, self.workspace(tiling) or _NO_WORKSPACE],
            self._values_of,
            block_dim=tiling["blockDim"],
            tiling_key=tiling["tilingKey"],
            tiling=self.struct.pack(tiling) if self.struct else b"",
            unroll=unroll,
        )
        program.flaws[:0] = self.struct.narrow(tiling)[1] if self.struct else []
        return program

    @property
    def entry_name(self) -> str:
        return self.kernel.entry

    def kernel_files(self) -> Sequence[Path]:
        return self.kernel.files

    def fingerprint(self) -> str:
        return self.kernel.fingerprint

    def entry_parameters(self, tiling: Tiling) -> list[Parameter]:
        return self.kernel.parameters(tiling["tilingKey"])

    def for_seed(self, seed: int) -> Self:
        other = copy(self)
        other._seed = seed
        return other

    def _values_of(self, tensor: Tensor) -> Array:
        """An input's values. They are kept, as every candidate of a search reads them again."""
        if (tensor.name, self._seed) not in self._inputs:
            self._inputs[tensor.name, self._seed] = self.input_values(tensor, self._seed)
        return self._inputs[tensor.name, self._seed]

    def inputs(self, seed: int) -> dict[str, Array]:
        self._inputs.clear()
        given = (each for each in self.arguments if each.role != "output")
        return {each.name: self.input_values(each, seed) for each in given}

    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        return self.expected.reference(inputs)

    def tolerance(self, tiling: Tiling) -> Tolerance | None:
        return self.expected.tolerance(tiling)

    def tolerance_for(self, tiling: Tiling, program: Program) -> Tolerance | None:
        return self.expected.tolerance_for(tiling, program)

    def notes(self, tiling: Tiling) -> Iterator[str]:
        yield from self.rule.notes(tiling)
        yield from self.expected.notes(tiling)
