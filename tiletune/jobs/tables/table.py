"""A table is a spec with every case spelled out. The same input gives the same bytes."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from tiletune.ground.files import write_whole
from tiletune.jobs.result import Result
from tiletune.spec.case import Case
from tiletune.spec.loader import TABLE_FORMAT
from tiletune.timing import model_fingerprint

_STORED = ("ok", "checked", "time_us", "stock_time_us", "measured_us", "partial")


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


def fingerprints(case: Case) -> dict[str, str]:
    return {
        "kernel": case.operator.fingerprint(),
        "chip": case.chip.fingerprint,
        "timing": model_fingerprint(),
    }


def entry(case: Case, result: Result, folder: Path) -> dict[str, Any]:
    """A case with no tiling keeps the fields that it was given, so that nothing is lost."""
    reported = result.to_json()
    stored = {
        key: reported[key]
        for key in _STORED
        if reported.get(key) not in (None, False) or key == "ok"
    }
    return {
        "name": case.name,
        **case.spelled_out(folder),
        "tiling": result.tiling or case.tiling,
        "result": stored | {"fingerprints": fingerprints(case)},
    }


def write_table(path: Path, outcomes: Iterable[tuple[Case, Result]]) -> None:
    """As YAML, or as JSON if the name ends so."""
    table = {"format": TABLE_FORMAT, "cases": [entry(*each, path.parent) for each in outcomes]}
    as_json = path.suffix.lower() == ".json"
    write_whole(
        path,
        json.dumps(table, indent=2, ensure_ascii=False) + "\n" if as_json else dump_yaml(table),
    )
