"""An operator put together from a compiled kernel, a tiling rule and a reference."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from tiletune.ascendc.arguments import Arguments
from tiletune.ascendc.compiled_kernel import CompiledKernel
from tiletune.ascendc.device.readback import Inputs
from tiletune.ascendc.device.record import Recording
from tiletune.ascendc.toolchain.refill import OTHER_FILLS
from tiletune.chips import Chip
from tiletune.comparison.tolerance import AnyTolerance, Tolerance
from tiletune.emulator.paged import Pages
from tiletune.emulator.plain import Emulate, Emulated
from tiletune.ground.dtypes import Array, uint8
from tiletune.ground.findings import Code, Finding, Refusal, finding
from tiletune.operator.base import BaseOperator, Parameter
from tiletune.operator.parts import Reference, TilingRule
from tiletune.operator.space import Chooser, Tiling
from tiletune.operator.structs import Struct
from tiletune.program.memory import Tensor
from tiletune.program.program import Program
from tiletune.text.kinds import Kind

_NO_WORKSPACE = Tensor("workspace", uint8, (0,), "workspace")


class CompiledOperator(BaseOperator):
    """An operator whose kernel is the user's C++. It passes each question on to one of its parts.

    A subclass declares the keys, the pointers and their values, and makes the other three parts.
    """

    checked_code = "source"

    rule: TilingRule
    kernel: CompiledKernel
    expected: Reference
    by_value: Struct | None = None  # the entry's parameters that are, where there is no struct
    pads_tensors = False  # whether each tensor is allocated in whole 32 B blocks

    def __init__(self, chip: Chip, values: Mapping[str, Any]) -> None:
        super().__init__(chip, values)
        self._inputs: dict[tuple[str, int], Array] = {}
        self._kernel_changes: dict[str, Any] = {}
        self._latest: tuple[Tiling, Recording] | None = None

    @abstractmethod
    def input_values(self, tensor: Tensor, seed: int) -> Array:
        """The values with which an input or inout tensor starts."""

    def input_pages(self, tensor: Tensor, seed: int) -> Pages | None:
        """The same values by page, where a page can be made without the rest."""
        return None

    @cached_property
    def _layout(self) -> Arguments:
        return Arguments(self.pointers)

    def tensors(self) -> list[Tensor]:
        return self._layout.data

    def memory_of(self, tensor: Tensor) -> Tensor:
        return self._layout.home[tensor.name]

    @cached_property
    def fields(self) -> dict[str, Kind[Any]]:
        return self.rule.fields

    @cached_property
    def knobs(self) -> Mapping[str, Kind[Any]]:  # type: ignore[override]
        return self.rule.knobs

    @cached_property
    def derived(self) -> Mapping[str, Kind[Any]]:  # type: ignore[override]
        return self.rule.derived

    @cached_property
    def listed_knobs(self) -> Collection[str]:  # type: ignore[override]
        return self.rule.listed_knobs

    def space(self, choose: Chooser) -> None:
        self.rule.space(choose)

    def stock(self) -> Tiling | None:
        return self.rule.stock()

    def restock(self, knobs: Tiling, given: Tiling) -> Tiling:
        return self.rule.restock(knobs, given)

    def derive(self, knobs: Tiling) -> Tiling:
        return self.rule.derive(knobs)

    def ruleless_fields(self) -> Sequence[str]:
        return self.rule.ruleless_fields()

    def workspace(self, tiling: Tiling) -> Tensor | None:
        return self.rule.workspace(tiling)

    def workspace_bytes(self, tiling: Tiling) -> int:
        return self.rule.workspace_bytes(tiling)

    def kernel_for(self, tiling: Tiling) -> CompiledKernel:
        """For an operator whose tilings are not all for the one `kernel`. Raises Refusal."""
        return self.kernel

    def _kernel(self, tiling: Tiling) -> CompiledKernel:
        kernel = self.kernel_for(tiling)
        if self._kernel_changes:
            kernel = copy(kernel)  # which shares the builds
            vars(kernel).update(self._kernel_changes)
        return kernel

    def _recording(self, tiling: Tiling) -> Recording:
        workspace = replace(self.workspace(tiling) or _NO_WORKSPACE, padded=self.pads_tensors)
        return self._kernel(tiling).recording(
            [*self._layout.memories, workspace],
            Inputs(self._values_of, self._pages_of),
            block_dim=tiling["blockDim"],
            tiling_key=tiling["tilingKey"],
            tiling=self.by_value.pack(tiling) if self.by_value else self.packed(tiling),
            pointers=self._layout.addresses,
        )

    def _latest_recording(self, tiling: Tiling) -> Recording:
        """It is kept, so that the questions about one tiling share its runs."""
        if self._latest is None or self._latest[0] != tiling:
            self._latest = dict(tiling), self._recording(tiling)
        return self._latest[1]

    def _with_cut_fields(self, program: Program, tiling: Tiling) -> Program:
        program.flaws[:0] = self._cut_fields(tiling, self._latest_recording(tiling))
        return program

    def program(self, tiling: Tiling, *, unroll: bool = False) -> Program:
        return self._with_cut_fields(self._latest_recording(tiling).program(unroll=unroll), tiling)

    def outline(self, tiling: Tiling) -> Program:
        return self._with_cut_fields(self._latest_recording(tiling).outline(), tiling)

    def emulated_program(self, tiling: Tiling, emulate: Emulate) -> tuple[Program, Emulated | None]:
        program, emulated = self._latest_recording(tiling).emulated_program(emulate)
        return self._with_cut_fields(program, tiling), emulated

    def _cut_fields(self, tiling: Tiling, recording: Recording) -> Iterator[Finding]:
        """A field that is cut to its type is a warning where the kernel pays it no heed."""
        if (struct := self.by_value or self.struct_for(tiling)) is None:
            return
        seen, findings = struct.narrow(tiling)
        cut = [each for each in struct.fields if each.cuts(tiling[each.name])]
        for field, found in zip(cut, findings, strict=True):
            others = (
                self._recording(tiling | {field.name: v}) for v in field.unlike(seen[field.name])
            )
            if all(map(recording.same_as, others)):
                found = replace(
                    found, severity="warning", message=f"{found.message}, with no effect here"
                )
            yield found

    def causes(self, tiling: Tiling, *, failed: bool) -> list[Finding]:
        """With no reference, garbage in an output fails nothing, so the cause is always sought."""
        if not failed and self.expected.compares:
            return []
        try:
            zeroed = self._kernel(tiling).executable(tiling["tilingKey"], unset="zero")
            return list(self._latest_recording(tiling).unset_variables(zeroed))
        except Refusal:  # it cannot be built or launched, which has been reported
            return []

    def printed(self, tiling: Tiling) -> str:
        with suppress(Refusal):  # it has been reported, and what came before it counts
            if not self._kernel(tiling).may_print:
                return ""
            if self._latest is None or self._latest[0] != tiling:
                self._latest_recording(tiling).outline()
        return self._latest[1].printed() if self._latest and self._latest[0] == tiling else ""

    def compiler_log(self, tiling: Tiling) -> str:
        return self._kernel(tiling).compiler_log(tiling.get("tilingKey", 0))

    def with_other_fills(self, tiling: Tiling) -> Iterator[tuple[Finding, Self]]:
        key, recording = tiling["tilingKey"], self._latest_recording(tiling)
        for byte in OTHER_FILLS if self._kernel(tiling).fill is None else ():
            other = self._with_kernel(fill=byte)
            for found in recording.unset_variables(other._kernel(tiling).executable(key)):
                if not self._has_own_pattern(tiling, other._kernel(tiling)):
                    yield found, other

    def _has_own_pattern(self, tiling: Tiling, refilled: CompiledKernel) -> bool:
        """Whether another fill changes even a build without the pattern, by a constant in it."""
        other = refilled.executable(tiling["tilingKey"], unset="zero")
        return any(self._with_kernel(unset="zero")._recording(tiling).unset_variables(other))

    def _with_kernel(self, **changes: Any) -> Self:
        other = self.for_seed(self._seed)
        other._kernel_changes = self._kernel_changes | changes
        return other

    @property
    def entry_name(self) -> str:
        return self.kernel.entry

    def kernel_files(self) -> Sequence[Path]:
        return self.kernel.files

    def fingerprint(self) -> str:
        return self.kernel.fingerprint

    def entry_parameters(self, tiling: Tiling) -> list[Parameter]:
        return self._kernel(tiling).parameters(tiling["tilingKey"])

    def for_seed(self, seed: int) -> Self:
        other = copy(self)
        other._seed, other._latest = seed, None
        vars(other).pop("_masked_elements", None)
        return other

    def _first_values(self, memory: Tensor, seed: int) -> Array:
        if memory.name in self._layout.descriptions:
            return self._layout.descriptions[memory.name]
        return self.input_values(self._layout.given(memory), seed)

    def _values_of(self, memory: Tensor) -> Array:
        """An input's values. They are kept, as every candidate of a search reads them again."""
        if (memory.name, self._seed) not in self._inputs:
            self._inputs[memory.name, self._seed] = self._first_values(memory, self._seed)
        return self._inputs[memory.name, self._seed]

    def _pages_of(self, memory: Tensor) -> Pages | None:
        if memory.name in self._layout.descriptions:
            return None
        given = self._layout.given(memory)
        return self.input_pages(given, self._seed) if given.dtype == memory.dtype else None

    def inputs(self, seed: int) -> dict[str, Array]:
        self._inputs.clear()
        given = (each for each in self._layout.memories if each.role != "output")
        return {each.name: self._first_values(each, seed) for each in given}

    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        return self._layout.by_memory(self.expected.reference(self._layout.by_tensor(inputs)))

    def tolerance(self, tiling: Tiling) -> Tolerance | None:
        return self.expected.tolerance(tiling)

    def tolerance_for(self, output: Tensor, tiling: Tiling, program: Program) -> AnyTolerance:
        return self.expected.tolerance_for(output, tiling, program)

    def mentions(self, word: str) -> bool:
        return self.kernel.mentions(word)

    def warnings(self) -> Iterator[Finding]:
        for each in self.pointers if self.mentions("GetDesc") else ():
            if len({len(tensor.shape) for tensor in each.tensors}) > 1:
                message = (
                    f"the tensors of {each.name} differ in rank. Here GetDesc gives each its own "
                    "shape, but on the chip it takes them all to have the rank of the first"
                )
                yield finding(
                    Code.WEAK_CHECK, message, fix="give them one rank, if GetDesc reads it"
                )

    def notes(self, tiling: Tiling) -> Iterator[str]:
        yield from self.rule.notes(tiling)
        yield from self.expected.notes(tiling)
