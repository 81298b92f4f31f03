"""The verdicts of `check` for a terminal, as JSON, as JUnit XML and as GitHub annotations."""

import os
from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree

from rich.text import Text

from tiletune.ground.errors import printable, some_of
from tiletune.ground.findings import Finding, errors
from tiletune.jobs.check.faults import cited
from tiletune.jobs.check.outcome import Check, OperatorCheck, Witness
from tiletune.report.as_json import json_report
from tiletune.report.ci import annotation, xml_text
from tiletune.report.terminal import console, field_lines, finding_lines, inert, plain_table, rows

_STYLES = {"passed": "bold green", "failed": "bold red", "skipped": "bold yellow"}
_COMPARED = {
    "given": "compared with a reference",
    "one core": "compared only with the operator's own run on one core",
    "none": "computed, but compared with nothing",
}
_MOST_WARNINGS = 10
_MOST_FINDINGS = 4  # of one witness; the rest mostly follow from those


def _status(operator: OperatorCheck) -> Text:
    word = "FAILED" if operator.status == "failed" else operator.status
    return Text(word, _STYLES[operator.status])


def _reach_lines(operator: OperatorCheck) -> Iterator[Text]:
    yield from rows("domain", operator.domain)
    if operator.dtypes:
        keys = some_of([*map(str, operator.tiling_keys)], 16)
        ran = (
            f"{operator.shapes} shapes of up to {operator.most_elements:,} elements, "
            f"picked from {operator.host_calls:,} tilings"
        )
        yield from rows("ran", [ran])
        yield from rows("reached", [f"{', '.join(operator.dtypes)}; tilingKey {keys}"])
        values = (
            f"of {operator.shapes_with_values} shapes, {_COMPARED.get(operator.reference or '')}"
        )
        yield from rows("values", [values if operator.reference else "not checked"])
    if operator.refused:
        reasons = [f"{count} like: {message}" for message, count in operator.refusals.items()]
        yield from rows("refused", [f"{operator.refused:,} shapes", *reasons])
    yield from rows("gap", operator.gaps if operator.dtypes else [])
    yield from rows("reason", [operator.reason or ""] * (operator.status == "skipped"))


def _witness_lines(witness: Witness) -> Iterator[Text]:
    for found in errors(witness.findings)[:_MOST_FINDINGS]:
        yield from finding_lines(found, witness.name)
    yield from rows("smallest", [witness.point, " ".join(witness.inputs)])
    shown = {name: value for name, value in (witness.tiling or {}).items() if value}
    yield from rows("tiling", field_lines(shown) if shown else [])
    yield from rows("fails on", [witness.fails])
    yield from rows("passes", [witness.neighbour or "no case was seen to pass"])
    yield from rows("repeat", [witness.command])


def _operator_lines(operator: OperatorCheck) -> Iterator[Text]:
    yield Text("  ").join([inert(operator.name, "bold"), inert(operator.target), _status(operator)])
    yield from _reach_lines(operator)
    for witness in operator.witnesses:
        yield from _witness_lines(witness)
    for found in operator.warnings[:_MOST_WARNINGS]:
        yield from finding_lines(found, operator.name, "operator")
    if rest := operator.warnings[_MOST_WARNINGS:]:
        codes = ", ".join(dict.fromkeys(each.code.value for each in rest))
        yield Text(f"and {len(rest)} more warnings ({codes}), which --json lists")


def _plain(lines: Iterator[Text]) -> str:
    return "\n".join(printable(line.plain) for line in lines)


def print_check(made: Check) -> None:
    out = console()
    for operator in made.operators:
        out.print(Text("\n").join(_operator_lines(operator)), end="\n\n", soft_wrap=True)
    if len(made.operators) > 1:
        table = plain_table("operator", "result", ">shapes", ">keys", ">faults", "reason")
        for each in made.operators:
            counts = map(str, (each.shapes, len(each.tiling_keys), len(each.witnesses)))
            table.add_row(
                inert(each.name), _status(each), *counts, inert((each.reason or "")[:120])
            )
        out.print(table)
    totals = Counter(each.status for each in made.operators)
    out.print(", ".join(f"{totals[status]} {status}" for status in _STYLES))  # type: ignore[index]


def as_json(made: Check) -> str:
    return json_report(
        made.cases, ok=made.ok, operators=[each.to_json() for each in made.operators]
    )


def junit(made: Check) -> str:
    """A test for each operator."""
    totals = Counter(each.status for each in made.operators)
    counts = {"tests": totals.total(), "failures": totals["failed"], "skipped": totals["skipped"]}
    head = {"name": "tiletune check", "errors": "0", **{k: str(n) for k, n in counts.items()}}
    root = ElementTree.Element("testsuites", head)
    suite = ElementTree.SubElement(root, "testsuite", head)
    for operator in made.operators:
        names = {"classname": printable(operator.target), "name": printable(operator.name)}
        test = ElementTree.SubElement(suite, "testcase", names)
        if operator.status == "skipped":
            ElementTree.SubElement(test, "skipped", message=printable(operator.reason or ""))
        elif operator.witnesses:
            first = operator.witnesses[0].findings[0]
            attributes = {"type": first.code.value, "message": printable(first.message)}
            texts = (_plain(_witness_lines(each)) for each in operator.witnesses)
            ElementTree.SubElement(test, "failure", attributes).text = "\n\n".join(texts)
        ElementTree.SubElement(test, "system-out").text = _plain(_operator_lines(operator))
    return xml_text(root)


def _place(operator: OperatorCheck, found: Finding) -> tuple[str, int]:
    known = ((operator.files[name], line) for name, line in cited(found) if name in operator.files)
    file, line = next(known, (operator.target, 1))
    return os.path.relpath(file), line


def annotations(made: Check) -> Iterator[str]:
    """At the source lines, errors first: GitHub shows only the first few."""
    for operator in made.operators:
        for witness in operator.witnesses:
            first = witness.findings[0]
            yield annotation(first, *_place(operator, first), _plain(_witness_lines(witness)))
    for operator in made.operators:
        for found in operator.warnings:
            text = _plain(finding_lines(found, operator.name, "operator"))
            yield annotation(found, *_place(operator, found), text)
