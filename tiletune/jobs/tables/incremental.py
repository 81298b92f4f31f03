"""Work on a table that exists already: what can be kept of it, and writing it without loss.

Old entries are handled as plain data, so they need no operator and run no user's code.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tiletune.fingerprints import digest, plain_bytes
from tiletune.ground.errors import InputError, Problem
from tiletune.jobs.gains import is_safe
from tiletune.jobs.plan import plan
from tiletune.jobs.result import Result
from tiletune.jobs.tables.table import (
    Entry,
    as_text,
    entry,
    file_fingerprints,
    fingerprints,
    seal,
    write_entries,
)
from tiletune.jobs.verify import verify
from tiletune.operator.base import BaseOperator
from tiletune.spec.case import Case
from tiletune.spec.loader import TABLE_FORMAT, parse_tiling
from tiletune.text.files import locked
from tiletune.text.formats import check_format
from tiletune.text.tree import Node, read_document

if TYPE_CHECKING:
    from tiletune.jobs.search.result import SearchResult

_FIRST_RELEASE_TIMING = "744fa7e4acaa"
_NUMERAL = re.compile(r"-?\d{1,30}(\.\d+)?(e[-+]\d+)?", re.ASCII)


def _typed(node: Node) -> Any:
    """The data as it was written. Text that would not be written back the same stays text."""
    if isinstance(node.value, dict):
        return {key: _typed(each) for key, each in node.value.items()}
    if isinstance(node.value, list):
        return [_typed(each) for each in node.value]
    text = node.value
    if text is None or node.key == "name":
        return text
    if _NUMERAL.fullmatch(text):
        number = int(text) if text.lstrip("-").isdigit() else float(text)
        return number if repr(number) == text.replace(".0e", "e") else text
    return {"true": True, "false": False}.get(text, text)


def read_entries(path: Path) -> list[Entry]:
    """Of the table that is about to be replaced. A file that is something else is refused."""
    if not os.path.isfile(path) or not path.stat().st_size:  # noqa: PTH113 (never raises)
        return []
    refusal = Problem("is not a table, so it is not replaced; delete it, or choose another name")
    try:
        document = read_document(path)
        top = document.mapping()
    except InputError as error:
        raise InputError(replace(refusal, file=str(path)), *error.problems[:1]) from None
    listed = top["cases"].value if "cases" in top else None
    is_report = "ok" in top
    if not check_format(document, TABLE_FORMAT, "table") or is_report or not _are_cases(listed):
        raise InputError(replace(refusal, file=str(path)))
    inherited = {key: _typed(node) for key, node in top.items() if key not in ("format", "cases")}
    return [inherited | _typed(each) for each in top["cases"].items()]


def _are_cases(listed: object) -> bool:
    return isinstance(listed, list) and all(isinstance(each.value, dict) for each in listed)


def _keys(of: Entry, *ignored: str) -> str:
    """What makes the entry's case, whatever it is named."""
    ignored += ("name", "tiling", "result")
    return as_text({k: v for k, v in of.items() if k not in ignored and not k.startswith("x-")})


def _part(of: Entry, key: str) -> dict[str, Any]:
    part = of.get(key)
    return part if isinstance(part, dict) else {}


def _measurements(old: Entry) -> list[dict[str, Any]]:
    result = _part(old, "result")
    listed = result.get("measurements") or [old | {"measured_us": result.get("measured_us")}]
    return [
        {"tiling": each["tiling"], "measured_us": each["measured_us"]}
        for each in (listed if isinstance(listed, list) else ())
        if isinstance(each, dict) and isinstance(each.get("measured_us"), int | float)
        if "tiling" in each
    ]


def _time_of(tiling: Any, measurements: list[dict[str, Any]]) -> float | None:
    same = (each for each in measurements if as_text(each["tiling"]) == as_text(tiling))
    return next((each["measured_us"] for each in same), None)


def _agrees(old: Entry, given: dict[str, Any]) -> bool:
    tiling = _part(old, "tiling")
    return as_text({name: tiling.get(name) for name in given}) == as_text(given)


def _kept(case: Case, old: Entry, seed: int) -> "SearchResult | None":
    stored = _part(old, "result")
    is_fresh = as_text(stored.get("fingerprints")) == as_text(fingerprints(case))
    is_whole = stored.get("ok") is True and not stored.get("partial")
    unannotated = {key: value for key, value in old.items() if not key.startswith("x-")}
    if not (is_fresh and is_whole and str(stored.get("searched")) == seal(unannotated)):
        return None
    if not _agrees(old, case.tiling) or not case.tiling.keys() >= set(stored.get("held", ())):
        return None
    gains = stored.get("gain_range")
    has_range = isinstance(gains, list) and [type(each) for each in gains] == [float, float]
    if gains and not (
        has_range and (is_safe(gains[0]) or stored.get("measured_us") or stored.get("held"))
    ):
        return None  # --nominal chose it
    from tiletune.jobs.search.result import SearchResult  # its package imports optuna

    case = replace(case, tiling=parse_tiling(Node.of(old["tiling"]), case.operator))
    if case.operator.kernel_files():  # a user's code may read what no fingerprint covers
        result = verify(case, seed=seed)
    else:
        result = plan(case)
        result.checked = stored["checked"]
    result.notes.append("kept from the table, where it is current; --retune searches it again")
    measurements = _measurements(old)
    measured_us = _time_of(old["tiling"], measurements)
    kept = SearchResult(**vars(result), measured_us=measured_us, measurements=measurements)
    kept.gain_range, rests_on = gains or None, stored.get("gain_rests_on")
    kept.gain_rests_on = rests_on if rests_on in [*case.chip.ranges] else None
    return kept if kept.ok else None


def current_results(path: Path, cases: Sequence[Case], seed: int = 0) -> "dict[Case, SearchResult]":
    """The cases for which the table holds the outcome of a finished search that still stands.

    Not one that is partial, failed, stale, edited, only planned, or against the given fields.
    """
    by_name = {str(old.get("name")): old for old in read_entries(path)}
    current = {}
    for case in cases:
        old = by_name.get(case.name)
        if old and _keys(old) == _keys(case.spelled_out(path.parent)):
            with suppress(InputError):  # its fields are no longer the operator's
                if kept := _kept(case, old, seed):
                    current[case] = kept
    return current


def _hardware(of: Entry) -> str:
    """The case, and the chip but for the constants that a calibration changes."""
    chip = _part(of, "chip") or {"base": of.get("chip")}
    settings = {key: value for key, value in chip.items() if key not in ("name", "timing")}
    return _keys(of | {"chip": settings})


def _text_digests(operator: BaseOperator) -> Iterator[str]:
    """The first release knew only the first of a kernel's files, and then its struct's header."""
    contents = [plain_bytes(each) for each in operator.kernel_files()]
    for count in range(1, len(contents) + 1):
        for header in b"", *contents[count:]:
            yield digest(contents=[*contents[:count], header])


def _has_same_work(old: Entry, case: Case) -> bool:
    stored, operator = _part(_part(old, "result"), "fingerprints"), case.operator
    data = {name: each for name, each in file_fingerprints(case).items() if name != "reference"}
    if any(str(stored.get(name, each)) != each for name, each in data.items()):
        return False
    if stored.get("timing") != _FIRST_RELEASE_TIMING:
        return str(stored.get("kernel")) == operator.fingerprint()
    # The first release took a digest of the files' text. Its built-in kernels are still ours.
    return not operator.kernel_files() or str(stored.get("kernel")) in _text_digests(operator)


def _carry_over(old: Entry, new: Entry, case: Case) -> None:
    """Notes stay, and so do measurements while the kernel, its data and the hardware do."""
    new |= {key: value for key, value in old.items() if key.startswith("x-")}
    result, measurements = new["result"], _measurements(old)
    still_hold = measurements and _hardware(old) == _hardware(new) and _has_same_work(old, case)
    if still_hold and "measurements" not in result:
        if time_us := _time_of(new["tiling"], measurements):
            result["measured_us"] = time_us
        result["measurements"] = measurements


def _merged(old: Entry, case: Case, result: Result, path: Path, interrupted: bool) -> Entry:
    """After an interrupt, a sound entry is not given up for a partial result of the same case."""
    new, stored = entry(case, result, path.parent), _part(old, "result")
    _carry_over(old, new, case)
    is_better = stored.get("ok") is True and not stored.get("partial")
    is_cut_short = interrupted and new["result"].get("partial")
    stays = is_cut_short and is_better and _keys(old) == _keys(new)
    return old if stays and _agrees(old, case.tiling) else new


def update_table(
    path: Path,
    outcomes: Sequence[tuple[Case, Result]],
    *,
    droppable: Sequence[Entry] = (),
    interrupted: bool = False,
) -> None:
    """Writes the outcomes. Of the other entries, only those that are `droppable` go.

    So an entry that another run has written in the meantime stays.
    """
    with locked(path):
        old_entries = read_entries(path)
        by_name = {str(old.get("name")): old for old in old_entries}
        written = {
            case.name: _merged(by_name.get(case.name, {}), case, result, path, interrupted)
            for case, result in outcomes
        }
        dropped = set(map(repr, droppable))
        staying = [old for old in old_entries if repr(old) not in dropped]
        entries = [written.pop(str(old.get("name")), old) for old in staying]
        write_entries(path, [*entries, *written.values()])
