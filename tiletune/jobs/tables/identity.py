"""When two entries are for the same case, whatever they are named."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from tiletune.ground.findings import Refusal
from tiletune.jobs.tables.table import as_text
from tiletune.spec.case import Case

# These say how a kernel is tuned and checked, not how it is called.
_METHOD_KEYS = (
    "space",
    "stock",
    "derive",
    "reference",
    "tolerance",
    "time_limit",
    "allow",
    "padded",
)


def call_keys(case: Case, folder: Path | None = None) -> dict[str, Any]:
    """The operator's keys, with those that are implied, and with axes counted from 0."""
    ignored = ("op", "chip", "cache", "launch", *_METHOD_KEYS)
    keys = {key: value for key, value in case.spelled_out(folder).items() if key not in ignored}
    with suppress(Refusal):  # an invalid case is reported where it is verified
        keys |= case.operator.implied_keys()
    rank = len(keys["shape"]) if isinstance(keys.get("shape"), list) else 0
    axis = keys.get("axis")
    return keys | {"axis": axis + rank} if isinstance(axis, int) and axis < 0 else keys


def identity(case: Case, folder: Path = Path()) -> str:
    """Files are named from `folder`. Calibrating a chip does not make it another chip."""
    chip = case.chip
    hardware = (chip.base, chip.vector_cores, chip.cube_cores, chip.ub_bytes)
    setting = hardware, case.cache, case.launch
    return as_text([case.operator.spec_name(folder), *setting, call_keys(case, folder)])


def identities(case: Case) -> list[str]:
    """A case is matched across files if it names the same files, or those of another checkout."""
    return list(dict.fromkeys([identity(case), identity(case, Path(case.file).parent)]))
