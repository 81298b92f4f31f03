"""Two of an operator's four parts, the tiling rule and the reference, as interfaces.

An operator in Python is its own rule and reference. One with a compiled kernel is given them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from tiletune.comparison.tolerance import AnyTolerance, Tolerance
from tiletune.ground.dtypes import Array
from tiletune.operator.space import Chooser, Tiling
from tiletune.program.memory import Tensor
from tiletune.program.program import Program
from tiletune.text.kinds import Kind

SYSTEM_WORKSPACE_BYTES = 16 << 20


class TilingRule(ABC):
    """The host's side of an operator: which tilings are legal, and which one it would pick.

    `knobs` are the tiling fields that `space` chooses, and `derived` those that `derive` adds.
    """

    knobs: Mapping[str, Kind[Any]]
    derived: Mapping[str, Kind[Any]] = {}
    listed_knobs: Collection[str] = ()  # whose only legal values are those that `space` offers
    following_knobs: Sequence[str] = ()  # that `restock` can work out, so that a rule need not
    idle: Sequence[str] = ()  # knobs that reach nothing in the kernel

    @cached_property
    def fields(self) -> dict[str, Kind[Any]]:
        """Every field of a tiling, in the order of reports."""
        return {**self.knobs, **self.derived}

    @abstractmethod
    def space(self, choose: Chooser) -> None:
        """Chooses every knob, each from the values that the earlier ones leave legal."""

    def stock(self) -> Tiling | None:
        """The stock rule's knobs, and any derived fields that it sets in its own way.

        None where there is no rule. It raises Refusal("no-tiling") where the rule gives up.
        """
        return None

    def restock(self, knobs: Tiling, given: Tiling) -> Tiling:
        """The stock `knobs`, for an operator where some have to follow the user's `given` ones."""
        return knobs

    def derive(self, knobs: Tiling) -> Tiling:
        """The derived fields. `knobs` also holds any that the user has given."""
        return {}

    def estimate_us(self, tiling: Tiling) -> float | None:
        """The busiest core's time, roughly, where its Program takes long to record and time."""
        return None

    def ruleless_fields(self) -> Sequence[str]:
        """The fields that `derive` only gives a default, since the rule says nothing of them."""
        return ()

    def workspace(self, tiling: Tiling) -> Tensor | None:
        """The kernel's own part of the workspace."""
        return None

    def workspace_bytes(self, tiling: Tiling) -> int:
        """What the host asks for: the system's part, which comes first, and the kernel's own."""
        own = self.workspace(tiling)
        return SYSTEM_WORKSPACE_BYTES + own.size_bytes if own and own.size_bytes else 0

    def notes(self, tiling: Tiling) -> Iterator[str]:
        """Lines for the report."""
        return iter(())


class Sample(NamedTuple):
    """Inputs and expected outputs as functions of flat positions, for tensors too large to hold."""

    inputs: Mapping[str, Callable[[Array], Array]]
    outputs: Mapping[str, Callable[[Array], Array]]


class Reference(ABC):
    """What a kernel's outputs are compared with, and how closely."""

    compares = True  # False where there are no expected values

    @abstractmethod
    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        """The expected outputs. It shares no code with the kernel."""

    def tolerance(self, tiling: Tiling) -> Tolerance | None:
        """The error that outputs may have. None compares bit for bit."""
        return None

    def tolerance_for(self, output: Tensor, tiling: Tiling, program: Program) -> AnyTolerance:
        """The tolerance of one output in one run. Integers beside floats are exact unless named."""
        shared = self.tolerance(tiling)
        if shared and output.name in (tighter := shared.tighter or {}):
            return tighter[output.name]
        has_floats = any(each.is_result and each.dtype.is_float for each in program.tensors)
        return shared if output.dtype.is_float or not has_floats else None

    def notes(self, tiling: Tiling) -> Iterator[str]:
        """Lines for the report."""
        return iter(())
