"""Lower bounds that rule a tiling out without building its Program."""

from tiletune.chips.cores import BlockKind
from tiletune.jobs.evaluate import complete
from tiletune.operator.space import Chooser, Illegal, Tiling
from tiletune.spec.case import Case
from tiletune.timing import bound_us


def least_us(case: Case, knobs: Tiling) -> float:
    operator = case.operator
    chooser = Chooser(lambda _, values: values[0], knobs)
    try:
        operator.space(chooser)
    except Illegal:
        return 0.0
    block_dim = knobs.get("blockDim") or complete(operator, knobs, case.tiling)["blockDim"]
    # A derived field that the user has fixed may change the work from what the knobs imply.
    work = None if case.tiling.keys() - operator.knobs.keys() else chooser.work
    cores = BlockKind.of(mixed=operator.mixed).vector_cores(block_dim)
    return bound_us(operator.arguments, operator.multiply_adds, case.chip, case.warm, cores, work)
