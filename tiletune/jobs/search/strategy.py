"""Which tiling to try next: all of a small space; else Optuna's TPE, and then a local descent.

A proposal depends only on the seed and the trials so far, so a search can be resumed anywhere.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from math import inf, log
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, FloatDistribution
from optuna.trial import create_trial

from tiletune.ground.arith import ceil_div
from tiletune.jobs.explore import all_paths, largest, near, nearest, offers, walk
from tiletune.jobs.search.bounds import Bound, lowest_first
from tiletune.jobs.search.history import History, Key, key_of
from tiletune.jobs.search.shortlist import shortlist
from tiletune.operator.space import Illegal, Tiling
from tiletune.spec.case import Case

RANDOM_SHARE, TPE_SHARE = 0.15, 0.4  # of the trials, counted from the start

_POSITION = FloatDistribution(0, 1)
_PATHS_PER_TRIAL = 20  # to look at before a space counts as large
_ATTEMPTS = 100
_TRIALS_PER_SHORTLISTED, _SHORTLIST_GROWTH = 12, 1.5  # the descent adds the rest
_HANDFULS = (1, 20, 60, 100)

# Steps along a knob. The ring with none leaps instead.
_RINGS = ((-1, 1, 0), (), (-2, 2), (-3, 3, -5, 5), (-4, 4, -8, 8, -13, 13))
_RING_COST = 0.015  # a ring further out is worth as much as a centre this much slower
_LEADER_SHARE = 0.15
_CENTRES = 50
_LEAPS, _LEAP_VALUES = 3, 128


def _at(values: Sequence[Any], position: float) -> Any:
    return values[min(int(position * len(values)), len(values) - 1)]


class Strategy:
    """Proposes the tilings of one search."""

    def __init__(self, case: Case, budget: int, seed: int, start: Tiling) -> None:
        self._case, self._operator, self._given = case, case.operator, case.tiling
        self._budget, self._seed = budget, seed
        self._bounds: dict[Key, Bound] = {}
        self._shortlist = shortlist(case, start, ceil_div(budget, _TRIALS_PER_SHORTLISTED))
        self._whole_space = None if self._shortlist else self._enumerated()
        self._study = optuna.create_study(sampler=optuna.samplers.RandomSampler())
        self._offered: dict[Key, dict[str, Sequence[Any]]] = {}
        self._told: set[Key] = set()
        self._neighbours: dict[tuple[Key, int], list[Tiling]] = {}

    def _enumerated(self) -> list[Tiling] | None:
        """Every tiling, if the budget covers them."""
        paths, found = all_paths(self._operator, self._given), []
        for outcome in islice(paths, _PATHS_PER_TRIAL * self._budget):
            if not isinstance(outcome, Illegal):
                found.append(outcome)
                if len(found) >= self._budget:
                    return None
        return found if next(paths, None) is None else None

    def propose(self, history: History) -> Tiling | None:
        """A tiling that has not been tried, or None if none is to be found."""
        rng = random.Random(f"{self._seed} {len(history)} {history.salt}")
        if self._shortlist:
            is_done = len(history) > len(self._shortlist) * _SHORTLIST_GROWTH
            tried = chain(self._shortlist, self._descent(history, rng))
            return None if is_done else next((x for x in tried if x not in history), None)
        if self._whole_space is not None:
            left = [knobs for knobs in self._whole_space if knobs not in history]
            return rng.choice(left) if left else None
        progress = len(history) / self._budget
        stages: list[Iterator[Tiling | Illegal]] = [self._descent(history, rng), self._random(rng)]
        if progress < RANDOM_SHARE:
            stages.reverse()
        elif progress < TPE_SHARE:
            stages.insert(0, self._tpe(history, rng))
        proposals = (each for stage in stages for each in stage if not isinstance(each, Illegal))
        best_us = min((trial.time_us for trial in history.trials.values()), default=inf)
        hopeless = None
        for knobs in proposals:
            if knobs not in history:
                if self._bound(knobs).may_beat(best_us):
                    return knobs
                hopeless = hopeless or knobs
        return hopeless

    def _bound(self, knobs: Tiling) -> Bound:
        if (key := key_of(knobs)) not in self._bounds:
            self._bounds[key] = Bound(self._case, knobs)
        return self._bounds[key]

    def _lowest_first(self, outcomes: Iterable[Tiling | Illegal]) -> Iterator[Tiling]:
        return lowest_first(self._bound(each) for each in outcomes if not isinstance(each, Illegal))

    def _random(self, rng: random.Random) -> Iterator[Tiling]:
        """Random tilings, leaning to large sizes. In each handful the lowest bounds come first."""

        def pick(name: str, values: Sequence[Any]) -> Any:
            return _at(values, rng.random() ** (0.5 if len(values) > 2 else 1))

        handful = rng.choice(_HANDFULS)
        for _ in range(_ATTEMPTS // handful):
            drawn = (walk(self._operator, self._given, pick) for _ in range(handful))
            yield from self._lowest_first(drawn)

    def _positions(self, knobs: Tiling) -> dict[str, float]:
        """Each knob's place, from 0 to 1, among its offered values. TPE compares those."""
        offered = self._offers(knobs).items()
        return {
            name: (nearest(values, knobs[name]) + 0.5) / len(values) for name, values in offered
        }

    def _tpe(self, history: History, rng: random.Random) -> Iterator[Tiling | Illegal]:
        for key, trial in history.trials.items():
            if key not in self._told:
                self._told.add(key)
                params = self._positions(trial.knobs)
                distributions: dict[str, BaseDistribution] = dict.fromkeys(params, _POSITION)
                self._study.add_trial(
                    create_trial(value=trial.time_us, params=params, distributions=distributions)
                )
        sampler = optuna.samplers.TPESampler(seed=rng.getrandbits(32), n_startup_trials=1)
        blank = create_trial(state=optuna.trial.TrialState.RUNNING)

        def pick(name: str, values: Sequence[Any]) -> Any:
            if len(values) == 1:
                return values[0]
            return _at(values, sampler.sample_independent(self._study, blank, name, _POSITION))

        for _ in range(2):
            yield walk(self._operator, self._given, pick)

    def _descent(self, history: History, rng: random.Random) -> Iterator[Tiling]:
        """Neighbours of the best trials, in widening rings.

        The best of each variant of the kernel gets its turn early: it may be the foot of a lower
        valley.
        """
        ranked = history.ranked()[:_CENTRES]
        queue, variants = [], set()
        for rank, (knobs, time_us) in enumerate(ranked):
            variant = tuple(
                knobs[name] for name, values in self._offers(knobs).items() if len(values) == 2
            )
            behind = log(time_us / ranked[0].time_us) * (
                1 if variant in variants else _LEADER_SHARE
            )
            variants.add(variant)
            queue += [(behind + ring * _RING_COST, rank, ring) for ring in range(len(_RINGS))]
        for _, rank, ring in sorted(queue):
            neighbours = self._ring(ranked[rank].knobs, ring)
            neighbours[:] = [
                each
                for each in neighbours
                if each not in history and self._bound(each).may_beat(ranked[0].time_us)
            ]
            yield from rng.sample(neighbours, len(neighbours)) if history.salt else neighbours

    def _offers(self, knobs: Tiling) -> dict[str, Sequence[Any]]:
        if (key := key_of(knobs)) not in self._offered:
            self._offered[key] = offers(self._operator, self._given, knobs)
        return self._offered[key]

    def _ring(self, centre: Tiling, ring: int) -> list[Tiling]:
        if (key := (key_of(centre), ring)) not in self._neighbours:
            steps = _RINGS[ring]
            moves = self._moves(centre, steps) if steps else self._leaps(centre)
            self._neighbours[key] = [each for each in moves if not isinstance(each, Illegal)]
        return self._neighbours[key]

    def _leaps(self, centre: Tiling) -> Iterator[Tiling]:
        """Far neighbours: one knob takes any value, and later ones their largest.

        Only those with the lowest bounds are kept.
        """
        earlier = dict(self._given)
        for name, values in self._offers(centre).items():
            if len(values) > 2:
                spread = values[:: ceil_div(len(values), _LEAP_VALUES)]
                ends = (walk(self._operator, earlier | {name: each}, largest) for each in spread)
                yield from islice(self._lowest_first(ends), _LEAPS)
            earlier[name] = centre[name]

    def _moves(self, centre: Tiling, steps: Sequence[int]) -> Iterator[Tiling | Illegal]:
        """Near neighbours: one knob moves, and later ones keep their values or their places."""
        offered = self._offers(centre)
        from_top = {
            name: len(values) - nearest(values, centre[name]) for name, values in offered.items()
        }

        def same_place(name: str, values: Sequence[Any]) -> Any:
            return values[max(len(values) - from_top.get(name, 1), 0)]

        for name, values in offered.items():
            for step in steps:
                if 0 < from_top[name] + step <= len(values):
                    moved = {name: values[-(from_top[name] + step)]}
                    yield near(self._operator, self._given, centre | moved)
                    yield walk(self._operator, {**self._given, **moved}, same_place)
