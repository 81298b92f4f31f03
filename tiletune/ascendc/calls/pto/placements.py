"""Tiles that a kernel places by hand, and which of them each instruction goes through."""

import re
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from tiletune.ascendc.calls.buffers import NumberedBuffers
from tiletune.ascendc.calls.declaring.registry import PTO as NAMESPACE
from tiletune.ascendc.calls.declaring.registry import Handler, call, note
from tiletune.ascendc.calls.pto.parameters import TracedTile
from tiletune.ground.findings import Code, Finding, finding
from tiletune.program.index import depends_on_data, extremes, first_value
from tiletune.program.memory import UB, Buffer, Region
from tiletune.program.pto import PTO
from tiletune.program.pto.expand import OWN_SCRATCH
from tiletune.program.steps import Instruction, Placement, steps_in

_TILE_NAME = re.compile(r"\bTASSIGN\s*(?:<[^;]*?>)?\s*\(\s*\*?(?:this->)?([\w.]+(?:\[\d+\])?)")


class _TracedPTO(PTO):
    _is_strict = False


@note("PlaceTile")
def place_tile(core: NumberedBuffers, number: int, address: int, size_bytes: int) -> None:
    """A line's first TASSIGN to some buffer. With no size, that buffer is there already."""
    names, source = _TILE_NAME.findall(core.line_text()) or ["a tile"], core._source()
    earlier = sum(each == source for _, each in core.placed_tiles.values())
    name = names[earlier % len(names)]
    core.placed_tiles[number] = name, source
    if size_bytes:
        core.place_buffer(name, address, size_bytes)


def _offsets(region: Region, tile: Placement) -> tuple[int, int]:
    """From where to where in the tile it reaches."""
    low, high = extremes(region.start - tile.region.start)
    return low, high + region.reach_bytes


def _overrun(region: Region, tiles: Sequence[Placement]) -> list[Finding]:
    """For a tile within a larger buffer, whose own end no other check sees."""
    for tile in tiles:
        size_bytes = tile.region.run_bytes
        starts_in = 0 <= first_value(region.start - tile.region.start) < size_bytes
        if starts_in and size_bytes < region.memory.size_bytes:
            needed_bytes = _offsets(region, tile)[1]
            message = f"a tile needs {needed_bytes} B, but {tile.name} holds {size_bytes} B"
            return [finding(Code.UB_OVERFLOW, message)]
    return []


def _stretched(core: NumberedBuffers, steps: Sequence[Instruction], tmp: Placement) -> Placement:
    """Only a tmp's address counts, so kernels declare it too small and leave room after it.

    That is a warning. What lies after it is then checked as if the tmp were as large as its use.
    """
    memory, start = tmp.region.memory, tmp.region.start
    own = [(x, step) for step in steps for x in step.reads + step.writes if x.memory is memory]
    if not (own and isinstance(memory, Buffer) and tmp.region.run_bytes >= memory.size_bytes):
        return tmp
    ends = [0 if depends_on_data(x.start) else _offsets(x, tmp)[1] for x, _ in own]
    if (needed_bytes := max(ends)) <= memory.size_bytes:
        return tmp
    larger = core._shared_buffer(tmp.name, memory.address, needed_bytes)
    for region, _ in own:
        region.memory = larger
    message = f"{tmp.name} holds {memory.size_bytes} B, but {needed_bytes} B are used from there"
    step, fix = own[ends.index(needed_bytes)][1], "declare the tmp tile that large"
    step.flaws = [*step.flaws, finding(Code.UB_OVERFLOW, message, fix=fix, warning=True)]
    return tmp._replace(region=Region(larger, start, needed_bytes))


def _attribute(step: Instruction, placements: Sequence[Placement]) -> None:
    tiles: list[Sequence[Placement]] = []
    for region in step.reads + step.writes:
        home = region.memory.home
        near = [each for each in placements if each.region.memory is region.memory]
        if home.space is not UB or depends_on_data(region.start):
            near = []
        elif home.name == OWN_SCRATCH:
            near = [Placement(-1, home.name, step.source, Region(home, 0, home.size_bytes))]
        reaches = [(each, *_offsets(region, each)) for each in near]
        tiles.append([x for x, low, high in reaches if low >= 0 and high <= x.region.run_bytes])
        if not tiles[-1] and (region in step.writes or step.kind == "store"):
            step.flaws = [*step.flaws, *_overrun(region, near)]
    step.tiles = tiles


def tile_call(*names: str) -> Callable[[Handler], Handler]:
    """Declares tile operations with the parameters of a handler, which takes a PTO before them."""

    def declare(handler: Handler) -> Handler:
        @wraps(handler)
        def on_core(core: NumberedBuffers, **arguments: Any) -> None:
            pto, body, placements = _TracedPTO(core), core._body, {}
            for role, tile in arguments.items():
                if isinstance(tile, TracedTile):
                    tile.name, source = core.placed_tiles[tile.number]
                    span = tile.data.region(tile.size_bytes)
                    placements[role] = Placement(tile.number, tile.name, source, span)
                    if role != "tmp":
                        pto._check_shape(tile)
            start = len(body)
            handler(pto, **arguments)
            steps = [each for each in steps_in(body[start:]) if isinstance(each, Instruction)]
            memories = [each.region.memory for each in placements.values()]
            if (tmp := placements.get("tmp")) and memories.count(tmp.region.memory) == 1:
                placements["tmp"] = _stretched(core, steps, tmp)
            for step in steps:
                _attribute(step, list(placements.values()))

        call(*names, namespace=NAMESPACE)(on_core)
        return handler

    return declare
