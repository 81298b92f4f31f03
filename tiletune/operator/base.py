"""What the jobs see of any operator: keys, a tiling rule, a kernel and a reference."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Literal, Self

import numpy as np

from tiletune.emulator.plain import Emulate, Emulated
from tiletune.fingerprints import built_in_fingerprint, code_fingerprint
from tiletune.ground.dtypes import Array, DType, int4
from tiletune.ground.findings import Finding, Refusal
from tiletune.operator.inputs import random_values
from tiletune.operator.keys import Keyed
from tiletune.operator.parts import Reference, Sample, TilingRule
from tiletune.operator.pointers import Pointer
from tiletune.operator.space import Tiling
from tiletune.operator.structs import Struct
from tiletune.program.memory import Tensor
from tiletune.program.program import Program

Parameter = Literal["tensor", "workspace", "tiling", "value"]

_MAX_MASKED_CASE_BYTES = 1 << 30  # a static check does not run the reference on more


class BaseOperator(Keyed, TilingRule, Reference):
    """An operator, bound to one case's keys and chip.

    To its three other parts this adds the kernel's: the arguments, their values, and the Program.
    `Operator` records that from Python, and `CompiledOperator` from C++.
    """

    stock_name: ClassVar[str] = "stock"  # "default" where the rule is not the vendor's
    variant_knobs: ClassVar[tuple[str, ...]] = ()  # they decide what the other knobs mean
    checked_code: ClassVar[str] = "model"  # "source" where the user's real kernel is what runs

    struct: Struct | None = None
    mixed = False  # whether each block has a cube core and two vector cores
    knows_fields = True  # False where they follow from a kernel that does not build
    needed_fields: Sequence[str] = ()  # a case has to give these, as nothing else does
    remakes_fields = False  # whether a table's entry stands for its knobs alone
    built_with: Sequence[str] = ()  # the fields whose values are compiled into the kernel
    _seed = 0  # of the inputs that its Programs suit

    @abstractmethod
    def tensors(self) -> list[Tensor]:
        """The kernel's arguments."""

    @cached_property
    def arguments(self) -> list[Tensor]:
        return self.tensors()

    @cached_property
    def pointers(self) -> Sequence[Pointer]:
        """The arguments as the kernel's caller sees them, one for each of its pointers to data."""
        return [Pointer.to(each) for each in self.arguments]

    def memory_of(self, tensor: Tensor) -> Tensor:
        """Which of the `arguments` holds a tensor of the `pointers`."""
        return tensor

    @abstractmethod
    def program(self, tiling: Tiling, *, unroll: bool = False) -> Program:
        """The kernel, recorded on a tiling. Raises Refusal where it cannot run."""

    def outline(self, tiling: Tiling) -> Program:
        """A Program that may serve only the static checks and timing, if that is cheaper."""
        return self.program(tiling)

    def emulated_program(self, tiling: Tiling, emulate: Emulate) -> tuple[Program, Emulated | None]:
        """The Program of an outline, with its run on the emulator if recording it took one."""
        return self.program(tiling), None

    def inputs(self, seed: int) -> dict[str, Array]:
        """The values of the input tensors, by name."""
        rng = np.random.default_rng(seed)
        given = [each for each in self.arguments if each.role in ("input", "inout")]
        return {each.name: random_values(rng, each.shape, each.dtype) for each in given}

    def masked_bytes(self, output: Tensor) -> int:
        """How much of an output the reference masks, so that it need not be written."""
        total_bytes = sum(each.size_bytes for each in self.arguments)
        if not self.kernel_files() or total_bytes > _MAX_MASKED_CASE_BYTES:
            return 0
        unpacked_bytes = self._masked_elements.get(output.name, 0) * output.dtype.size
        return unpacked_bytes // 2 if output.dtype is int4 else unpacked_bytes

    @cached_property
    def _masked_elements(self) -> dict[str, int]:
        try:
            expected = self.reference(self.inputs(self._seed))
        except Refusal:  # checking the values will report it
            return {}
        return {name: int(np.ma.getmaskarray(each).sum()) for name, each in expected.items()}

    def causes(self, tiling: Tiling, *, failed: bool) -> list[Finding]:
        """Faults that take another run to show, and may lie behind the findings so far."""
        return []

    def build(self, tilings: Sequence[Tiling]) -> None:
        """Compiles at once the kernels that these tilings will need."""

    def idle_knobs(self, tiling: Tiling, others: Mapping[str, Sequence[Tiling]]) -> list[Finding]:
        """Warnings for knobs that do nothing. `others` are tilings that differ in one knob."""
        return []

    def printed(self, tiling: Tiling) -> str:
        """What the kernel prints with this tiling."""
        return ""

    def compiler_log(self, tiling: Tiling) -> str:
        """The commands that build the kernel, with all that they print. Empty if there are none."""
        return ""

    def with_other_fills(self, tiling: Tiling) -> Iterator[tuple[Finding, Self]]:
        """This operator with other bytes in its unset variables, where that changes its calls."""
        return iter(())

    def sample(self, seed: int) -> Sample | None:
        """Lets a large case be verified on some tiles only."""
        return None

    def for_tiling(self, tiling: Tiling) -> Self:
        """The operator to take inputs and reference from, where those depend on the tiling."""
        return self

    def for_seed(self, seed: int) -> Self:
        """The operator whose Programs suit `inputs(seed)`, where recording one reads its inputs."""
        return self

    @cached_property
    def multiply_adds(self) -> Mapping[DType, int]:
        """The fewest multiply-adds that the cube cores must do, by operand type, for `bound_us`."""
        return {}

    @property
    def entry_name(self) -> str:
        """The kernel's name in exports, with any template arguments."""
        return self.name

    def struct_for(self, tiling: Tiling) -> Struct | None:
        """The struct of one tiling, for an operator that has several."""
        return self.struct

    def packed(self, tiling: Tiling) -> bytes:
        """The tiling struct, as the kernel gets it. Empty if there is none."""
        return struct.pack(tiling) if (struct := self.struct_for(tiling)) else b""

    def entry_parameters(self, tiling: Tiling) -> list[Parameter]:
        """What each of the kernel's parameters is, in order. The tensors are the `pointers`."""
        tensors: list[Parameter] = ["tensor" for _ in self.pointers]
        return [*tensors, "workspace", "tiling"]

    def kernel_files(self) -> Sequence[Path]:
        """The user's files that make up the kernel. A built-in operator has none."""
        return ()

    def fingerprint(self) -> str:
        """A digest that changes when the kernel's behaviour may have."""
        files = self.kernel_files()
        return code_fingerprint(files) if files else built_in_fingerprint(self.name)
