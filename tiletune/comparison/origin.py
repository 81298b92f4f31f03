"""Follows a stored element back through the UB, to the call that computed it."""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from tiletune.emulator.locate import Occurrence
from tiletune.program.index import Index, depends_on_data, evaluate
from tiletune.program.isa.scratch import ScratchWrite
from tiletune.program.isa.totals import Total
from tiletune.program.memory import UB, Region
from tiletune.program.program import cite
from tiletune.program.steps import Body, Instruction, Loop

_MAX_STEPS = 100_000
_MAX_CALLS = 4
_Env = dict[Index, int]


def _backwards(body: Body, env: _Env) -> Iterator[tuple[Instruction, _Env]]:
    for statement in reversed(body):
        if isinstance(statement, Loop):
            for number in reversed(range(statement.index.count)):
                yield from _backwards(statement.body, env | {statement.index: number})
        elif isinstance(statement, Instruction):
            yield statement, env


def _before(store: Occurrence) -> Iterator[tuple[Instruction, _Env]]:
    """The instructions that the store's core has issued, the latest first."""
    site, env = store.site, dict(store.env)
    inner: object = site.step
    for loop in reversed(site.loops):
        yield from _backwards(loop.body[: loop.body.index(inner)], env)  # type: ignore[arg-type]
        for number in reversed(range(env.get(loop.index, 0))):
            yield from _backwards(loop.body, env | {loop.index: number})
        inner = loop
    phase = site.group.phases[site.phase]
    yield from _backwards(phase[: phase.index(inner)], env)  # type: ignore[arg-type]
    for earlier in reversed(site.group.phases[: site.phase]):
        yield from _backwards(earlier, env)


def _position(region: Region, env: _Env, offset_bytes: int) -> int | None:
    """Which of the region's bytes, counted run by run, lies at this offset."""
    within = offset_bytes - evaluate(region.start, env)
    if depends_on_data(region.start) or not 0 <= within < region.reach_bytes:
        return None
    gaps = within - region.run_offsets().ravel()
    (runs,) = np.nonzero((gaps >= 0) & (gaps < region.run_bytes))
    return int(runs[-1] * region.run_bytes + gaps[runs[-1]]) if runs.size else None


def _source_offset(instruction: Instruction, env: _Env, position: int) -> int | None:
    """Where a copy or a conversion takes the byte at this position of its result from."""
    passes_on = instruction.name == "Cast" or instruction.kind in ("store", "ub_copy")
    if not (passes_on and instruction.reads[0].memory.space is UB):
        return None
    source, target = instruction.reads[0], instruction.writes[0]
    run, within = divmod(position * source.size_bytes // target.size_bytes, source.run_bytes)
    return int(evaluate(source.start, env) + source.run_offsets().ravel()[run] + within)


def _spoilt_sources(
    reader: Instruction, env: _Env, earlier: Iterator[tuple[Instruction, _Env]]
) -> Iterator[str]:
    """The calls that have used the start of one of its sources as scratch."""
    sources = [
        each for each in reader.reads if each.memory.space is UB and not depends_on_data(each.start)
    ]
    for writer, at in earlier if sources else ():
        for region, source in product(writer.writes, list(sources)):
            offset = evaluate(source.start, env)
            is_there = region.memory.home is source.memory.home and source in sources
            if is_there and _position(region, at, offset) is not None:
                sources.remove(source)
                if isinstance(writer, ScratchWrite | Total) or region is not writer.writes[0]:
                    name, line = source.memory.home.name, cite(writer.source)
                    yield f"that reads {name}, which was overwritten by {writer.describe()}{line}"
        if not sources:
            return


def origin_of(store: Occurrence, offset_bytes: int) -> Iterator[str]:
    """The calls that last wrote what is stored at this offset, back to one that computed it."""
    site, instruction = store.site, store.site.step
    if site.routine or not isinstance(instruction, Instruction) or not instruction.reads:
        return
    env: _Env = dict(store.env)
    position = _position(instruction.writes[0], env, offset_bytes)
    earlier = islice(_before(store), _MAX_STEPS)
    for hop in range(_MAX_CALLS):
        offset = None if position is None else _source_offset(instruction, env, position)
        if offset is None:
            yield from _spoilt_sources(instruction, env, earlier)
            return
        home = instruction.reads[0].memory.home
        writers = (
            (each, at, region, found)
            for each, at in earlier
            for region in each.writes
            if region.memory.home is home and (found := _position(region, at, offset)) is not None
        )
        if (writer := next(writers, None)) is None:
            return
        instruction, env, region, position = writer
        position = position if region is instruction.writes[0] else None
        subject = "which has it" if hop else "its value is"
        yield f"{subject} from {instruction.describe()}{cite(instruction.source)}"
