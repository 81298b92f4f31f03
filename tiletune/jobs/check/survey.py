"""Probes a domain widely, and bisects to the edges at which the tiling changes its nature."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import product
from random import Random

from tiletune.ground.arith import BLOCK_BYTES, ceil_div
from tiletune.jobs.check.domain import Domain, Point, moved
from tiletune.jobs.check.probe import MOST_VALUE_BYTES, Probe, Probes

# Counts of elements at which a 16-bit or 32-bit count, or one of bytes, has run out.
_FAR_ELEMENTS = (1 << 16, 1 << 24, 1 << 30, 1 << 31, 1 << 32, 1 << 32)
_PAST_32_BITS = (4_800_000_000, 2_400_000_000)  # so far that the last core starts beyond them
_EDGE_SHARE = 0.5  # of the probes
_BISECTIONS_OF_A_KIND = 3
_HOMING_SHARE, _HOMING_STEPS = 0.12, 4


def _traits(probe: Probe) -> dict[Hashable, Hashable]:
    """What may change at an edge, most telling first."""
    if probe.refusal:
        return {"path": probe.refusal.code}
    counts = {(name, "count"): min(value, 3) for name, value in probe.fields.items()}
    return {"path": probe.key, "branches": probe.branches, **counts, **probe.fields}  # type: ignore[dict-item]


class Survey:
    """Changes one axis of an earlier probe at a time. `literals` are numbers in the kernel."""

    def __init__(
        self, domain: Domain, probes: Probes, rng: Random, literals: Sequence[int] = ()
    ) -> None:
        self._domain, self._probes, self._rng, self._literals = domain, probes, rng, literals
        self._sizes = [n for n in domain.sizes if domain.axes[n].count > 1]
        self._by_key: dict[int, list[Probe]] = {}
        self._seen: set[Point] = set()
        self._bisections = Counter[Hashable]()
        self._spent_on_edges = 0

    def run(self, most_probes: int) -> None:
        domain = self._domain
        if domain.count <= most_probes:
            for point in product(*(axis.values for axis in domain.axes)):
                self._at(point)
            if domain.count * 8 <= most_probes:
                return
        self._set_out()
        self._wander(most_probes)
        self._reach_far()

    def _wander(self, most_probes: int) -> None:
        domain, rng = self._domain, self._rng
        for _ in range(4 * most_probes):
            if len(self._seen) >= most_probes:
                return
            if not self._by_key or rng.random() < 0.05:
                self._at(self._anywhere())
                continue
            base = rng.choice(rng.choice(list(self._by_key.values())))
            if not self._sizes or (domain.choices and rng.random() < 0.15):
                self._at(self._with_other_choice(base.point))
                continue
            axis = rng.choice(self._sizes)
            if rng.random() < _HOMING_SHARE:
                self._home_in(base, axis)
                continue
            other = self._at(moved(base.point, axis, self._value(base, axis)))
            if other and self._spent_on_edges <= _EDGE_SHARE * len(self._seen):
                self._seek_edge(base, other, axis)
            if other and other.is_large:
                self._at(self._lightened(other, axis))

    def _at(self, point: Point) -> Probe | None:
        probe = self._probes.at(self._domain, point)
        if point not in self._seen and probe and not probe.refusal:
            # Large ones would breed more of their kind, unless they are all that a key has.
            known = self._by_key.setdefault(probe.key, [])
            known += [probe] * (not probe.is_large or len(known) < 8)
        self._seen.add(point)
        return probe

    def _set_out(self) -> None:
        domain = self._domain
        starts = [moved(domain.start, n, v) for n in domain.choices for v in domain.axes[n].values]
        for start in (domain.start, *starts):
            for point in (start, *(domain.with_sizes(start, size) for size in (0, 1, 64))):
                self._at(point)
        for axis, bits in product(self._sizes, range(0, 24, 2)):
            self._at(moved(domain.start, axis, domain.axes[axis].snapped(1 << bits)))

    def _reach_far(self) -> None:
        """Takes each kernel past 32 bits, along each size, from its widest case on the others."""
        for known in [list(each) for each in self._by_key.values()]:
            for dtypes, axis in product(dict.fromkeys(x.dtypes for x in known), self._sizes):
                alike = (each for each in known if each.dtypes == dtypes and each.point[axis] > 0)
                widest = sorted(alike, key=lambda each: -each.elements // each.point[axis])
                for base in widest[:1] + widest[len(widest) // 4 :][:1]:
                    if any(self._grows(base, axis, each) for each in _PAST_32_BITS):
                        break

    def _grows(self, start: Probe, first: int, elements: int) -> bool:
        """Whether it gets to so many elements with its key. If one size cannot, others help."""
        probe = start
        for axis in sorted(self._sizes, key=lambda each: each != first):
            wanted = ceil_div(probe.point[axis] * elements, max(probe.elements, 1))
            other = self._at(moved(probe.point, axis, self._domain.axes[axis].snapped(wanted)))
            if other and not other.refusal and other.elements > probe.elements:
                probe = other
            if probe.elements > 0.98 * elements:
                return probe.key == start.key
        return False

    def _anywhere(self) -> Point:
        rng, bits = self._rng, 22 / max(len(self._sizes), 1)
        is_round = rng.random() < 0.5
        return tuple(
            rng.choice(axis.values)
            if axis.labels
            else axis.snapped(
                max(axis.values[0] - 1, 0)
                + (1 << rng.randint(0, int(bits)) if is_round else int(2 ** rng.uniform(0, bits)))
            )
            for axis in self._domain.axes
        )

    def _with_other_choice(self, point: Point) -> Point:
        axis = self._rng.choice(self._domain.choices)
        return moved(point, axis, self._rng.choice(self._domain.axes[axis].values))

    def _lightened(self, probe: Probe, kept: int) -> Point:
        """With the other sizes cut down until values can be checked."""
        point, excess = probe.point, 4 * probe.size_bytes // MOST_VALUE_BYTES
        for axis in self._rng.sample(self._sizes, len(self._sizes)):
            if axis != kept and point[axis] > 1 and excess > 1:
                value = self._domain.axes[axis].snapped(max(point[axis] // excess, 1))
                point, excess = moved(point, axis, value), excess * value // point[axis]
        return point

    def _value(self, base: Probe, axis: int) -> int:
        """A size that is likely to meet a limit: of the chip, of a type, or of the tiling."""
        rng, line, now = self._rng, self._domain.axes[axis], base.point[axis]
        if line.count <= 16:
            return rng.choice(line.values)
        block = max(BLOCK_BYTES // base.element_bytes, 1)
        rest = max(base.elements // max(now, 1), 1)  # elements for each step on this axis
        room = max(MOST_VALUE_BYTES * max(now, 1) // max(base.size_bytes, 1), 2)
        units = [each for each in base.fields.values() if each > 1] or [block]
        unit = rng.choice(self._literals if self._literals and rng.random() < 0.2 else units)
        cores = rng.choice((1, 1, base.chip_cores, base.chip_cores, max(base.cores - 1, 1)))
        tiles = unit * rng.choice((1, 1, 2, 3, 4))
        nudge = rng.choice((0, 0, 0, 1, -1, block, -block, rng.randrange(unit)))
        far = int(rng.choice(_FAR_ELEMENTS) * rng.uniform(1.06, 1.3))
        weighted = (
            (3, int(2 ** rng.uniform(0, room.bit_length()))),
            (1, rng.randint(1, 4)),
            (2, rng.choice((block, 8 * block, 1 << rng.randint(3, 18))) + rng.randint(-1, 1)),
            (1, rng.choice((1, 2, 3, block, 8 * block)) * base.chip_cores + rng.randint(-1, 1)),
            (4, tiles * cores + nudge),
            (2, (tiles * cores + nudge) // rest + rng.choice((0, 0, 1))),
            (1, tiles * cores // base.element_bytes + nudge),
            (1, now - now % rng.choice(units) + tiles - unit + nudge),
            (1, now - now % block + rng.choice((0, 1, -1))),
            (1.5, rng.choice((far // rest + 1, far // rest // block * block + block))),
            (0.5, rng.choice((line.values[0], line.values[-1], 72_001))),
        )
        weights, values = zip(*weighted, strict=True)
        return line.snapped(rng.choices(values, weights)[0])

    def _home_in(self, probe: Probe, axis: int) -> None:
        """Steers a quantity, such as the last core's share, to a whole number of some tile."""
        rng, line = self._rng, self._domain.axes[axis]
        tiles = [name for name, each in probe.fields.items() if each > 1 and name != "blockDim"]
        if not tiles:
            return
        name, tile = rng.choice(list(probe.quantities)), rng.choice(tiles)
        count, rest = rng.choice((1, 2, 2, 3)), rng.choice((0, 0, 0, 1, -1))
        for _ in range(_HOMING_STEPS):
            now, value = probe.point[axis], probe.quantities.get(name, 0)
            lack = count * probe.fields.get(tile, 0) + rest - value
            if name == tile or value < 1 or not lack:
                return
            # A share grows with the size, but nearby the last core takes all of a change.
            is_near = 8 * abs(lack) < value and isinstance(name, tuple) and name[1] == "last core"
            step = lack if is_near else lack * now // value
            other = self._at(moved(probe.point, axis, line.snapped(now + step)))
            if other is None or other.refusal or other.is_large:
                return
            if other.quantities.get(name) == value:
                return
            probe = other

    def _seek_edge(self, one: Probe, other: Probe, axis: int) -> None:
        """Bisects on the trait in which two probes differ that has been followed least."""
        low, high = sorted((one, other), key=lambda each: each.point[axis])
        ours, theirs = _traits(low), _traits(high)
        kinds = {
            name: (axis, name, ours["path"], theirs["path"], low.element_bytes)
            for name in ours
            if name in theirs and ours[name] != theirs[name]
        }
        if "path" in kinds:  # the fields of two kernels do not compare
            kinds = {"path": kinds["path"]}
        elif "branches" in kinds:
            kinds["branches"] = (axis, "branches", low.branches, high.branches, 0)
        name = min(kinds, key=lambda each: self._bisections[kinds[each]], default=None)
        if name is None or (high.is_large and name not in ("path", "branches")):
            return
        if self._bisections[kinds[name]] < _BISECTIONS_OF_A_KIND * (3 if name == "path" else 1):
            self._bisections[kinds[name]] += 1
            before = len(self._seen)
            self._bisect(low, high, axis, name)
            self._spent_on_edges += len(self._seen) - before

    def _bisect(self, low: Probe, high: Probe, axis: int, name: Hashable) -> None:
        line = self._domain.axes[axis]
        # A field that has stopped growing is followed down, to where it has first got so far.
        from_above = name in high.fields or self._rng.random() < 0.3
        kept = _traits(high if from_above else low).get(name)
        if name in high.fields:
            below = self._at(moved(high.point, axis, line.snapped(high.point[axis] - 1)))
            if below is None or _traits(below).get(name) != kept:
                return
        while (value := line.middle(low.point[axis], high.point[axis])) is not None:
            if (middle := self._at(moved(low.point, axis, value))) is None:
                return
            if (_traits(middle).get(name) == kept) == from_above:
                high = middle
            else:
                low = middle
        sides = [None if name in high.fields else _traits(each).get(name) for each in (low, high)]
        for side, probe in enumerate((low, high)):
            probe.edges.add((line.name, name, *sides, side))
