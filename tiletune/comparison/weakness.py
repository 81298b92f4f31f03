"""Warnings that a comparison which has passed proves little."""

from collections.abc import Iterator

import numpy as np

from tiletune.comparison.differences import as_numbers
from tiletune.comparison.outputs import Comparison
from tiletune.comparison.tolerance import Allowance, sample_of
from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Finding, finding
from tiletune.program.library.functions import function_of

_MOSTLY_CONSTANT = 0.9  # half of a ReLU is 0, and that tells enough
_ONE_SIDED = 0.98
_NEGLIGIBLE = 2**-7  # of the tolerance: a few steps of float32, as a shared sum leaves in a row
_FAR_IN_16_BITS, _MANY_SMALL_VALUES = 4, 0.01
_FEWEST_ERRORS = 24  # for their signs not to agree by chance

# The manual says only that these miss 1e-3 in half and 1e-4 in float. We compute them exactly.
_COARSE_CALLS = {"Reciprocal": "Div", "Rsqrt": "Sqrt and Div"}
_COARSE_ERROR = 2**-8


def _weak(message: str, fix: str, *where: str) -> Finding:
    return finding(Code.WEAK_CHECK, message, *where, fix=fix)


def _of_reference(name: str, values: Array) -> Iterator[Finding]:
    if (share := 1 - np.isfinite(values).mean()) > 0.5:
        message = f"{share:.0%} of the expected {name} is NaN or infinite, which hides wrong values"
        yield _weak(message, "give the inputs values in the function's domain, with 'values'")
        return
    distinct, counts = np.unique(values, return_counts=True)
    if values.size > 1 and (share := counts.max() / values.size) > _MOSTLY_CONSTANT:
        message = f"{share:.0%} of the expected {name} is {distinct[counts.argmax()]:g}"
        yield _weak(message, "give the inputs 'values' for which the output varies")


def _of_tolerance(name: str, values: Array, allowance: Allowance) -> Iterator[Finding]:
    sizes = abs(values[np.isfinite(values) & (values != 0)])
    if sizes.size and (share := np.mean(sizes <= allowance.atol + allowance.rtol * sizes)) > 0.5:
        message = f"the tolerance would let 0 pass for {share:.0%} of the nonzero values of {name}"
        yield _weak(message, "tighten 'tolerance', or give the inputs 'values' that lead to more")


def _of_signs(comparison: Comparison) -> Iterator[Finding]:
    found, tensor = comparison.differences, comparison.tensor
    if found.inexact < max(_FEWEST_ERRORS, tensor.size_bytes // tensor.dtype.size // 8):
        return
    sides = {"above": found.above, "below": found.inexact - found.above}
    sides |= {"larger than": found.outward, "smaller than": found.inexact - found.outward}
    side = max(sides, key=lambda each: sides[each])
    if sides[side] >= _ONE_SIDED * found.inexact and found.used > _NEGLIGIBLE * found.inexact:
        casts = any(each.name == "Cast" for each, _ in comparison.program.instructions)
        suspects = "the RoundMode of each Cast, and the constants" if casts else "the constants"
        yield _weak(
            f"{sides[side]} of the {found.inexact} errors in {tensor.name} are {side} the "
            "reference: each is within the tolerance, but rounding to nearest has no such bias",
            f"check {suspects}; 'tolerance: {{rtol: 0}}' is exact, and shows where the errors are",
        )


def _of_coarse_calls(comparison: Comparison) -> Iterator[Finding]:
    allowance = comparison.allowance
    allowed = allowance.rtol + allowance.atol / (allowance.scale or 1) if allowance else 0.0
    for instruction, site in comparison.program.instructions:
        if better := _COARSE_CALLS.get(instruction.name):
            error, fix = _COARSE_ERROR, f"use {better}, or allow for it"
        elif (function := function_of(instruction)) and allowance:
            error, fix = function.accuracy.relative_error, "allow for it"
        else:
            continue
        if error and error >= allowed:
            yield _weak(
                f"{instruction.name} is approximate on the chip, but exact here, so "
                f"{comparison.tensor.name} may miss its tolerance there",
                f"{fix} with 'tolerance: {{rtol: {1.02 * error:.2}}}'",
                site.where(),
            )
            return


def _of_small_values(comparison: Comparison) -> Iterator[Finding]:
    """In 16 bits a sound kernel's rounding can look the same, so there it is no error."""
    if comparison.tensor.dtype.size > 2:
        return
    positions = comparison.far_off_small_values(_FAR_IN_16_BITS, _MANY_SMALL_VALUES)
    if positions.size:
        yield _weak(
            f"{positions.size} small elements of {comparison.tensor.name} are off by over "
            f"{_FAR_IN_16_BITS} times their size, and pass only by the atol that larger ones set",
            "if they matter, check them with 'tolerance: {rtol: 0.01}', which has no atol",
        )


def weaknesses(comparison: Comparison, beside_floats: bool) -> Iterator[Finding]:
    """`beside_floats` says that an output in floating point has the same tolerance."""
    tensor, expected, masked = comparison.tensor, comparison.expected, comparison.masked
    if expected is None or not expected.size or comparison.differences.wrong:
        return
    if masked is not None and masked.all():
        yield _weak(f"the reference masks all of {tensor.name}", "mask only what may be anything")
        return
    kept = expected if masked is None else expected[~masked]
    values = sample_of(as_numbers(kept[:: kept.size >> 16 | 1], tensor.dtype))
    yield from _of_reference(tensor.name, values)
    if comparison.allowance:
        yield from _of_tolerance(tensor.name, values, comparison.allowance)
        yield from _of_signs(comparison)
    if beside_floats and not tensor.dtype.is_float and comparison.differences.inexact:
        yield _weak(
            f"{comparison.differences.inexact} of the integers in {tensor.name} pass only within "
            "a tolerance that the outputs in floating point share",
            "move 'tolerance' to the arguments that need it",
        )
    yield from _of_small_values(comparison)
    yield from _of_coarse_calls(comparison)
