"""Whether a case that has passed owes that to what its kernel's unset variables happen to hold."""

from collections.abc import Callable
from dataclasses import replace

from tiletune.ground.findings import Finding
from tiletune.operator.space import Tiling
from tiletune.spec.case import Case

_MOST_TENSOR_BYTES = 16 << 20  # each other fill takes one more run of the kernel


def lucky_variables(case: Case, tiling: Tiling, passes: Callable[[Case], bool]) -> list[Finding]:
    """An error if the case fails with another fill, or a warning if only its calls change."""
    if sum(each.size_bytes for each in case.operator.arguments) > _MOST_TENSOR_BYTES:
        return []
    harmless = []
    for found, operator in case.operator.with_other_fills(tiling):
        if not passes(replace(case, operator=operator)):
            return [replace(found, message=f"{found.message}, and fails if that holds other bytes")]
        message = f"{found.message}, with no effect here"
        harmless = [replace(found, severity="warning", message=message)]
    return harmless
