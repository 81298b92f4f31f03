"""Picks what a search reports: the best tiling that verifies, or the one that measures fastest."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from tiletune.ground.findings import Code, Finding, FindingMerger, Refusal, errors
from tiletune.jobs.advice import with_advice
from tiletune.jobs.evaluate import Evaluation, complete
from tiletune.jobs.explore import offers
from tiletune.jobs.gains import Gains, reported_range
from tiletune.jobs.repair import spelled
from tiletune.jobs.result import Result, bare_result, result_of
from tiletune.jobs.search.history import Trial
from tiletune.jobs.search.measure import MeasureFailed, measure_us, split_command
from tiletune.jobs.search.result import SearchResult, Settings
from tiletune.jobs.search.robust import RobustChoice
from tiletune.jobs.search.study import Outcome, Study
from tiletune.jobs.verify import add_values
from tiletune.operator.space import Tiling
from tiletune.spec.case import Case
from tiletune.timing import MODEL_ERROR

_MAX_FAILURES = 24


class _Verified(NamedTuple):
    """A tiling that was run on the emulator, and the result."""

    evaluation: Evaluation
    result: Result


def _as_search_result(result: Result) -> SearchResult:
    return SearchResult(**vars(result))


def search_case(case: Case, settings: Settings) -> SearchResult:
    begun = settings.filled or not settings.stopped()
    try:
        study = Study(case, settings)
    except Refusal as refusal:
        return _as_search_result(bare_result(case, refusal.finding))
    if not begun:
        plan = _as_search_result(result_of(study.case, study.starts[0], study.plan.stock))
        return replace(plan, partial=True)
    outcome = study.fill()
    result = _Podium(study, outcome, settings).result()
    result.trials, result.trials_run = outcome.trials, outcome.trials_run
    result.partial, result.coverage = outcome.partial, outcome.coverage
    return result


class _Podium:
    """The best trials that verify, from which the winner is taken."""

    def __init__(self, study: Study, outcome: Outcome, settings: Settings) -> None:
        self._study, self._outcome, self._settings = study, outcome, settings
        self._case = study.case
        self._failures: list[_Verified] = []
        self._tried: list[Tiling] = []
        self._gains = Gains(study.case)

    def _verify(self, evaluation: Evaluation) -> _Verified:
        result = result_of(self._case, evaluation, self._study.plan.stock)
        add_values(self._case, evaluation, result, seed=self._settings.seed)
        return _Verified(evaluation, result)

    def _passed(self, trial: Trial) -> _Verified | None:
        """After many failures, only starting tilings are verified."""
        starts = [self._study.knobs_of(each) for each in self._study.starts]
        self._tried.append(trial.knobs)
        if len(self._failures) >= _MAX_FAILURES and trial.knobs not in starts:
            return None
        verified = self._verify(self._study.evaluation(trial.knobs))
        if not verified.result.ok:
            self._failures.append(verified)
        return verified if verified.result.ok else None

    def _robust_winner(self) -> _Verified | None:
        choice = RobustChoice(self._study, self._gains, self._outcome.ranked, self._outcome.partial)
        while len(self._failures) < _MAX_FAILURES and (trial := choice.best()):
            if verified := self._passed(trial):
                return verified
            choice.drop(trial)
        return None

    def _sound(self, measures: bool) -> Iterator[_Verified]:
        """The trials that verify: the winner, and then those behind it, fastest first.

        Those that were passed over for doubt come last, unless hardware is to settle it.
        """
        ranked, is_nominal = (
            self._outcome.ranked,
            self._settings.nominal or self._settings.exhaustive,
        )
        if not is_nominal and (winner := self._robust_winner()):
            yield winner
            least_us = 0 if measures else winner.evaluation.time_us or 0
            ranked = sorted(ranked, key=lambda trial: trial.time_us < least_us)
        for trial in ranked:
            if trial.knobs not in self._tried and (verified := self._passed(trial)):
                yield verified

    def _add_doubt(self, result: SearchResult, winner: Evaluation) -> None:
        stock = self._study.plan.stock
        if stock and result.stock_time_us and result.time_us and winner.prediction:
            found = self._gains.range_of(winner, stock)
            gain = result.stock_time_us / result.time_us
            result.gain_range = reported_range(found.lowest, gain, found.highest)
            result.gain_rests_on = found.rests_on

    def result(self) -> SearchResult:
        settings = self._settings
        measures = settings.measure is not None and not settings.stopped()
        wanted = max(settings.top + 1, settings.measure_top * measures)
        podium = [each for _, each in zip(range(wanted), self._sound(measures), strict=False)]
        if not podium:
            failed = self._failures[0] if self._failures else self._verify(self._study.plan.chosen)
            result = _as_search_result(failed.result)
            result.findings = with_advice(self._case, failed.evaluation, result.findings)
            return result
        measured, notes = self._measure(podium) if measures else ({}, [])
        podium.sort(key=lambda each: measured.get(id(each), float("inf")))
        winner, *others = podium
        result = _as_search_result(winner.result)
        result.findings += self._rejections() + self._stock_warnings(result)
        result.findings += self._idle_knobs(winner.evaluation)
        result.notes += notes
        self._add_doubt(result, winner.evaluation)
        result.measured_us = measured.get(id(winner))
        result.measurements = [
            {"tiling": each.evaluation.tiling, "measured_us": measured[id(each)]}
            for each in podium
            if id(each) in measured
        ]
        result.top = [
            {
                "tiling": each.result.tiling,
                "time_us": each.result.time_us,
                "measured_us": measured.get(id(each)),
            }
            for each in others[: settings.top]
        ]
        result.printed = self._case.operator.printed(result.tiling) if result.tiling else ""
        if result.stock_time_us and result.time_us and result.measured_us is None:
            result.gain_within_model_error = (
                1 < result.stock_time_us / result.time_us < 1 + MODEL_ERROR
            )
        return result

    def _measure(self, podium: list[_Verified]) -> tuple[dict[int, float], list[str]]:
        """Measured times by entry `id`, the starting tilings' too, since the model may be wrong."""
        settings, times_us, notes = self._settings, {}, []
        words = split_command(settings.measure or "")
        for start in self._study.starts:
            if all(each.evaluation.tiling != start.tiling for each in podium):
                verified = self._verify(start)
                podium += [verified] if verified.result.ok else []
        timeout_s = min(
            settings.measure_timeout_s, settings.timeout_s or settings.measure_timeout_s
        )
        for each in podium:
            try:
                if not settings.stopped():
                    times_us[id(each)] = measure_us(
                        words, self._case, each.evaluation.tiling, timeout_s
                    )
            except MeasureFailed as failure:
                notes.append(f"not measured: the command {failure} ({self._named(each)})")
        return times_us, notes if times_us else [*notes, "nothing was measured, so the model chose"]

    def _named(self, verified: _Verified) -> str:
        knobs = self._study.knobs_of(verified.evaluation)
        return spelled(
            {name: value for name, value in knobs.items() if value and not isinstance(value, tuple)}
        )

    def _rejections(self) -> list[Finding]:
        """Warnings for the faster tilings that failed. They do not fail the reported one."""
        merger = FindingMerger()
        for failure in self._failures:
            for fault in errors(failure.result.findings):
                message = f"a candidate failed verification and was passed over: {fault.message}"
                where = (f"tiling {self._named(failure)}", *fault.where)
                merger.add(
                    replace(fault, severity="warning", message=message, where=where, count=1)
                )
        return merger.findings

    def _idle_knobs(self, winner: Evaluation) -> list[Finding]:
        """Each knob is set to the ends of its values, with the others held."""
        operator, given, knobs = (
            self._case.operator,
            self._case.tiling,
            self._study.knobs_of(winner),
        )
        if operator.checked_code != "source":
            return []
        others: dict[str, list[Tiling]] = {}
        for name, values in offers(operator, given, knobs).items():
            ends = [each for each in (values[0], values[-1]) if each != knobs[name]]
            with suppress(Refusal):
                others[name] = [complete(operator, knobs | {name: x}, given) for x in ends]
        with suppress(Refusal):
            return operator.idle_knobs(winner.tiling, others)
        return []

    def _stock_warnings(self, result: Result) -> list[Finding]:
        planned = self._study.plan.chosen.findings
        repairs = [
            each
            for each in planned
            if each.code == Code.STOCK_REPAIRED and each not in result.findings
        ]
        return [replace(each, where=()) for each in repairs]
