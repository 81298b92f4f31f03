"""Whether a tile that is placed by hand overwrites one that is live.

Tiles may share bytes, one after the other or as views of each other. It is a fault when a tile has
written bytes, another overwrites them unread, and the first then reads them.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tiletune.ground.dtypes import Array
from tiletune.ground.findings import Code, Finding, FindingMerger, finding
from tiletune.program.index import Env, Index, depends_on_data, evaluate, extremes, steps
from tiletune.program.memory import Buffer, Region
from tiletune.program.program import CoreGroup, Program, cite, ub_bytes
from tiletune.program.steps import Body, Instruction, Loop, Placement, steps_in

# What a byte is to a tile. A higher number is one in `_Walk.losses`.
_UNKNOWN, _SEEN, _FILLED, _FRESH, _USED, _FIRST_LOSS = range(6)
_MAX_INSTRUCTIONS = 20_000  # to follow on a core; a later fault still shows in the values


class _Loss(NamedTuple):
    """A write through `tile`, and what the bytes were to the tile that lost them."""

    tile: Placement
    step: Instruction
    env: Env
    was: int


def _span(tile: Placement, env: Env | None = None) -> tuple[int, int]:
    """Its addresses on one pass, or on any."""
    region, home = tile.region, tile.region.memory.home
    assert isinstance(home, Buffer)
    low, high = extremes(region.start) if env is None else [evaluate(region.start, env)] * 2
    return home.address + low, home.address + high + region.run_bytes


def _sharing(instructions: Sequence[Instruction]) -> set[int]:
    """The numbers of the tiles that have bytes in common with another."""
    spans = {(*_span(x), x.number) for step in instructions for tiles in step.tiles for x in tiles}
    clusters: list[set[int]] = []
    end = -1
    for low, high, number in sorted(spans):
        if low >= end or not clusters:
            clusters.append(set())
        clusters[-1].add(number)
        end = max(end, high)
    return set().union(*(each for each in clusters if len(each) > 1))


def _placed(tile: Placement, env: Env) -> str:
    low, high = _span(tile, env)
    return f"{tile.name} at {low} to {high}{cite(tile.source)}"


class _Walk:
    """The first core of a group, in program order."""

    def __init__(self, program: Program, group: CoreGroup, watched: set[int]) -> None:
        self._program, self._size_bytes = program, ub_bytes(group.buffers)
        self._rows = {number: row for row, number in enumerate(watched)}
        self._states = np.zeros((len(watched), self._size_bytes), np.int32)
        self._env: dict[Index, int] = {}
        self._budget = _MAX_INSTRUCTIONS // (1 + len(watched) // 8)
        self.losses: list[_Loss] = []

    def faults(self, body: Body) -> Iterator[Finding]:
        for node in body:
            if isinstance(node, Loop):
                for number in range(self._passes(node)):
                    if self._budget > 0:
                        self._env[node.index] = number
                        yield from self.faults(node.body)
            elif isinstance(node, Instruction):
                yield from self._follow(node)

    @staticmethod
    def _passes(loop: Loop) -> int:
        """Two tell all, unless the loop moves through the UB."""
        moves = any(
            loop.index in steps(region.start) and isinstance(region.memory, Buffer)
            for step in steps_in(loop.body)
            if isinstance(step, Instruction)
            for region in step.reads + step.writes
        )
        return loop.index.count if moves else min(loop.index.count, 2)

    def _bytes(self, region: Region) -> Array | slice:
        memory = region.memory
        assert isinstance(memory, Buffer)
        if depends_on_data(region.start):
            return slice(memory.address, memory.end_address)
        start = max(memory.address + evaluate(region.start, self._env), 0)
        if region.runs == 1:
            return slice(start, start + region.run_bytes)
        offsets = (region.run_offsets()[..., None] + np.arange(region.run_bytes)).ravel() + start
        return np.asarray(offsets[offsets < self._size_bytes])

    def _follow(self, step: Instruction) -> Iterator[Finding]:
        regions = step.reads + step.writes
        for n, (region, tiles) in enumerate(
            zip(regions, step.tiles or [()] * len(regions), strict=True)
        ):
            if not (region.reach_bytes and isinstance(region.memory, Buffer)):
                continue
            is_read = n < len(step.reads)
            if not tiles and not is_read:  # as through a raw pointer
                self._states[:, self._bytes(region)] = _UNKNOWN
            elif tiles and tiles[0].number in self._rows:
                self._budget -= 1
                if is_read:
                    yield from self._read(step, tiles, self._bytes(region))
                else:
                    self._write(step, tiles, self._bytes(region))

    def _read(
        self, step: Instruction, tiles: Sequence[Placement], places: Array | slice
    ) -> Iterator[Finding]:
        states = self._states[:, places]
        states[states == _FRESH] = _USED
        for tile in tiles:
            own = states[self._rows[tile.number]]
            if (worst := int(own.max(initial=0))) >= _FIRST_LOSS:
                yield from self._overlap(tile, step, self.losses[worst - _FIRST_LOSS])
            own[(own == _UNKNOWN) | (own >= _FIRST_LOSS)] = _SEEN
        self._states[:, places] = states

    def _write(self, step: Instruction, tiles: Sequence[Placement], places: Array | slice) -> None:
        states, rows = self._states[:, places], [self._rows[each.number] for each in tiles]
        is_blind = ((states[rows] == _UNKNOWN) | (states[rows] >= _FIRST_LOSS)).all(0)
        states[(states == _SEEN) & is_blind] = _UNKNOWN
        for was in _FILLED, _FRESH, _USED:
            if (is_lost := (states == was) & is_blind).any():
                states[is_lost] = _FIRST_LOSS + len(self.losses)
                self.losses.append(_Loss(tiles[0], step, dict(self._env), was))
        states[rows] = _FRESH if step.reads else _FILLED
        self._states[:, places] = states

    def _overlap(self, tile: Placement, step: Instruction, loss: _Loss) -> Iterator[Finding]:
        """One tile within the other may be meant as a view, and then the values decide."""
        other, site_of = loss.tile, self._program.site_of
        (low, high), (other_low, other_high) = _span(tile, self._env), _span(other, loss.env)
        covers = other_low <= low and high <= other_high
        is_inside = low <= other_low and other_high <= high and not covers
        is_view = is_inside and (loss.was == _FILLED or other.region.memory is tile.region.memory)
        may_be_meant = is_inside or (covers and loss.was != _FRESH)
        is_scratch = other.number < 0
        if is_scratch or not is_view:
            yield finding(
                Code.UB_OVERFLOW,
                f"{other.name} overwrites bytes of {tile.name}, which is still live",
                _placed(tile, self._env),
                _placed(other, loss.env),
                f"overwritten: {site_of(loss.step).where(loss.env)}",
                f"then read: {site_of(step).where(self._env)}",
                fix="keep the top 8 KiB of the UB free, or pass a tmp"
                if is_scratch
                else "give each its own bytes, or make a view by TRESHAPE or TSUBVIEW",
                warning=may_be_meant and not is_scratch,
            )


def check_tiles(program: Program) -> list[Finding]:
    if not any(each.tiles for each, _ in program.instructions):
        return []
    merger = FindingMerger()
    for group in program.groups:
        body = [node for phase in group.phases for node in phase]
        if watched := _sharing(
            [x for x in steps_in(body) if isinstance(x, Instruction) and x.tiles]
        ):
            for fault in _Walk(program, group, watched).faults(body):
                merger.add(fault, fault.message)
    return merger.findings
