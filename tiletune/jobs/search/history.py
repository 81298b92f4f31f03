"""The trials of one case's study: what has been tried, by this worker or by any other."""

import hashlib
import json
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import Any, NamedTuple

from optuna.distributions import BaseDistribution, IntDistribution
from optuna.exceptions import DuplicatedStudyError, UpdateFinishedTrialError
from optuna.storages import BaseStorage
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState, create_trial

from tiletune.operator.space import Tiling

Price = Callable[[Tiling], float]


class Trial(NamedTuple):
    """A tiling that was tried. `time_us` is infinite if the checks reject it."""

    knobs: Tiling
    time_us: float


Key = frozenset[tuple[str, Any]]


def key_of(knobs: Tiling) -> Key:
    return frozenset(knobs.items())


class History:
    """Trials in memory. `claimed` holds the tilings that other workers are evaluating."""

    def __init__(self) -> None:
        self.trials: dict[Key, Trial] = {}
        self.claimed: dict[Key, Any] = {}
        self.run_count = 0
        self.salt = 0  # sets apart workers that would otherwise propose alike

    def __len__(self) -> int:
        return len(self.trials) + len(self.claimed)

    def __contains__(self, knobs: Tiling) -> bool:
        key = key_of(knobs)
        return key in self.trials or key in self.claimed

    def ranked(self) -> list[Trial]:
        """The legal trials, fastest first. The earlier wins a tie."""
        legal = (trial for trial in self.trials.values() if trial.time_us < inf)
        return sorted(legal, key=lambda trial: trial.time_us)

    def refresh(self, price: Price) -> None:
        """Catches up with other workers."""

    def run(self, knobs: Tiling, price: Price, budget: float = inf) -> None:
        self.trials[key_of(knobs)] = Trial(knobs, price(knobs))
        self.run_count += 1


class _Claim(NamedTuple):
    """A running trial, by which a worker reserves a tiling."""

    trial_id: int
    seen_s: float


class StoredHistory(History):
    """Trials in an Optuna study. A worker claims a tiling with a running trial, and then times it.

    The claim of a worker that has died is taken over, so that no trial is lost or done twice.
    """

    PATIENCE_S = 5.0

    def __init__(self, storage: BaseStorage, name: str, case: dict[str, Any]) -> None:
        super().__init__()
        self._storage, self._slowest_s = storage, 0.0
        self._host = hashlib.sha256(socket.gethostname().encode()).hexdigest()[:8]
        self._finished_numbers: set[int] = set()
        with suppress(DuplicatedStudyError):
            study = storage.create_new_study([StudyDirection.MINIMIZE], name)
            storage.set_study_user_attr(study, "case", case)
        self._study = storage.get_study_id_from_name(name)

    def _read(self) -> list[FrozenTrial]:
        """Takes in the finished trials, and returns the running ones."""
        running = []
        for trial in self._storage.get_all_trials(self._study, deepcopy=False):
            if trial.number in self._finished_numbers or "knobs" not in trial.user_attrs:
                continue
            if trial.state == TrialState.RUNNING:
                running.append(trial)
                continue
            self._finished_numbers.add(trial.number)
            if trial.state != TrialState.FAIL:
                knobs = _knobs(trial)
                self.trials[key_of(knobs)] = Trial(
                    knobs, inf if trial.value is None else trial.value
                )
        return running

    def refresh(self, price: Price) -> None:
        earlier, self.claimed = self.claimed, {}
        for trial in self._read():
            knobs = _knobs(trial)
            key = key_of(knobs)
            trial_id = self._storage.get_trial_id_from_study_id_trial_number(
                self._study, trial.number
            )
            claim = earlier.get(key, _Claim(trial_id, time.monotonic()))
            waited_s = time.monotonic() - claim.seen_s
            if key in self.trials or key in self.claimed:
                self._finish(trial_id, TrialState.FAIL)
            elif self._is_dead(trial) or waited_s > self.PATIENCE_S + 20 * self._slowest_s:
                self._complete(trial_id, knobs, price)
            else:
                self.claimed[key] = claim

    def _is_dead(self, trial: FrozenTrial) -> bool:
        host, process = trial.user_attrs["worker"]
        if host != self._host or os.name != "posix":
            return False
        try:
            os.kill(process, 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
        return bool(process == os.getpid())

    def run(self, knobs: Tiling, price: Price, budget: float = inf) -> None:
        params = dict(map(_as_param, knobs.items()))
        distributions: dict[str, BaseDistribution] = {
            name: IntDistribution(min(value, 0), max(2 * value, 1))
            for name, value in params.items()
        }
        attributes = {"knobs": knobs, "worker": [self._host, os.getpid()]}
        claim = create_trial(
            state=TrialState.RUNNING,
            params=params,
            distributions=distributions,
            user_attrs=attributes,
        )
        trial_id = self._storage.create_new_trial(self._study, claim)
        number = self._storage.get_trial_number_from_id(trial_id)
        ahead = {key_of(_knobs(each)) for each in self._read() if each.number < number}
        ahead |= self.trials.keys()
        if key_of(knobs) in ahead or len(ahead) >= budget:
            self._finish(trial_id, TrialState.FAIL)
            self.salt = number
        else:
            self._complete(trial_id, knobs, price)

    def _complete(self, trial_id: int, knobs: Tiling, price: Price) -> None:
        started_s = time.monotonic()
        time_us = price(knobs)
        self._slowest_s = max(self._slowest_s, time.monotonic() - started_s)
        legal = time_us < inf
        state = TrialState.COMPLETE if legal else TrialState.PRUNED
        if self._finish(trial_id, state, [time_us] if legal else None):
            self.trials[key_of(knobs)] = Trial(knobs, time_us)
            self.run_count += 1

    def _finish(self, trial_id: int, state: TrialState, values: list[float] | None = None) -> bool:
        """Ends a running trial. Returns False if another worker did so first."""
        try:
            return self._storage.set_trial_state_values(trial_id, state, values)
        except UpdateFinishedTrialError:
            return False


def _knobs(trial: FrozenTrial) -> Tiling:
    stored = trial.user_attrs["knobs"]
    return {name: tuple(each) if isinstance(each, list) else each for name, each in stored.items()}


def _as_param(knob: tuple[str, Any]) -> tuple[str, int]:
    """A knob's value as a number, even a word or a list, since dashboards plot only numbers."""
    name, value = knob
    if isinstance(value, int):
        return name, int(value)
    return name, int(hashlib.sha256(json.dumps(value).encode()).hexdigest()[:6], 16)
