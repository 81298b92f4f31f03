"""How an operator describes its legal tilings: by choosing one knob after another."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from math import isqrt
from typing import Any, TypeVar

from tiletune.ground.arith import ceil_div
from tiletune.timing.bound import Excerpt, LeastWork

T = TypeVar("T")

Tiling = dict[str, Any]
Picker = Callable[[str, Sequence[Any]], Any]

LAUNCH_FIELDS = ("tilingKey", "blockDim")  # of a tiling, but in no struct

# Release 0.1 took these too. Without them a search only skips fewer tilings.
_RETIRED_COUNTS = ("trans5hd_repeats", "trans5hd_bank_turns", "ub_copy_bursts", "ub_copy_repeats")


class Illegal(Exception):
    """The knobs chosen so far break a rule. For a size, `excess` is need divided by room."""

    def __init__(self, rule: str, excess: float = float("inf")) -> None:
        super().__init__(rule)
        self.excess = excess
        self.knobs: Tiling = {}


class Chooser:
    """Picks a value for each knob. One call of an operator's `space` with it gives one tiling."""

    def __init__(self, pick: Picker, given: Mapping[str, Any]) -> None:
        self.given = given
        self.knobs: Tiling = {}
        self._pick = pick
        self.work = LeastWork()
        self.excerpts: list[Excerpt] = []

    def __call__(self, name: str, values: Sequence[T]) -> T:
        """Picks a knob from `values`, which ascend, or returns the user's value, which may be any.

        So state each rule with `require` or `fit`, even where `values` keeps to it.
        """
        if name in self.given:
            value = self.given[name]
        else:
            self.require(len(values) > 0, f"no value of {name} is legal")
            value = self._pick(name, values)
        self.knobs[name] = value
        return value  # type: ignore[no-any-return]

    def require(self, condition: bool, rule: str, excess: float = float("inf")) -> None:
        if not condition:
            illegal = Illegal(rule, excess)
            illegal.knobs = self.knobs
            raise illegal

    def expect(self, **counts: int) -> None:
        """States the `queue_calls`, `load_bursts` or `store_bursts` that the busiest core reaches.

        A search skips the tilings that these alone make too slow.
        """
        kept = {name: count for name, count in counts.items() if name not in _RETIRED_COUNTS}
        self.work = self.work._replace(**kept)  # type: ignore[arg-type]

    def expect_calls(self, runs: int, issue: Callable[..., None], *arguments: Hashable) -> None:
        """States that the busiest core makes the calls of `issue(core, *arguments)` `runs` times.

        A search records and times their vector work once, for all tilings with these arguments.
        """
        self.excerpts.append(Excerpt(runs, issue, arguments))

    def fit(self, need_bytes: int, room_bytes: int, what: str = "a tile") -> None:
        """Requires that something fits its room. A miss keeps its size, for the report."""
        if need_bytes > room_bytes:
            rule = f"{what} needs {need_bytes} B, but there is room for {room_bytes} B"
            self.require(False, rule, need_bytes / max(room_bytes, 1))


MAX_SIZES = 64


def tile_sizes(extent: int, limit: int, multiple: int = 1, also: Iterable[int] = ()) -> list[int]:
    """The useful tile sizes, up to `limit`, for covering `extent`, and those of `also`.

    For each number of tiles, that is the smallest size that needs no more; and the largest size
    that fits. Sizes are multiples of `multiple`. Of very many, a geometric spread is kept.
    """
    units = ceil_div(max(extent, 1), multiple)
    extra = (size for size in also if 0 < size <= min(limit, units * multiple))
    most = min(max(limit // multiple, 1), units)
    return sorted({*(size * multiple for size in _even_sizes(units, most)), *extra})


@lru_cache(maxsize=4096)
def _even_sizes(units: int, most: int) -> frozenset[int]:
    wanted: Iterable[int] = range(1, most + 1)
    if min(most, 2 * isqrt(units)) > MAX_SIZES:
        wanted = (round(most ** (n / MAX_SIZES)) for n in range(MAX_SIZES + 1))
    return frozenset({most, *(ceil_div(units, ceil_div(units, size)) for size in wanted)})
