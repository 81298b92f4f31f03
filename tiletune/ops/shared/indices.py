"""The index tensor of gather and index_add."""

from functools import cached_property
from math import prod

import numpy as np

from tiletune.kernel import (
    Array,
    ArrayValues,
    Code,
    ElementType,
    Key,
    Operator,
    Refusal,
    Tensor,
    int32,
    int64,
)

MAX_SAMPLED_INDICES = 1 << 27  # a sample still holds the whole index


class Indexed(Operator):
    """An operator with an argument `index`, whose values are positions along one axis."""

    stock_name = "default"
    auto_sync = False

    index_dtype = Key(ElementType(), "int32 or int64", int32)
    index_values = Key(
        ArrayValues("random", "sorted", "same", whole=True),
        "random, sorted, same, a list, or a .npy file",
        "random",
    )

    @cached_property
    def index(self) -> Tensor:
        return next(each for each in self.arguments if each.name == "index")

    def validate_index(self, extent: int) -> None:
        """Refuses an index that is out of range, since the kernels check none."""
        self.require_dtype(self.index_dtype, (int32, int64), "index_dtype")
        count, given = prod(self.index.shape), self.index_values
        if isinstance(given, str):
            self.require(extent > 0 or not count, "the indexed axis is empty, so no index is valid")
            return
        self.require(
            given.values.size == count,
            f"index_values has {given.values.size} values, but indices asks for {count}",
            f"write indices: {given.values.size}",
        )
        limit = self._limit(extent)
        (bad,) = np.nonzero((given.values < 0) | (given.values >= limit))
        if bad.size:
            value = int(given.values[bad[0]])
            place = self.index.element_at(int(bad[0]) * self.index_dtype.size)
            rule = f"outside 0 to {limit - 1}" if limit else "for an empty axis"
            more = f" ({bad.size} indices are)" * (bad.size > 1)
            fix = f"write {value + extent}: the kernel does not count from the end"
            raise Refusal(
                Code.BAD_INDEX,
                f"{place} = {value} is {rule}{more}",
                fix=fix * (-extent <= value < 0),
            )

    def _limit(self, extent: int) -> int:
        return min(extent, 1 << 8 * self.index_dtype.size - 1)

    def index_input(self, extent: int, seed: int) -> Array:
        shape, dtype, given = self.index.shape, self.index_dtype.numpy, self.index_values
        if not isinstance(given, str):
            return given.values.astype(dtype).reshape(shape)
        rng, limit = np.random.default_rng(seed), max(self._limit(extent), 1)
        if given == "same":
            return np.full(shape, rng.integers(limit), dtype)
        values = rng.integers(0, limit, prod(shape), dtype)
        if values.size > 1:  # the ends of the axis are where a kernel goes wrong
            first = rng.integers(values.size)
            values[first], values[first - rng.integers(1, values.size)] = 0, limit - 1
        return (np.sort(values) if given == "sorted" else values).reshape(shape)
