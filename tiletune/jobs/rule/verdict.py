"""What is reported of one rule, from its checks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import geometric_mean
from typing import Any

from tiletune.ground.findings import Code, Finding, Refusal, errors, finding
from tiletune.jobs.check.domain import Point
from tiletune.jobs.gains import reported_range
from tiletune.jobs.plan import plan
from tiletune.jobs.result import bare_result
from tiletune.jobs.rule.checking import Checker, Run, cells_of
from tiletune.jobs.rule.domain import Shapes
from tiletune.jobs.rule.file import Rule, dump_piece
from tiletune.jobs.rule.prices import Seen
from tiletune.jobs.rule.sampling import runs
from tiletune.jobs.tables.gate import Verdict

_LISTED_RUNS, _REPORTED_RUNS = 8, 10_000


@dataclass
class RuleVerdict(Verdict):
    """The fields that a rule adds to the JSON report, which docs/rules.md explains."""

    sizes: dict[str, list[int]] = field(default_factory=dict)
    pieces: list[dict[str, Any]] = field(default_factory=list)
    shapes: int = 0
    shapes_checked: int = 0
    shapes_on_values: int = 0
    uncovered: list[list[dict[str, int]]] = field(default_factory=list)
    gain: float | None = None
    gain_range: list[float] | None = None
    gain_rests_on: str | None = None

    @property
    def summary(self) -> str:
        gain = f"{self.gain:.2f}x predicted over stock; " if self.gain else ""
        return f"{gain}checked {self.how_checked}"

    @property
    def how_checked(self) -> str:
        where = "all" if self.shapes_checked == self.shapes else f"{self.shapes_checked:,} of"
        static = f"statically at {where} {self.shapes:,} shapes"
        if self.shapes_checked < self.shapes:
            static += " (the pieces' edges, a sample, and where check would look)"
        values = f"on values at {self.shapes_on_values:,}" if self.shapes_on_values else "no values"
        return f"{static}; {values}"


def spelled_runs(shapes: Shapes, points: Sequence[Point]) -> str:
    found = runs(shapes, points)
    texts = [shapes.spelled(x) + (f" to {y[-1]}" if x != y else "") for x, y in found]
    more = f", and {len(texts) - _LISTED_RUNS:,} more runs" * (len(texts) > _LISTED_RUNS)
    return (", ".join(texts[:_LISTED_RUNS]) or "its only shape") + more


def merged(shapes: Shapes, findings: Mapping[Point, Sequence[Finding]]) -> Iterator[Finding]:
    """One of each code and severity: the first, with all the shapes that have one."""
    kinds: dict[tuple[Code, str], tuple[Finding, dict[Point, None]]] = {}
    for point, own in findings.items():
        for each in own:
            kinds.setdefault((each.code, each.severity), (each, {}))[1][point] = None
    for first, (point, *others) in kinds.values():
        where = [f"at {shapes.spelled(point)}"] * bool(point)
        also = [f"also at {spelled_runs(shapes, others)}"] if others else []
        yield replace(first, where=(*where, *first.where, *also), count=1 + len(others))


def _uncovered(shapes: Shapes, points: Sequence[Point]) -> Finding:
    """The reason is that of the smallest such shape."""
    try:
        faults = errors(plan(shapes.case_at(points[0])).findings)
    except Refusal as refusal:
        faults = [refusal.finding]
    count = f"{len(points):,} of the shapes that were checked"
    which = f"shapes: {spelled_runs(shapes, points)}"
    if not faults:
        fix = "make the rule again, with tiletune rule SPEC -o RULE"
        return finding(Code.MISSING_CASE, f"no piece is for {count}", which, fix=fix)
    cause = faults[0]
    if cause.code.traits.for_every_tiling:
        return cause
    why = f"at {shapes.spelled(points[0]) or 'that one'}: {cause.code}: {cause.message}"
    fix = "leave those shapes out of the range, or have the host handle them where Lookup is false"
    return finding(Code.NO_TILING, f"no legal tiling was found for {count}", which, why, fix=fix)


def _slower_than_stock(seen: Seen) -> Iterator[Finding]:
    if seen.time_us and seen.stock_us and seen.time_us > seen.stock_us:
        message = f"predicted {seen.time_us:.2f} us, and stock {seen.stock_us:.2f} us"
        yield finding(Code.REGRESSION, message, fix="make the rule again", warning=True)


def _gains(seen: Sequence[Seen], ran: Sequence[Run]) -> dict[str, Any]:
    gains = [each.stock_us / each.time_us for each in seen if each.time_us and each.stock_us]
    ranges = [each.gain_range for each in ran if each.gain_range]
    if not gains:
        return {"gain": None, "gain_range": None, "gain_rests_on": None}
    ends = [min(gains), max(gains), *(x for each in ranges for x in each[:2])]
    worst = min(ranges, key=lambda each: each.lowest, default=None)
    return {
        "gain": round(geometric_mean(gains), 4),
        "gain_range": reported_range(*ends),
        "gain_rests_on": worst and worst.rests_on,
    }


def verdict_on(rule: Rule, checker: Checker, *, allows_gaps: bool = False) -> RuleVerdict:
    shapes, case = rule.shapes, rule.shapes.some_case
    by_piece = checker.shapes_by_piece(rule)
    seen = checker.statically(rule, cells_of(rule, by_piece))
    ran = checker.on_values(rule, by_piece)
    results = checker.hunted(rule) | {point: each.result for point, each in ran.items()}
    findings = {point: [*x.findings, *_slower_than_stock(x)] for point, x in seen.items()}
    for point, result in results.items():
        findings[point] = [*findings.get(point, ()), *result.findings]
    holes = by_piece.get(None, [])
    found = list(merged(shapes, findings))
    if holes:
        found.append(
            replace(_uncovered(shapes, holes), severity="warning" if allows_gaps else "error")
        )
    verdict = RuleVerdict(
        **vars(bare_result(case, *found)), **_gains([*seen.values()], [*ran.values()])
    )
    verdict.name, verdict.file, verdict.line = rule.name, case.file, case.line
    verdict.findings.sort(key=lambda each: each.severity)
    verdict.sizes = {x.name: [x.values[0], x.values[-1], x.values.step] for x in shapes.axes}
    verdict.shapes, verdict.shapes_checked = shapes.count, len(findings.keys() | holes)
    verdict.shapes_on_values = sum(each.checked != "static" for each in results.values())
    if verdict.shapes_on_values:
        in_full = sum(each.checked == "full" for each in results.values())
        verdict.checked = "full" if in_full == shapes.count else "sampled"
    verdict.uncovered = [
        [dict(shapes.sizes_at(end)) for end in run] for run in runs(shapes, holes)[:_REPORTED_RUNS]
    ]
    for place, piece in enumerate(rule.pieces):
        points = by_piece.get(place, [])
        gains = _gains([seen[x] for x in points], [ran[x] for x in points if x in ran])
        verdict.pieces.append(dump_piece(piece, case) | {"shapes": len(points), **gains})
    return verdict
