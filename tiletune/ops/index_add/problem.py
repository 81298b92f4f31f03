"""An index_add as its kernels see it: [outer, extent, inner] += [outer, count, inner]."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tiletune.kernel import (
    BLOCK_BYTES,
    Array,
    DType,
    Rounding,
    Tiling,
    align_up,
    bfloat16,
    float16,
    float32,
    int64,
)
from tiletune.ops.shared.grid import Axis

_EPSILON = 1e-6  # an alpha this close to 1 is not multiplied by


class TileSizes(NamedTuple):
    """A tile's extents."""

    outer: int
    indices: int
    inner: int

    @classmethod
    def of(cls, tiling: Tiling) -> "TileSizes":
        return cls(tiling["tileOuter"], tiling["tileIndex"], tiling["tileInner"])


@dataclass(frozen=True)
class IndexAddProblem:
    """A case with its axes merged into outer, the indexed one, and inner."""

    dtype: DType
    index_dtype: DType
    outer: int
    extent: int
    count: int
    inner: int
    on_last_axis: bool
    given_alpha: float

    @cached_property
    def alpha(self) -> float:
        """The factor as the kernel has it: rounded to float32, and then to the data's type."""
        alpha: float = self.dtype.from_float32(self.given_alpha)
        return alpha

    @cached_property
    def scales(self) -> bool:
        return abs(self.alpha - 1) > _EPSILON

    @cached_property
    def widens(self) -> bool:
        """Whether the ub variant works on float32 copies. That goes by the unrounded alpha."""
        is_one = abs(float(np.float32(self.given_alpha)) - 1) < _EPSILON
        return self.dtype is bfloat16 or (
            self.dtype is float16 and self.index_dtype is int64 and is_one
        )

    @property
    def rounds_each_sum(self) -> bool:
        """Whether the ub variant rounds every sum. Otherwise sums stay in float32 until the end."""
        return not self.widens or self.scales or self.index_dtype is not int64

    @property
    def scalar_rounding(self) -> Rounding:
        return Rounding(self.dtype, flushes=self.dtype is bfloat16)

    def scaled(self, values: Array) -> Array:
        """The values times alpha, rounded as the scalar unit does it."""
        exact = float32.numpy if self.dtype.is_float else self.dtype.numpy
        return self.scalar_rounding(values.astype(exact) * exact.type(self.alpha))

    def padded(self, length: int) -> int:
        """The elements that a row takes in the UB."""
        return align_up(length, BLOCK_BYTES // self.dtype.size)

    def layout(self, sizes: TileSizes, on_axis: int) -> tuple[int, int]:
        """The rows and columns of a tile that has `on_axis` entries along the indexed axis."""
        if self.on_last_axis:
            return sizes.outer, self.padded(on_axis)
        return sizes.outer * on_axis, self.padded(sizes.inner)

    def axes(self, sizes: TileSizes) -> list[Axis]:
        """The outer, inner and index axes, cut into tiles."""
        inner = Axis(self.inner, 1 if self.on_last_axis else sizes.inner)
        return [Axis(self.outer, sizes.outer), inner, Axis(self.count, sizes.indices)]
