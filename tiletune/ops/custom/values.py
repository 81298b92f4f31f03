"""A kernel's arguments: their shapes and their input values."""

from collections.abc import Sequence
from math import ceil, floor, prod
from typing import Any

import numpy as np

from tiletune.ground.dtypes import Array
from tiletune.operator.array_values import GivenArray
from tiletune.operator.inputs import random_values
from tiletune.ops.custom.expressions import Expression, Number, Undefined
from tiletune.ops.custom.keys import Argument, Bounds
from tiletune.program.memory import Tensor
from tiletune.text.kinds import MAX_ELEMENTS, MAX_RANK

MAX_TENSOR_BYTES = 1 << 37  # half of an argument's window in the child's address space


def constant(expression: Expression, constants: dict[str, Number], *, whole: bool = False) -> Any:
    """The value of an expression of vars alone. Raises InputError."""
    expression.require_names(constants)
    try:
        return (expression.whole if whole else expression.value)(constants.__getitem__)
    except Undefined as undefined:
        raise expression.node.error(str(undefined)) from None


def tensor_of(argument: Argument, constants: dict[str, Number], padded: bool) -> Tensor:
    shape = tuple(constant(each, constants, whole=True) for each in argument.shape)
    tensor = Tensor(argument.name, argument.dtype, shape, argument.role, sparse=True, padded=padded)
    if min(shape, default=0) < 0:
        raise argument.node.error(f"the shape of {argument.name}, {list(shape)}, is negative")
    too_large = tensor.size_bytes > MAX_TENSOR_BYTES or prod(filter(None, shape)) > MAX_ELEMENTS
    if too_large or len(shape) > MAX_RANK:
        limits = f"{MAX_RANK} axes or {MAX_TENSOR_BYTES >> 30} GiB"
        raise argument.node.error(f"{argument.name} is past the limit of {limits}")
    _check_values(argument, tensor, constants)
    return tensor


def _bounds(argument: Argument, constants: dict[str, Number]) -> tuple[Number, Number]:
    if not isinstance(argument.values, Bounds):
        return (-4, 4) if argument.dtype.is_float else (-100, 100)
    low, high = (constant(each, constants) for each in argument.values)
    return (low, high) if argument.dtype.is_float else (ceil(low), floor(high))


def _check_values(argument: Argument, tensor: Tensor, constants: dict[str, Number]) -> None:
    given, dtype, count = argument.values, tensor.dtype, prod(tensor.shape)
    if isinstance(given, GivenArray):
        if given.values.size not in (1, count):
            message = (
                f"{tensor.name} has {count} elements, but {given.values.size} values are given"
            )
            raise argument.node.error(message)
        extremes = [given.values.min().item(), given.values.max().item()] if count else []
        if not dtype.is_float and np.any(given.values % 1):
            raise argument.node.error(f"{tensor.name} is {dtype}, but is given fractions")
    else:
        extremes = list(_bounds(argument, constants)) if given and count else []
        if extremes != sorted(extremes):
            raise argument.node.error(f"the values of {tensor.name} have min above max")
    if not dtype.is_float:
        limits = np.iinfo(np.uint8 if dtype.name == "bool" else dtype.numpy)
        highest = 1 if dtype.name == "bool" else limits.max
        for value in extremes:
            if not limits.min <= value <= highest:
                raise argument.node.error(f"the value {value} does not fit {tensor.name}'s {dtype}")


def input_values(
    argument: Argument, tensor: Tensor, constants: dict[str, Number], seed: Sequence[int]
) -> Array:
    if isinstance(argument.values, GivenArray):
        with np.errstate(over="ignore"):
            flat = argument.values.values.astype(tensor.dtype.numpy)
        return np.broadcast_to(flat, prod(tensor.shape)).reshape(tensor.shape).copy()
    low, high = _bounds(argument, constants)
    if low >= high:
        return np.full(tensor.shape, low if low == high else 0, tensor.dtype.numpy)
    rng = np.random.default_rng(seed)
    return np.asarray(random_values(rng, tensor.shape, tensor.dtype, low, high))
