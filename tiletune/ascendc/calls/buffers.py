"""Buffers and queues."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated, cast

from tiletune.ascendc.calls.declaring.parameters import (
    LEFT_OUT,
    CallName,
)
from tiletune.ascendc.calls.declaring.registry import cpp_enum, note, written_in_cpp
from tiletune.ascendc.calls.live_pipes import LivePipes
from tiletune.ascendc.calls.sync import HardEvent, vector_event
from tiletune.ground.dtypes import uint8
from tiletune.ground.findings import Code
from tiletune.program.builder import Core
from tiletune.program.index import Int
from tiletune.program.isa.buffers import TBuf, TQue
from tiletune.program.memory import Lease, Memory, Tensor
from tiletune.program.steps import QueueAction, Setup
from tiletune.program.tensors import LocalTensor

written_in_cpp(
    __name__,
    *("TPipe", "TQue", "TQueBind", "TBuf", "GetTPipePtr", "InitBuffer", "Reset", "Destroy"),
    *("Init", "DestroyWithoutPipeAll", "FreeAllEvent"),
    *("AllocTensor", "EnQue", "DeQue", "FreeTensor", "Get", "GetWithOffset", "PopStackBuffer"),
    *("LocalMemAllocator", "Alloc", "GetCurAddr"),
    *("InitSpmBuffer", "WriteSpmBuffer", "ReadSpmBuffer"),
    *("TBufPool", "InitBufPool", "EXTERN_IMPL_BUFPOOL", "InitBufHandle", "InitStartBufHandle"),
)

_BUFFER_NAME = re.compile(r"InitBuffer\w*\s*\(\s*[*&]?(?:this->)?([^,]+?)\s*,")


@cpp_enum()
class TPosition(IntEnum):
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC = range(12)
    SPM, TSCM, C2PIPE2GM, C2PIPE2LOCAL, MAX = range(12, 17)
    LCM, SHM = VECCALC, SPM


@cpp_enum("tiletune")
class BufferKind(IntEnum):
    """A queue's position, or `PLAIN` for a TBuf."""

    VECIN, VECOUT, VECIN_VECOUT, VECCALC, PLAIN = range(5)


class NumberedBuffers(Core):
    """A core whose buffers, arguments and queue tensors go by the numbers that a trace has."""

    def __init__(
        self, tensors: Sequence[Tensor], number: Int, block_dim: int, unroll: bool
    ) -> None:
        super().__init__(tensors, number, block_dim, unroll=unroll)
        self.holders: list[TQue | TBuf] = []
        self.placed_tiles: dict[int, tuple[str, tuple[str, int]]] = {}  # the name and line of each
        self.pipes = LivePipes(self)
        self._arguments = tensors
        self._leases: dict[tuple[int, int], Lease] = {}

    def line_text(self) -> str:
        """The kernel's line that makes the current call."""
        raise NotImplementedError

    def has_read(self, register: object, position: Int) -> None:
        """Told that the kernel's own code takes the value of one of the machine's registers."""
        raise NotImplementedError

    def place_buffer(self, name: str, address: int, size_bytes: int) -> None:
        """One that may share its bytes with any other."""
        holder = self.TBuf(name, size_bytes, address)
        holder.buffer.generation = -1 - len(self.holders)
        self.holders.append(holder)

    def memory(self, buffer: int, lease: int) -> Memory:
        """Arguments count down from -1. A `lease` of -1 is a TBuf, and one below it a slot.

        A queue's slots count down from -2. They name a freed tensor whose lease has moved on.
        """
        if buffer < 0:
            return self._arguments[-buffer - 1]
        if lease == -1:
            return self.holders[buffer].buffer
        if (buffer, lease) not in self._leases:
            slot = -2 - lease if lease < 0 else None
            self._leases[buffer, lease] = Lease(self.holders[buffer].buffer, slot)
        return self._leases[buffer, lease]


def _in_pool(address: int) -> int:
    return address


@note("InitBuffer")
def init_buffer(
    core: NumberedBuffers,
    number: int,
    kind: BufferKind,
    slots: int,
    size_bytes: int,
    depth: int,
    address: Annotated[int | None, LEFT_OUT, _in_pool],
) -> None:
    """Its `number` makes each such call unlike any other, so that no loop holds one."""
    if address is None:
        core.pipes.init_buffer()
    found = _BUFFER_NAME.search(core.line_text())
    name = found[1] if found else "buffer"
    if any(each.buffer.name == name for each in core.holders):
        name = f"{name}#{number}"
    if kind is BufferKind.PLAIN:
        core.holders.append(core.TBuf(name, size_bytes, address))
    else:
        core.holders.append(core.TQue(name, kind.name, slots, size_bytes, depth, address))
    if address is not None:
        core._let_share(core.holders[-1].buffer, -1 - number)


@note("InitBufPool")
def init_pool(core: Core, address: int, size_bytes: int) -> None:
    """Its `address` makes each such call unlike the others of its TPipe."""
    core._set_aside(size_bytes)


@note("OverfillPool")
def overfill_pool(core: Core, need_bytes: int, size_bytes: int) -> None:
    message = f"a TBufPool of {size_bytes} B is asked for {need_bytes} B"
    fix = "give it more in InitBufPool" if size_bytes else "call InitBufPool first, and after Reset"
    core._flaw(Code.UB_OVERFLOW, message, fix=fix)
    core._emit(Setup("TBufPool"))


@note("PlaceBuffer")
def place_buffer(core: NumberedBuffers, number: int, address: int, size_bytes: int) -> None:
    """A LocalTensor at a given address. Its `number` makes each such call unlike any other."""
    core.place_buffer(f"the buffer at {address}", address, size_bytes)


@note("Reset")
def reset(core: NumberedBuffers) -> None:
    core.pipes.reset()
    core.Reset()


@note("InitPipe")
def init_pipe(core: NumberedBuffers, constructs: bool) -> None:
    core.pipes.start(constructs=constructs)
    if constructs:
        core._reset_mask()
        core._reset_atomic()
    core._start_anew()


@note("OlderPipe")
def older_pipe(core: NumberedBuffers) -> None:
    """The next InitBuffer is not on the latest TPipe."""
    core.pipes.next_is_older = True


@note("Destroy")
def destroy(core: NumberedBuffers, drains: bool) -> None:
    core.pipes.destroy()
    core._wait_for_queues()
    if drains:
        core.PipeBarrier("ALL")


@note("FreeAllEvent")
def free_all_event(core: NumberedBuffers, queue: int) -> None:
    cast(TQue, core.holders[queue]).FreeAllEvent()


def _event(event: HardEvent) -> str:
    return vector_event(event.name)


EventIfGiven = Annotated[str | None, LEFT_OUT, _event]


@note("AllocTensor", "EnQue", "DeQue", "FreeTensor")
def queue_call(
    core: NumberedBuffers, name: CallName, queue: int, owner: int, lease: int, event: EventIfGiven
) -> None:
    """`owner` is the buffer that the tensor comes from, which should be the queue."""
    holder, memory = core.holders[queue], core.memory(owner, lease)
    assert isinstance(holder, TQue)
    if isinstance(memory, Lease):
        holder.call(cast(QueueAction, name), memory, event)
    else:
        holder._give(cast(QueueAction, name), LocalTensor(memory, uint8))
