"""A kernel's arguments: their shapes and their input values."""

from collections.abc import Sequence
from math import ceil, floor, prod
from typing import Any

import numpy as np

from tiletune.ascendc.device.protocol import window_bits
from tiletune.emulator.paged import PAGE_ELEMENTS, Pages
from tiletune.ground.dtypes import Array, DType, int4, int8
from tiletune.operator.array_values import GivenArray
from tiletune.operator.expressions import Expression, Number, Undefined
from tiletune.operator.inputs import random_values
from tiletune.operator.pointers import Pointer
from tiletune.ops.custom.arguments import Argument, Bounds
from tiletune.program.isa import nibbles
from tiletune.program.memory import Tensor
from tiletune.text.kinds import MAX_ELEMENTS, MAX_RANK
from tiletune.text.tree import Node

MAX_TENSOR_BYTES = 1 << 37  # half of an argument's window in the child's address space
_NARROW_LIMITS = {"bool": (0, 1), "int4": (-8, 7)}


def constant(expression: Expression, constants: dict[str, Number], *, whole: bool = False) -> Any:
    """The value of an expression of vars alone. Raises InputError."""
    expression.require_names(constants)
    try:
        return (expression.whole if whole else expression.value)(constants.__getitem__)
    except Undefined as undefined:
        raise expression.node.error(str(undefined)) from None


def _pointer(
    argument: Argument, like: Argument, constants: dict[str, Number], padded: bool
) -> Pointer:
    """`like` gives the type and the shapes that the argument leaves out."""
    name, role, dtype = argument.name, argument.role, argument.dtype or like.dtype
    shaped = like if argument.shapes is None else argument
    if argument.is_absent or dtype is None or shaped.shapes is None:
        return Pointer(name, role, dtype, ())
    tensors = []
    for number, sizes in enumerate(shaped.shapes):
        shape = tuple(constant(each, constants, whole=True) for each in sizes)
        own_name = f"{name}[{number}]" if shaped.is_list else name
        if min(shape, default=0) < 0:
            raise argument.node.error(f"the shape of {own_name}, {list(shape)}, is negative")
        if dtype is int4 and (not shape or shape[-1] % 2):
            message = f"a byte holds two int4, so the last size of {own_name} has to be even"
            raise argument.node.error(message)
        tensors.append(Tensor(own_name, dtype, shape, role, sparse=True, padded=padded))
    _check_values(argument, dtype, sum(prod(each.shape) for each in tensors), constants)
    return Pointer(name, role, dtype, tuple(tensors), shaped.is_list, argument.same_as)


def _check_fit(node: Node, result: Pointer, source: Pointer) -> None:
    if (result.is_list, len(result.tensors)) != (source.is_list, len(source.tensors)):
        raise node.error(
            f"{result.name} and {source.name} have to be tensors, or equally long lists"
        )
    for ours, theirs in zip(result.tensors, source.tensors, strict=True):
        if ours.size_bytes > theirs.size_bytes or theirs.size_bytes % ours.dtype.size:
            sizes = (
                f"its {ours.size_bytes} B of {ours.dtype} do not fit those {theirs.size_bytes} B"
            )
            raise node.error(f"{ours.name} is the same_as {theirs.name}, but {sizes}")


def pointers_of(
    arguments: Sequence[Argument], constants: dict[str, Number], padded: bool
) -> list[Pointer]:
    """Raises InputError."""
    by_name = {each.name: each for each in arguments}
    pointers = {
        x.name: _pointer(x, by_name.get(x.same_as or "", x), constants, padded) for x in arguments
    }
    # Each tensor, each list and the workspace has a window of the child's addresses.
    count = sum(len(each.tensors) + each.is_list for each in pointers.values()) + 1
    most_bytes = 1 << (window_bits(count) - 1)
    for argument, pointer in zip(arguments, pointers.values(), strict=True):
        for each in pointer.tensors:
            too_large = (
                each.size_bytes > most_bytes or prod(filter(None, each.shape)) > MAX_ELEMENTS
            )
            if too_large or len(each.shape) > MAX_RANK:
                limits = f"{MAX_RANK} axes or {most_bytes / 2**30:g} GiB"
                raise argument.node.error(f"{each.name} is past the limit of {limits}")
        if pointer.same_as:
            _check_fit(argument.node, pointer, pointers[pointer.same_as])
    return list(pointers.values())


def limits_of(dtype: DType) -> tuple[int, int]:
    if dtype.name in _NARROW_LIMITS:
        return _NARROW_LIMITS[dtype.name]
    return np.iinfo(dtype.numpy).min, np.iinfo(dtype.numpy).max


def _stored(numbers: Array, dtype: DType) -> Array:
    return nibbles.packed(numbers.astype(np.int8)) if dtype is int4 else numbers.astype(dtype.numpy)


def _bounds(
    argument: Argument, dtype: DType, constants: dict[str, Number]
) -> tuple[Number, Number]:
    if not isinstance(argument.values, Bounds):
        return (-4, 4) if dtype.is_float else limits_of(dtype) if dtype is int4 else (-100, 100)
    low, high = (constant(each, constants) for each in argument.values)
    return (low, high) if dtype.is_float else (ceil(low), floor(high))


def _given(argument: Argument, constants: dict[str, Number]) -> Bounds | GivenArray | str | None:
    """With a list of expressions worked out."""
    if isinstance(argument.values, list):
        return GivenArray(np.array([constant(each, constants) for each in argument.values]))
    return argument.values


def _check_values(
    argument: Argument, dtype: DType, count: int, constants: dict[str, Number]
) -> None:
    given, name = _given(argument, constants), argument.name
    if isinstance(given, GivenArray):
        if given.values.size not in (1, count):
            message = f"{name} has {count} elements, but {given.values.size} values are given"
            raise argument.node.error(message)
        extremes = [given.values.min().item(), given.values.max().item()] if count else []
        if not dtype.is_float and np.any(given.values % 1):
            raise argument.node.error(f"{name} is {dtype}, but is given fractions")
    else:
        extremes = list(_bounds(argument, dtype, constants)) if given and count else []
        if extremes != sorted(extremes):
            raise argument.node.error(f"the values of {name} have min above max")
    if not dtype.is_float:
        lowest, highest = limits_of(dtype)
        for value in extremes:
            if not lowest <= value <= highest:
                raise argument.node.error(f"the value {value} does not fit {name}'s {dtype}")


def input_values(
    argument: Argument,
    pointer: Pointer,
    tensor: Tensor,
    constants: dict[str, Number],
    seed: Sequence[int],
) -> Array:
    """Values that are given for a list fill its tensors one after another."""
    count = prod(tensor.stored_shape)
    if pages := input_pages(argument, pointer, tensor, constants, seed):
        values = np.empty(count, tensor.dtype.numpy)
        for start in range(0, count, PAGE_ELEMENTS):
            values[start : start + PAGE_ELEMENTS] = pages(start // PAGE_ELEMENTS)
        return values.reshape(tensor.stored_shape)
    given = _given(argument, constants)
    assert isinstance(given, GivenArray)
    earlier = pointer.tensors[: pointer.tensors.index(tensor)]
    first = sum(prod(each.shape) for each in earlier)
    with np.errstate(over="ignore"):
        own = given.values.reshape(-1)[first : first + prod(tensor.shape)]
        return _stored(own, tensor.dtype).reshape(tensor.stored_shape)


def input_pages(
    argument: Argument,
    pointer: Pointer,
    tensor: Tensor,
    constants: dict[str, Number],
    seed: Sequence[int],
) -> Pages | None:
    """None where every value is given."""
    given, dtype = _given(argument, constants), tensor.dtype
    if isinstance(given, GivenArray) and given.values.size != 1:
        return None
    low, high = _bounds(argument, dtype, constants)

    def page(number: int) -> Array:
        length = min(prod(tensor.stored_shape) - number * PAGE_ELEMENTS, PAGE_ELEMENTS)
        if dtype is int4:
            return nibbles.packed(numbers(number, 2 * length, int8))
        return numbers(number, length, dtype)

    @np.errstate(over="ignore")
    def numbers(number: int, length: int, dtype: DType) -> Array:
        if isinstance(given, GivenArray):
            return given.values.astype(dtype.numpy).repeat(length)
        if low >= high:
            return np.full(length, low if low == high else 0, dtype.numpy)
        rng = np.random.default_rng([*seed, pointer.tensors.index(tensor), number])
        return random_values(rng, (length,), dtype, low, high)

    return page
