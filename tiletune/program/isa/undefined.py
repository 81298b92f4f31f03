"""Which results of an element-wise operation are undefined. Some do not depend on an operand."""

from collections.abc import Sequence

import numpy as np

from tiletune.ground.dtypes import Array
from tiletune.program.index import first_value, steps
from tiletune.program.isa.operations import Operation
from tiletune.program.memory import Region
from tiletune.program.steps import Data, any_undefined


def _undefined_bits(part: Data) -> Array:
    bits = np.dtype(f"u{part.values.itemsize}")
    if part.undefined is None:
        return np.zeros((), bits)
    return -part.undefined.astype(bits) if part.undefined.dtype == bool else part.undefined


def _bit_by_bit(name: str, parts: Sequence[Data]) -> Array:
    """A defined 0 decides an And, and a defined 1 an Or."""
    masks = [*map(_undefined_bits, parts)]
    undefined = masks[0] | masks[-1]
    for part, mask in zip(parts, masks, strict=True) if name in ("And", "Or") else ():
        bits = part.values.view(mask.dtype)
        undefined = undefined & (mask | (bits if name == "And" else ~bits))
    return np.asarray(undefined)


def are_same(first: Region, second: Region) -> bool:
    """Whether two operands are the very same bytes."""
    gap = first.start - second.start
    is_at_same_place = first.memory is second.memory and not steps(gap) and not first_value(gap)
    return is_at_same_place and first.pattern == second.pattern


def undefined_result(
    name: str, operation: Operation, parts: Sequence[Data], sources: Sequence[Region]
) -> Array | None:
    """`parts` are the values of the `sources`, and then any scalar.

    An undefined float may be NaN or infinite, so no arithmetic rids a result of it.
    """
    undefined = any_undefined(*parts)
    if undefined is None or parts[0].values.dtype.kind not in "iu":
        return undefined
    if operation.bitwise:
        return _bit_by_bit(name, parts)
    if name.startswith("Shift") and parts[1].undefined is None:
        as_values = _undefined_bits(parts[0]).view(parts[0].values.dtype)
        return operation.function(as_values, parts[1].values).view(f"u{as_values.itemsize}")
    if name == "Sub" and are_same(*sources):
        return None
    for factor in parts if name in ("Mul", "Muls") else ():
        undefined = undefined & ((factor.values != 0) | (_undefined_bits(factor) != 0))
    return undefined
