"""The findings on one output: what is unwritten, undefined or wrong."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from tiletune.comparison.differences import Differences, as_numbers, differences
from tiletune.comparison.origin import origin_of
from tiletune.comparison.small_values import far_off_positions, not_cancelled, residue
from tiletune.comparison.tolerance import Allowance, AnyTolerance, Nudged, ScaledTolerance
from tiletune.emulator.locate import stores_to
from tiletune.emulator.stores import Written
from tiletune.ground.dtypes import Array, float32, int4
from tiletune.ground.findings import Code, Finding, finding
from tiletune.program.isa import nibbles
from tiletune.program.memory import Tensor
from tiletune.program.program import Program


def _either(first: Array | None, second: Array | None) -> Array | None:
    return second if first is None else first if second is None else first | second


def unpacked(written: Written, tensor: Tensor) -> Written:
    """With a byte for each int4."""
    if tensor.dtype is not int4:
        return written
    pairs, positions, *flags = written
    positions = None if positions is None else (2 * positions[:, None] + np.arange(2)).ravel()
    undefined, unwritten = (None if each is None else each.repeat(2) for each in flags)
    return Written(nibbles.unpacked(pairs).view(np.uint8), positions, undefined, unwritten)


class Comparison:
    """One output beside its reference. With none, the output need only be written and defined.

    What a masked reference masks is not looked at.
    """

    def __init__(
        self,
        program: Program,
        tensor: Tensor,
        written: Written,
        expected: Array | None,
        tolerance: AnyTolerance,
        nudged: Nudged | None = None,
        largest_input: float = 0.0,
    ) -> None:
        self.program, self._stored, self.tensor = program, tensor, tensor.unpacked
        self._tolerance, self._nudged, self._largest_input = tolerance, nudged, largest_input
        self._written = unpacked(written, tensor)
        self.masked: Array | None = None
        if type(expected) is not np.ndarray and np.ma.isMaskedArray(expected):
            self.masked = np.ma.getmaskarray(expected).reshape(-1)
            expected = np.where(self.masked, 0, np.ravel(np.ma.getdata(expected)))
        self.expected = None if expected is None else expected.reshape(-1)
        self.allowance: Allowance | None = None
        self.differences = Differences()
        if self.expected is None:
            return
        if tolerance is not None:
            self.allowance = Allowance(self.tensor, self.expected, tolerance, nudged)
        self.differences = self._compared(self.expected)
        if self.differences.wrong and self.allowance and self.allowance.with_noise():
            self.differences = self._compared(self.expected)
        if not self.differences.wrong and tensor.dtype == float32:
            for position in self.far_off_small_values(0.5).tolist():
                got = written.values[position : position + 1].view(float32.numpy)
                errors = abs(got - self.expected[position])
                self.differences.add_wrong(position, errors > 0, errors)

    def far_off_small_values(self, factor: float, least_share: float = 0.0) -> Array:
        """The elements that pass by the default `atol`, but are off by `factor` times their size.

        It gives none if they are under the `least_share` of all.
        """
        tolerance, expected, allowance = self._tolerance, self.expected, self.allowance
        none = np.zeros(0, np.int64)
        if not (
            isinstance(tolerance, ScaledTolerance) and self._nudged and self.differences.inexact
        ):
            return none
        assert expected is not None and allowance
        got = self._written.values.view(self.tensor.dtype.numpy)
        least = residue(allowance.scale, self._largest_input, tolerance)
        positions = far_off_positions(got, expected, least, factor)
        if (undefined := self._written.undefined) is not None:
            positions = positions[~undefined[positions]]
        if allowance.cancellation or positions.size <= least_share * got.size:
            return none
        positions = not_cancelled(positions, got, expected, tolerance, self._nudged)
        return positions if positions.size > least_share * got.size else none

    def _compared(self, expected: Array) -> Differences:
        written = self._written
        skipped = _either(written.undefined, self.masked)
        return differences(written.values, expected, self.tensor.dtype, skipped, self.allowance)

    def _offset_bytes(self, position: int) -> int:
        positions = self._written.positions
        return self.tensor.dtype.size * int(position if positions is None else positions[position])

    def _element(self, position: int) -> str:
        return self.tensor.element_at(self._offset_bytes(position))

    def _share(self, count: int) -> str:
        sampled = " sampled" * (self._written.positions is not None)
        return f"{count} of {self._written.values.size}{sampled} elements of {self.tensor.name}"

    def _places(self, position: int) -> list[str]:
        """The stores of an element, and the calls that gave it its value."""
        offset_bytes = self._offset_bytes(position) // (2 if self._stored.dtype is int4 else 1)
        stores = list(islice(stores_to(self.program, self._stored, offset_bytes), 2))
        origin = origin_of(stores[-1], offset_bytes) if stores else ()
        return [*(each.where() for each in stores), *origin]

    def _lacking(self, code: Code, flags: Array | None, what: str) -> Iterator[Finding]:
        flags = flags if flags is None or self.masked is None else flags & ~self.masked
        if flags is not None and flags.any():
            first, count = int(flags.argmax()), int(flags.sum())
            message = f"{self._share(count)} {what}; the first is {self._element(first)}"
            yield finding(code, message, *self._places(first))

    def _values(self, position: int, expected: Array) -> str:
        """As in `1.5 for 2.25`."""
        dtype, one = self.tensor.dtype, slice(position, position + 1)
        pair = self._written.values[one], expected[one]
        digits = 9 if dtype.size > 2 else 5
        shown = [as_numbers(each, dtype).item() for each in pair]
        got, wanted = (f"{each:.{digits}g}" if dtype.is_float else f"{each:d}" for each in shown)
        if got == wanted or "nan" in (got, wanted):
            bits = (
                f"{each.view(dtype.bits).item():#x}" for each in pair if each.itemsize == dtype.size
            )
            return f"{got} for {wanted} (bits {' for '.join(bits)})"
        return f"{got} for {wanted}"

    def _wrong_result(self, expected: Array) -> Finding:
        found = self.differences
        message = (
            f"{self._share(found.wrong)} differ from the reference; the first is "
            f"{self._element(found.first)}, with {self._values(found.first, expected)}"
        )
        extent = f"the largest error is {found.worst_error:.5g}"
        if found.wrong > 1:
            extent = (
                f"the last is {self._element(found.last)}; {extent}, at "
                f"{self._element(found.worst)}, with {self._values(found.worst, expected)}"
            )
        return finding(Code.WRONG_RESULT, message, *self._places(found.first), extent)

    def findings(self) -> Iterator[Finding]:
        undefined, unwritten = self._written.undefined, self._written.unwritten
        yield from self._lacking(Code.UNWRITTEN_OUTPUT, unwritten, "are never written")
        if undefined is not None and unwritten is not None:
            undefined = undefined & ~unwritten
        yield from self._lacking(Code.UNINITIALIZED, undefined, "hold undefined data")
        if self.expected is not None and self.differences.wrong:
            yield self._wrong_result(self.expected)
