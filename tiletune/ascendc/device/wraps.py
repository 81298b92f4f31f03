"""Signs that one of a kernel's own integer variables has wrapped, which we cannot see directly."""

from collections import defaultdict
from collections.abc import Iterator

from tiletune.ground.arith import UINT8, ceil_div
from tiletune.ground.findings import Code, Finding, FindingMerger, finding
from tiletune.program.index import extremes
from tiletune.program.isa.lanes import VectorInstruction
from tiletune.program.program import Program, Site

_SLACK_BYTES = 4096  # at a tensor's end, which a sound kernel may leave unread


def wrapped_offsets(program: Program) -> Iterator[Finding]:
    """The kernel moves a whole large tensor's worth, and never starts beyond 32 bits."""
    for tensor in program.tensors:
        if tensor.size_bytes <= 1 << 31:
            continue
        uses = [
            (region, site)
            for instruction, site in program.instructions
            for region in instruction.reads + instruction.writes
            if region.memory is tensor
        ]
        if sum(region.size_bytes * site.runs for region, site in uses) < tensor.size_bytes:
            continue
        region, site = max(uses, key=lambda use: extremes(use[0].start)[1] + use[0].reach_bytes)
        highest = extremes(region.start)[1]
        end_bytes = highest + region.reach_bytes
        below = min(extremes(each.start)[0] for each, _ in uses) < 0
        is_short = end_bytes < tensor.size_bytes - _SLACK_BYTES
        must_be_used = tensor.role != "workspace" and tensor.size_bytes > 1 << 32
        if is_short and (below or must_be_used):
            yield finding(
                Code.NARROWING,
                f"an offset into {tensor.name} seems to wrap at 32 bits: the kernel moves as many "
                f"bytes as it has, {tensor.size_bytes}, but none beyond byte {end_bytes}",
                site.where(),
                fix="compute offsets into GM in 64 bits",
            )


def _lost_repeats(call: VectorInstruction, wanted_bytes: int) -> int:
    """The count that would cover `wanted_bytes`, if the call's own is that cut to 8 bits."""
    written = call.writes[0]
    if call.lanes.active is None or not written.dims or not (pitch_bytes := written.dims[0][1]):
        return 0
    counts = wanted_bytes // pitch_bytes, ceil_div(wanted_bytes, pitch_bytes)
    return next((n for n in counts if n != call.lanes.repeats == UINT8.wrap(n)), 0)


def wrapped_repeats(program: Program) -> list[Finding]:
    """A buffer is read whole, but the vector calls fill a multiple of 256 repeats less of it.

    That may be meant, so it is a warning, and the values decide.
    """
    fills: dict[object, list[tuple[VectorInstruction, Site]]] = defaultdict(list)
    merger = FindingMerger()
    for instruction, site in program.instructions:
        for region in instruction.reads:
            since = fills.pop(region.memory.home, [])
            filled_bytes = sum(call.writes[0].reach_bytes * at.runs for call, at in since)
            if filled_bytes >= region.reach_bytes * site.runs:
                continue
            for call, at in since:
                if count := _lost_repeats(call, region.reach_bytes):
                    message = (
                        f"a repeat count seems to wrap at 8 bits: {call.name} makes "
                        f"{call.lanes.repeats} repeats, but {count} would fill what is then read"
                    )
                    fix = "make at most 255 repeats in one call, or use its count form"
                    found = finding(Code.NARROWING, message, at.where(), fix=fix, warning=True)
                    merger.add(found, call.source)
        if (
            isinstance(instruction, VectorInstruction)
            and instruction.writes
            and not instruction.flaws
        ):
            fills[instruction.writes[0].memory.home].append((instruction, site))
    return merger.findings
