"""A call of an operator, as its host is asked about it, and the host's answer."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from tiletune.ascendc.framework.definition import Combination
from tiletune.ground.dtypes import Array, DType
from tiletune.ground.findings import Finding

Shape = tuple[int, ...]


class Operand(NamedTuple):
    """An input or an output. A tensor has one shape, a list any number, and an absent one none.

    What is None follows from the OpDef and InferShape. `values` gives those of the tensor at a
    position in the list, in a type; it is asked only if the host reads them.
    """

    dtype: DType | None = None
    shapes: tuple[Shape, ...] | None = None
    format: str | None = None
    values: Callable[[int, DType], Array] | None = None


class Call(NamedTuple):
    """By the OpDef's names. An input that is left out is absent, and an attribute its default."""

    inputs: Mapping[str, Operand]
    attributes: Mapping[str, Any] = {}
    outputs: Mapping[str, Operand] = {}
    deterministic: bool = False  # the framework's switch for results that repeat bit for bit


class Answer(NamedTuple):
    """What the host makes of a call. With a `refusal`, only `branches` has a meaning.

    A refusal is invalid-case where the host declines, and any other code where it fails.
    `branches` is a digest of the way that it took through its code, whatever its loops' counts.
    """

    refusal: Finding | None = None
    branches: int = 0
    combination: Combination | None = None
    output_shapes: tuple[tuple[Shape, ...], ...] = ()
    key: int = 0
    block_dim: int = 0
    data: bytes = b""
    workspace_bytes: int = 0
    schedule_mode: int = 0
    layout: str = ""  # of the struct that it has saved, in the macro style
    type_name: str = ""  # of the struct that it has filled, in the plain style
    misread: tuple[str, ...] = ()  # the attributes that it reads as another kind of number

    @property
    def launch(self) -> tuple[int, int, bytes, int]:
        """Equal where the kernel is given the same."""
        return self.key, self.block_dim, self.data, self.workspace_bytes
