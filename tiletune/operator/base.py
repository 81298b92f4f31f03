"""What every operator, built in or a user's own, provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar, overload

import numpy as np

from tiletune.chips import Chip
from tiletune.emulator.compare import Tolerance
from tiletune.fingerprints import built_in_fingerprint, code_fingerprint
from tiletune.ground.dtypes import Array, DType
from tiletune.ground.findings import Code, Finding, Refusal
from tiletune.operator.inputs import random_values
from tiletune.operator.space import Chooser, Tiling
from tiletune.operator.structs import Struct
from tiletune.program.builder import Core, build
from tiletune.program.memory import Tensor
from tiletune.program.program import Program
from tiletune.text.kinds import Kind

T = TypeVar("T")

REQUIRED: Any = object()


class Key(Generic[T]):
    """A spec key. As an attribute of an operator it gives the case's value.

    `name` is for a key that cannot be called as its attribute is.
    """

    def __init__(self, kind: Kind[T], help: str, default: T = REQUIRED, name: str = "") -> None:
        self.kind, self.help, self.default, self.name = kind, help, default, name

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = self.name or name

    def of(self, operator: "Operator") -> T:
        return operator.values.get(self.name, self.default)  # type: ignore[no-any-return]

    @overload
    def __get__(self, operator: None, owner: type) -> Self: ...
    @overload
    def __get__(self, operator: "Operator", owner: type) -> T: ...
    def __get__(self, operator: "Operator | None", owner: type) -> Any:
        return self if operator is None else self.of(operator)


class Sample(NamedTuple):
    """Inputs and expected outputs as functions of flat positions, for tensors too large to hold."""

    inputs: Mapping[str, Callable[[Array], Array]]
    outputs: Mapping[str, Callable[[Array], Array]]


class Operator(ABC):
    """An operator, bound to one case's keys and chip.

    `knobs` are the tiling fields that `space` chooses, and `derived` those that `derive` adds.
    """

    name: ClassVar[str]
    example: ClassVar[str] = ""  # the keys of a starter spec, as YAML
    stock_name: ClassVar[str] = "stock"  # "default" where the rule is not the vendor's
    variant_knobs: ClassVar[tuple[str, ...]] = ()  # they decide what the other knobs mean
    checked_code: ClassVar[str] = "model"  # "source" where the user's real kernel is what runs

    knobs: Mapping[str, Kind[Any]]
    derived: Mapping[str, Kind[Any]] = {}
    struct: Struct | None = None
    auto_sync = True
    mixed = False

    def __init__(self, chip: Chip, values: Mapping[str, Any]) -> None:
        self.chip, self.values = chip, values

    @classmethod
    @cache
    def spec_keys(cls) -> dict[str, Key[Any]]:
        members = (each for base in reversed(cls.__mro__) for each in vars(base).values())
        return {each.name: each for each in members if isinstance(each, Key)}

    @classmethod
    def summary(cls) -> str:
        return (cls.__doc__ or cls.name).strip().partition("\n")[0]

    def spec_name(self, folder: Path | None) -> str:
        """The `op` of a spec in `folder`."""
        return self.name

    def label(self) -> str:
        """The name of a case that has none. It does not depend on the case's place."""
        dumped = (
            key.kind.dump(self.values[name])
            for name, key in self.spec_keys().items()
            if key.default is REQUIRED
        )
        words = (
            "x".join(map(str, each)) if isinstance(each, list) else str(each) for each in dumped
        )
        return "-".join([self.name, *words])

    @cached_property
    def fields(self) -> dict[str, Kind[Any]]:
        return {**self.knobs, **self.derived}

    def implied_keys(self) -> Mapping[str, Any]:
        """What the keys that a case may leave out stand for, where that depends on the others."""
        return {}

    def validate(self) -> None:  # noqa: B027
        """Checks the case's rules, with `require`."""

    def require(self, condition: bool, rule: str, fix: str = "") -> None:
        if not condition:
            raise Refusal(Code.INVALID_CASE, rule, fix=fix)

    def require_dtype(self, dtype: DType, allowed: Sequence[DType], key: str = "dtype") -> None:
        names = ", ".join(map(str, allowed))
        self.require(dtype in allowed, f"{self.name} takes no {key} {dtype}", f"use one of {names}")

    @abstractmethod
    def tensors(self) -> list[Tensor]:
        """The kernel's arguments."""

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

    @abstractmethod
    def kernel(self, core: Core, tiling: Tiling) -> None:
        """What one core does."""

    def workspace(self, tiling: Tiling) -> Tensor | None:
        """The kernel's own part of the workspace."""
        return None

    def workspace_bytes(self, tiling: Tiling) -> int:
        """What the host asks for."""
        own = self.workspace(tiling)
        return own.size_bytes if own else 0

    def for_tiling(self, tiling: Tiling) -> Self:
        """The operator to take inputs and reference from, where those depend on the tiling."""
        return self

    def for_seed(self, seed: int) -> Self:
        """The operator whose Programs suit `inputs(seed)`, where recording one reads its inputs."""
        return self

    def inputs(self, seed: int) -> dict[str, Array]:
        rng = np.random.default_rng(seed)
        given = [each for each in self.arguments if each.role in ("input", "inout")]
        return {each.name: random_values(rng, each.shape, each.dtype) for each in given}

    @abstractmethod
    def reference(self, inputs: Mapping[str, Array]) -> Mapping[str, Array]:
        """The expected outputs. It shares no code with the kernel."""

    def tolerance(self, tiling: Tiling) -> Tolerance | None:
        """None compares bit for bit."""
        return None

    def sample(self, seed: int) -> Sample | None:
        """Lets a large case be verified on some tiles only."""
        return None

    def notes(self, tiling: Tiling) -> Iterator[str]:
        """Lines for the report."""
        return iter(())

    def warnings(self) -> Iterator[Finding]:
        return iter(())

    @cached_property
    def arguments(self) -> list[Tensor]:
        return self.tensors()

    @cached_property
    def multiply_adds(self) -> Mapping[DType, int]:
        """What no tiling can spare the cube cores, by operand type. It raises `bound_us`."""
        return {}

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

    def kernel_files(self) -> Sequence[Path]:
        """The user's files that make up the kernel. A built-in operator has none."""
        return ()

    def fingerprint(self) -> str:
        """A digest that changes when the kernel's behaviour may have."""
        files = self.kernel_files()
        return code_fingerprint(files) if files else built_in_fingerprint(self.name)
