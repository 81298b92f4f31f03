"""Fills one case's study with trials."""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import replace
from math import inf
from typing import NamedTuple

import optuna

from tiletune import __version__
from tiletune.ground.findings import Refusal
from tiletune.jobs.evaluate import Evaluation, complete, evaluate
from tiletune.jobs.plan import make_plan
from tiletune.jobs.search.exhaustive import exhaust
from tiletune.jobs.search.history import History, Key, StoredHistory, Trial, key_of
from tiletune.jobs.search.result import Settings
from tiletune.jobs.search.storage import explained, open_storage
from tiletune.jobs.search.strategy import Strategy
from tiletune.jobs.tables.table import fingerprints
from tiletune.operator.space import Tiling
from tiletune.spec.case import Case

_POLL_S = 0.05
_MOST_KEPT = 32
_KEPT_STEPS = (
    20_000  # of the fastest tilings' Programs, which the choice of a winner looks at again
)


class Outcome(NamedTuple):
    """What a study has found when its trials end."""

    ranked: list[Trial]
    trials: int
    trials_run: int
    partial: bool
    coverage: dict[str, int] | None


class Study:
    """The search of one case. Raises Refusal for a case that has no tiling at all."""

    def __init__(self, case: Case, settings: Settings) -> None:
        case = case.for_seed(settings.seed)
        self.case = replace(case, tiling={}) if settings.retune else case
        self._settings = settings
        self.plan = make_plan(self.case)
        self._kept: dict[Key, Evaluation] = {}
        self.starts = [self.plan.chosen]
        if settings.retune and case.tiling:
            with suppress(Refusal):
                self.starts.insert(0, make_plan(case).chosen)

    def knobs_of(self, evaluation: Evaluation) -> Tiling:
        return {name: evaluation.tiling[name] for name in self.case.operator.knobs}

    def evaluation(self, knobs: Tiling) -> Evaluation:
        """Evaluates some knobs. A starting tiling keeps its derived fields, if they are sound."""
        for start in self.starts:
            if start.prediction and self.knobs_of(start) == knobs:
                return start
        if known := self._kept.get(key := key_of(knobs)):
            return known
        made = evaluate(self.case, complete(self.case.operator, knobs, self.case.tiling))
        if made.program and made.prediction:
            self._kept[key] = made
            most = max(min(_KEPT_STEPS // (len(made.program.sites) or 1), _MOST_KEPT), 1)
            while len(self._kept) > most:
                del self._kept[max(self._kept, key=lambda each: self._kept[each].time_us or inf)]
        return made

    def price(self, knobs: Tiling) -> float:
        return self.evaluation(knobs).time_us or inf

    def _history(self) -> History:
        if self._settings.storage is None:
            return History()
        case = self.case
        described = case.spelled_out() | {"tiling": case.tiling}
        # A study is found again only by what its costs depend on.
        identity = json.dumps(
            [described, fingerprints(case), __version__], sort_keys=True, default=str
        )
        name = f"{case.name[:200]} {hashlib.sha256(identity.encode()).hexdigest()[:16]}"
        return StoredHistory(open_storage(self._settings.storage), name, described)

    def fill(self) -> Outcome:
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        try:
            with explained(self._settings.storage):
                return self._fill(self._history())
        finally:
            optuna.logging.set_verbosity(verbosity)

    def _fill(self, history: History) -> Outcome:
        settings = self._settings
        allowed_s = (
            inf if settings.timeout_s is None else 0 if settings.filled else settings.timeout_s
        )
        deadline_s = time.monotonic() + allowed_s
        cut_short = False

        def must_stop() -> bool:
            nonlocal cut_short
            cut_short = settings.stopped() or time.monotonic() > deadline_s
            return cut_short

        history.refresh(self.price)
        for knobs in map(self.knobs_of, self.starts):
            if knobs not in history:
                history.run(knobs, self.price)
        strategy = Strategy(
            self.case, settings.trials, settings.seed, self.knobs_of(self.starts[0])
        )
        while len(history.trials) < settings.trials:
            proposal = strategy.propose(history) if len(history) < settings.trials else None
            if (proposal is None and not history.claimed) or must_stop():
                break
            if proposal is not None:
                history.run(proposal, self.price, settings.trials)
                settings.on_progress(len(history) / settings.trials)
            else:
                time.sleep(_POLL_S)
            history.refresh(self.price)
        ranked, coverage = history.ranked(), None
        if settings.exhaustive and not cut_short:
            coverage, ranked = exhaust(self.case, history, self.price, must_stop, settings.top + 1)
            if ranked and ranked[0].knobs not in history:
                history.run(ranked[0].knobs, lambda _: ranked[0].time_us)
        return Outcome(ranked, len(history.trials), history.run_count, cut_short, coverage)
