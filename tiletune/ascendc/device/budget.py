"""How much the recording of one launch may cost."""

import time
from dataclasses import dataclass
from math import inf

from tiletune.ground.findings import Code, Refusal

_LEAST_SHARE = 0.02  # of the time limit; a core that takes less may only have been slow to start


class TooCostly(Exception):
    """This way of running the kernel costs more than it is allowed, and another has to be tried."""


class TooManyCores(TooCostly):
    """To go by the cores so far, all of them would take too long."""


def timeout() -> Refusal:
    return Refusal(Code.TIMEOUT, "the kernel does not end within its time_limit")


@dataclass
class Budget:
    """The CPU time that is left for the child processes, and for the emulator that serves them."""

    left_s: float

    def share(self, part: float) -> "Meter":
        return Meter(self, part * self.left_s)


class Meter:
    """The cost of one run. With `most_calls`, it foresees when all cores would cost too much."""

    def __init__(self, budget: Budget, limit_s: float) -> None:
        self._budget, self.limit_s = budget, limit_s
        self.most_calls = inf
        self._started_s, self._child_s = time.thread_time(), 0.0
        self._phase_start = 0, 0.0

    @property
    def spent_s(self) -> float:
        return time.thread_time() - self._started_s + self._child_s

    def check(self, child_s: float = 0) -> None:
        """`child_s` is what the child says it has taken so far. Raises Refusal."""
        self._child_s = max(child_s, self._child_s)
        if self.spent_s > self.limit_s:
            raise timeout()

    def end_phase(self, calls: int, cores_left: int) -> None:
        """`calls` are those of all cores so far. Raises TooManyCores."""
        (earlier_calls, earlier_s), spent_s = self._phase_start, self.spent_s
        self._phase_start = calls, spent_s
        if self.most_calls == inf or cores_left < 4:
            return
        own_s = spent_s - earlier_s
        is_slow = (
            spent_s > _LEAST_SHARE * self.limit_s and spent_s + cores_left * own_s > self.limit_s
        )
        if is_slow or calls + cores_left * (calls - earlier_calls) > self.most_calls:
            raise TooManyCores

    def spend_all(self) -> None:
        """For a child that has used its time up, and so could not report it."""
        self._child_s = self.limit_s

    def close(self) -> None:
        self._budget.left_s -= self.spent_s
