"""The spec's JSON Schema, and starter specs, both made from the operators' own keys."""

from typing import Any

from tiletune.chips import DEFAULT_CHIP, chip_names
from tiletune.operator.base import BaseOperator
from tiletune.operator.keys import REQUIRED
from tiletune.ops.folder.operator import FolderOperator
from tiletune.ops.registry import BUILT_IN, built_in
from tiletune.spec.loader import CACHE, CODE, LAUNCH, TABLE_FORMAT

_WIDEST_ENTRY = 32  # that the comments of a starter spec make room for
_SWEEP = {
    "description": "Stands for each of several values; a case expands to the product.",
    "type": "object",
    "properties": {
        "range": {"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 3},
        "each": {"type": "array", "minItems": 1},
    },
    "additionalProperties": False,
    "minProperties": 1,
    "maxProperties": 1,
}


def _sweepable(schemas: list[dict[str, Any]], description: str = "") -> dict[str, Any]:
    distinct = [each for n, each in enumerate(schemas) if each not in schemas[:n]]
    described = {"description": description} if description else {}
    return {**described, "anyOf": [*distinct, {"$ref": "#/$defs/sweep"}]}


def _closed(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "patternProperties": {"^x-": {}},
        "additionalProperties": False,
    }


def spec_schema() -> dict[str, Any]:
    operators = {name: built_in(name).spec_keys() for name in BUILT_IN}
    operators["a folder"] = FolderOperator.spec_keys()
    keys: dict[str, Any] = {
        "name": {"type": ["string", "number", "boolean"]},
        "op": _sweepable([{"type": "string", "examples": list(BUILT_IN)}], "the operator"),
        "chip": {"type": ["string", "object"], "examples": chip_names(), "default": DEFAULT_CHIP},
        "cache": _sweepable([CACHE.schema()], "warm means that the inputs are in L2"),
        "launch": _sweepable([LAUNCH.schema()], "direct means <<<>>>; it changes only the time"),
        "allow": {
            "type": ["array", "string"],
            "items": CODE.schema(),
            "description": "errors that are to be warnings",
        },
        "tiling": {"type": ["object", "null"], "description": "fields to take literally"},
        "result": {"type": "object", "description": "what a table remembers of its entry"},
    }
    for name in dict.fromkeys(name for own in operators.values() for name in own):
        having = {op: own[name] for op, own in operators.items() if name in own}
        description = "; ".join(f"{op}: {key.help}" for op, key in having.items())
        keys[name] = _sweepable([key.kind.schema() for key in having.values()], description)
    cases = {"type": "array", "items": _closed(keys)}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "tiletune spec",
        **_closed({"format": {"const": TABLE_FORMAT}, **keys, "cases": cases}),
        "$defs": {"sweep": _SWEEP},
    }


def starter_spec(operator: type[BaseOperator]) -> str:
    """The operator's example, with every key explained."""
    example = dict(line.split(": ", 1) for line in operator.example.splitlines())
    rows = [
        (f"op: {operator.name}", ""),
        (f"chip: {DEFAULT_CHIP}", "'tiletune chips' lists the others"),
        ("cache: cold", "warm means that the inputs are in L2"),
        ("# launch: framework", "direct means <<<>>>, which starts sooner"),
    ]
    for name, key in operator.spec_keys().items():
        if name in example:
            rows.append((f"{name}: {example[name]}", key.help))
        elif key.default is not REQUIRED:
            default = "" if key.default is None else f" {key.kind.dump(key.default)}"
            rows.append((f"# {name}:{default}", key.help))
    width = min(max(len(entry) for entry, _ in rows), _WIDEST_ENTRY)
    lines = [f"{entry:{width}}  # {comment}" if comment else entry for entry, comment in rows]
    return "\n".join(
        [
            f"# {operator.summary()}",
            *lines,
            "",
            "# To ask whether a tiling of your own is right, give its fields:",
            "# tiling: {blockDim: 8}",
            "",
            "# Cases inherit the keys above, and may override any. A sweep stands for many:",
            "# cases:",
            "#   - name: sweep",
            "#     cache: {each: [cold, warm]}",
            "",
        ]
    )
