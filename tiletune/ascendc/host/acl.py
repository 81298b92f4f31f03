"""What ACL's calls mean. Each is the method of its name, which takes the words that C++ passes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count as counter
from typing import TypeVar

import numpy as np

from tiletune.ascendc.host.device import Device, KernelCall, Span
from tiletune.ascendc.host.memory import MAX_ALLOCATION_BYTES, MAX_ALLOCATIONS, is_on_device
from tiletune.ascendc.host.process import Host, Request
from tiletune.ascendc.host.streams import Task, Timeline, Use
from tiletune.ascendc.toolchain.diagnostics import unsupported
from tiletune.chips import Chip, built_in, chip_names
from tiletune.ground.arith import BLOCK_BYTES, align_up
from tiletune.ground.findings import Code, Refusal, finding

T = TypeVar("T")

MAX_REQUESTS = 1_000_000
MAX_LAUNCHES = 10_000

_INVALID_PARAM, _VECTOR_CORE_EXCEPTION = 100000, 507035
_CUBE_CORES, _VECTOR_CORES = (101, 102), 201
_COPY_KINDS = ("HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST", "DEVICE_TO_DEVICE")
_KEPT_BYTES = 256  # of L1, as of the UB


class _Refused(Exception):
    """The call does nothing, and returns an error. Its fault has been reported."""


class _Stream(Timeline):
    """While it is captured, its tasks go into `model`."""

    model: "_Model | None" = None


class _Event(Timeline):
    """One that is recorded in a capture draws the streams that wait for it into `model`."""

    model: "_Model | None" = None


@dataclass(eq=False)
class _Model:
    """Tasks that were captured, and the streams that they were issued on."""

    tasks: list[Callable[[], None]] = field(default_factory=list)
    streams: list[_Stream] = field(default_factory=list)


class Acl:
    """The ACL runtime of one program. A call that is misused is reported, and returns an error."""

    def __init__(self, host: Host, device: Device, chip: Chip) -> None:
        self._host, self._device, self._chip = host, device, chip
        self._handles: dict[int, object] = {0: _Stream()}
        self._new_handles = counter(0x1000, 8)
        self._pinned: dict[int, int] = {}
        self._launch_count = 0

    def serve(self) -> None:
        """Answers the host until it has ended, which raises Ended or Refusal."""
        for _ in range(MAX_REQUESTS):
            self._request: Request = self._host.request()
            try:
                result = getattr(self, self._request.name)(*self._request.words)
            except _Refused:
                result = _INVALID_PARAM
            self._host.answer(result or 0)
        raise self._past_limit(f"{MAX_REQUESTS} ACL calls")

    def _past_limit(self, what: str) -> Refusal:
        message, place = f"the program needs more than the limit of {what}", self._request.place
        return Refusal(Code.TIMEOUT, message, str(place), fix="run it on fewer or smaller cases")

    def _fault(
        self, message: str, code: Code = Code.ACL_MISUSE, fix: str = "", warning: bool = False
    ) -> _Refused:
        place = self._request.place
        self._device.faults.add(finding(code, message, str(place), fix=fix, warning=warning), place)
        return _Refused()

    def _give(self, place: int, value: int) -> None:
        self._host.store(place, np.array([value], np.uint64))

    def _create(self, place: int, made: object) -> None:
        self._handles[handle := next(self._new_handles)] = made
        self._give(place, handle)

    def _get(self, handle: int, kind: type[T]) -> T:
        if isinstance(found := self._handles.get(handle), kind):
            return found
        noun = kind.__name__.strip("_").lower()
        raise self._fault(f"{self._request.name} is given no {noun}, or one that is destroyed")

    def _submit(self, stream: int | None, task: Callable[[Timeline], None]) -> None:
        """With no stream, the host does it itself."""
        if stream is None:
            return task(self._device.streams.host)
        own = self._get(stream, _Stream)
        return own.model.tasks.append(lambda: task(own)) if own.model else task(own)

    def _status(self) -> int:
        return _VECTOR_CORE_EXCEPTION * self._device.has_stopped

    # The device

    def unsupported(self, what: int) -> None:
        raise unsupported(self._host.text(what), str(self._request.place))

    def aclrtSetDevice(self, number: int) -> None:
        if number:
            raise unsupported("a device other than 0", str(self._request.place))

    def aclrtGetLastError(self) -> int:
        return self._status()

    def aclrtGetDeviceInfo(self, what: int, place: int) -> None:
        if what not in (*_CUBE_CORES, _VECTOR_CORES):
            raise unsupported(f"aclrtGetDeviceInfo of {what}", str(self._request.place))
        self._give(place, self._chip.cube_cores if what in _CUBE_CORES else self._chip.vector_cores)

    def tiletuneSocName(self, place: int, size_bytes: int) -> None:
        name = self._chip.base.encode()[: size_bytes - 1]
        self._host.store(place, np.frombuffer(name + b"\0", np.uint8))

    def platform(self, name_at: int, place: int) -> None:
        name, chip = self._host.text(name_at) if name_at else self._chip.base, self._chip
        if name not in chip_names():
            raise unsupported(f"the chip {name[:60]}", str(self._request.place))
        chip = chip if name == chip.base else built_in(name)
        sizes = chip.ub_reported_bytes, chip.l1_bytes - _KEPT_BYTES, chip.l2_bytes
        self._host.store(place, np.array([chip.vector_cores, chip.cube_cores, *sizes], np.uint64))

    def launch(
        self, name: int, blocks: int, ub_bytes: int, stream: int, *bound_and_pointers: int
    ) -> None:
        bound, size_bytes, pointers, count = bound_and_pointers
        if ub_bytes:
            raise unsupported("a launch with a dynamic UB size", str(self._request.place))
        call = KernelCall(
            self._host.text(name),
            blocks,
            self._host.load(bound, size_bytes).tobytes(),
            self._host.load(pointers, 8 * count).view(np.uint64).tolist(),
            self._request.place,
        )

        def run(timeline: Timeline) -> None:
            self._launch_count += 1
            if self._launch_count > MAX_LAUNCHES:
                raise self._past_limit(f"{MAX_LAUNCHES} launches")
            self._device.launch(call, timeline)

        self._submit(stream, run)

    # Memory

    def aclrtMalloc(self, place: int, size_bytes: int) -> None:
        if not size_bytes:
            raise self._fault("aclrtMalloc refuses a size of 0", warning=True)
        if size_bytes > MAX_ALLOCATION_BYTES:
            raise self._past_limit(f"{MAX_ALLOCATION_BYTES >> 30} GiB in one allocation")
        if not (allocation := self._device.memory.allocate(size_bytes, self._request.place)):
            raise self._past_limit(f"{MAX_ALLOCATIONS} allocations at one time")
        self._give(place, allocation.address)

    def aclrtFree(self, address: int) -> None:
        allocation, place = self._device.memory.at(address), self._request.place
        if not address:
            raise _Refused
        if not allocation or allocation.freed_at or allocation.address != address:
            raise self._fault(
                "aclrtFree is given what aclrtMalloc did not give, or is freed already"
            )
        task = Task("aclrtFree", place, [Use.of_span(allocation, True, 0, allocation.size_bytes)])
        self._device.issue(task, self._device.streams.host, harmless=True)
        self._device.memory.free(allocation, place)

    def tiletunePinned(self, address: int, size_bytes: int) -> None:
        if not size_bytes:
            raise self._fault("aclrtMallocHost refuses a size of 0", warning=True)
        self._pinned[address] = size_bytes

    def tiletuneUnpinned(self, address: int) -> None:
        if not address:
            raise _Refused
        if not (size_bytes := self._pinned.pop(address, 0)):
            message = (
                "aclrtFreeHost is given what aclrtMallocHost did not give, or is freed already"
            )
            raise self._fault(message, warning=True)
        if copy := self._device.streams.cancel_copies_to(range(address, address + size_bytes)):
            message = f"the host frees a buffer without having waited for the {copy.name} into it"
            self._fault(message, Code.RACE, "call aclrtSynchronizeStream before the buffer is used")

    def _span(self, address: int, count: int) -> Span:
        name = self._request.name
        if not is_on_device(address):
            for start, size_bytes in self._pinned.items():
                if start <= address < start + size_bytes < address + count:
                    sizes = (
                        f"{count} B at byte {address - start} of a host buffer of {size_bytes} B"
                    )
                    is_padding = address + count <= start + align_up(size_bytes, BLOCK_BYTES)
                    refused = self._fault(f"{name} takes {sizes}", warning=is_padding)
                    if not is_padding:
                        raise refused
            return Span(None, address)
        if not (allocation := self._device.memory.at(address)):
            raise self._fault(f"{name} is given a stray device pointer")
        start = address - allocation.address
        if allocation.freed_at or not 0 <= start <= allocation.size_bytes - count:
            self._device.memory.named()
            state = "is freed" if allocation.freed_at else f"has {allocation.size_bytes} B"
            message = f"{name} takes {count} B at byte {start} of {allocation.name}, which {state}"
            raise self._fault(message, Code.GM_OUT_OF_BOUNDS, "keep it within a live allocation")
        return Span(allocation, start)

    def _target(self, address: int, room: int, count: int) -> Span:
        if count > room:
            message = (
                f"{self._request.name} refuses a count of {count} B, above its limit of {room}"
            )
            raise self._fault(message)
        return self._span(address, count)

    def aclrtMemcpyAsync(
        self, to: int, room: int, of: int, count: int, kind: int, stream: int | None = None
    ) -> None:
        name, place = self._request.name, self._request.place
        if not count:
            return
        target, source = self._target(to, room, count), self._span(of, count)
        true_kind = 2 * bool(source.allocation) + bool(target.allocation)
        if kind != true_kind and kind < len(_COPY_KINDS):
            kinds = f"{_COPY_KINDS[kind]}, but its pointers are {_COPY_KINDS[true_kind]}"
            self._fault(f"{name} is told {kinds}", warning=True)
        if not (target.allocation or any(0 <= to - k < v for k, v in self._pinned.items())):
            stream = self._waited_for(stream)
        self._submit(stream, lambda on: self._device.copy(name, target, source, count, on, place))

    def _waited_for(self, stream: int | None) -> int | None:
        """A copy into memory that is not from aclrtMallocHost returns only when it is done."""
        if stream is None or self._get(stream, _Stream).model:
            return stream
        self.aclrtSynchronizeStream(stream)
        return None

    def aclrtMemsetAsync(
        self, to: int, room: int, value: int, count: int, stream: int | None = None
    ) -> None:
        name, place = self._request.name, self._request.place
        target, byte = self._target(to, room, count), value & 0xFF
        self._submit(
            stream,
            lambda on: self._device.fill(name, target, np.full(count, byte, np.uint8), on, place),
        )

    aclrtMemcpy, aclrtMemset = aclrtMemcpyAsync, aclrtMemsetAsync

    # Streams and events

    def aclrtCreateStream(self, place: int) -> None:
        self._create(place, _Stream())

    def aclrtDestroyStream(self, stream: int) -> None:
        self.aclrtSynchronizeStream(stream)
        if stream:
            del self._handles[stream]

    def aclrtSynchronizeStream(self, stream: int) -> int:
        self._device.streams.wait(self._get(stream, _Stream))
        return self._status()

    def aclrtSynchronizeDevice(self) -> int:
        self._device.streams.wait_for_all()
        return self._status()

    def aclrtCreateEvent(self, place: int) -> None:
        self._create(place, _Event())

    def aclrtDestroyEvent(self, event: int) -> None:
        self._get(event, _Event)
        del self._handles[event]

    def aclrtRecordEvent(self, event: int, stream: int) -> None:
        own = self._get(event, _Event)
        own.model = self._get(stream, _Stream).model

        def record(timeline: Timeline) -> None:
            timeline.wait_for(self._device.streams.host)
            own.done, own.time_us = dict(timeline.done), timeline.time_us

        self._submit(stream, record)

    def aclrtResetEvent(self, event: int, stream: int) -> None:
        own = self._get(event, _Event)
        self._submit(stream, lambda _: own.done.clear())

    def aclrtStreamWaitEvent(self, stream: int, event: int) -> None:
        own, waiting = self._get(event, _Event), self._get(stream, _Stream)
        if own.model and own.model.streams[0].model and not waiting.model:
            waiting.model = own.model
            own.model.streams.append(waiting)
        self._submit(stream, lambda timeline: timeline.wait_for(own))

    def aclrtSynchronizeEvent(self, event: int) -> int:
        self._device.streams.wait(self._get(event, _Event))
        return self._status()

    def aclrtEventElapsedTime(self, place: int, first: int, last: int) -> None:
        time_us = self._get(last, _Event).time_us - self._get(first, _Event).time_us
        self._host.store(place, np.array([time_us / 1000], np.float32))

    # Captured tasks

    def aclmdlRICaptureBegin(self, stream: int) -> None:
        own = self._get(stream, _Stream)
        own.model = _Model(streams=[own])

    def aclmdlRICaptureEnd(self, stream: int, place: int) -> None:
        if not (model := self._get(stream, _Stream).model):
            raise self._fault("aclmdlRICaptureEnd is given a stream that is not being captured")
        for each in model.streams:
            each.model = None
        self._create(place, model)

    def aclmdlRIExecuteAsync(self, model: int, stream: int) -> None:
        own = self._get(model, _Model)

        def execute(timeline: Timeline) -> None:
            for each in own.streams:
                each.wait_for(timeline)
            for task in own.tasks:
                task()
            for each in own.streams:
                timeline.wait_for(each)

        self._submit(stream, execute)

    def aclmdlRIDestroy(self, model: int) -> None:
        self._get(model, _Model)
        del self._handles[model]

    def aclmdlRIDebugJsonPrint(self) -> None:
        message = "aclmdlRIDebugJsonPrint is not modelled, and writes no file"
        self._fault(message, Code.UNSUPPORTED_CALL, "do not count on that file", warning=True)
