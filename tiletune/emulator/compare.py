"""Holds an output against its reference."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from tiletune.emulator.locate import stores_to
from tiletune.emulator.stores import Written
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Finding, finding
from tiletune.program.memory import Tensor
from tiletune.program.program import Program

_CHUNK_ELEMENTS = 1 << 18


class Tolerance(NamedTuple):
    """An element passes within `atol + rtol * abs(expected)`."""

    rtol: float = 0.0
    atol: float = 0.0
    tighter: "Mapping[str, Tolerance] | None" = None  # for some outputs, by name


def _wrong(got: Array, expected: Array, tensor: Tensor, tolerance: Tolerance | None) -> Array:
    if tolerance is None:
        return np.asarray(got != expected.view(got.dtype))
    values = got.view(tensor.dtype.numpy).astype(np.float64)
    return ~np.isclose(
        values, expected.astype(np.float64), tolerance.rtol, tolerance.atol, equal_nan=True
    )


def _have_same_bits(got: Array, expected: Array) -> bool:
    """A quick way out, by words of 8 bytes."""
    if got.nbytes != expected.nbytes or got.nbytes % 8 or not expected.flags.c_contiguous:
        return False
    return bool((got.view(np.uint64) == expected.view(np.uint64)).all())


def _first_wrong(
    written: Written, expected: Array, tensor: Tensor, tolerance: Tolerance | None
) -> tuple[int, int]:
    """The first wrong element and the number of them, leaving out the undefined ones."""
    first, count = 0, 0
    for start in range(0, written.values.size, _CHUNK_ELEMENTS):
        part = slice(start, start + _CHUNK_ELEMENTS)
        if _have_same_bits(written.values[part], expected[part]):
            continue
        wrong = _wrong(written.values[part], expected[part], tensor, tolerance)
        if written.undefined is not None:
            wrong &= ~written.undefined[part]
        if wrong.any():
            first = first if count else start + int(wrong.argmax())
            count += int(np.count_nonzero(wrong))
    return first, count


def compare(
    program: Program,
    tensor: Tensor,
    written: Written,
    expected: Array | None,
    tolerance: Tolerance | None,
) -> Iterator[Finding]:
    """With no tolerance, bit for bit. With no reference, only that the output is defined."""
    tolerance = tolerance and (tolerance.tighter or {}).get(tensor.name, tolerance)

    def fault(code: Code, first: int, count: int, what: str, detail: str = "") -> Finding:
        position = first if written.positions is None else int(written.positions[first])
        offset = position * tensor.dtype.size
        share = f"{count} of {written.values.size}{' sampled' * (written.positions is not None)}"
        message = (
            f"{share} elements of {tensor.name} {what}; the first is {tensor.element_at(offset)}"
        )
        return finding(code, message + detail, *islice(stores_to(program, tensor, offset), 2))

    undefined = written.undefined
    if written.unwritten is not None:
        unwritten = written.unwritten
        yield fault(
            Code.UNWRITTEN_OUTPUT,
            int(unwritten.argmax()),
            int(unwritten.sum()),
            "are never written",
        )
        undefined = None if undefined is None else undefined & ~unwritten
    if undefined is not None and undefined.any():
        yield fault(
            Code.UNINITIALIZED, int(undefined.argmax()), int(undefined.sum()), "hold undefined data"
        )
    if expected is None:
        return
    expected = expected.reshape(-1)
    with np.errstate(all="ignore"):
        first, count = _first_wrong(written, expected, tensor, tolerance)
    if count:
        got, wanted = written.values[first : first + 1], expected[first : first + 1]
        if tolerance is None:
            digits = 2 + 2 * tensor.dtype.size
            detail = f", with bits {got[0]:#0{digits}x} for {wanted.view(got.dtype)[0]:#0{digits}x}"
        else:
            detail = (
                f", with {float(got.view(tensor.dtype.numpy)[0]):.7g} for {float(wanted[0]):.7g}"
            )
        yield fault(Code.WRONG_RESULT, first, count, "differ from the reference", detail)
