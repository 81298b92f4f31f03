"""Requests, handles and faults."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count as counter
from typing import TypeVar

import numpy as np

from tiletune.ascendc.host.device import Device
from tiletune.ascendc.host.process import Host, Request
from tiletune.ascendc.host.streams import Timeline
from tiletune.chips import Chip
from tiletune.ground.findings import Code, Refusal, finding

T = TypeVar("T")

MAX_REQUESTS = 1_000_000

_INVALID_PARAM, _VECTOR_CORE_EXCEPTION = 100000, 507035


class Refused(Exception):
    """The call does nothing, and returns an error. Its fault has been reported."""


class Stream(Timeline):
    """While it is captured, its tasks go into `model`."""

    model: "Model | None" = None


class Event(Timeline):
    """One that is recorded in a capture draws the streams that wait for it into `model`."""

    model: "Model | None" = None


@dataclass(eq=False)
class Model:
    """Tasks that were captured, and the streams that they were issued on."""

    tasks: list[Callable[[], None]] = field(default_factory=list)
    streams: list[Stream] = field(default_factory=list)


class AclBase:
    """What all calls share. One that is misused is reported, and returns an error."""

    def __init__(self, host: Host, device: Device, chip: Chip) -> None:
        self._host, self._device, self._chip = host, device, chip
        self._handles: dict[int, object] = {0: Stream()}
        self._new_handles = counter(0x1000, 8)
        self._pinned: dict[int, int] = {}

    def serve(self) -> None:
        """Answers the host until it has ended, which raises Ended or Refusal."""
        for _ in range(MAX_REQUESTS):
            self._request: Request = self._host.request()
            try:
                result = getattr(self, self._request.name)(*self._request.words)
            except Refused:
                result = _INVALID_PARAM
            self._host.answer(result or 0)
        raise self._past_limit(f"{MAX_REQUESTS} ACL calls")

    def _past_limit(self, what: str) -> Refusal:
        message, place = f"the program needs more than the limit of {what}", self._request.place
        return Refusal(Code.TOO_LARGE, message, str(place), fix="run it on fewer or smaller cases")

    def _fault(
        self, message: str, code: Code = Code.ACL_MISUSE, fix: str = "", warning: bool = False
    ) -> Refused:
        place = self._request.place
        self._device.faults.add(finding(code, message, str(place), fix=fix, warning=warning), place)
        return Refused()

    def _give(self, place: int, value: int) -> None:
        self._host.store(place, np.array([value], np.uint64))

    def _create(self, place: int, made: object) -> None:
        self._handles[handle := next(self._new_handles)] = made
        self._give(place, handle)

    def _get(self, handle: int, kind: type[T]) -> T:
        if isinstance(found := self._handles.get(handle), kind):
            return found
        noun = kind.__name__.lower()
        raise self._fault(f"{self._request.name} is given no {noun}, or one that is destroyed")

    def _submit(self, stream: int | None, task: Callable[[Timeline], None]) -> None:
        """With no stream, the host does it itself."""
        if stream is None:
            return task(self._device.streams.host)
        own = self._get(stream, Stream)
        return own.model.tasks.append(lambda: task(own)) if own.model else task(own)

    def _status(self) -> int:
        return _VECTOR_CORE_EXCEPTION * self._device.has_stopped
