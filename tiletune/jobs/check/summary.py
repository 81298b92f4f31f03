"""Puts a finished hunt into words and figures."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, zip_longest
from math import prod
from pathlib import Path
from typing import Any

from tiletune.ground.errors import some_of
from tiletune.ground.findings import Code, Finding
from tiletune.jobs.check.faults import Fault, cited, stores_behind
from tiletune.jobs.check.hunt import MOST_WITNESSES, Hunt, Suspect
from tiletune.jobs.check.outcome import OperatorCheck, Witness
from tiletune.jobs.check.probe import Probe
from tiletune.jobs.check.runs import Run
from tiletune.jobs.check.shrink import neighbour
from tiletune.jobs.check.swept import Swept
from tiletune.operator.pointers import Pointer
from tiletune.ops.compiled import CompiledOperator
from tiletune.ops.folder.one_core import OneCoreReference
from tiletune.program.program import cite
from tiletune.spec.case import Case

_MOST_REFUSALS, _MOST_STORES = 3, 3
_LONGEST_REASON = 200


def _case_of(run: Run) -> Case:
    return run.probe.domain.case(run.probe.point)


def _tensor(pointer: Pointer) -> str:
    shapes = " ".join(str(list(each.shape)).replace(" ", "") for each in pointer.tensors)
    return f"{pointer.name}={pointer.dtype}{shapes}"


def _tensors(case: Case) -> list[str]:
    return [_tensor(each) for each in case.operator.pointers if not each.is_absent]


def _spelled(run: Run) -> str:
    return run.probe.domain.spelled(run.probe.point) or run.result.name


def _extent(hunt: Hunt, suspect: Suspect) -> str:
    """In how many runs it shows, and what those have in common."""
    domain = suspect.run.probe.domain
    faults = [suspect.fault, *suspect.aliases[:1]]
    failing = [run for run in hunt.chosen if any(each.shown_by(run) for each in faults)]
    own = [run.probe for run in (*failing, suspect.run) if run.probe.domain is domain]
    parts = []
    for n, axis in enumerate(domain.axes):
        values = sorted({probe.point[n] for probe in own})
        if axis.labels and len(values) < axis.count:
            parts.append(f"{axis.name} {some_of([axis.spelled(each) for each in values], 4)}")
        elif not axis.labels:
            parts.append(f"{axis.name} {values[0]}" + f" to {values[-1]}" * (len(values) > 1))
    keys = {run.probe.key for run in failing}
    if keys < {run.probe.key for run in hunt.chosen}:
        parts.append(f"tilingKey {some_of([*map(str, sorted(keys))])}")
    return "; ".join([f"{len(failing)} of {len(hunt.chosen)} shapes", *parts])


def _brief(case: Case, folder: Path) -> dict[str, Any]:
    """Its keys, less those that have their defaults."""
    keys = case.operator.spec_keys()
    usual = {name: key.default for name, key in keys.items()} | {"cache": "cold"}
    spelled = case.spelled_out(folder)
    return {
        name: each for name, each in spelled.items() if name not in usual or each != usual[name]
    }


def _with_lines(found: Finding, run: Run) -> Finding:
    """What is missing from an output has no line of its own, so it gets those that store there."""
    if cited(found) or found.code is not Code.UNWRITTEN_OUTPUT:
        return found
    stores = [f"a store to {name}{cite(source)}" for name, source in stores_behind(found, run)]
    return replace(found, where=(*found.where, *stores[:_MOST_STORES]))


def _with_hint(found: Finding, run: Run) -> Finding:
    """A code's own fix is for everyday sizes."""
    if run.probe.elements < 1 << 31 or found.code is Code.NARROWING:
        return found
    hint = "at this size, look first for a count or an offset in 32 bits, in the host too"
    return replace(found, fix=f"{hint}. Otherwise, {found.fix}")


def _witness(hunt: Hunt, suspect: Suspect, operator: str, number: int, folder: Path) -> Witness:
    run, seed = suspect.run, hunt.runs.seed
    case, passing = _case_of(run), neighbour(hunt.runs, run)
    given = {"tiling": case.tiling} if case.tiling else {}
    spec = shlex.quote(json.dumps(_brief(case, Path()) | given, ensure_ascii=False))
    options = " --static" * (run.result.checked == "static" and run.probe.is_large)
    options += f" --seed {seed}" * (seed != 0)
    lead = suspect.fault.shown_by(run)
    findings = sorted(run.result.findings, key=lambda each: (each is not lead, each.severity))
    findings[:1] = [_with_hint(_with_lines(findings[0], run), run)]
    name = f"{operator}-{number}"
    return Witness(
        **vars(replace(run.result, name=name, findings=findings)),
        operator=operator,
        case={"name": name, **_brief(case, folder), **given},
        inputs=_tensors(case),
        fails=_extent(hunt, suspect),
        neighbour=_spelled(passing) if passing else None,
        point=_spelled(run),
        command=f"printf %s {spec} | tiletune verify - --stock{options}",
    )


def _doubted(hunt: Hunt) -> Iterator[Finding]:
    """The faults that are in doubt, as warnings."""
    for suspect in hunt.suspects:
        if suspect.doubt and (found := suspect.fault.shown_by(suspect.run)):
            message = f"{found.message}. This is not an error, since {suspect.doubt}"
            where = (*found.where, f"at {' '.join(_tensors(_case_of(suspect.run)))}")
            fix = "give the shapes and values that it takes in a spec; tiletune init starts one"
            yield Finding(found.code, "warning", message, fix, where)


def _warnings(hunt: Hunt) -> list[Finding]:
    """Each distinct one, at the first case that has it. One of every kind comes before the rest."""
    kinds: dict[object, dict[Fault, Finding]] = defaultdict(dict)
    for run in hunt.chosen:
        for found in run.result.findings:
            # One element is always mostly one value; it matters only if every case is so weak.
            is_noise = found.code is Code.WEAK_CHECK and run.probe.elements < 256
            if found.severity == "error" or is_noise:
                continue
            seen = kinds[found.code, re.sub(r"\d+", "", found.fix)]
            fault = Fault(found.code, frozenset(cited(found)))
            if not any(map(fault.is_like, seen)):
                seen[fault] = replace(found, where=(*found.where, f"at {_spelled(run)}"))
    rounds = zip_longest(*(each.values() for each in kinds.values()))
    return list(filter(None, chain.from_iterable(rounds)))


def _never_taken(hunt: Hunt) -> Iterator[str]:
    """The dtypes, other choices and entries of a spec that the host always refuses."""
    kinds: dict[str, list[Probe]] = defaultdict(list)
    for probe in hunt.probes:
        domain = probe.domain
        if isinstance(domain, Swept):
            kinds[f"of the entry at line {domain.node.line}"].append(probe)
        for n in domain.choices:
            axis = domain.axes[n]
            kinds[f"with {axis.name}={axis.spelled(probe.point[n])}"].append(probe)
    for kind, probes in kinds.items():
        if (refusal := probes[0].refusal) and all(each.is_refused for each in probes):
            yield f"every case {kind} is refused: {refusal.message}"


def _gaps(hunt: Hunt) -> Iterator[str]:
    yield from _never_taken(hunt)
    gaps: dict[str, list[Run]] = {}
    for run in hunt.chosen:
        if run.gap:
            gaps.setdefault(f"{run.gap.code}: {run.gap.message}", []).append(run)
    for reason, runs in gaps.items():
        yield f"{reason} (at {_spelled(runs[0])}{f' and {len(runs) - 1} more' * (len(runs) > 1)})"
    reached = {run.probe.key for run in hunt.chosen}
    if missed := {each.key for each in hunt.probes if not each.refusal} - reached:
        yield f"no run had tilingKey {some_of([*map(str, sorted(missed))])}"
    most_elements = max((run.probe.elements for run in hunt.chosen), default=0)
    if any(each.elements > 2 * most_elements for each in hunt.too_costly):
        yield f"cases of over {most_elements:,} elements would make too many calls to follow"
    for domain, pinned in hunt.doubts.pinned.items():
        yield from (f"{domain.axes[n].name} was kept at {value}" for n, value in pinned.items())
    if len(hunt.witnesses) >= MOST_WITNESSES:
        yield f"only the first {MOST_WITNESSES} faults were followed up"


def _refusals(hunt: Hunt) -> dict[str, int]:
    """The commonest reasons, each with its smallest case and its line."""
    kinds: dict[object, list[tuple[int, str]]] = defaultdict(list)
    for probe in hunt.probes:
        if probe.is_refused and (found := probe.refusal):
            lines = [f"{file}:{line}" for file, line in cited(found)]
            place = ", ".join(filter(None, [probe.domain.spelled(probe.point), *lines]))
            size = prod(probe.point[n] for n in probe.domain.sizes)
            text = f"{found.message[:_LONGEST_REASON]}{f' (at {place})' * bool(place)}"
            kinds[re.sub(r"[-\d, ]+", "", found.message), *lines].append((size, text))
    commonest = sorted(kinds.values(), key=len, reverse=True)[:_MOST_REFUSALS]
    return {min(each)[1]: len(each) for each in commonest}


def _reference(case: Case) -> str:
    expected = case.operator.expected if isinstance(case.operator, CompiledOperator) else None
    if isinstance(expected, OneCoreReference):
        return "one core"
    return "none" if expected and not expected.compares else "given"


def _why_skipped(hunt: Hunt, made: OperatorCheck) -> str:
    if doubted := next((each for each in hunt.suspects if each.doubt), None):
        return f"no case passes, but {doubted.fault.code} may be due to the guessed inputs"
    if gap := next((run.gap for run in hunt.chosen if run.gap), None):
        return "; ".join([f"{gap.code}: {gap.message}", *gap.where[:1]])
    return f"every case is refused: {next(iter(made.refusals), 'none has a tiling')}"


def summarise(hunt: Hunt, name: str, folder: Path) -> OperatorCheck:
    """The paths in the witnesses' cases are relative to `folder`."""
    checked = [run for run in hunt.chosen if not run.gap]
    valued = [run for run in checked if run.result.checked != "static"]
    made = OperatorCheck(
        name,
        "failed" if hunt.witnesses else "passed",
        shapes=len(hunt.chosen),
        refused=sum(each.is_refused for each in hunt.probes),
        tiling_keys=sorted(
            {x.result.tiling.get("tilingKey", 0) for x in checked if x.result.tiling}
        ),
        host_calls=len(hunt.probes),
        shapes_with_values=len(valued),
        most_elements=max((run.probe.elements for run in checked), default=0),
        dtypes=list(dict.fromkeys(dtype for run in checked for dtype in run.probe.dtypes)),
        reference=_reference(_case_of(valued[0])) if valued else None,
        refusals=_refusals(hunt),
        gaps=list(_gaps(hunt)),
        warnings=[*_doubted(hunt), *_warnings(hunt)],
    )
    for number, suspect in enumerate(hunt.witnesses, 1):
        made.witnesses.append(_witness(hunt, suspect, name, number, folder))
    if checked:
        files = _case_of(checked[0]).operator.kernel_files()
        made.files = {each.name: str(each) for each in reversed(files)}
    if made.witnesses:
        codes = dict.fromkeys(each.fault.code.value for each in hunt.witnesses)
        made.reason = ", ".join(codes)
    elif not any(run.passed for run in checked):
        made.status, made.reason = "skipped", _why_skipped(hunt, made)
    return made
