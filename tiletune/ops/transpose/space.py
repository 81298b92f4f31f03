"""The legal tilings of TransposeV2, and the fields that follow from the knobs."""

from collections.abc import Sequence
from functools import lru_cache
from math import gcd

from tiletune.kernel import BLOCK_BYTES, Chooser, Tiling, align_down, align_up, ceil_div, tile_sizes
from tiletune.ops.shared import UINT32_MAX
from tiletune.ops.shared.grid import Axis, core_counts
from tiletune.ops.transpose.fold import Folded
from tiletune.ops.transpose.tiling import (
    KEY_021,
    KEY_0213,
    KEY_102_COPY,
    KEY_102_TRANS,
    ROWS,
    buffer_bytes,
)
from tiletune.ops.transpose.trans_mode import swap_one_tile

QUEUE_CALLS_PER_TILE = 8
KEYS = {"021": (KEY_021,), "102": (KEY_102_TRANS, KEY_102_COPY), "0213": (KEY_0213,)}


@lru_cache(maxsize=4096)
def _core_counts(tasks: int, cores: int) -> list[int]:
    """The core counts worth trying: those that shorten the longest share."""
    return core_counts([Axis(tasks, 1)], cores)


@lru_cache(maxsize=4096)
def _copy_sizes(extent: int, limit: int, aligning_rows: int) -> list[int]:
    """The tile sizes of copy mode: the even splits, and those that keep bursts aligned."""
    return tile_sizes(extent, limit, also=tile_sizes(extent, limit, aligning_rows))


@lru_cache(maxsize=4096)
def _trans_sizes(extent: int, limit: int, aligning_rows: int) -> list[int]:
    """Beside the even splits: sizes that waste no padding, that keep bursts aligned, and odd ones,
    whose pitches spread TransDataTo5HD over the banks."""
    also = [size | 1 for size in tile_sizes(extent, limit)]
    also += tile_sizes(extent, limit, ROWS) + tile_sizes(extent, limit, aligning_rows)
    return tile_sizes(extent, limit, also=also)


def _tile_lengths(extent: int, once: int) -> list[tuple[int, int]]:
    """Each length of tile along an axis, and how many tiles have it."""
    full, tail = divmod(extent, once)
    return [(once, full), (tail, 1)] if tail else [(once, full)]


class TransposeSpace:
    """The search space of one folded shape."""

    def __init__(self, folded: Folded, element_bytes: int, cores: int) -> None:
        self._form, self._shape = folded
        self._size, self._cores = element_bytes, cores
        self._block = BLOCK_BYTES // element_bytes
        self._aligning_rows = self._block // gcd(self._block, self._shape[-1])

    def _tasks(self, sub_mode: int) -> int:
        """The length of the axis that is split over the cores."""
        if 0 in self._shape:
            return 0
        return self._shape[self._form == "102" and sub_mode != 0]

    def choose(self, choose: Chooser) -> None:
        keys = [key + 10 * self._size for key in KEYS[self._form]]
        key = choose("tilingKey", keys)
        choose.require(key in keys, f"tilingKey must be {' or '.join(map(str, keys))} here")
        sub_mode = choose("subMode", (0,) if self._form == "021" else (0, 1))
        transposes = key == keys[0] and self._form == "102"
        if self._form != "021" and 0 not in self._shape:
            for axis in (0, 1) if transposes else (sub_mode != 0,):
                self._require_gap(choose, axis)
        buffers = choose("doubleBuffer", (1, 2))
        choose.require(buffers in (1, 2), "doubleBuffer is a count of buffers: 1 or 2")
        tasks = self._tasks(sub_mode)
        cores = choose("blockDim", _core_counts(tasks, self._cores))
        choose.require(cores > 0, "blockDim must be at least 1")
        shares = {ceil_div(tasks, cores), tasks // cores} - {0}
        if not tasks:  # an empty tensor: no tile occurs
            for name in ("dim1OnceMax", "dim2OnceMax", "tasksOnceMax", "hOnce"):
                choose.require(choose(name, (1,)) > 0, f"{name} must be at least 1")
            return
        if self._form == "021":
            self._matrices(choose, shares, buffer_bytes(buffers))
            return
        extents = list(self._shape[-3:-1])
        if self._form == "102":
            extents[sub_mode != 0] = max(shares)
        if transposes:
            self._trans_tile(choose, extents, buffer_bytes(buffers))
        else:
            self._copy_tile(choose, extents, sub_mode != 0, buffer_bytes(buffers))
        self._expect(choose, extents, max(shares) if self._form == "0213" else 1, transposes)
        choose("tasksOnceMax", (0,))
        choose("hOnce", (0,))

    @staticmethod
    def _expect(choose: Chooser, extents: list[int], slices: int, transposes: bool) -> None:
        """States the busiest core's queue calls and bursts.

        A strided copy has a burst for each index of one axis, in each tile of the other.
        """
        tiles = [ceil_div(extents[n], choose.knobs[f"dim{n + 1}OnceMax"]) for n in (0, 1)]
        sub_mode = choose.knobs["subMode"]
        choose.expect(
            queue_calls=QUEUE_CALLS_PER_TILE * slices * tiles[0] * tiles[1],
            load_bursts=slices * extents[0] * tiles[1] if transposes or sub_mode else 0,
            store_bursts=slices * extents[1] * tiles[0] if transposes or not sub_mode else 0,
        )

    @staticmethod
    def _extent(choose: Chooser, axis: int, extent: int, sizes: Sequence[int]) -> int:
        """Chooses a tile's length along an axis. A OnceMax beyond `extent` acts as `extent`."""
        name = f"dim{axis + 1}OnceMax"
        once = choose(name, sizes)
        choose.require(once > 0, f"{name} must be at least 1")
        return min(once, extent)

    def _require_gap(self, choose: Chooser, axis: int) -> None:
        gap_bytes = (self._shape[axis - 3] - 1) * self._shape[-1] * self._size
        rule = f"the gap between bursts along dim{axis + 1} must stay below 4 GiB"
        choose.require(gap_bytes <= UINT32_MAX, rule)

    def _copy_tile(self, choose: Chooser, extents: list[int], outer: int, room_bytes: int) -> None:
        inner = 1 - outer
        row_bytes = align_up(self._shape[-1], self._block) * self._size
        choose.fit(row_bytes, room_bytes, "one row")
        rows = room_bytes // row_bytes
        aligned = self._shape[-1] % self._block == 0
        most_outer = max(rows // extents[inner], 1) if aligned else 1
        count = self._extent(
            choose, outer, extents[outer], _copy_sizes(extents[outer], most_outer, 1)
        )
        sizes = (
            [extents[inner]]
            if count > 1
            else _copy_sizes(extents[inner], rows, self._aligning_rows)
        )
        length = self._extent(choose, inner, extents[inner], sizes)
        choose.fit(count * length * row_bytes, room_bytes)
        choose.require(
            count == 1 or (aligned and length == extents[inner]),
            f"in copy mode, dim{outer + 1}OnceMax above 1 needs rows of whole 32 B blocks and "
            f"dim{inner + 1}OnceMax >= {extents[inner]}; otherwise the rows are scrambled",
        )

    def _trans_tile(self, choose: Chooser, extents: list[int], room_bytes: int) -> None:
        row_bytes = align_up(self._shape[-1], self._block) * self._size
        choose.fit(ROWS * row_bytes, room_bytes, "a tile of 16 rows")
        rows = room_bytes // row_bytes
        unpads = self._shape[-1] % self._block != 0
        most = align_down(rows, ROWS)
        sizes = _trans_sizes(extents[0], rows // ROWS if unpads else most, self._aligning_rows)
        dim1 = self._extent(choose, 0, extents[0], sizes)
        unpads &= dim1 > 1
        most = rows // align_up(dim1, ROWS)
        if unpads:
            most = min(most, align_down(rows // dim1, ROWS))
        sizes = _trans_sizes(extents[1], most, self._aligning_rows)
        dim2 = self._extent(choose, 1, extents[1], sizes)
        choose.fit(align_up(dim1, ROWS) * dim2 * row_bytes, room_bytes)
        if unpads:
            choose.fit(dim1 * align_up(dim2, ROWS) * row_bytes, room_bytes)
        for p, down in _tile_lengths(extents[0], dim1):
            for q, across in _tile_lengths(extents[1], dim2):
                choose.expect_calls(down * across, swap_one_tile, self._size, self._shape[-1], p, q)

    def _is_plain_copy(self, tasks_once: int) -> bool:
        """Whether the matrix is one row or column, with aligned steps, and needs no transposing."""
        _, height, width = self._shape
        return 1 in (height, width) and (tasks_once == 1 or width % self._block == 0)

    def _matrices(self, choose: Chooser, shares: set[int], room_bytes: int) -> None:
        _, height, width = self._shape
        wide = align_up(width, self._block)
        room_rows = room_bytes // (wide * self._size)
        group = ROWS * self._block  # rows that are padded at a time
        most = room_rows // align_up(height, ROWS)
        if wide != width:
            most = min(most, align_down(room_rows, group) // height)
        elif height == 1:
            most = room_rows
        choose("dim1OnceMax", (0,))
        choose("dim2OnceMax", (0,))
        odd = [size | 1 for size in tile_sizes(max(shares), most)]
        filling = [n * group // height for n in range(1, room_rows // group + 1) if wide != width]
        once = choose("tasksOnceMax", tile_sizes(max(shares), most, also=odd + filling))
        choose.require(once > 0, "tasksOnceMax must be at least 1")
        h_once = choose("hOnce", (align_up(height, ROWS) if wide == width else group,))
        choose.expect(queue_calls=QUEUE_CALLS_PER_TILE * ceil_div(max(shares), once))
        tiles = {each for share in shares for each in (once * (share >= once), share % once)} - {0}
        choose.require(h_once > 0 or tiles == {once}, "hOnce must be at least 1")
        for tasks in tiles:
            if self._is_plain_copy(once):
                choose.fit(tasks * height * width * self._size, room_bytes, "one matrix")
                continue
            what = "one matrix" if tasks == 1 else "a tile"
            choose.fit(tasks * align_up(height, ROWS) * wide * self._size, room_bytes, what)
            if wide != width:
                rows = group * ceil_div(tasks * height, h_once or group)
                choose.require(rows >= tasks * height, f"hOnce above {group} leaves rows unpadded")
                choose.fit(rows * wide * self._size, room_bytes, f"padding {group} rows at a time")

    def derive(self, knobs: Tiling) -> Tiling:
        per_core, extra = divmod(self._tasks(knobs["subMode"]), max(knobs["blockDim"], 1))
        if self._form != "021":
            dim1, dim2, dim3 = self._shape[-3:]
            sizes = {"dim1Len": dim1, "dim2Len": dim2, "dim3Len": dim3}
            padded = align_up(dim3, self._block)
            return sizes | {"dim3LenAlign": padded, "tasksPerCore": per_core, "tailCore": extra}
        _, height, width = self._shape
        plain = self._is_plain_copy(knobs["tasksOnceMax"])
        tall = knobs.get("inputH16Align", height if plain else align_up(height, ROWS))
        h_once = knobs["hOnce"] or ROWS * self._block
        return {
            "tasksPerCore": per_core,
            "tasksTail": extra,
            "inputH": height,
            "inputW": width,
            "inputH16Align": tall,
            "inputWAlign": width if plain else align_up(width, self._block),
            "transLoop": ceil_div(knobs["tasksOnceMax"] * height, h_once),
            "repeatH": 0 if plain else tall // ROWS,
        }
