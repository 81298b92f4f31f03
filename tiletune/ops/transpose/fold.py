"""Brings a permutation into one of the three forms that the kernel has."""

from math import prod
from typing import Literal, NamedTuple

from tiletune.kernel import BLOCK_BYTES, Code, Refusal, align_up
from tiletune.ops.transpose.tiling import ROWS, buffer_bytes

Form = Literal["021", "102", "0213"]

_FORMS: dict[tuple[int, ...], Form] = {(0, 2, 1): "021", (1, 0, 2): "102", (0, 2, 1, 3): "0213"}
_LONGEST_ROW = 4096


class Folded(NamedTuple):
    """A transpose reduced to one of the kernel's three forms, and its shape in that form."""

    form: Form
    shape: tuple[int, ...]


def _merged(
    shape: tuple[int, ...], perm: tuple[int, ...]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Drops the axes of 1, and joins axes that stay neighbours."""
    kept = [axis for axis in range(len(shape)) if shape[axis] != 1]
    runs: list[list[int]] = []
    for axis in (axis for axis in perm if axis in kept):
        if runs and kept.index(axis) == kept.index(runs[-1][-1]) + 1:
            runs[-1].append(axis)
        else:
            runs.append([axis])
    in_order = sorted(runs)
    sizes = tuple(prod(shape[axis] for axis in run) for run in in_order)
    return sizes, tuple(in_order.index(run) for run in runs)


def _matrix_fits(height: int, width: int, element_bytes: int) -> bool:
    block = BLOCK_BYTES // element_bytes
    rows = max(align_up(height, ROWS), align_up(height, ROWS * block) if width % block else 0)
    return rows * align_up(width, block) * element_bytes <= buffer_bytes(1)


def fold(shape: tuple[int, ...], perm: tuple[int, ...], element_bytes: int) -> Folded:
    if perm in _FORMS:
        return Folded(_FORMS[perm], shape)
    if 0 in shape:
        return Folded("102", (0, 1, 1))
    shape, perm = _merged(shape, perm)
    if len(perm) <= 1:  # nothing moves: copy it as rows
        count = prod(shape)
        row = next(size for size in range(min(count, _LONGEST_ROW), 0, -1) if count % size == 0)
        return Folded("102", (count // row, 1, row))
    if perm == (1, 0):
        return Folded("102", (*shape, 1))
    if perm == (0, 2, 1) and not _matrix_fits(shape[1], shape[2], element_bytes):
        return Folded("0213", (*shape, 1))
    if perm in _FORMS:
        return Folded(_FORMS[perm], shape)
    raise Refusal(
        Code.NO_TILING,
        f"the permutation folds to {list(perm)} on {list(shape)}, but the kernel has only "
        "[0, 2, 1], [1, 0, 2] and [0, 2, 1, 3]",
        fix="do it as two transposes, or use the vendor's general Transpose operator",
    )
