"""The default tiling of an index_add, and its legal ones."""

from bisect import bisect_right
from collections.abc import Callable

from tiletune.kernel import (
    BLOCK_BYTES,
    MAX_BURSTS,
    MAX_SLOTS_PER_POSITION,
    Chip,
    Chooser,
    Tiling,
    align_up,
    ceil_div,
    int8,
    tile_sizes,
)
from tiletune.ops.index_add import in_gm, in_ub
from tiletune.ops.index_add.problem import IndexAddProblem, TileSizes
from tiletune.ops.shared.grid import busy_cores, core_counts

VARIANTS = ("ub", "gm")
NO_INT8 = "the ub variant takes no int8"
NO_SPLIT = "the ub variant cannot split the index"
NOT_IN_ORDER = "with splitIndex the order of float additions depends on the cores"

_DEFAULT_ROW_BYTES, _DEFAULT_UB_BYTES = 2 << 10, 128 << 10


def ub_bytes(problem: IndexAddProblem, variant: str, buffers: int, sizes: TileSizes) -> int:
    queues, single = (in_ub if variant == "ub" else in_gm).buffer_bytes(problem, sizes)
    each, once = (sum(align_up(n, BLOCK_BYTES) for n in part.values()) for part in (queues, single))
    return buffers * each + once


def _largest(most: int, need_bytes: Callable[[int], int], room_bytes: int) -> int:
    """The greatest size from 1 to `most` that fits, or else 1."""
    return max(bisect_right(range(1, min(most, room_bytes) + 1), room_bytes, key=need_bytes), 1)


class _Sizer:
    """Chooses a tile's extents one after another, taking those not yet chosen at their least."""

    def __init__(self, problem: IndexAddProblem, variant: str, buffers: int, given: Tiling) -> None:
        self._problem, self._variant, self._buffers = problem, variant, buffers
        names = {"outer": "tileOuter", "indices": "tileIndex", "inner": "tileInner"}
        self.sizes = TileSizes(**{field: given.get(name, 1) for field, name in names.items()})

    def need_bytes(self, **sizes: int) -> int:
        return ub_bytes(self._problem, self._variant, self._buffers, self.sizes._replace(**sizes))

    def largest(self, field: str, most: int, room_bytes: int) -> int:
        return _largest(most, lambda size: self.need_bytes(**{field: size}), room_bytes)

    def fix(self, field: str, size: int) -> None:
        self.sizes = self.sizes._replace(**{field: size})


def _most_rows(problem: IndexAddProblem) -> tuple[int, int]:
    """The limits on tileOuter and tileIndex: one copy moves at most 4095 rows."""
    if problem.on_last_axis:
        return min(problem.outer, MAX_BURSTS), problem.count
    return problem.outer, min(problem.count, MAX_BURSTS)


def default(problem: IndexAddProblem, chip: Chip, given: Tiling) -> Tiling:
    """The default tiling: the gm variant in index order, on rows of up to 2 KiB."""
    variant, buffers = given.get("variant", "gm"), given.get("bufferNum", 2)
    sizer, room_bytes = _Sizer(problem, variant, buffers, given), _DEFAULT_UB_BYTES
    most_outer, most_indices = _most_rows(problem)
    split = given.get("splitIndex", 0) if variant == "gm" else 0
    if split:
        most_indices = min(most_indices, ceil_div(problem.count, chip.vector_cores))
    widest = min(problem.inner, _DEFAULT_ROW_BYTES // problem.dtype.size)
    tallest = min(most_outer, ceil_div(problem.outer, chip.vector_cores))
    for field, name, most in (
        ("inner", "tileInner", widest),
        ("indices", "tileIndex", most_indices),
        ("outer", "tileOuter", tallest),
    ):
        if name not in given:
            sizer.fix(field, sizer.largest(field, most, room_bytes))
    if variant == "ub":
        sizer.fix("indices", problem.count)
    axes = problem.axes(sizer.sizes)[: 3 if split else 2]
    return {
        "variant": variant,
        "blockDim": busy_cores(axes, chip.vector_cores) if problem.count else 1,
        **dict(zip(("tileOuter", "tileIndex", "tileInner"), sizer.sizes, strict=True)),
        "splitIndex": split,
        "bufferNum": buffers,
    }


def choose_tiling(
    problem: IndexAddProblem, chip: Chip, choose: Chooser, *, keeps_order: bool
) -> None:
    room_bytes, (most_outer, most_indices) = chip.ub_bytes, _most_rows(problem)
    has_few_rows = problem.on_last_axis or max(problem.extent, problem.count) <= MAX_BURSTS
    least_ub_bytes = ub_bytes(problem, "ub", 1, TileSizes(1, 1, 1))
    fits_ub = problem.dtype is not int8 and has_few_rows and least_ub_bytes <= room_bytes
    variant = choose("variant", VARIANTS if fits_ub else VARIANTS[1:])
    whole_axis = variant == "ub"
    if whole_axis:
        choose.require(problem.dtype is not int8, NO_INT8)
        choose.fit(least_ub_bytes, room_bytes, "the smallest tile of the ub variant")
        choose.require(has_few_rows, f"a tile of the ub variant has at most {MAX_BURSTS} rows")
    split = choose("splitIndex", (0,) if whole_axis or keeps_order else (0, 1))
    choose.require(not (split and whole_axis), NO_SPLIT)
    choose.require(not (split and keeps_order), NOT_IN_ORDER)
    doubles = ub_bytes(problem, variant, 2, TileSizes(1, 1, 1)) <= room_bytes
    buffers = choose("bufferNum", (1, 2) if doubles else (1,))
    most_buffers = MAX_SLOTS_PER_POSITION // (1 if whole_axis else 2)
    choose.require(0 < buffers <= most_buffers, f"bufferNum must be from 1 to {most_buffers}")

    sizer = _Sizer(problem, variant, buffers, dict(choose.given))
    block = 1 if problem.on_last_axis else BLOCK_BYTES // problem.dtype.size
    widest = sizer.largest("inner", align_up(problem.inner, block), room_bytes)
    sizer.fix("inner", choose("tileInner", tile_sizes(problem.inner, widest, block)))
    if whole_axis:
        choose("tileIndex", (problem.count,))
    else:
        longest = sizer.largest("indices", most_indices, room_bytes)
        sizer.fix("indices", choose("tileIndex", tile_sizes(problem.count, longest)))
    tallest = sizer.largest("outer", most_outer, room_bytes)
    sizer.fix("outer", choose("tileOuter", tile_sizes(problem.outer, tallest)))

    axes = problem.axes(sizer.sizes)
    outer, _, indices = (min(axis) for axis in axes)
    is_positive = all(axis.tile for axis in axes[: 2 if whole_axis else 3])
    choose.require(is_positive, "tileOuter, tileIndex and tileInner must be at least 1")
    choose.fit(sizer.need_bytes(), room_bytes)
    rows = outer if problem.on_last_axis else 0 if whole_axis else indices
    choose.require(rows <= MAX_BURSTS, f"a load has at most {MAX_BURSTS} rows")
    counts = core_counts(axes[: 3 if split else 2], chip.vector_cores) if problem.count else [1]
    choose.require(choose("blockDim", counts) > 0, "blockDim must be at least 1")
