"""`tiletune import`."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tiletune.cli import common
from tiletune.ground.errors import InputError, Problem
from tiletune.text.files import STDIN, display_name, read_bytes, read_text, write_whole

if TYPE_CHECKING:
    from tiletune.jobs.tables.importers.draft import Target
    from tiletune.jobs.tables.importers.dumps import Dump

_SOURCE, _CASE, _LAYOUT = "Source (give one)", "What the source lacks", "Your own struct"
_MAX_SKIP_LINES = 20


def _option(panel: str, metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=panel, readable=False)


def import_(
    bin_: Annotated[Path | None, _option(_SOURCE, "FILE", "A tiling.bin.", "--bin")] = None,
    ut: Annotated[
        str | None, _option(_SOURCE, "STRING", "An expectTilingData string, or a file with one.")
    ] = None,
    log: Annotated[Path | None, _option(_SOURCE, "FILE", "OP_LOGD lines.")] = None,
    profile: Annotated[
        Path | None, _option(_SOURCE, "CSV", "An op_summary or kernel_details file.")
    ] = None,
    lines: Annotated[
        str | None, typer.Option(metavar="FIRST-LAST", help="Read only these of a log or a test.")
    ] = None,
    renames: Annotated[
        list[str] | None, typer.Option("--map", metavar="LABEL=FIELD", help="A log's own label.")
    ] = None,
    op: Annotated[str | None, _option(_CASE, "NAME", "The operator.", "--op")] = None,
    dtype: Annotated[str | None, _option(_CASE, "TYPE", "Such as float16.")] = None,
    shape: Annotated[str | None, _option(_CASE, "SIZES", "Such as 1x30x68.")] = None,
    perm: Annotated[str | None, _option(_CASE, "AXES", "Such as 021.")] = None,
    key: Annotated[
        str | None, _option(_CASE, "N", "The tilingKey.", "--key", "--tiling-key")
    ] = None,
    block_dim: Annotated[str | None, _option(_CASE, "N", "The blockDim.")] = None,
    name: Annotated[str | None, _option(_CASE, "TEXT", "The case's name.")] = None,
    cores: Annotated[int | None, _option(_CASE, "N", "Vector cores, if not the chip's.")] = None,
    more: Annotated[
        list[str] | None, _option(_CASE, "KEY=VALUE", "Any other key or tiling field.", "--set")
    ] = None,
    spec: Annotated[Path | None, _option(_CASE, "FILE", "Take the case from this spec.")] = None,
    struct: Annotated[Path | None, _option(_LAYOUT, "HEADER", "Where it is declared.")] = None,
    struct_name: Annotated[str | None, _option(_LAYOUT, "NAME", "If there are several.")] = None,
    include: Annotated[
        list[Path] | None, _option(_LAYOUT, "FOLDER", "Has headers.", "-I", "--include")
    ] = None,
    define: Annotated[
        list[str] | None, _option(_LAYOUT, "NAME=VALUE", "A macro.", "-D", "--define")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="SPEC", help="Write a file.", readable=False),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace that file.")] = False,
    as_json: common.AsJson = False,
    chip: common.ChipOption = None,
    case: common.CaseOption = None,
    no_user_code: common.NoUserCode = False,
) -> None:
    """A spec from a tiling.bin, a unit-test string, a log or a profile."""
    from tiletune.ascendc.toolchain.headers import read_struct
    from tiletune.jobs.tables.importers.draft import Target

    if sum(source is not None for source in (bin_, ut, log, profile)) != 1:
        raise InputError("give one of --bin FILE, --ut STRING, --log FILE and --profile CSV")
    output = None if str(output) == STDIN else output
    if output:
        common.check_output(output, *filter(None, (bin_, log, profile, spec, struct)))
        if output.is_file() and output.stat().st_size and not force:
            raise InputError(Problem("exists already; --force replaces it", str(output)))
    folder = output.parent if output else Path()
    named = {"op": op, "name": name, "dtype": dtype, "shape": shape, "perm": perm}
    named |= {"tilingKey": key, "blockDim": block_dim}
    settings = _spec_keys(spec, case, no_user_code) if spec else {}
    settings |= {k: v for k, v in named.items() if v is not None} | _pairs("--set", more)
    if chip is not None or cores is not None:
        settings["chip"] = _chip(chip or settings.get("chip"), cores)
    if profile:
        _import_profile(profile, settings, output, as_json)
        return
    if "op" not in settings and not struct:
        raise InputError("say whose tiling it is: --op NAME, --spec SPEC or --struct HEADER")
    defines = _pairs("-D", define, "1")
    layout = read_struct(struct, struct_name, include or (), defines) if struct else None
    target = Target(settings, layout, folder, not no_user_code)
    _import_tiling(target, _dump(target, bin_, ut, log, lines, renames), output, as_json)


def _pairs(option: str, given: Sequence[str] | None, default: str | None = None) -> dict[str, str]:
    pairs = {}
    for each in given or ():
        name, equals, value = each.partition("=")
        if not name.strip() or (not equals and default is None):
            raise InputError(f"{option}: expected NAME=VALUE, found {each[:60]!r}")
        pairs[name.strip()] = value.strip() if equals else default or ""
    return pairs


def _chip(given: Any, cores: int | None) -> str | dict[str, Any]:
    from tiletune.chips import DEFAULT_CHIP, parse_chip
    from tiletune.text.tree import Node

    described = {"base": given or DEFAULT_CHIP} | ({} if cores is None else {"vector_cores": cores})
    return parse_chip(Node.of(described), Path()).dump()


def _spec_keys(spec: Path, names: Sequence[str] | None, no_user_code: bool) -> dict[str, Any]:
    first, *others = common.load_cases(spec, None, names, no_user_code)
    if others:
        raise InputError(Problem(f"has {len(others) + 1} cases; choose one with --case", str(spec)))
    return {"name": first.name, **first.spelled_out(Path())}


def _only_lines(text: str, lines: str | None) -> str:
    """The others are left blank, so that messages keep their line numbers."""
    if lines is None:
        return text
    span = re.fullmatch(r"([1-9]\d{0,8})(?:[-:,](\d{1,9}))?", lines.strip(), re.ASCII)
    if not span:
        raise InputError(f"--lines: expected FIRST-LAST, such as 10-32; found {lines[:60]!r}")
    wanted = range(int(span[1]), int(span[2] or span[1]) + 1)
    return "\n".join(line * (at in wanted) for at, line in enumerate(text.split("\n"), 1))


def _dump(
    target: Target,
    bin_: Path | None,
    ut: str | None,
    log: Path | None,
    lines: str | None,
    renames: Sequence[str] | None,
) -> Dump:
    from tiletune.jobs.tables.importers import dumps, logs

    if bin_:
        return dumps.from_bytes(read_bytes(bin_), target.require_struct(), display_name(bin_))
    if log:
        text = _only_lines(read_text(log), lines)
        return logs.from_log(text, target.log_fields(), display_name(log), _pairs("--map", renames))
    text, file = ut or "", "--ut"
    if text == STDIN or os.path.exists(text):  # noqa: PTH110 (never raises)
        text, file = read_text(Path(text)), display_name(Path(text))
    return dumps.from_unit_test(_only_lines(text, lines), target.require_struct(), file)


def _deliver(spec: dict[str, Any], output: Path | None, report: dict[str, Any] | None) -> None:
    from tiletune.jobs.tables.table import dump_for
    from tiletune.report.as_json import JSON_FORMAT, dumps

    text = dump_for(output or Path(), spec)
    if output:
        write_whole(output, text)
    if report is not None:
        sys.stdout.write(dumps({"format": JSON_FORMAT, **report, "spec": spec}))
    elif not output:
        sys.stdout.write(text)


def _tell(line: str) -> None:
    from tiletune.report.terminal import inert

    print(inert(line).plain, file=sys.stderr)


def _import_tiling(target: Target, dump: Dump, output: Path | None, as_json: bool) -> None:
    """While something is lacking the fields are still shown, but no file is written."""
    from tiletune.jobs.tables.importers.draft import option_for

    draft = target.draft(dump)
    told = {"lacks": draft.lacks, "missing": draft.missing, "warnings": draft.warnings}
    report = {"ok": not draft.lacks, **told} if as_json else None
    _deliver(draft.spec, None if draft.lacks else output, report)
    for warning in draft.warnings:
        _tell(f"warning: {warning}")
    if draft.missing:
        options = ", ".join(map(option_for, draft.missing[:3]))
        fate = "the stock rule fills them in unless you give them" if target.kind else "give them"
        _tell(f"warning: the source lacks {', '.join(draft.missing)}; {fate}, as in {options}")
    if not target.kind:
        _tell("note: these are the fields alone; to verify them, import with --op or --spec")
    if draft.lacks:
        options = ", ".join(map(option_for, draft.lacks))
        raise InputError(f"the source lacks {', '.join(draft.lacks)}; give {options}")


def _import_profile(
    profile: Path, settings: dict[str, Any], output: Path | None, as_json: bool
) -> None:
    from tiletune.jobs.tables.importers.workload import from_profile

    workload = from_profile(profile, settings, output.parent if output else Path())
    cases, skipped = len(workload.spec["cases"]), workload.skipped.most_common()
    skipped_rows = workload.skipped.total()
    _tell(f"{workload.rows} rows gave {cases} cases; skipped {skipped_rows} rows")
    for (type_, reason), rows in skipped[:_MAX_SKIP_LINES]:
        _tell(f"  {rows} x {type_}: {reason}")
    if len(skipped) > _MAX_SKIP_LINES:
        _tell(f"  and {len(skipped) - _MAX_SKIP_LINES} more kinds, which --json lists")
    if not cases:
        raise InputError(Problem("no row gives a case", display_name(profile)))
    reasons = [{"type": type_, "reason": why, "rows": rows} for (type_, why), rows in skipped]
    report = {"ok": True, "rows": workload.rows, "skipped_rows": skipped_rows, "skipped": reasons}
    _deliver(workload.spec, output, report if as_json else None)
