"""The options and steps that commands share."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, NoReturn, TypeVar

import typer

from tiletune.ground.errors import InputError, Problem, Problems, printable, suggest
from tiletune.text.files import check_writable, display_name, read_text

if TYPE_CHECKING:
    from tiletune.jobs.result import Result
    from tiletune.jobs.rule.file import Rule
    from tiletune.jobs.tables.table import Entry
    from tiletune.spec.case import Case

T = TypeVar("T")

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_LOG_PERIOD_S = 20
DEFAULT_SPEC = Path("op.yaml")

Spec = Annotated[
    Path, typer.Argument(help="A spec or a table; - is standard input.", readable=False)
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ChipOption = Annotated[
    str | None, typer.Option("--chip", metavar="NAME_OR_FILE", help="Use this chip for every case.")
]
CaseOption = Annotated[
    list[str] | None,
    typer.Option("--case", metavar="NAME", help="Only this case. May be repeated."),
]
Output = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="TABLE", help="Write a table.", readable=False),
]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Seeds the inputs and the search.")]
Jobs = Annotated[int, typer.Option("--jobs", "-j", min=1, max=1024, help="Processes.")]
Static = Annotated[bool, typer.Option("--static", help="Compute no values.")]
Full = Annotated[bool, typer.Option("--full", help="Never sample a large case.")]
Stock = Annotated[bool, typer.Option("--stock", help="Leave a faulty stock tiling unrepaired.")]
Nominal = Annotated[
    bool, typer.Option("--nominal", help="Take the fastest, even if it could lose to stock.")
]
RuleOption = Annotated[
    Path | None,
    typer.Option("--rule", metavar="RULE", help="Use this rule's tilings.", readable=False),
]
Defines = Annotated[
    list[str] | None, typer.Option("-D", metavar="NAME=VALUE", help="A macro. May be repeated.")
]
NoUserCode = Annotated[
    bool, typer.Option("--no-user-code", help="Refuse a spec that would run Python or C++.")
]


def complain(message: str) -> None:
    print(f"error: {printable(message)}", file=sys.stderr)


def macros(defines: Sequence[str] | None) -> dict[str, str]:
    """The values of `-D`, by name."""
    parts = (each.partition("=") for each in defines or ())
    return {name: text if has_text else "1" for name, has_text, text in parts}


def check_depth(static: bool, full: bool) -> None:
    if static and full:
        raise InputError("--static and --full contradict each other; give one")


def select(cases: list[Case], names: Sequence[str] | None, spec: Path) -> list[Case]:
    """The cases that `--case` names. The name of a sweep stands for all of its cases."""
    known = {each for case in cases for each in (case.name, case.family)}
    for name in names or ():
        if name not in known:
            hint = suggest(name, [case.name for case in cases][:1000])[:400]
            raise InputError(
                Problem(f"--case: no case is named {name!r}; {hint}", display_name(spec))
            )
    return [case for case in cases if not names or case.name in names or case.family in names]


def check_output(output: Path, *inputs: Path) -> None:
    check_writable(output)
    if any(output.exists() and each.exists() and output.samefile(each) for each in inputs):
        raise InputError(
            Problem("is also an input, and would be lost; name another file", str(output))
        )


def selected(cases: list[Case], names: Sequence[str] | None, spec: Path) -> list[Case]:
    if not cases:
        raise InputError(Problem("cases: the list is empty; add a case", display_name(spec)))
    return select(cases, names, spec)


def load_cases(
    spec: Path, chip: str | None, names: Sequence[str] | None, no_user_code: bool
) -> list[Case]:
    from tiletune.spec.loader import load

    return selected(load(spec, chip=chip, user_code=not no_user_code), names, spec)


class Loaded(NamedTuple):
    """What a file holds: a spec's or a table's cases, or else rules."""

    cases: list[Case]
    rules: list[Rule]


def load_any(
    path: Path, chip: str | None, no_user_code: bool, seed: int, *, keep_duplicates: bool = False
) -> Loaded:
    from tiletune.spec.loader import RULES_KEY, cases_from, chip_option
    from tiletune.text.tree import parse_documents

    problems, forced, user_code = Problems(), chip_option(chip), not no_user_code
    documents = parse_documents(read_text(path), display_name(path), problems)
    if not all(isinstance(each.value, dict) and RULES_KEY in each.value for each in documents):
        parts = problems, forced, user_code, keep_duplicates
        return Loaded(cases_from(documents, path.parent, *parts), [])
    from tiletune.jobs.rule.file import rules_in

    problems.raise_any()
    found = (rules_in(each, path.parent, forced, user_code, seed) for each in documents)
    return Loaded([], [rule for rules in found for rule in rules])


def load_rules(
    path: Path | None, chip: str | None, no_user_code: bool, seed: int = 0
) -> list[Rule]:
    """Those of `--rule`, if it is given."""
    rules = load_any(path, chip, no_user_code, seed).rules if path else []
    if path and not rules:
        message = "--rule: this is not a rule; make one with tiletune rule SPEC -o RULE"
        raise InputError(Problem(message, display_name(path)))
    return rules


def ruled(
    rules: Sequence[Rule], job: Callable[..., Result], stock: bool
) -> Callable[[Case], Result]:
    """`plan` or `verify`, on the rules' tiling where there are rules."""
    if not rules:
        return partial(job, stock=stock)
    if stock:
        raise InputError("--stock and --rule contradict each other; give one")
    from tiletune.jobs.rule.file import on_rule

    return partial(on_rule, rules, partial(job, stock=True))


class OutputTable(NamedTuple):
    """The table of `-o`, and the entries that this run drops unless it writes them again."""

    path: Path
    droppable: Sequence[Entry]


def open_table(path: Path | None, *, some_cases: bool) -> OutputTable | None:
    """Makes sure, before any work, that the table can be written."""
    if path is None:
        return None
    from tiletune.jobs.tables.incremental import read_entries

    check_writable(path)
    entries = read_entries(path)
    return OutputTable(path, () if some_cases else entries)


@contextmanager
def stages(
    verb: str = "", total: float | None = 1, *, logs: bool = False
) -> Iterator[Callable[[str, float], None]]:
    """A bar on standard error, if that is a terminal. Yields what sets its word and its length.

    With `logs`, any other stream gets a line now and then.
    """
    last_s = time.monotonic()

    def log(doing: str, share: float) -> None:
        nonlocal last_s
        if logs and time.monotonic() - last_s > _LOG_PERIOD_S:
            last_s = time.monotonic()
            print(f"[{share:4.0%}] {doing}", file=sys.stderr)

    if not sys.stderr.isatty():
        yield log
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(verb, total=total)
        yield lambda doing, done: bar.update(task, description=doing, completed=done)


@contextmanager
def progress(verb: str, total: float | None) -> Iterator[Callable[[float], None]]:
    with stages(verb, total) as show:
        yield lambda done: show(verb, done)


def run_each(
    verb: str, cases: Sequence[Case], job: Callable[[Case], T], jobs: int = 1
) -> list[tuple[Case, T]]:
    each_outcome: Iterator[T] = map(job, cases)
    if jobs > 1:
        from tiletune.jobs.parallel import map_parallel

        each_outcome = map_parallel(job, cases, jobs)
    outcomes = []
    with progress(verb, len(cases)) as show:
        for outcome in zip(cases, each_outcome, strict=True):
            outcomes.append(outcome)
            show(len(outcomes))
    return outcomes


def finish(
    outcomes: Sequence[tuple[Case, Result]],
    as_json: bool,
    table: OutputTable | None = None,
    *,
    more: Any = None,
    interrupted: bool = False,
) -> NoReturn:
    """Writes the table, prints the results and exits. A table that fails still leaves those."""
    results = [result for _, result in outcomes]
    try:
        if table:
            from tiletune.jobs.tables.incremental import update_table

            droppable = () if interrupted else table.droppable
            update_table(table.path, outcomes, droppable=droppable, interrupted=interrupted)
    finally:
        for each in filter(lambda each: each.printed, results):
            print(
                f"case {printable(each.name)} prints:",
                each.printed,
                sep="\n",
                end="",
                file=sys.stderr,
            )
        if as_json:
            from tiletune.report.as_json import json_report

            sys.stdout.write(json_report(results))
        else:
            from tiletune.report.terminal import print_results

            print_results(outcomes, more)
    raise typer.Exit(
        INTERRUPTED if interrupted else 0 if all(each.ok for each in results) else FAILED
    )
