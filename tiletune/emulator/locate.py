"""Finds the cores and tiles that touch a given byte, to tell the user where to look."""

from collections.abc import Iterator
from math import prod

import numpy as np

from tiletune.program.index import depends_on_data, evaluate, extremes, steps
from tiletune.program.memory import Tensor
from tiletune.program.nodes import Program

_MAX_PASSES = 1 << 22


def stores_to(program: Program, tensor: Tensor, offset_bytes: int) -> Iterator[str]:
    """Where each store that covers this byte is issued."""
    for instruction, site in program.instructions():
        for region in instruction.writes:
            if region.memory is not tensor or depends_on_data(region.start):
                continue
            low, high = extremes(region.start)
            indices = list(steps(region.start))
            counts = [index.count for index in indices]
            if not low <= offset_bytes < high + region.reach_bytes or prod(counts) > _MAX_PASSES:
                continue
            grid = dict(zip(indices, np.indices(counts, sparse=True), strict=True))
            within = np.atleast_1d(offset_bytes - evaluate(region.start, grid))
            runs = np.sort(region.run_offsets(), axis=None)
            nearest = runs[np.searchsorted(runs, within, "right") - 1]
            for passes in np.argwhere((within >= 0) & (within < nearest + region.run_bytes))[:2]:
                yield site.where(dict(zip(indices, passes.tolist(), strict=False)))
