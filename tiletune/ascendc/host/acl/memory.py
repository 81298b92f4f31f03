"""ACL's allocations and copies."""

import numpy as np

from tiletune.ascendc.host.acl.base import Refused, Stream
from tiletune.ascendc.host.acl.streams import StreamCalls
from tiletune.ascendc.host.device import Span
from tiletune.ascendc.host.memory import MAX_ALLOCATION_BYTES, MAX_ALLOCATIONS, is_on_device
from tiletune.ascendc.host.streams import Task, Use
from tiletune.ground.arith import BLOCK_BYTES, align_up
from tiletune.ground.findings import Code

_COPY_KINDS = ("HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST", "DEVICE_TO_DEVICE")


class MemoryCalls(StreamCalls):
    """Each method is the call of its name. The `tiletune` ones follow the host's own buffers."""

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
            raise Refused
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
            raise Refused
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
        if stream is None or self._get(stream, Stream).model:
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
