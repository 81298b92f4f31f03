"""Picks a tiling that holds up under the model's doubt, where the fastest one may not.

It has to be safe: never slower than the planned tiling by more than noise. Of the safe ones that
nearly tie with the fastest, those that hold up best are kept, and the plainest of them wins.
"""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any

from tiletune.ground.arith import ceil_div
from tiletune.jobs.evaluate import complete
from tiletune.jobs.explore import near, offers
from tiletune.jobs.gains import NOISE, Gains, is_safe
from tiletune.jobs.search.bounds import Bound
from tiletune.jobs.search.history import Key, Trial, key_of
from tiletune.jobs.search.study import Study
from tiletune.operator.space import Illegal, Tiling
from tiletune.timing.doubt import Changes, GainRange

_STRIDE_GROWTH = 1.12  # down the ranks, while all prove unsafe
_MOST_UNSAFE = 6  # that are doubted in full
_MOST_TIES = 4  # that are looked at, beside the plainest
_PLAINEST_TIES = 2
_ROUNDER_WITHIN = 1.5


def _oddness(value: Any) -> int:
    """0 for a power of two, 1 for three times one, and so on."""
    if not isinstance(value, int) or value <= 0:
        return 0
    return (value // (value & -value)).bit_length() - 1


def _thinned(trials: Sequence[Trial]) -> Iterator[Trial]:
    place = 0
    while place < len(trials):
        yield trials[place]
        place = max(place + 1, round(place * _STRIDE_GROWTH))


class RobustChoice:
    """Chooses among a study's trials, and among plainer tilings close to the best of them."""

    def __init__(self, study: Study, gains: Gains, ranked: Sequence[Trial], hurried: bool) -> None:
        """One that is `hurried` tries no new tilings."""
        self._study, self._case, self._gains, self._hurried = study, study.case, gains, hurried
        self._pool = {key_of(each.knobs): each for each in ranked}
        self._dropped: set[Key] = set()
        self._ranges: dict[Key, GainRange] = {}
        self._planned = study.plan.chosen
        self._plain = study.knobs_of(self._planned)

    def drop(self, trial: Trial) -> None:
        self._dropped.add(key_of(trial.knobs))

    def _ranked(self) -> list[Trial]:
        left = [each for key, each in self._pool.items() if key not in self._dropped]
        return sorted([each for each in left if each.time_us < inf], key=lambda each: each.time_us)

    def _range(self, trial: Trial) -> GainRange:
        if (key := key_of(trial.knobs)) not in self._ranges:
            evaluation = self._study.evaluation(trial.knobs)
            self._ranges[key] = self._gains.range_of(evaluation, self._planned)
        return self._ranges[key]

    def _gain_under(self, changes: Changes, trial: Trial) -> float:
        return self._gains.under(changes, self._study.evaluation(trial.knobs), self._planned)

    def _block_dim(self, knobs: Tiling) -> int:
        case = self._case
        return int(knobs.get("blockDim") or complete(case.operator, knobs, case.tiling)["blockDim"])

    def _strangeness(self, knobs: Tiling) -> tuple[bool, int]:
        """Fewer cores than planned count most. Then each changed knob does, more if it is odd."""
        changed = [value for name, value in knobs.items() if value != self._plain[name]]
        has_fewer_cores = (
            bool(changed) and self._block_dim(knobs) < self._planned.tiling["blockDim"]
        )
        return has_fewer_cores, sum(1 + _oddness(each) for each in changed)

    def _plainer_values(self, knobs: Tiling, name: str) -> Iterator[Any]:
        yield self._plain[name]
        if _oddness(value := knobs[name]):
            offered = offers(self._case.operator, self._case.tiling, knobs).get(name, ())
            low, high = value / _ROUNDER_WITHIN, value * _ROUNDER_WITHIN
            close = [each for each in offered if low <= each <= high]
            yield min(close, key=lambda each: (_oddness(each), abs(each - value)), default=value)

    def _twin(self, knobs: Tiling, name: str, value: Any, most_us: float) -> Tiling | None:
        """The tiling with one knob changed, if that is plainer and takes at most `most_us`."""
        twin = near(self._case.operator, self._case.tiling, knobs | {name: value})
        if isinstance(twin, Illegal) or self._strangeness(twin) >= self._strangeness(knobs):
            return None
        key = key_of(twin)
        if (
            not self._hurried
            and key not in self._pool
            and Bound(self._case, twin).may_beat(most_us)
        ):
            self._pool[key] = Trial(twin, self._study.price(twin))
        return twin if key in self._pool and self._pool[key].time_us <= most_us else None

    def _add_plainer(self, knobs: Tiling, most_us: float) -> None:
        """Makes one knob after another plainer, as long as the time stays under `most_us`."""
        for name, plain in self._plain.items():
            if knobs[name] != plain:
                values = self._plainer_values(knobs, name)
                twins = (self._twin(knobs, name, each, most_us) for each in values)
                knobs = next(filter(None, twins), knobs)

    def _fastest_safe(self) -> Trial | None:
        """The constants that undid one tiling are tried first on the next, which costs little."""
        undoings: list[Changes] = []
        while len(undoings) < _MOST_UNSAFE:
            for trial in _thinned(self._ranked()):
                if all(is_safe(self._gain_under(each, trial)) for each in reversed(undoings)):
                    break
            else:
                break
            if is_safe((found := self._range(trial)).lowest):
                return trial
            undoings.append(found.worst)
            if len(undoings) == 1:  # often only one of its knobs is to blame
                for name, value in self._plain.items():
                    self._twin(trial.knobs, name, value, self._planned.time_us or inf)
        planned = key_of(self._plain)
        return None if planned in self._dropped else self._pool.get(planned)

    def best(self) -> Trial | None:
        """Of those that were not dropped. None if none of them is known to be safe."""
        if not self._planned.prediction or not (leader := self._fastest_safe()):
            return None
        most_us = leader.time_us * (1 + NOISE)
        self._add_plainer(leader.knobs, most_us)
        least_us, found = leader.time_us / (1 + NOISE), self._range(leader)
        ties = [each for each in self._ranked() if least_us <= each.time_us <= most_us]
        ties.sort(key=lambda each: self._strangeness(each.knobs))
        others = ties[_PLAINEST_TIES:]
        ties[_PLAINEST_TIES:] = others[:: ceil_div(len(others), _MOST_TIES) or 1]
        # What is worst for the leader shows cheaply how well a tie can hold up, at best.
        ceilings = [min(self._gain_under(x, each) for x in ({}, found.worst)) for each in ties]
        best, best_gain = leader, found.lowest
        sturdiest = ties[ceilings.index(max(ceilings))]
        if not is_safe(best_gain / max(ceilings)) and self._range(sturdiest).lowest > best_gain:
            best, best_gain = sturdiest, self._range(sturdiest).lowest
        needed = max(best_gain, 1)
        plainer = [
            each
            for each, ceiling in zip(ties, ceilings, strict=True)
            if is_safe(ceiling / needed)
            and self._strangeness(each.knobs) < self._strangeness(best.knobs)
        ]
        holding = (x for x in plainer[:_PLAINEST_TIES] if is_safe(self._range(x).lowest / needed))
        return next(holding, best)
