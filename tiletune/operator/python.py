"""The public class for operators written in Python, built in or a user's own."""

from abc import abstractmethod

from tiletune.operator.base import BaseOperator
from tiletune.operator.space import Tiling
from tiletune.program.builder import Core, build
from tiletune.program.program import Program


class Operator(BaseOperator):
    """An operator whose kernel, tiling rule and reference are its own methods.

    A subclass defines `knobs`, `tensors`, `space`, `kernel` and `reference`.
    """

    auto_sync = True

    @abstractmethod
    def kernel(self, core: Core, tiling: Tiling) -> None:
        """What one core does."""

    def program(self, tiling: Tiling, *, unroll: bool = False) -> Program:
        """The kernel, recorded on the tiling as its struct hands it over."""
        seen, flaws = self.struct.narrow(tiling) if self.struct else (tiling, [])
        workspace = self.workspace(seen)
        program = build(
            lambda core: self.kernel(core, seen),
            [*self.arguments, workspace] if workspace else self.arguments,
            tiling["blockDim"],
            auto_sync=self.auto_sync,
            mixed=self.mixed,
            unroll=unroll,
        )
        program.flaws += flaws
        program.tiling_bytes = self.struct.size_bytes if self.struct else 8 * len(tiling)
        return program
