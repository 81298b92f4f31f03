"""A table is a spec with every case spelled out. The same input gives the same bytes."""

import json
from pathlib import Path
from typing import Any

import yaml

from tiletune.fingerprints import digest, timing_fingerprint
from tiletune.jobs.result import Result
from tiletune.operator.space import Tiling
from tiletune.spec.case import Case
from tiletune.spec.loader import TABLE_FORMAT
from tiletune.text.files import write_whole
from tiletune.text.tree import Node

Entry = dict[str, Any]

_STORED = (
    "ok",
    "checked",
    "time_us",
    "stock_time_us",
    "gain_range",
    "gain_rests_on",
    "stock_not_dispatched",
    "measured_us",
    "measurements",
    "partial",
)


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    """A line for each field, so that a diff shows what changed; but lists of numbers on one."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_items(self, items: Any) -> Any:
        flat = not any(isinstance(each, dict) for each in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=flat)


_Dumper.add_representer(list, _Dumper.represent_items)
_Dumper.add_representer(tuple, _Dumper.represent_items)


def dump_yaml(document: Any) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 30)


def dump_for(path: Path, document: Any) -> str:
    if path.suffix.lower() == ".json":
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    *head, (key, items) = document.items()
    if not (head and key == "cases" and items):
        return dump_yaml(document)
    # The dumper's nodes take 30 times the memory of their text, so it gets one case at a time.
    return dump_yaml(dict(head)) + "cases:\n" + "".join(dump_yaml([each]) for each in items)


def file_fingerprints(case: Case) -> dict[str, str]:
    """By key: of the reference, and of the .npy files."""
    keys, values = case.operator.spec_keys(), case.operator.values
    given = {name: value for name, value in values.items() if name in keys and value is not None}
    digests = {name: keys[name].kind.fingerprint(given[name]) for name in sorted(given)}
    return {name: each for name, each in digests.items() if each}


def fingerprints(case: Case) -> dict[str, str]:
    return {
        "kernel": case.operator.fingerprint(),
        "chip": case.chip.fingerprint,
        "timing": timing_fingerprint(),
        **file_fingerprints(case),
    }


def as_text(data: Any) -> str:
    """Equal for data that a spec would read the same."""
    return json.dumps(Node.of(data).plain(), sort_keys=True)


def seal(entry: Entry) -> str:
    """Vouches that a finished search chose and verified this very tiling for this very case."""
    result = {key: entry["result"].get(key) for key in ("checked", "fingerprints", "held")}
    return digest(as_text(entry | {"name": None, "result": result}))


def _held(case: Case, tiling: Tiling) -> list[str]:
    """The fields that the search was not free to choose. A table's own entries only repeat."""
    if case.stored.get("searched"):
        return [name for name in tiling if name in (case.stored.get("held") or ())]
    return list(case.tiling) if case.tiling.items() <= tiling.items() else []


def entry(case: Case, result: Result, folder: Path) -> Entry:
    """A case with no tiling keeps the fields that it was given, so that nothing is lost."""
    values = {key: getattr(result, key, None) for key in _STORED}
    stored = {key: value for key, value in values.items() if value or key == "ok"}
    if case.family not in ("", case.name):
        stored["sweep"] = case.family
    made = {
        "name": case.name,
        **case.spelled_out(folder),
        "tiling": result.tiling or case.tiling,
        "result": stored | {"fingerprints": fingerprints(case)},
    }
    if result.ok and values["partial"] is False:
        if held := _held(case, made["tiling"]):
            made["result"]["held"] = held
        made["result"]["searched"] = seal(made)
    return made


def write_entries(path: Path, entries: list[Entry]) -> None:
    """As YAML, or as JSON if the name ends so."""
    write_whole(path, dump_for(path, {"format": TABLE_FORMAT, "cases": entries}))
