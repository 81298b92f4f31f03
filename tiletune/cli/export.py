"""`tiletune export`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tiletune.cli import common
from tiletune.ground.errors import InputError
from tiletune.text.files import STDIN, make_folder, write_whole

if TYPE_CHECKING:
    from tiletune.jobs.result import Result
    from tiletune.jobs.rule.checking import Depth
    from tiletune.jobs.rule.file import Rule


class Format(StrEnum):
    bin = "bin"
    ut = "ut"
    cpp = "cpp"
    msprof = "msprof"
    csv = "csv"


def _tell_findings(results: Sequence[Result]) -> None:
    from tiletune.report.terminal import finding_lines

    for result in results:
        for found in result.findings:
            print(*finding_lines(found, result.name), sep="\n", file=sys.stderr)


def _write(output: Path | None, text: str) -> None:
    if output is None:
        sys.stdout.write(text)
    else:
        write_whole(output, text)


def _export_rules(
    rules: Sequence[Rule],
    depth: Depth,
    namespace: str,
    output: Path | None,
    *,
    force: bool,
    as_json: bool,
) -> None:
    """A shape that has no piece is no obstacle: the header answers false for it."""
    from tiletune.jobs.rule.checking import Checker
    from tiletune.jobs.rule.cpp.header import rule_header
    from tiletune.jobs.rule.verdict import verdict_on
    from tiletune.report.as_json import json_report

    with common.stages() as show:
        checkers = {each: Checker(replace(depth, on_progress=show)) for each in rules}
        verdicts = [verdict_on(*each, allows_gaps=True) for each in checkers.items()]
    if as_json:
        sys.stdout.write(json_report(verdicts))
    _tell_findings(verdicts)
    ready = {rule: each.shapes_by_piece(rule) for rule, each in checkers.items() if rule.pieces}
    if not ready or not (force or all(each.ok for each in verdicts)):
        common.complain(f"nothing was exported{'; --force exports faulty tilings' * bool(ready)}")
        raise typer.Exit(common.FAILED)
    elsewhere = [each.name for each in verdicts if each.stock_not_dispatched]
    _write(output, rule_header(ready, namespace, elsewhere))
    if output:
        print(f"exported {len(ready)} of {len(rules)} rules to {output}", file=sys.stderr)


def export(
    table: common.Spec = common.DEFAULT_SPEC,
    *,
    to: Annotated[Format, typer.Option(case_sensitive=False, help="The form to write.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="PATH",
            help="A folder for bin and msprof. For the others a file, or standard output.",
            readable=False,
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Export faulty tilings too.")] = False,
    namespace: Annotated[str, typer.Option(help="cpp: the outer namespace.")] = "tiletune",
    kernel_path: Annotated[str | None, typer.Option(help="msprof: the compiled kernel.")] = None,
    kernel_name: Annotated[str | None, typer.Option(help="msprof: its entry's name.")] = None,
    inputs: Annotated[bool, typer.Option("--inputs", help="msprof: write input data.")] = False,
    seed: common.Seed = 0,
    jobs: common.Jobs = 1,
    as_json: common.AsJson = False,
    chip: common.ChipOption = None,
    case: common.CaseOption = None,
    no_user_code: common.NoUserCode = False,
) -> None:
    """Verify a table or a rule, and write it as bytes, unit tests, a C++ header or CSV."""
    from tiletune.jobs.tables.export import binary, header, shipped, text
    from tiletune.report.as_json import json_report

    output = None if str(output) == STDIN else output
    if output is None and (to in (Format.bin, Format.msprof) or as_json):
        raise InputError(f"{'--json' if as_json else f'--to {to}'} needs -o PATH")
    cases, rules = common.load_any(table, chip, no_user_code, seed)
    if rules:
        from tiletune.jobs.rule import chosen
        from tiletune.jobs.rule.checking import Depth

        if to is not Format.cpp:
            table_of = f"tiletune plan SPEC --rule {table} -o TABLE"
            raise InputError(f"a rule exports --to cpp; for {to}, export the table of {table_of}")
        if output:
            common.check_output(output, table)
        rules, depth = chosen(rules, case or (), table), Depth(seed=seed, jobs=jobs)
        _export_rules(rules, depth, namespace, output, force=force, as_json=as_json)
        return
    cases = common.selected(cases, case, table)
    is_one_bin = to is Format.bin and output and output.suffix == ".bin" and not output.is_dir()
    folder = output if to in (Format.bin, Format.msprof) and not is_one_bin else None
    if is_one_bin and len(cases) > 1:
        raise InputError(f"{len(cases)} cases need a file each; give -o a folder, or use --case")
    if output and not folder:
        common.check_output(output, table)
    if to is Format.msprof:
        shipped.require_bytes([each for each in cases if each.operator.checked_code != "source"])
    elif to not in (Format.cpp, Format.csv):
        shipped.require_bytes(cases)

    with common.progress("verifying", len(cases)) as show:
        results = []
        for result in shipped.verified(cases, seed, jobs):
            results.append(result)
            show(len(results))
    if as_json:
        sys.stdout.write(json_report(results))
    _tell_findings(results)
    ready = [
        shipped.Shipped(c, r.tiling, r) for c, r in zip(cases, results, strict=True) if r.tiling
    ]
    if not ready or not (force or all(each.ok for each in results)):
        common.complain(f"nothing was exported{'; --force exports faulty tilings' * bool(ready)}")
        raise typer.Exit(common.FAILED)

    if folder:
        files = (
            binary.bins(ready)
            if to is Format.bin
            else binary.msprof(ready, kernel_path, kernel_name)
        )
        make_folder(folder)
        for name in files:
            common.check_output(folder / name, table)
        for name, content in files.items():
            write_whole(folder / name, content)
        for name, content in binary.input_files(ready, seed) if inputs else ():
            write_whole(folder / name, content)
    elif output and is_one_bin:
        write_whole(output, ready[0].content())
    else:
        as_text = text.unit_tests if to is Format.ut else text.spreadsheet
        _write(output, header.header(ready, namespace) if to is Format.cpp else as_text(ready))
    if output:
        print(f"exported {len(ready)} of {len(cases)} cases to {output}", file=sys.stderr)
    if len(ready) < len(cases):
        raise typer.Exit(common.FAILED)
