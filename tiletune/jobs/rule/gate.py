"""Judges rules. Each is checked over its domain again, and timed beside its baseline."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from tiletune.ground.findings import Code, Refusal, finding
from tiletune.jobs.check.domain import Point
from tiletune.jobs.result import bare_result
from tiletune.jobs.rule.checking import Checker, Depth
from tiletune.jobs.rule.file import Rule, locate
from tiletune.jobs.rule.prices import map_shapes
from tiletune.jobs.rule.verdict import RuleVerdict, spelled_runs, verdict_on
from tiletune.jobs.tables.gate import GateOptions, Verdict, compare, staleness
from tiletune.jobs.verify import verify
from tiletune.spec.case import Case

_REMAKE = "make the rule again, with tiletune rule SPEC -o RULE"
_WORST_VERIFIED = 4  # for each piece

_Cases = Callable[[int], Case | None]


def _compared(rule: Rule, point: Point, old: Case, options: GateOptions) -> Verdict | None:
    """None where the rule has the baseline's very tiling and kernel. Raises Refusal."""
    case = rule.case_at(point)
    if (case.tiling, case.operator.fingerprint()) == (old.tiling, old.operator.fingerprint()):
        return None
    verdict = Verdict(**vars(verify(case, static=True, seed=options.seed, stock=True)))
    compare(case, verdict, old, options)
    return verdict


class _Against:
    """Today's rules against the cases of one baseline rule, or of a table or spec."""

    def __init__(
        self, verdicts: dict[Rule, RuleVerdict], options: GateOptions, depth: Depth
    ) -> None:
        self._verdicts, self._rules = verdicts, list(verdicts)
        self._options, self._depth = options, depth

    def _look(self, old: Case | None, is_timed: bool) -> tuple[int, Point, float] | None:
        """The rule, the shape, and how many percent slower it is. None where none has it."""
        if old is None:
            return -1, (), 0
        try:
            rule, point = locate(self._rules, old)
            if rule.piece_at(point) is None:
                return None
        except Refusal:
            return None
        try:
            static = replace(self._options, static=True)
            verdict = _compared(rule, point, old, static) if is_timed else None
        except Refusal:  # which the rule's own check reports
            verdict = None
        return self._rules.index(rule), point, (verdict and verdict.change_percent) or 0

    def missing(self, count: int, case_at: _Cases, *, is_timed: bool) -> list[int]:
        """Adds regressions to the verdicts. Returns which of the cases no rule is for."""
        looks = map_shapes(
            lambda n: self._look(case_at(n), is_timed), range(count), self._depth.jobs
        )
        missing, slower = [], dict[int, list[tuple[float, Point, int]]]()
        for n, look in enumerate(looks):
            if look is None:
                missing.append(n)
            elif look[2] > self._options.max_regression_percent:
                slower.setdefault(look[0], []).append((look[2], look[1], n))
        for place, shapes in slower.items():
            self._add_regression(self._rules[place], sorted(shapes, reverse=True), case_at)
        return missing

    def _add_regression(
        self, rule: Rule, slower: list[tuple[float, Point, int]], case_at: _Cases
    ) -> None:
        """Mending a fast but wrong tiling is no regression, so the baseline's is verified."""
        verdict = self._verdicts[rule]
        for tried, (_, point, n) in enumerate(slower):
            static = self._options.static or tried >= _WORST_VERIFIED * len(rule.pieces)
            old = case_at(n)
            worst = old and _compared(rule, point, old, replace(self._options, static=static))
            if worst and (found := [x for x in worst.findings if x.code is Code.REGRESSION]):
                points = [each[1] for each in slower[tried:]]
                where = (
                    f"worst at {rule.shapes.spelled(point)}: {worst.diff or 'the same tiling'}",
                    f"slower at {spelled_runs(rule.shapes, points)}",
                    *found[0].where,
                )
                regression = replace(found[0], where=where, count=len(points), fix=_REMAKE)
                verdict.findings[:0] = rule.shapes.some_case.with_allowed([regression])
                return


def _case_at(rule: Rule, points: Sequence[Point], n: int) -> Case | None:
    """With its tiling, unless the rule has no pieces, as one that stands for a spec has not."""
    with suppress(Refusal):
        return rule.case_at(points[n]) if rule.pieces else rule.shapes.case_at(points[n])
    return None


def _lacking(case: Case, what: str, file: str) -> Verdict:
    message = f"no rule is for {what} of {case.file}:{case.line}"
    result = bare_result(case, finding(Code.MISSING_CASE, message, fix=_REMAKE))
    return Verdict(**vars(result), file=file)


def gate_rules(
    rules: Sequence[Rule],
    options: GateOptions,
    depth: Depth,
    *,
    baseline: Sequence[Rule | Case] = (),
    covers: Sequence[Rule | Case] = (),
) -> list[Verdict]:
    """A verdict for each rule, and then one for each baseline or spec that has more shapes."""
    verdicts = {rule: verdict_on(rule, Checker(depth)) for rule in rules}
    for rule, verdict in verdicts.items():
        stale = staleness(rule.shapes.some_case, options.strict)
        verdict.findings += [replace(each, fix=_REMAKE) for each in stale]
    against, file = _Against(verdicts, options, depth), rules[0].shapes.node.file
    more = []
    for wanted, is_timed in (baseline, True), (covers, False):
        cases = [each for each in wanted if isinstance(each, Case)]
        missing = against.missing(len(cases), cases.__getitem__, is_timed=is_timed)
        more += [_lacking(cases[n], "this case", file) for n in missing]
        for old in (each for each in wanted if isinstance(each, Rule)):
            points = [x for own in Checker(depth).shapes_by_piece(old).values() for x in own]
            case_at = partial(_case_at, old, points)
            if missing := against.missing(len(points), case_at, is_timed=is_timed):
                which = spelled_runs(old.shapes, [points[n] for n in missing])
                more.append(_lacking(old.shapes.some_case, which, file))
    return [*verdicts.values(), *more]
