"""What ACL's calls mean. Each is the method of its name, which takes the words that C++ passes."""

import numpy as np

from tiletune.ascendc.host.acl.memory import MemoryCalls
from tiletune.ascendc.host.device import Device as Device
from tiletune.ascendc.host.device import KernelCall
from tiletune.ascendc.host.device import Span as Span
from tiletune.ascendc.host.memory import MAX_ALLOCATION_BYTES as MAX_ALLOCATION_BYTES
from tiletune.ascendc.host.memory import MAX_ALLOCATIONS as MAX_ALLOCATIONS
from tiletune.ascendc.host.memory import is_on_device as is_on_device
from tiletune.ascendc.host.process import Host as Host
from tiletune.ascendc.host.process import Request as Request
from tiletune.ascendc.host.streams import Task as Task
from tiletune.ascendc.host.streams import Timeline
from tiletune.ascendc.host.streams import Use as Use
from tiletune.ascendc.toolchain.diagnostics import unsupported
from tiletune.chips import Chip as Chip
from tiletune.chips import built_in, chip_names
from tiletune.ground.arith import BLOCK_BYTES as BLOCK_BYTES
from tiletune.ground.arith import align_up as align_up
from tiletune.ground.findings import Code as Code
from tiletune.ground.findings import Refusal as Refusal
from tiletune.ground.findings import finding as finding

MAX_LAUNCHES = 10_000

_CUBE_CORES, _VECTOR_CORES = (101, 102), 201
_KEPT_BYTES = 256  # of L1, as of the UB


class Acl(MemoryCalls):
    """The ACL runtime of one program: to its other calls this adds the chip and the launches."""

    _launch_count = 0
    _device_number: int | None = None

    def unsupported(self, what: int) -> None:
        raise unsupported(self._host.text(what), str(self._request.place))

    def aclrtSetDevice(self, number: int) -> None:
        if self._device_number not in (None, number):
            raise unsupported("a second device", str(self._request.place))
        self._device_number = number

    def aclrtGetDevice(self, place: int) -> None:
        self._host.store(place, np.array([self._device_number or 0], np.uint64).astype(np.int32))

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
