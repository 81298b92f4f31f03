"""The user's measurements: cases, each with a tiling and a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tiletune.ground.errors import InputError, Problem, Problems, spelling_key
from tiletune.jobs.tables.profile import TITLES, Task, is_profile, read_tasks
from tiletune.ops.registry import find_operator
from tiletune.spec.case import Case
from tiletune.spec.loader import cases_from, chip_option, load, parse_tiling
from tiletune.text.kinds import Number
from tiletune.text.sheets import Row, read_rows
from tiletune.text.tree import Node, parse_documents

_TIME_COLUMNS = ("measured_us", "task_us", "Task Duration(us)", "Duration(us)", "time_us")
_TIME = Number(1e-3)


class Reading(NamedTuple):
    """A case and its measured time."""

    case: Case
    time_us: float


class Readings(NamedTuple):
    """The measured cases of a file. `untimed` names the rows or cases that have no time."""

    timed: list[Reading]
    untimed: list[str]


def _row_reading(row: Row, chip: str | None, user_code: bool) -> Reading | None:
    time_us = row.number(*_TIME_COLUMNS)
    if time_us is None:
        return None
    folder, node = Path(row.file).parent, Node(None, row.file, row.line)
    keys = (
        "name",
        "op",
        "chip",
        "cache",
        "launch",
        *find_operator(row.node("op"), folder, user_code).spec_keys(),
    )
    entries = {key: _cell(row, key) for key in (*keys, "tiling") if row.text(key)}
    (case, *_) = cases_from(
        [node.holding(entries)], folder, Problems(), chip_option(chip), user_code
    )
    spec_keys = set(map(spelling_key, keys))
    flat = {
        name: row.node(name) for name in case.operator.fields if spelling_key(name) not in spec_keys
    }
    tiling = parse_tiling(node.holding({k: v for k, v in flat.items() if v.value}), case.operator)
    checked_us = _TIME.parse(Node(str(time_us), row.file, row.line, "the time"))
    return Reading(replace(case, tiling=case.tiling | tiling), checked_us)


def _cell(row: Row, key: str) -> Node:
    """The value of a CSV cell. A mapping there is written as in YAML or JSON."""
    node = row.node(key)
    if key == "name" or not node.text().startswith("{"):
        return node
    return node.holding(parse_documents(node.text(), row.file, Problems())[0].value)


def _from_sheet(path: Path, chip: str | None, user_code: bool) -> Readings:
    rows = read_rows(path, ("op", *_TIME_COLUMNS, *TITLES))
    if not rows[0].has("op") or not rows[0].has(*_TIME_COLUMNS):
        message = (
            "needs the columns 'op' and 'measured_us', beside the case's keys and tiling fields"
        )
        if is_profile(rows):
            message = (
                "a profile holds no tilings; name the table that was run, and give this as --times"
            )
        raise InputError(Problem(message, str(path), rows[0].sheet.header_line))
    problems, readings = Problems(), []
    for row in rows:
        with problems.collect():
            readings.append(_row_reading(row, chip, user_code))
    problems.raise_any()
    untimed = [f"line {row.line}" for row, each in zip(rows, readings, strict=True) if not each]
    return Readings([each for each in readings if each], untimed)


def _stored(case: Case) -> Iterator[Reading]:
    stored = Node.of(dict(case.stored), case.file).mapping()
    if "measurements" in stored:
        for each in stored["measurements"].items():
            parts = each.fields(("tiling", "measured_us"), required=("tiling", "measured_us"))
            tiling = parse_tiling(parts["tiling"], case.operator)
            yield Reading(replace(case, tiling=tiling), _TIME.parse(parts["measured_us"]))
    elif "measured_us" in stored:
        yield Reading(case, _TIME.parse(stored["measured_us"]))


def _matched(cases: Sequence[Case], tasks: Sequence[Task], file: str) -> list[Reading]:
    """Pairs cases with profiler rows: by name, by first input shape and blockDim, or in order."""

    def by_name(case: Case) -> list[Task]:
        return [task for task in tasks if task.name == case.name]

    def by_launch(case: Case) -> list[Task]:
        shape, block_dim = case.operator.arguments[0].shape, case.tiling.get("blockDim")
        return [t for t in tasks if t.shapes[:1] == (shape,) and block_dim in (None, t.block_dim)]

    in_order = [[task] for task in tasks]
    for matches in (list(map(by_name, cases)), list(map(by_launch, cases)), in_order):
        taken = [id(task) for match in matches for task in match]
        if len(matches) == len(cases) and all(matches) and len(set(taken)) == len(taken):
            times_us = (median(task.duration_us or 0 for task in match) for match in matches)
            return list(map(Reading, cases, times_us))
    message = (
        f"cannot match its {len(tasks)} tasks to the {len(cases)} cases, by name or by shape and "
        "blockDim; keep one row for each case, in the cases' order"
    )
    raise InputError(Problem(message, file))


def read_measurements(
    path: Path, times: Sequence[Path] = (), chip: str | None = None, user_code: bool = True
) -> Readings:
    """Reads times from a CSV file, from a table, or from a table and profiler files."""
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        if times:
            raise InputError("--times goes with a table or a spec; a CSV file has its own times")
        return _from_sheet(path, chip, user_code)
    cases = load(path, chip=chip, user_code=user_code)
    if not times:
        stored = {case: list(_stored(case)) for case in cases}
        untimed = [f"case {case.name!r}" for case in cases if not stored[case]]
        return Readings([each for case in cases for each in stored[case]], untimed)
    tasks = [task for each in times for task in read_tasks(each) if task.duration_us]
    return Readings(_matched(cases, tasks, ", ".join(map(str, times))), [])
