"""A routine's effect on the times of a core's pipes, as a matrix of delays for all its calls.

Pipeline only ever adds delays to times and takes the latest of two. So each time after a routine
is the latest of the times before it, each plus a fixed delay: a max-plus matrix. Running routines
in a row multiplies their matrices, and a loop is a power. Nothing is approximated.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from tiletune.ground.dtypes import Array
from tiletune.program.steps import EventFlag, Pipe
from tiletune.timing.schedule import Await, Event, Stretch, Subroutine, TimedLoop

_DONE = len(Pipe)  # times are in the order: each pipe's `free_ns`, each one's `done_ns`, flags
_FLAGS = 2 * len(Pipe)

_Key = tuple[Pipe, Pipe, int]


class Effect(NamedTuple):
    """`delays_ns[after, before]`. It `awaits` flags set before it, and `leaves` others set."""

    delays_ns: Array
    awaits: tuple[_Key, ...]
    leaves: tuple[_Key, ...]


def _product(later: Array, earlier: Array) -> Array:
    return np.maximum.reduce(later[:, :, None] + earlier, 1)  # type: ignore[no-any-return]


@cache
def _identity(size: int) -> Array:
    return np.where(np.eye(size, dtype=bool), 0.0, -np.inf)


def effect_of(routine: Subroutine, flag_ns: float, calls: int = 1) -> Effect:
    """Of so many calls in a row. `flag_ns` is what it takes to issue a flag."""
    if calls not in routine.effects:
        if calls == 1:
            routine.effects[1] = _effect(routine.body, flag_ns)
        else:
            parts = (effect_of(routine, flag_ns, n) for n in (calls // 2, calls - calls // 2))
            earlier, later = parts
            delays_ns = _product(later.delays_ns, earlier.delays_ns)
            routine.effects[calls] = Effect(delays_ns, earlier.awaits, later.leaves)
    effect: Effect = routine.effects[calls]
    return effect


def _folded(event: Event, flag_ns: float) -> Event | Effect:
    if type(event) is Subroutine:
        return effect_of(event, flag_ns)
    if type(event) is not TimedLoop:
        return event
    only = event.body[0] if len(event.body) == 1 else None
    return effect_of(
        only if type(only) is Subroutine else Subroutine(event.body), flag_ns, event.count
    )


def _awaited(events: list[Event | Effect]) -> tuple[_Key, ...]:
    """The flags that are waited for before they are set."""
    waits_first: dict[_Key, bool] = {}
    for event in events:
        if type(event) is EventFlag:
            waits_first.setdefault(event.key, event.wait)
        elif type(event) is Effect:
            waits_first = (
                dict.fromkeys(event.leaves, False) | dict.fromkeys(event.awaits, True) | waits_first
            )
    return tuple(sorted([key for key, waits in waits_first.items() if waits]))


def _effect(body: list[Event], flag_ns: float) -> Effect:
    """Does what Pipeline.run does, with a row of delays in the place of each time."""
    events = [_folded(event, flag_ns) for event in body]
    awaits, latest = _awaited(events), np.maximum
    rows = _identity(_FLAGS + len(awaits))
    times, flags = rows[:_FLAGS].copy(), dict(zip(awaits, rows[_FLAGS:], strict=True))
    for event in events:
        if type(event) is Effect:
            before = np.concatenate([times, *[flags.pop(key)[None] for key in event.awaits]])
            after = _product(event.delays_ns, before)
            times = after[:_FLAGS]
            flags.update(zip(event.leaves, after[_FLAGS:], strict=True))
        elif type(event) is EventFlag:
            times[0] += flag_ns
            source, target = event.event
            if event.wait:
                times[target] = latest(times[target], flags.pop(event.key))
            else:
                flags[event.key] = latest(latest(times[_DONE + source], times[source]), times[0])
        elif type(event) is Await:
            finished = latest(times[event.pipe], times[_DONE + event.pipe])
            times[event.waiter] = latest(times[event.waiter], finished)
        elif type(event) is Stretch:
            for pipe, work in event.work.items():
                times[pipe] = end = latest(times[pipe] + work.busy_ns, times[0] + work.reach_ns)
                times[_DONE + pipe] = latest(times[_DONE + pipe], end + work.latency_ns)
            times[0] += event.issue_ns
        else:
            raise TypeError(f"a routine cannot hold a {type(event).__name__}")
    leaves = tuple(sorted(flags))
    return Effect(np.concatenate([times, *[flags[key][None] for key in leaves]]), awaits, leaves)
