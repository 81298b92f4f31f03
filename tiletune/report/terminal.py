"""Results for people. Users' text only ever goes into `Text`, so it is never read as markup."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tiletune.ground.findings import Finding
from tiletune.jobs.result import Result
from tiletune.operator.pointers import Pointer
from tiletune.spec.case import Case

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_CHECKED = {
    "static": "static checks only; values were not checked",
    "sampled": "values checked for the first, last and tail work of each kind of core",
    "full": "every value checked",
}
_COLOURS = ("cyan", "magenta", "yellow", "green", "blue", "red")
_LABEL_WIDTH, _MAP_WIDTH, _MAX_SPLIT_LINES, _PIPED_WIDTH = 10, 48, 4, 120


def console() -> Console:
    plain = Console(highlight=False, markup=False, emoji=False)
    plain.width = plain.width if plain.is_terminal else _PIPED_WIDTH
    return plain


def inert(text: str, style: str = "") -> Text:
    """With control characters spelled out, so that a name cannot drive the terminal."""
    return Text(_CONTROL.sub(lambda found: repr(found[0])[1:-1], text), style)


def microseconds(time_us: float | None) -> str:
    return "-" if time_us is None else f"{time_us:.2f} us"


def finding_lines(found: Finding, name: str, noun: str = "case") -> Iterator[Text]:
    colour = "bold red" if found.severity == "error" else "bold yellow"
    repeats = f" ({found.count} times)" if found.count > 1 else ""
    head = Text(f"{found.severity}[{found.code}]", colour)
    yield Text.assemble(head, inert(f" {noun} {name}: {found.message}{repeats}"))
    yield from (inert(f"  {place}") for place in found.where)
    yield Text.assemble(("  fix: ", "bold"), inert(found.fix))


def rows(label: str, lines: Sequence[str | Text]) -> Iterator[Text]:
    for number, line in enumerate(lines):
        head = Text(f"  {'' if number else label:{_LABEL_WIDTH}}", "dim")
        yield Text.assemble(head, inert(line) if isinstance(line, str) else line)


def spelled(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(str, value[:8]))}{',...' * (len(value) > 8)}]"
    return str(value)


def field_lines(fields: dict[str, Any], width: int = 88) -> list[str]:
    lines = [""]
    for word in (f"{name}={spelled(value)}" for name, value in fields.items()):
        if lines[-1] and len(lines[-1]) + len(word) >= width:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".lstrip()
    return lines


def core_lines(split: list[dict[str, int]]) -> list[str]:
    if len(split) > _MAX_SPLIT_LINES:
        stored = [each["stored_bytes"] for each in split]
        cores = sum(each["cores"] for each in split)
        return [f"{cores} cores store from {min(stored)} B to {max(stored)} B each"]
    return [_core_line(**each) for each in split]


def _core_line(first_core: int, cores: int, stores: int, stored_bytes: int) -> str:
    numbers = f"{first_core}-{first_core + cores - 1}" if cores > 1 else first_core
    work = f"{stored_bytes} B in {stores} store{'s' * (stores > 1)}{' each' * (cores > 1)}"
    return f"{numbers}: {work if stores else 'idle'}"


def _ub_lines(result: Result, capacity_bytes: int) -> list[str | Text]:
    """A bar with `#` for what tiles use of a buffer, `-` for the rest of it, and `.` for free."""
    cells = [Text(".", "dim")] * _MAP_WIDTH
    legend: list[str | Text] = []
    for number, buffer in enumerate(result.ub_map):
        colour, size_bytes = _COLOURS[number % len(_COLOURS)], buffer["buffer_bytes"]
        for cell in range(_MAP_WIDTH):
            offset = (2 * cell + 1) * capacity_bytes // (2 * _MAP_WIDTH) - buffer["address"]
            if 0 <= offset < buffer["buffers"] * size_bytes:
                cells[cell] = Text(
                    "#" if offset % size_bytes < buffer["used_bytes"] else "-", colour
                )
        sizes = " {buffers} x {buffer_bytes} B at {address}, {used_bytes} B used".format(**buffer)
        legend.append(Text.assemble(inert(buffer["name"], colour), sizes))
    return [Text.assemble("[", *cells, f"] {result.ub_bytes} of {capacity_bytes} B"), *legend]


def _time_line(case: Case, result: Result) -> str:
    stock, parts = case.operator.stock_name, [f"{microseconds(result.time_us)} predicted"]
    if result.time_us and result.stock_time_us:
        gain = result.stock_time_us / result.time_us
        doubt = ", but not dispatched" * result.stock_not_dispatched
        parts.append(f"{stock} {microseconds(result.stock_time_us)} ({gain:.2f}x{doubt})")
    elif result.stock_tiling:
        parts.append(f"the {stock} tiling is faulty")
    return "; ".join([*parts, f"bound {microseconds(result.bound_us)}"])


def brief_keys(case: Case) -> dict[str, Any]:
    """Where the keys nest, as those of a user's kernel do, the tensors say it more briefly."""
    keys = {k: v for k, v in case.spelled_out().items() if k in case.operator.values}
    flat = {name: value for name, value in keys.items() if not _nests(value)}
    if len(flat) < len(keys):
        flat |= {each.name: _pointed_to(each) for each in case.operator.pointers}
        flat |= keys.get("attrs", {})
    return flat


def _pointed_to(pointer: Pointer) -> str:
    shapes = [spelled(each.shape) for each in pointer.tensors]
    if pointer.is_absent:
        return "absent"
    shared = f"@{pointer.same_as}" if pointer.same_as else ""
    return f"{pointer.dtype}{spelled(shapes) if pointer.is_list else shapes[0]}{shared}"


def _nests(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_nests, value)))


def case_lines(case: Case, result: Result) -> Iterator[Text]:
    status = Text("ok", "bold green") if result.ok else Text("FAILED", "bold red")
    yield Text.assemble(inert(case.name, "bold"), inert(f"  {case.op} on {result.chip}  "), status)
    yield from rows("case", field_lines(brief_keys(case)))
    if result.tiling:
        shown = {
            name: value for name, value in result.tiling.items() if value or name in case.tiling
        }
        omitted = " (the rest are 0)" * (len(shown) < len(result.tiling))
        *lines, last = field_lines(shown)
        yield from rows("tiling", [*lines, last + omitted])
        stock = result.stock_tiling or result.tiling
        if differing := {k: stock[k] for k in case.operator.knobs if stock[k] != result.tiling[k]}:
            yield from rows(case.operator.stock_name, field_lines(differing))
    yield from rows("cores", core_lines(result.core_split))
    if result.ub_map:
        yield from rows("UB", _ub_lines(result, case.chip.ub_bytes))
    if result.time_us is not None:
        yield from rows("time", [_time_line(case, result)])
    if result.tiling:
        subject = (
            "the kernel's real source" if result.kernel == "source" else "a model of the kernel"
        )
        yield from rows("checked", [f"{_CHECKED[result.checked]} (on {subject})"])
    if hasattr(result, "trials"):
        yield from _search_lines(case, result)
    yield from rows("note", result.notes)


def _gain_range(result: Result) -> str:
    ends = getattr(result, "gain_range", None)
    return "{:.2f}x to {:.2f}x".format(*ends) if ends else "-"


def _search_lines(case: Case, result: Any) -> Iterator[Text]:
    lines = [f"{result.trials} trials, {result.trials_run} of them now"]
    if result.partial:
        lines.append("partial: cut short, so this is the best so far")
    if result.coverage:
        covered = (
            "{tilings} tilings: {evaluated} timed, {pruned} ruled out by bounds, {rejected} faulty"
        )
        lines.append(
            ("" if result.partial else "optimal under the model among ")
            + covered.format(**result.coverage)
        )
    if result.gain_within_model_error:
        lines.append("the gain is smaller than the model's own error")
    yield from rows("search", lines)
    if result.gain_range and result.tiling != result.stock_tiling:
        lines = [f"{_gain_range(result)}, over the ranges of the model's constants"]
        if name := result.gain_rests_on:
            low, high = case.chip.ranges[name]
            value = f"{case.chip.timing[name]:g} ({case.chip.basis[name]})"
            lines.append(f"rests most on {name} = {value}, which may be {low:g} to {high:g}")
        yield from rows("gain", lines)
    if result.measured_us is not None:
        yield from rows(
            "measured",
            [f"{microseconds(result.measured_us)}, the best of {len(result.measurements)}"],
        )
    runners_up = []
    for other in result.top:
        changes = {
            k: other["tiling"][k]
            for k in case.operator.knobs
            if other["tiling"][k] != result.tiling[k]
        }
        measured = (
            f", {microseconds(other['measured_us'])} measured" if other["measured_us"] else ""
        )
        predicted = f"{microseconds(other['time_us'])} predicted"
        runners_up.append(f"{predicted}{measured}: {' '.join(field_lines(changes))}")
    yield from rows("next", runners_up)


def plain_table(*headers: str) -> Table:
    """A header that starts with `>` is aligned right."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        justify: Any = "right" if header.startswith(">") else "left"
        table.add_column(header.removeprefix(">"), justify=justify, overflow="fold")
    return table


def _summary(results: Sequence[Result]) -> Table:
    has_ranges = any(getattr(each, "gain_range", None) for each in results)
    figures = ">predicted", ">stock", ">gain", *[">range"] * has_ranges, ">bound"
    table = plain_table("case", "result", "checked", *figures)
    for each in results:
        gain = "-"
        if each.stock_time_us and each.time_us:
            gain = f"{'*' * each.stock_not_dispatched}{each.stock_time_us / each.time_us:.2f}x"
        status = Text("ok", "green") if each.ok else Text("FAILED", "red")
        cells = [*map(microseconds, (each.time_us, each.stock_time_us)), gain]
        cells += [_gain_range(each).replace("x to ", "-")] * has_ranges
        table.add_row(inert(each.name), status, each.checked, *cells, microseconds(each.bound_us))
    return table


def print_results(outcomes: Sequence[tuple[Case, Result]], more: Any = None) -> None:
    """`more(case, result)` gives further lines for a case."""
    out = console()
    for case, result in outcomes:
        lines = [*case_lines(case, result), *(more(case, result) if more else ())]
        lines += [line for found in result.findings for line in finding_lines(found, case.name)]
        out.print(Text("\n").join(lines), end="\n\n", soft_wrap=True)
    results = [result for _, result in outcomes]
    if len(results) > 1:
        out.print(_summary(results))
        if any(each.stock_not_dispatched and each.stock_time_us for each in results):
            out.print("* over a stock tiling that the vendor would not dispatch")
    failed = sum(not result.ok for result in results)
    out.print(f"{len(results) - failed} ok, {failed} failed")
