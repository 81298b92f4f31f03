"""Picks the probes on which to run the kernel: those that show the most that is new, for the cost.

A feature is something that a run would try for the first time, such as a key with a dtype, one side
of an edge, or a core's share that is two tiles and one element.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import product

from tiletune.ground.arith import BLOCK_BYTES
from tiletune.jobs.check.probe import Probe

Features = list[tuple[Hashable, float]]

_MOST_DIVISORS, _MOST_DIVIDENDS = 7, 14
_RELATIONS_WEIGHT = 40  # of all of a probe's together, at most
_TYPE_LIMITS = (1, 2, 3, 4, 1 << 8, 1 << 12, 1 << 16, 1 << 24, 1 << 31, 1 << 32)
_LAST_CORE = 1.05  # by which a tensor has to pass a limit, for the last core to start beyond it


def _division(value: int, unit: int) -> tuple[int, int] | None:
    """None, one, two or more whole units; and a rest of 0, 1, all but 1, or another."""
    if unit < 2 or value < 0:
        return None
    whole, rest = divmod(value, unit)
    return min(whole, 3), rest if rest < 2 else -1 if rest == unit - 1 else 2


def _magnitude(value: float) -> int:
    return sum(value >= limit for limit in _TYPE_LIMITS) - (value < 0)


def _related_pairs(rows: Sequence[dict[Hashable, int]]) -> list[tuple[Hashable, Hashable]]:
    """Which quantities to divide by which. Those with few values are most like a tile."""
    columns = {tuple(row.get(name, 0) for row in rows): name for name in reversed(rows[0])}
    variety = {name: len(set(values)) for values, name in columns.items() if max(values) > 2}
    names = sorted(variety, key=variety.__getitem__)
    varying = [name for name in reversed(names) if variety[name] > 1]
    pairs = product(varying[:_MOST_DIVIDENDS], names[:_MOST_DIVISORS])
    return [(dividend, divisor) for dividend, divisor in pairs if dividend != divisor]


def _paths(probe: Probe) -> Iterator[tuple[Hashable, float]]:
    """Features that even a static run covers."""
    key = probe.key
    if probe.refusal:  # the host has crashed
        yield (probe.refusal.code, probe.refusal.where), 1000
    yield ("key", key), 300
    yield ("build", key, probe.dtypes), 40
    yield ("branches", key, probe.branches), 6
    for edge in sorted(probe.edges, key=repr):
        is_path = isinstance(edge, tuple) and edge[1] == "path"
        yield (key, edge), 25 if is_path else 6
        yield (key, edge, probe.element_bytes, probe.cores == probe.chip_cores), 8 if is_path else 1
    for name, value in probe.fields.items():
        yield (key, name, _magnitude(value)), 3
    for name, value in probe.sizes.items():
        yield (key, name, "past", _magnitude(value / _LAST_CORE)), 8


def _far(probe: Probe) -> Iterator[tuple[Hashable, float]]:
    for limit, weight in ((1 << 31, 100), (1 << 32, 300)):
        if probe.elements > _LAST_CORE * limit:
            yield ("elements past", limit, probe.key), weight
            yield ("elements past", limit, probe.key, probe.dtypes), weight / 5
            yield ("elements past", limit, probe.key, probe.branches), 4
        if probe.elements * probe.element_bytes > _LAST_CORE * limit:
            yield ("bytes past", limit, probe.key), 20


def _shape(probe: Probe) -> Iterator[tuple[Hashable, float]]:
    domain, key, cores = probe.domain, probe.key, probe.cores
    yield domain, 60
    yield ("dtypes", probe.dtypes), 80
    yield (domain, domain.setting(probe.point)), 4
    for axis in domain.choices:
        yield (domain, axis, probe.point[axis]), 20
        yield (key, domain.axes[axis].name, probe.point[axis]), 5
    if probe.point == domain.start:
        yield (domain, "start"), 30
    if probe.point == domain.with_sizes(probe.point, 1):
        yield (key, "one element"), 20
    spread = min(cores, 3) + (cores >= probe.chip_cores - 1) + (cores >= probe.chip_cores)
    yield (key, "cores", spread), 8
    block = BLOCK_BYTES // probe.element_bytes
    sizes = probe.sizes
    for name, size in sizes.items():
        yield (key, name, "bits", size.bit_length()), 2
        for unit in (block, 8 * block, probe.chip_cores):
            yield (key, name, unit // block, _division(size, unit)), 2
    ragged = tuple(size % block > 0 for size in sizes.values())
    yield (key, "scale", *(size.bit_length() // 4 for size in sizes.values())), 3
    yield (key, "ragged", probe.dtypes, ragged[0], probe.elements.bit_length() // 7), 6
    yield (key, "counts", spread, ragged, *(min(each, 3) for each in probe.fields.values())), 3


def _relations(
    probe: Probe, row: dict[Hashable, int], pairs: Sequence[tuple[Hashable, Hashable]]
) -> Iterator[tuple[Hashable, float]]:
    divisions = [_division(row.get(one, 0), row.get(other, 0)) for one, other in pairs]
    weight = min(2, _RELATIONS_WEIGHT / max(len(pairs), 1))
    for pair, division in zip(pairs, divisions, strict=True):
        # An exact multiple is both rare and often mishandled.
        yield (probe.key, pair, division), weight * (3 if division and not division[1] else 1)
    yield (probe.key, *(each and (each[0], each[1] > 0) for each in divisions)), 3


class Coverage:
    """The features of some probes, and how often each has been covered."""

    def __init__(self, probes: Sequence[Probe]) -> None:
        self._covered = Counter[int]()
        self._numbers: dict[Hashable, int] = {}
        self._features: dict[Probe, list[tuple[int, float]]] = {}
        kernels: dict[Hashable, list[Probe]] = defaultdict(list)
        for probe in probes:
            if probe.is_large:
                self._note(probe, [*_paths(probe), *_far(probe)])
            else:
                kernels[probe.key, *probe.fields].append(probe)
        for alike in kernels.values():
            rows = [probe.quantities for probe in alike]
            pairs = _related_pairs(rows)
            for probe, row in zip(alike, rows, strict=True):
                self._note(probe, [*_paths(probe), *_shape(probe), *_relations(probe, row, pairs)])

    def _note(self, probe: Probe, features: Features) -> None:
        numbers = self._numbers
        self._features[probe] = [(numbers.setdefault(f, len(numbers)), w) for f, w in features]

    def _gain(self, probe: Probe) -> float:
        covered = self._covered
        return sum(weight * 0.1 ** covered[number] for number, weight in self._features[probe])

    def count(self, probe: Probe, times: int = 1) -> None:
        """Takes a probe's features as covered; or with -1, as not covered after all."""
        for number, _ in self._features.get(probe, ()):
            self._covered[number] += times

    def best(
        self, candidates: Sequence[Probe], most: int, cost: Callable[[Probe], float]
    ) -> list[Probe]:
        """Takes them greedily. A gain only falls, so just the leader's is worked out anew."""
        costs = [cost(each) for each in candidates]
        queue = [(-self._gain(each) / costs[n], n) for n, each in enumerate(candidates)]
        heapify(queue)
        chosen: list[Probe] = []
        while queue and len(chosen) < most:
            _, n = heappop(queue)
            worth = self._gain(candidates[n]) / costs[n]
            if queue and worth < -0.9 * queue[0][0]:
                heappush(queue, (-worth, n))
            else:
                chosen.append(candidates[n])
                self.count(candidates[n])
        return chosen
