"""Chips are data: a built-in part, or a file or mapping that overrides one."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, reduce
from pathlib import Path
from typing import Any

from tiletune.chips.cores import BlockKind, CoreKind
from tiletune.ground.errors import Problems, spelling_key, suggest
from tiletune.text.formats import check_format
from tiletune.text.kinds import Choice, Integer, Kind, Number, Text
from tiletune.text.tree import Node, read_document

DEFAULT_CHIP = "Ascend910B2"
CHIP_FORMAT = 1

_DATA = Path(__file__).parent / "data"
_OTHER_FAMILIES = re.compile(r"(ascend|atlas|kirin)?(310|610|950|91095|910(a|b$|pro|premium|$)|a5)")
_BASIS = Choice("measured", "vendor", "guess")

# Older chip files may set these. They never timed a user's kernel.
_RETIRED = ("triton_launch_us", "triton_launch_per_core_us")

Range = tuple[float, float]

SETTINGS: dict[str, Kind[Any]] = {
    "name": Text(),
    "family": Choice("A2", "A3"),
    "vector_cores": Integer(1, 1024),
    "cube_cores": Integer(1, 1024),
    "ub_bytes": Integer(1024, 1 << 24),
    "ub_reported_bytes": Integer(512, 1 << 24),
    "l1_bytes": Integer(1024, 1 << 28),
    "l2_bytes": Integer(1, 1 << 40),
    "clock_mhz": Number(1),
}


@dataclass(frozen=True, eq=False)
class Chip:
    """`timing` holds the cost model's constants, and `basis` says where each came from.

    `ranges` has the least and the greatest value of those that are in doubt.
    """

    name: str
    base: str
    family: str
    vector_cores: int
    cube_cores: int
    ub_bytes: int
    ub_reported_bytes: int
    l1_bytes: int
    l2_bytes: int
    clock_mhz: float
    timing: Mapping[str, float]
    basis: Mapping[str, str]
    ranges: Mapping[str, Range]

    @cached_property
    def fingerprint(self) -> str:
        settings = [getattr(self, key) for key in SETTINGS if key != "name"]
        constants = sorted(self.timing.items()), sorted(self.ranges.items())
        return hashlib.sha256(repr([settings, *constants]).encode()).hexdigest()[:12]

    def blocks_at_once(self, kind: BlockKind) -> int:
        """How many blocks of this kind the chip has the cores for."""
        cores = {CoreKind.VECTOR: self.vector_cores, CoreKind.CUBE: self.cube_cores}
        return min(cores[core] // count for core, count in kind.cores.items() if count)

    @property
    def mixed_vector_cores(self) -> int:
        """How many vector cores can run at once where each pair of them needs a cube core."""
        return BlockKind.MIXED.vector_cores(self.blocks_at_once(BlockKind.MIXED))

    def with_timing(self, constants: Mapping[str, float], basis: str = "measured") -> "Chip":
        bases = dict.fromkeys(constants, basis)
        moved = {key: self._moved_range(key, value, basis) for key, value in constants.items()}
        ranges = {key: ends for key, ends in {**self.ranges, **moved}.items() if ends}
        timing = {**self.timing, **constants}
        return replace(self, timing=timing, basis={**self.basis, **bases}, ranges=ranges)

    def _moved_range(self, constant: str, value: float, basis: str) -> Range | None:
        """A new value keeps its share of doubt, unless it was measured."""
        if basis == "measured" or constant not in self.ranges:
            return None
        factor, least = value / (self.timing[constant] or 1), least_value(constant)
        low, high = (max(float(f"{factor * end:.6g}"), least) for end in self.ranges[constant])
        return min(low, value), max(high, value)

    def described(self, constant: str) -> dict[str, Any]:
        """As a chip file has it."""
        ends = {"range": list(self.ranges[constant])} if constant in self.ranges else {}
        return {"value": self.timing[constant], "basis": self.basis[constant], **ends}

    def dump(self) -> str | dict[str, Any]:
        """Its name, or its base and what differs from that: never a path."""
        base = built_in(self.base)
        changes = {
            key: value for key in SETTINGS if (value := getattr(self, key)) != getattr(base, key)
        }
        for key, value in self.timing.items():
            ends, described = self.ranges.get(key), self.described(key)
            if (value, ends) != (base.timing.get(key), base.ranges.get(key)):
                if ends == base._moved_range(key, value, self.basis[key]):
                    described.pop("range", None)
                changes.setdefault("timing", {})[key] = described
        return {"base": self.base, **changes} if changes else self.base


@cache
def chip_names() -> list[str]:
    return sorted(path.stem for path in _DATA.glob("Ascend*.yaml"))


@cache
def built_in(name: str) -> Chip:
    files = (read_document(_DATA / f"{part}.yaml").mapping() for part in ("common", "cube", name))
    blank: dict[str, Any] = dict.fromkeys(SETTINGS) | {"name": name, "base": name}
    return reduce(_overridden, files, Chip(**blank, timing={}, basis={}, ranges={}))


def _overridden(chip: Chip, entries: dict[str, Node]) -> Chip:
    problems, settings = Problems(), {}
    timing, bases, ranges = dict(chip.timing), dict(chip.basis), dict(chip.ranges)
    constants = entries.get("timing", Node({})).mapping()
    for key, node in (entries | constants).items():
        with problems.collect():
            if key in SETTINGS:
                settings[key] = SETTINGS[key].parse(node)
            elif key not in ("format", "base", "timing"):
                timing[key], bases[key], ends = _constant(node)
                ranges.pop(key, None)
                if ends := ends or chip._moved_range(key, timing[key], bases[key]):
                    ranges[key] = ends
    problems.raise_any()
    return replace(chip, **settings, timing=timing, basis=bases, ranges=ranges)


def _constant(node: Node) -> tuple[float, str, Range | None]:
    number = Number(least_value(node.key))
    if not isinstance(node.value, dict):
        return number.parse(node), "guess", None
    parts = node.fields(("value", "basis", "range"), required=("value",))
    value = number.parse(node.holding(parts["value"].value))
    basis = _BASIS.parse(parts["basis"]) if "basis" in parts else "guess"
    if "range" not in parts:
        return value, basis, None
    given = parts["range"].value
    ends = [number.parse(each) for each in given] if isinstance(given, list) else []
    if len(ends) != 2 or not ends[0] <= value <= ends[1]:
        raise parts["range"].error(f"give [lowest, highest], with {value:g} between them")
    return value, basis, (ends[0], ends[1])


def least_value(constant: str) -> float:
    """Rates and exponents are divided by."""
    return float(any(word in constant.lower() for word in ("_per_s", "per_cycle", "exponent")))


def parse_chip(node: Node, folder: Path, depth: int = 0) -> Chip:
    """A part's name, a chip file relative to `folder`, or a mapping with a `base`."""
    if depth > 8:
        raise node.error("the chip files name each other as their base, in a circle")
    if isinstance(node.value, dict):
        return _derived(node, folder, depth)
    text = node.text("a chip's name, a chip file or a mapping")
    key = spelling_key(text).replace(" ", "")
    for name in chip_names():
        if spelling_key(name) in (key, "ascend" + key):
            return built_in(name)
    if (
        text.lower().endswith((".yaml", ".yml", ".json"))
        or "/" in text
        or (len(text) < 200 and "\0" not in text and (folder / text).is_file())
    ):
        path = folder / text
        return _derived(read_document(path), path.parent, depth)
    if _OTHER_FAMILIES.match(key):
        raise node.error(
            f"{text} is not modelled: only the Atlas A2 and A3 parts are, such as {DEFAULT_CHIP}; "
            "'tiletune chips' lists them"
        )
    raise node.error(f"unknown chip {text[:60]!r}; {suggest(text, chip_names())}")


def _derived(node: Node, folder: Path, depth: int) -> Chip:
    check_format(node, CHIP_FORMAT, "chip file")
    constants = (*built_in(DEFAULT_CHIP).timing, *_RETIRED)
    entries = node.fields(("format", "base", "timing", *SETTINGS, *constants))
    base = parse_chip(entries.get("base", Node(DEFAULT_CHIP)), folder, depth + 1)
    if "timing" in entries:
        entries["timing"] = node.holding(entries["timing"].fields(constants, noun="constant"))
    chip = _overridden(base, entries)
    if "ub_bytes" in entries and "ub_reported_bytes" not in entries:
        reported_bytes = base.ub_reported_bytes + chip.ub_bytes - base.ub_bytes
        return replace(chip, ub_reported_bytes=reported_bytes)
    return chip
