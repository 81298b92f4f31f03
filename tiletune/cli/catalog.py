"""`tiletune ops`, `chips` and `schema`: what is built in."""

import json
from collections.abc import Mapping
from typing import Any

from tiletune.cli import common


def _print_json(document: Any) -> None:
    print(json.dumps(document, indent=2))


def ops(as_json: common.AsJson = False) -> None:
    """List the operators, with their spec keys and tiling knobs."""
    from tiletune.ops.registry import BUILT_IN, built_in
    from tiletune.report.terminal import console, inert, rows

    listing: list[dict[str, Any]] = [
        {
            "name": operator.name,
            "summary": operator.summary(),
            "keys": list(operator.spec_keys()),
            "knobs": list(operator.knobs) if isinstance(operator.knobs, Mapping) else [],
        }
        for operator in map(built_in, BUILT_IN)
    ]
    if as_json:
        _print_json({"format": 1, "ops": listing})
        return
    for each in listing:
        console().print(inert(each["name"], "bold"), each["summary"], sep="  ")
        for label in ("keys", "knobs"):
            console().print(
                *rows(label, [", ".join(each[label]) or "from the spec"]), soft_wrap=True
            )


def chips(as_json: common.AsJson = False) -> None:
    """List the chips that are modelled."""
    from tiletune.chips import SETTINGS, built_in, chip_names
    from tiletune.report.terminal import console, plain_table

    parts = [built_in(name) for name in chip_names()]
    if as_json:
        listing = [
            {key: getattr(chip, key) for key in SETTINGS}
            | {"timing": {name: chip.described(name) for name in chip.timing}}
            for chip in parts
        ]
        _print_json({"format": 1, "chips": listing})
        return
    table = plain_table(
        "chip", "family", ">vector cores", ">cube cores", ">UB", ">L2", ">clock", "HBM"
    )
    for chip in parts:
        table.add_row(
            chip.name,
            chip.family,
            str(chip.vector_cores),
            str(chip.cube_cores),
            f"{chip.ub_bytes >> 10} KiB",
            f"{chip.l2_bytes >> 20} MiB",
            f"{chip.clock_mhz:g} MHz",
            f"{chip.timing['hbm_gb_per_s']:g} GB/s ({chip.basis['hbm_gb_per_s']})",
        )
    console().print(table)


def schema(as_json: common.AsJson = False) -> None:
    """Print the spec's JSON Schema, for editors."""
    from tiletune.spec.schema import spec_schema

    _print_json(spec_schema())
