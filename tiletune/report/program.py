"""The report on a whole program: its launches, and then the findings on its host."""

from collections.abc import Iterator

from rich.text import Text

from tiletune.jobs.result import Result
from tiletune.jobs.run import ProgramResult
from tiletune.report.as_json import json_report
from tiletune.report.terminal import console, core_lines, finding_lines, inert, microseconds, rows

_MAX_PLAIN_LAUNCHES = 20  # beyond these, only those with findings are shown


def program_json(result: ProgramResult) -> str:
    findings = [each.to_json() for each in result.findings]
    return json_report(
        result.cases, ok=result.ok, exit_status=result.exit_status, findings=findings
    )


def _status(ok: bool) -> Text:
    return Text("ok", "bold green") if ok else Text("FAILED", "bold red")


def _launch_lines(launch: Result) -> Iterator[Text]:
    yield Text.assemble(inert(launch.name, "bold"), f"  on {launch.chip}  ", _status(launch.ok))
    yield from rows("note", launch.notes)
    yield from rows("cores", core_lines(launch.core_split))
    if launch.ub_bytes:
        yield from rows("UB", [f"{launch.ub_bytes} B"])
    if launch.time_us is not None:
        yield from rows("time", [f"{microseconds(launch.time_us)} predicted"])
    for found in launch.findings:
        yield from finding_lines(found, launch.name, "launch")


def print_program(result: ProgramResult) -> None:
    out, launches = console(), result.cases
    for number, launch in enumerate(launches):
        if number < _MAX_PLAIN_LAUNCHES or launch.findings:
            out.print(Text("\n").join([Text(), *_launch_lines(launch)]), soft_wrap=True)
    lines = [line for x in result.findings for line in finding_lines(x, result.name, "program")]
    failed, status = sum(not each.ok for each in launches), result.exit_status
    parts = [f"launches: {len(launches) - failed} ok, {failed} failed"]
    if launches[1:] and not failed:
        parts.append(f"{microseconds(sum(x.time_us or 0 for x in launches))} predicted in all")
    parts.append("main does not get to its end" if status is None else f"main returns {status}")
    summary = Text.assemble(
        inert(result.name, "bold"), "  ", _status(result.ok), "  ", "; ".join(parts)
    )
    out.print(Text("\n").join([Text(), *lines, summary]), soft_wrap=True)
