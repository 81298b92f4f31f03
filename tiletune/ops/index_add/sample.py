"""Inputs and expected sums for an index_add that is too large to hold."""

from collections.abc import Mapping

import numpy as np

from tiletune.kernel import Array, Labels, Sample
from tiletune.ops.index_add.problem import IndexAddProblem
from tiletune.ops.index_add.reference import SumRules, index_add


def sample_of(
    problem: IndexAddProblem,
    rules: SumRules,
    values: Mapping[str, Labels],
    index: Array,
    chunk: int,
) -> Sample:
    """A Sample whose source is zero for the indices that a sampled run may skip.

    It does run the first and the last chunk; of single atomic elements, only each chunk's ends.
    """
    count, extent, inner = problem.count, problem.extent, problem.inner
    last_chunk = (count - 1) // chunk * chunk
    chunks = np.arange(min(chunk, count)), np.arange(last_chunk, count)
    ends_only = problem.on_last_axis and not rules.in_ub
    live = np.union1d(*(each[[0, -1]] if ends_only else each for each in chunks))

    def source(positions: Array) -> Array:
        entries, given = positions // inner % count, values["source"].at(positions)
        return np.where(np.isin(entries, live), given, given.dtype.type(0))

    def expected(positions: Array) -> Array:
        """The output at some positions, worked out from only the elements that reach them."""
        planes, within = divmod(positions, extent * inner)
        lines, line_of = np.unique(planes * inner + within % inner, return_inverse=True)
        rows, planes = np.union1d(within // inner, index[live]), lines[:, None] // inner

        def block(name: str, length: int, entries: Array) -> Array:
            places = (planes * length + entries) * inner + lines[:, None] % inner
            return values[name].at(places).view(problem.dtype.numpy)[..., None]

        targets = rows.searchsorted(index[live]).astype(index.dtype)
        sums = index_add(block("self", extent, rows), block("source", count, live), targets, rules)
        return np.asarray(sums[line_of, rows.searchsorted(within // inner), 0])

    return Sample(
        {"self": values["self"].at, "source": source, "index": index.take}, {"self": expected}
    )
