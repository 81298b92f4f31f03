"""How a gain moves as the timing constants move over their ranges."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from tiletune.chips import Chip
from tiletune.program.program import Program
from tiletune.timing.model import Prediction, combine, run_cores
from tiletune.timing.traffic import measure_traffic

Changes = Mapping[str, float]  # other values for some constants

_FELT = 1e-4  # a smaller change of a gain is none
_WORTH_NAMING = 0.01


class _Watched(Mapping[str, float]):
    """Constants that note which of them are read."""

    def __init__(self, constants: Mapping[str, float]) -> None:
        self._constants = constants
        self.read: set[str] = set()

    def __getitem__(self, name: str) -> float:
        self.read.add(name)
        return self._constants[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._constants)

    def __len__(self) -> int:
        return len(self._constants)


class Retimer:
    """One Program's time under other constants. Its cores run again only for those they read."""

    def __init__(self, program: Program, chip: Chip, warm: bool, direct: bool) -> None:
        self.chip, self._program, self._warm, self._direct = chip, program, warm, direct
        constants = _Watched(chip.timing)
        watching = replace(chip, timing=constants)
        self._traffic = measure_traffic(program, watching, warm)
        self._read_by_traffic = set(constants.read)
        runs = run_cores(program, watching, self._traffic)
        self._runs = {frozenset[tuple[str, float]](): runs}
        self._read_by_cores = set(constants.read)
        self.nominal = combine(program, runs, watching, direct)
        self.read = constants.read

    def prediction(self, changes: Changes) -> Prediction:
        if self.read.isdisjoint(changes):
            return self.nominal
        chip = replace(self.chip, timing={**self.chip.timing, **changes})
        key = frozenset(each for each in changes.items() if each[0] in self._read_by_cores)
        if key not in self._runs:
            traffic = self._traffic
            if not self._read_by_traffic.isdisjoint(changes):
                traffic = measure_traffic(self._program, chip, self._warm)
            self._runs[key] = run_cores(self._program, chip, traffic)
        return combine(self._program, self._runs[key], chip, self._direct)


class GainRange(NamedTuple):
    """`worst` is the constants under which the gain is `lowest`.

    `rests_on` is the one constant that alone takes the most from it, if any takes much.
    """

    lowest: float
    highest: float
    rests_on: str | None
    worst: Changes


def gain(tuned: Retimer, stock: Retimer, changes: Changes) -> float:
    return stock.prediction(changes).time_us / tuned.prediction(changes).time_us


def gain_range(tuned: Retimer, stock: Retimer) -> GainRange:
    """Each constant goes to each end of its range alone. Then all go to their worse ends at once,
    and then to their better ones."""
    nominal = gain(tuned, stock, {})
    if tuned is stock:
        return GainRange(nominal, nominal, None, {})
    tried: list[tuple[float, Changes]] = [(nominal, {})]
    worse, better = {}, {}
    for name, ends in tuned.chip.ranges.items():
        if name in tuned.read or name in stock.read:
            (low, low_end), (high, high_end) = sorted(
                (gain(tuned, stock, {name: end}), end) for end in ends
            )
            if low < nominal * (1 - _FELT):
                worse[name] = low_end
            if high > nominal * (1 + _FELT):
                better[name] = high_end
            tried += [(low, {name: low_end}), (high, {name: high_end})]
    alone, culprit = min(tried, key=lambda each: each[0])
    rests_on = next(iter(culprit)) if alone < nominal * (1 - _WORTH_NAMING) else None
    tried += [(gain(tuned, stock, corner), corner) for corner in (worse, better)]
    lowest, worst = min(tried, key=lambda each: each[0])
    return GainRange(lowest, max(each[0] for each in tried), rests_on, worst)
