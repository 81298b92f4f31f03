"""A kernel's pointer parameters, as its caller sees them: tensors, lists of them, or nothing."""

from collections.abc import Iterable
from typing import NamedTuple

from tiletune.ground.dtypes import DType
from tiletune.program.memory import Role, Tensor


class Pointer(NamedTuple):
    """What one parameter points to. One that is no list and has no tensor is absent.

    An output that is the `same_as` an input lies in that input's memory.
    """

    name: str
    role: Role
    dtype: DType | None
    tensors: tuple[Tensor, ...]
    is_list: bool = False
    same_as: str | None = None

    @classmethod
    def to(cls, tensor: Tensor) -> "Pointer":
        return cls(tensor.name, tensor.role, tensor.dtype, (tensor,))

    @property
    def is_absent(self) -> bool:
        return not (self.tensors or self.is_list)


def tensors_of(pointers: Iterable[Pointer]) -> list[Tensor]:
    return [tensor for each in pointers for tensor in each.tensors]
