"""Judges tables. Nothing that they store is trusted: each entry is checked and timed again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tiletune.ground.findings import Code, Finding, Refusal, finding
from tiletune.jobs.evaluate import complete
from tiletune.jobs.parallel import map_parallel
from tiletune.jobs.result import Result, bare_result
from tiletune.jobs.tables.identity import identities, identity
from tiletune.jobs.tables.table import fingerprints
from tiletune.jobs.verify import verify
from tiletune.operator.space import Tiling
from tiletune.spec.case import Case

_SUBJECTS = {"kernel": "the kernel", "chip": "the chip", "timing": "the timing model"}
_NO_SOURCES = (
    "the baseline names today's sources, so a slower kernel goes unseen; take it from a checkout"
)
_SLOWER_KERNEL_FIX = "look at what changed in the kernel, or run tiletune search --retune"
_REFRESH = "run tiletune search SPEC -o TABLE"


@dataclass(frozen=True, kw_only=True)
class GateOptions:
    """The options of `tiletune gate`."""

    static: bool = False
    full: bool = False
    seed: int = 0
    strict: bool = False
    max_regression_percent: float = 2


@dataclass
class Verdict(Result):
    """A result at its place in a table. `changes` has the baseline's value and the new one."""

    file: str = ""
    line: int = 1
    baseline_time_us: float | None = None
    changes: dict[str, tuple[Any, Any]] = field(default_factory=dict)

    @property
    def change_percent(self) -> float | None:
        if self.time_us is None or not self.baseline_time_us:
            return None
        return 100 * (self.time_us / self.baseline_time_us - 1)

    @property
    def summary(self) -> str:
        """What stands in place of a time, for more than one shape."""
        return ""

    @property
    def diff(self) -> str:
        return ", ".join(f"{name} {old} -> {new}" for name, (old, new) in self.changes.items())


def _lacking(case: Case) -> list[str]:
    operator, given = case.operator, case.tiling
    knobs = [name for name in operator.knobs if name not in given]
    if operator.remakes_fields:
        return knobs
    return knobs or [name for name in complete(operator, {}, given) if name not in given]


def as_it_stands(case: Case, options: GateOptions) -> Result:
    """Verifies the entry's own tiling. No field is filled in or repaired."""
    try:
        case.operator.validate()
        if lacking := _lacking(case):
            fault = f"tiling lacks {', '.join(lacking)}" if case.tiling else "tiling is missing"
            raise Refusal(Code.NO_TILING, f"the entry's {fault}", fix=_REFRESH)
    except Refusal as refusal:
        return bare_result(case, refusal.finding)
    return verify(case, static=options.static, full=options.full, seed=options.seed, stock=True)


def staleness(case: Case, strict: bool) -> Iterator[Finding]:
    stored = case.stored.get("fingerprints")
    if isinstance(stored, dict):
        names = [name for name, now in fingerprints(case).items() if stored.get(name) != now]
        changed = [_SUBJECTS.get(name, f"a file of '{name}'") for name in names]
        if not changed:
            return
        message = f"changed since this entry was made: {', '.join(changed)}"
    else:
        message = "the entry does not say for which kernel, chip and timing model it was made"
    yield replace(finding(Code.STALE, message), severity="error" if strict else "warning")


def _lacks_its_sources(old: Case, case: Case) -> bool:
    """Whether the baseline names today's very files, though it was made from others."""
    files, stored = old.operator.kernel_files(), old.stored.get("fingerprints")
    is_stale = isinstance(stored, dict) and stored.get("kernel") != old.operator.fingerprint()
    return bool(files) and is_stale and files == case.operator.kernel_files()


def _changes(before: Tiling, now: Tiling) -> dict[str, tuple[Any, Any]]:
    return {name: (x, now[name]) for name, x in before.items() if now.get(name, x) != x}


def compare(case: Case, verdict: Verdict, old: Case, options: GateOptions) -> None:
    """Times the baseline's tiling on its own kernel, with today's chip and timing model."""
    operator = case.operator
    if old.operator.fingerprint() != operator.fingerprint():
        operator = type(old.operator)(case.chip, old.operator.values)
        verdict.notes.append("the kernel has changed, so the baseline is timed on its own sources")
    elif _lacks_its_sources(old, case):
        verdict.notes.append(_NO_SOURCES)
    whole = old.stored.get("tiling") or old.tiling
    if operator is case.operator and whole == verdict.tiling:
        verdict.baseline_time_us = verdict.time_us
        return
    tiling = {name: value for name, value in whole.items() if name in operator.fields}
    former = replace(case, operator=operator, tiling=tiling)
    before = verify(former, static=True, seed=options.seed, stock=bool(tiling))
    verdict.changes = _changes(before.tiling or tiling, verdict.tiling or case.tiling)
    verdict.baseline_time_us = before.time_us
    percent, limit = verdict.change_percent, options.max_regression_percent
    is_slower = percent is not None and percent > limit
    if is_slower and not options.static:  # mending a fast but wrong tiling is no regression
        before = verify(former, full=options.full, seed=options.seed, stock=bool(tiling))
    if not before.ok:
        verdict.baseline_time_us = None
        faulty = "tiling" if operator is case.operator else "kernel or tiling"
        verdict.notes.append(f"the baseline's {faulty} is faulty, so its time does not count")
    elif is_slower:
        message = (
            f"predicted {verdict.time_us:.2f} us, {percent:.2f}% above the baseline's "
            f"{before.time_us:.2f} us; the limit is {limit:g}%"
        )
        fix = "" if operator is case.operator else _SLOWER_KERNEL_FIX
        where = f"baseline {old.file}:{old.line}"
        verdict.findings.append(finding(Code.REGRESSION, message, where, fix=fix))


def _duplicates(cases: Sequence[Case]) -> Iterator[tuple[Case, Finding]]:
    named: dict[str, Case] = {}
    alike: dict[str, Case] = {}
    for case in cases:
        namesake, twin = named.setdefault(case.name, case), alike.setdefault(identity(case), case)
        if twin is not case:
            message = f"{twin.name}, on line {twin.line}, is an entry for the same case"
            yield case, finding(Code.DUPLICATE_CASE, message)
        elif namesake is not case:
            message = f"the entry on line {namesake.line} has this name too"
            yield case, finding(Code.DUPLICATE_CASE, message, fix="rename or delete one of them")


def _by_identity(cases: Sequence[Case]) -> dict[str, Case]:
    return {key: case for case in reversed(cases) for key in identities(case)}


def _match(case: Case, among: Mapping[str, Case]) -> Case | None:
    return next((among[key] for key in identities(case) if key in among), None) if among else None


def _missing(wanted: Sequence[Case], entries: Sequence[Case], table: str) -> Iterator[Verdict]:
    present, named = _by_identity(entries), {case.name: case for case in entries}
    for case in wanted:
        if _match(case, present):
            continue
        present |= _by_identity([case])  # both the baseline and the spec may ask for it
        message, place = f"no entry is for this case of {case.file}:{case.line}", (table, 1)
        if namesake := named.get(case.name):
            theirs, ours = case.spelled_out(), namesake.spelled_out()
            keys = [key for key in theirs | ours if theirs.get(key) != ours.get(key)]
            message += f"; the one of its name has another {' and '.join(keys)}"
            place = (namesake.file, namesake.line)
        result = bare_result(case, finding(Code.MISSING_CASE, message))
        yield Verdict(**vars(result), file=place[0], line=place[1])


def gate(
    tables: Mapping[str, Sequence[Case]],
    options: GateOptions,
    *,
    baseline: Sequence[Case] = (),
    covers: Sequence[Case] = (),
    only: Sequence[Case] | None = None,
    jobs: int = 1,
    on_progress: Callable[[int], None] = lambda done: None,
) -> list[Verdict]:
    """A verdict for each entry, then for each empty table, then for each case that none has.

    `only` limits them to some cases, of whichever file.
    """
    entries = [case for cases in tables.values() for case in cases]
    judged, wanted = entries, [*baseline, *covers]
    if only is not None:
        chosen = _by_identity(only)
        judged, wanted = ([c for c in some if _match(c, chosen)] for some in (judged, wanted))
    former = _by_identity(baseline)
    repeats = dict(each for cases in tables.values() for each in _duplicates(cases))

    def judge(case: Case) -> Verdict:
        verdict = Verdict(**vars(as_it_stands(case, options)), file=case.file, line=case.line)
        if old := _match(case, former):
            compare(case, verdict, old, options)
        elif changes := _changes(case.stored.get("tiling", {}), verdict.tiling or {}):
            verdict.changes = changes
            verdict.notes.append(
                f"today's host gives other fields than the entry's: {verdict.diff}"
            )
        verdict.findings += [repeats[case]] if case in repeats else []
        verdict.findings += staleness(case, options.strict)
        verdict.findings = case.with_allowed(verdict.findings)
        verdict.findings.sort(key=lambda each: each.severity)
        return verdict

    verdicts = []
    chunk = max(1, min(len(judged) // (16 * jobs), 50))
    for verdict in map_parallel(judge, judged, jobs, chunk):
        verdicts.append(verdict)
        on_progress(len(verdicts))
    for file, cases in tables.items():
        if not cases:
            empty = finding(Code.MISSING_CASE, "the table has no cases", fix=_REFRESH)
            verdicts.append(Verdict("(none)", "", "", findings=[empty], file=file))
    if wanted:
        verdicts += _missing(wanted, entries, next(iter(tables)))
    return verdicts
