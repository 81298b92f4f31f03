"""A spec of the distinct shapes in a profile, costliest first."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tiletune.ground.errors import InputError, Problem, spelling_key, suggest
from tiletune.ground.findings import Refusal
from tiletune.jobs.tables.importers.draft import case_from
from tiletune.jobs.tables.importers.vendor_ops import Keys, Skip, keys_of
from tiletune.jobs.tables.profile import Task, read_tasks
from tiletune.jobs.tables.table import as_text
from tiletune.ops.registry import BUILT_IN, built_in, find_operator
from tiletune.spec.case import Case
from tiletune.text.files import display_name
from tiletune.text.tree import Node


@dataclass
class Workload:
    """`skipped` counts rows by operator type and reason."""

    spec: dict[str, Any] = field(default_factory=dict)
    rows: int = 0
    skipped: Counter[tuple[str, str]] = field(default_factory=Counter)


def _respelled(settings: Mapping[str, Any]) -> dict[str, Any]:
    known = [
        "op",
        "chip",
        "cache",
        "launch",
        *(key for op in BUILT_IN for key in built_in(op).spec_keys()),
    ]
    spellings = {spelling_key(key): key for key in known}
    for name in settings:
        if spelling_key(name) not in spellings:
            raise InputError(
                f"{name[:60]!r} is no key of a profile's cases; {suggest(name, known)}"
            )
    return {spellings[spelling_key(name)]: value for name, value in settings.items()}


def _case(task: Task, given: Mapping[str, Any], only: str | None) -> tuple[Keys, Case]:
    keys = keys_of(task, given)
    if only not in (None, keys["op"]):
        raise Skip(f"--op is {only}")
    own = built_in(keys["op"]).spec_keys()
    keys |= {name: value for name, value in given.items() if name in own and name not in keys}
    try:
        case = case_from(keys, Path())
        case.operator.validate()
    except InputError as error:
        raise Skip(error.problems[0].message) from None
    except Refusal as refusal:
        raise Skip(refusal.finding.message) from None
    return keys, case


def from_profile(path: Path, settings: Mapping[str, Any], folder: Path) -> Workload:
    """`settings` fill in the keys that the profile does not show. The spec goes into `folder`."""
    given = _respelled(settings)
    only = (
        find_operator(Node(given["op"], key="--op"), folder, False).name if "op" in given else None
    )
    tasks = read_tasks(path)
    if not any(task.shapes for task in tasks):
        message = "has no input shapes; use an op_summary or kernel_details file that records them"
        raise InputError(Problem(message, display_name(path)))
    alike: dict[Task, list[float]] = {}
    for task in tasks:
        call = replace(task, name="", duration_us=None, block_dim=None, line=0)
        alike.setdefault(call, []).append(task.duration_us or 0.0)

    workload = Workload(rows=len(tasks))
    found: dict[str, tuple[Keys, Case, list[float]]] = {}
    for call, durations_us in alike.items():
        try:
            keys, case = _case(call, given, only)
        except Skip as skip:
            workload.skipped[call.type or "(no type)", str(skip)] += len(durations_us)
        else:
            found.setdefault(as_text(keys), (keys, case, []))[2].extend(durations_us)

    names: Counter[str] = Counter()
    cases = []
    for keys, case, durations_us in sorted(found.values(), key=lambda each: -sum(each[2])):
        names[case.name] += 1
        spelled = case.spelled_out(folder)
        cases.append(
            {
                "name": f"{case.name}-{names[case.name]}" if names[case.name] > 1 else case.name,
                **{key: spelled[key] for key in keys if key in spelled},
                "x-profile": {"calls": len(durations_us), "total_us": round(sum(durations_us), 3)},
            }
        )
    shared = {key: given[key] for key in ("chip", "cache", "launch") if key in given}
    workload.spec = shared | {"cases": cases}
    return workload
