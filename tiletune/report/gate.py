"""The gate's verdicts for a terminal, as JUnit XML, as Markdown and as GitHub annotations."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from rich.text import Text

from tiletune.ground.errors import printable
from tiletune.ground.findings import Finding, errors
from tiletune.jobs.tables.gate import Verdict
from tiletune.report.ci import annotation, xml_text
from tiletune.report.terminal import console, finding_lines, inert, microseconds

_LISTED_WHOLE = 50  # of more cases than this, only those with something to tell are shown
_MARKDOWN_ROWS = 200  # GitHub drops a summary of over 1 MiB
_CHECKED = {"full": "in full", "sampled": "by sample", "static": "not at all"}


def _finding_text(found: Finding, verdict: Verdict) -> str:
    return "\n".join(printable(line.plain) for line in finding_lines(found, verdict.name))


def _time(verdict: Verdict) -> str:
    if verdict.summary:
        return verdict.summary
    if verdict.time_us is None:
        return "not timed"
    change = f" ({verdict.change_percent:+.1f}% on the baseline)" if verdict.change_percent else ""
    return f"{microseconds(verdict.time_us)} predicted{change}"


def _closing_line(verdicts: Sequence[Verdict]) -> str:
    failed = sum(not each.ok for each in verdicts)
    checked: Counter[str] = Counter(
        each.checked for each in verdicts if each.tiling or each.summary
    )
    values = ", ".join(f"{checked[key]} {how}" for key, how in _CHECKED.items() if checked[key])
    return (
        f"gate {'FAILED' if failed else 'passed'}: {len(verdicts) - failed} ok, {failed} failed"
        + (
            f"; values checked: {values}"
            if checked.keys() - {"static"}
            else "; values were not checked"
        )
    )


def _worth_showing(verdicts: Sequence[Verdict]) -> list[Verdict]:
    few = len(verdicts) <= _LISTED_WHOLE
    return [each for each in verdicts if few or each.findings or each.changes]


def print_verdicts(verdicts: Sequence[Verdict]) -> None:
    out = console()
    for verdict in _worth_showing(verdicts):
        status = Text("ok    ", "green") if verdict.ok else Text("FAILED", "bold red")
        place = inert(f"{verdict.file}:{verdict.line}", "dim")
        lines = [
            Text("  ").join([status, inert(verdict.name, "bold"), Text(_time(verdict)), place])
        ]
        if verdict.changes:
            lines.append(inert(f"  changed: {verdict.diff}"))
        lines += [inert(f"  note: {note}") for note in verdict.notes]
        lines += [line for found in verdict.findings for line in finding_lines(found, verdict.name)]
        out.print(Text("\n").join(lines), soft_wrap=True)
    out.print(_closing_line(verdicts), soft_wrap=True)


def junit(verdicts: Sequence[Verdict]) -> str:
    """A suite for each table, and a test for each case."""

    def counted(some: Sequence[Verdict]) -> dict[str, str]:
        failures = sum(not each.ok for each in some)
        return {"tests": str(len(some)), "failures": str(failures), "errors": "0"}

    root = ElementTree.Element("testsuites", counted(verdicts), name="tiletune gate")
    for file in dict.fromkeys(each.file for each in verdicts):
        own, table = [each for each in verdicts if each.file == file], printable(file)
        suite = ElementTree.SubElement(root, "testsuite", counted(own), name=table)
        for verdict in own:
            place = {"classname": table, "file": table, "line": str(verdict.line)}
            test = ElementTree.SubElement(suite, "testcase", place, name=printable(verdict.name))
            told = [f"{_time(verdict)}; checked: {verdict.checked}"]
            told += [printable(f"changed: {verdict.diff}")] * bool(verdict.changes)
            told += [_finding_text(found, verdict) for found in verdict.findings]
            if faults := errors(verdict.findings):
                first = {"type": faults[0].code, "message": printable(faults[0].message)}
                failure = ElementTree.SubElement(test, "failure", first)
                failure.text = "\n".join(_finding_text(found, verdict) for found in faults)
            ElementTree.SubElement(test, "system-out").text = "\n".join(told)
    return xml_text(root)


def _code(text: str) -> str:
    """In a code element nothing becomes a link, a mention or an emoji; entities stop the rest."""
    escaped = re.sub(r"[&<>|`*_~$\\\[\]]", lambda found: f"&#{ord(found[0])};", printable(text))
    return f"<code>{escaped}</code>" if text else ""


def markdown(verdicts: Sequence[Verdict]) -> str:
    lines = ["## Tiling gate", "", f"**{_closing_line(verdicts)}.** Times are predicted.", ""]
    shown = sorted(_worth_showing(verdicts), key=lambda each: each.ok)
    if shown:
        lines += ["| Case | Result | Time | Baseline | Changed fields | Findings |"]
        lines += ["|---|---|--:|--:|---|---|"]
    for each in shown[:_MARKDOWN_ROWS]:
        change = f" ({each.change_percent:+.1f}%)" if each.change_percent else ""
        findings = (
            f"{found.severity} {_code(f'{found.code}: {found.message}; fix: {found.fix}'[:400])}"
            for found in each.findings[:4]
        )
        cells = (
            _code(each.name[:200]),
            "ok" if each.ok else "**FAILED**",
            each.summary or microseconds(each.time_us) + change,
            microseconds(each.baseline_time_us),
            _code(each.diff[:400]),
            "<br>".join(findings),
        )
        lines.append(f"| {' | '.join(cells)} |")
    if len(verdicts) > min(len(shown), _MARKDOWN_ROWS):
        lines += ["", f"{len(verdicts) - min(len(shown), _MARKDOWN_ROWS)} more are not listed."]
    return "\n".join(lines) + "\n"


def annotations(verdicts: Sequence[Verdict]) -> Iterator[str]:
    """Workflow commands, errors first: GitHub shows only the first few."""
    found_in = [(found, verdict) for verdict in verdicts for found in verdict.findings]
    for found, verdict in sorted(found_in, key=lambda pair: pair[0].severity):
        yield annotation(found, verdict.file, verdict.line, _finding_text(found, verdict))
