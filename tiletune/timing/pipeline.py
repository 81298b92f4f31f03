"""One core's pipes over time. A loop is followed until it is steady, and then extrapolated."""

from typing import Any, assert_never

from tiletune.program.queues import Queues
from tiletune.program.steps import (
    EventFlag,
    Pipe,
    QueueCall,
)
from tiletune.timing.costs import Costs
from tiletune.timing.effects import effect_of
from tiletune.timing.schedule import Await, Event, Stretch, Subroutine, TimedLoop

_MAX_ROUNDS = 8  # to wait for a steady state
_STEADY_NS = 1e-3


class Pipeline:
    """`free_ns` is when each pipe can start more work, and `done_ns` when its results are there."""

    follows_every_call = False  # rather than applying a routine's whole effect at once

    def __init__(self, costs: Costs, *, extrapolate: bool = True) -> None:
        self.free_ns = [0.0] * len(Pipe)
        self.done_ns = [0.0] * len(Pipe)
        self._flags: dict[object, float] = {}
        self._queues: Queues[float] = Queues()
        self._costs, self._extrapolate = costs, extrapolate

    @property
    def end_ns(self) -> float:
        return max(*self.free_ns, *self.done_ns)

    def run(self, events: list[Event]) -> None:
        """A search spends much of its time here, so the commonest events do without `max`."""
        free, done = self.free_ns, self.done_ns
        apply, queue_call_ns = self._queues.apply, self._costs.queue_call_ns
        for event in events:
            match event:
                case QueueCall():
                    free[0] = now_ns = free[0] + queue_call_ns
                    source, target = event.event
                    idle_ns = done[source] if done[source] > free[source] else free[source]
                    awaited = apply(event, idle_ns if idle_ns > now_ns else now_ns)
                    if awaited is not None and awaited > free[target]:
                        free[target] = awaited
                case Stretch():
                    self._stretch(event)
                case EventFlag():
                    free[0] += self._costs.issue_ns
                    source, target = event.event
                    if event.wait:
                        free[target] = max(free[target], self._flags.pop(event.key, 0.0))
                    else:
                        self._flags[event.key] = max(done[source], free[source], free[0])
                case Await():
                    free[event.waiter] = max(free[event.waiter], free[event.pipe], done[event.pipe])
                case TimedLoop():
                    self._repeat(event)
                case Subroutine():
                    self._call(event)
                case _:
                    assert_never(event)

    def _call(self, routine: Subroutine) -> None:
        if self.follows_every_call or not self._extrapolate:
            self.run(routine.body)
            return
        effect = effect_of(routine, self._costs.issue_ns)
        before = [
            *self.free_ns,
            *self.done_ns,
            *[self._flags.pop(key, 0.0) for key in effect.awaits],
        ]
        after = (effect.delays_ns + before).max(1).tolist()
        self.free_ns[:], self.done_ns[:] = after[: len(Pipe)], after[len(Pipe) : 2 * len(Pipe)]
        self._flags.update(zip(effect.leaves, after[2 * len(Pipe) :], strict=True))

    def _stretch(self, stretch: Stretch) -> None:
        free, done, now_ns = self.free_ns, self.done_ns, self.free_ns[0]
        for pipe, work in stretch.work.items():
            queued_ns, issued_ns = free[pipe] + work.busy_ns, now_ns + work.reach_ns
            free[pipe] = end_ns = queued_ns if queued_ns > issued_ns else issued_ns
            if end_ns + work.latency_ns > done[pipe]:
                done[pipe] = end_ns + work.latency_ns
        free[0] = now_ns + stretch.issue_ns

    def _repeat(self, repeat: TimedLoop) -> None:
        left, period = repeat.count, repeat.period
        history: list[list[float]] = []
        while left:
            for _ in range(min(left, period)):
                self.run(repeat.body)
                left -= 1
            # The last round is run, so that a pipe that falls behind late still has its say.
            if not self._extrapolate or (rounds := left // period - 1) < 1:
                continue
            history.append(self._times())
            if len(history) >= 3 and (len(history) >= _MAX_ROUNDS or _is_steady(*history[-3:])):
                gains = [
                    (new - old) / 2 * rounds
                    for old, new in zip(history[-3], history[-1], strict=True)
                ]
                self._advance(gains, rounds * period)
                left -= rounds * period

    def _times(self) -> list[float]:
        tokens = [token or 0.0 for queue in self._queues.tokens() for token in queue]
        flags = [self._flags[key] for key in sorted(self._flags, key=repr)]
        return [*self.free_ns, *self.done_ns, *tokens, *flags]

    def _advance(self, gains_ns: list[float], passes: int) -> None:
        """Moves each of `_times` on by its own gain."""
        gains = iter(gains_ns)
        lists: list[list[Any]] = [self.free_ns, self.done_ns, *self._queues.tokens()]
        for times in lists:
            for n, (time_ns, gain_ns) in enumerate(zip(times, gains, strict=False)):
                if time_ns is not None:
                    times[n] = time_ns + gain_ns
        for key in sorted(self._flags, key=repr):
            self._flags[key] += next(gains)


def _is_steady(first: list[float], second: list[float], third: list[float]) -> bool:
    return all(
        abs(a - 2 * b + c) < _STEADY_NS for a, b, c in zip(first, second, third, strict=True)
    )
