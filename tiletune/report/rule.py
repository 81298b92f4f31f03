"""Rules for a terminal."""

from collections.abc import Sequence
from typing import Any

from rich.text import Text

from tiletune.jobs.rule.verdict import RuleVerdict
from tiletune.report.terminal import console, finding_lines, inert, rows


def _gain(gain: float | None, ends: Sequence[float] | None) -> str:
    return f"{gain:.2f}x ({ends[0]:.2f}x to {ends[1]:.2f}x)" if gain and ends else ""


def _piece_lines(piece: dict[str, Any]) -> list[str]:
    if (tiling := piece["tiling"]) == "stock":
        return [f"{piece['when']}: stock"]
    knobs = ", ".join(f"{name}={value}" for name, value in tiling.items())
    return [f"{piece['when']}: {_gain(piece['gain'], piece['gain_range'])}", f"    {knobs}"]


def print_rules(verdicts: Sequence[RuleVerdict]) -> None:
    out = console()
    for each in verdicts:
        status = Text("ok", "green") if each.ok else Text("FAILED", "bold red")
        head = inert(each.name, "bold"), inert(f"{each.op} on {each.chip}"), status
        ranges = (
            f"{name} from {first} to {last}" + f" in steps of {step}" * (step > 1)
            for name, (first, last, step) in each.sizes.items()
        )
        gain = _gain(each.gain, each.gain_range)
        rests = f"; the lowest rests on {each.gain_rests_on}" * bool(each.gain_rests_on)
        lines = [
            Text("  ").join(head),
            *rows("domain", [", ".join(ranges) or "one shape"]),
            *rows("pieces", [line for piece in each.pieces for line in _piece_lines(piece)]),
            *rows("gain", [f"{gain} predicted, in the geometric mean{rests}"] * bool(gain)),
            *rows("checked", [each.how_checked]),
            *(line for found in each.findings for line in finding_lines(found, each.name)),
        ]
        out.print(Text("\n").join(lines), end="\n\n", soft_wrap=True)
    failed = sum(not each.ok for each in verdicts)
    out.print(f"{len(verdicts) - failed} ok, {failed} failed")
