"""What both variants do with their tiles."""

from typing import NamedTuple

from tiletune.kernel import (
    MAX_BURSTS,
    Core,
    DataCopyExtParams,
    GlobalTensor,
    GlobalTile,
    Int,
    LocalTensor,
)
from tiletune.ops.index_add.problem import IndexAddProblem

EVENT_ID = 7  # the one that the vendor's fragments use

Span = tuple[Int, int]


class Window(NamedTuple):
    """A start and a length along each of the three axes."""

    outer: Span
    axis: Span
    inner: Span

    def valid(self, problem: IndexAddProblem) -> tuple[int, int]:
        """The rows and columns that it fills in the UB."""
        (_, outer), (_, on_axis), (_, inner) = self
        return (outer, on_axis) if problem.on_last_axis else (outer * on_axis, inner)

    def within(self, tensor: GlobalTensor, problem: IndexAddProblem, extent: int) -> GlobalTile:
        """The window's place in a tensor that has `extent` entries along the indexed axis."""
        (top, outer), (first, on_axis), (left, inner) = self
        corner = tensor[(top * extent + first) * problem.inner + left]
        if problem.on_last_axis:
            return GlobalTile(corner, (outer, on_axis), (extent,))
        if outer == 1 or (on_axis == extent and outer * on_axis <= MAX_BURSTS):
            return GlobalTile(corner, (outer * on_axis, inner), (problem.inner,))
        return GlobalTile(corner, (outer, on_axis, inner), (extent * problem.inner, problem.inner))


def load_indices(core: Core, local: LocalTensor, span: Span) -> None:
    burst = DataCopyExtParams(1, span[1] * local.dtype.size)
    core.DataCopyPad(local, core.GlobalTensor("index")[span[0]], burst)
