"""TPipe, TQue and TBuf: laying out the UB."""

from tiletune.ground.arith import BLOCK_BYTES, UINT8, UINT32, align_up
from tiletune.ground.dtypes import DType
from tiletune.ground.findings import Code
from tiletune.program.index import Int
from tiletune.program.isa.sync import event_named
from tiletune.program.memory import Buffer, Lease
from tiletune.program.recorder import Recorder
from tiletune.program.steps import Event, Pipe, QueueAction, QueueCall, Setup
from tiletune.program.tensors import LocalTensor

MAX_BUFFERS = 64
MAX_SLOTS_PER_POSITION = 8  # each may hold one of the eight event ids

# The event that EnQue sets. FreeTensor sets its reverse.
READY_EVENTS = {
    "VECIN": (Pipe.MTE2, Pipe.V),
    "VECOUT": (Pipe.V, Pipe.MTE3),
    "VECIN_VECOUT": (Pipe.MTE2, Pipe.MTE3),
    "VECCALC": (Pipe.V, Pipe.V),
}


class TBuf:
    """A piece of the UB with no events of its own."""

    def __init__(self, buffer: Buffer) -> None:
        self.buffer = buffer

    def Get(self, dtype: DType) -> LocalTensor:
        return LocalTensor(self.buffer, dtype)


class TQue:
    """Buffers that pass from one pipe to another. The events follow from the position alone."""

    def __init__(self, core: Recorder, buffer: Buffer, ready: Event, depth: int) -> None:
        self._core, self.buffer, self._depth = core, buffer, depth
        self._ready, self._free = ready, (ready[1], ready[0])

    def call(self, action: QueueAction, lease: Lease, event: str | None = None) -> None:
        """Any of the four calls, for a caller that keeps its own leases."""
        own = self._ready if action in ("EnQue", "DeQue") else self._free
        pipes = event_named(event) if event else own
        self._core._emit(QueueCall(action, self.buffer, lease, pipes, self._depth))

    def _take(self, action: QueueAction, dtype: DType, event: str | None = None) -> LocalTensor:
        lease = Lease(self.buffer)
        self.call(action, lease, event)
        return LocalTensor(lease, dtype)

    def _give(self, action: QueueAction, tensor: LocalTensor, event: str | None = None) -> None:
        if isinstance(tensor.memory, Lease):
            self.call(action, tensor.memory, event)
        else:
            self._core._flaw(Code.QUEUE_MISUSE, f"{tensor.memory.name} does not come from a queue")
            self._core._emit(Setup(f"{self.buffer.name}.{action}"))

    def AllocTensor(self, dtype: DType) -> LocalTensor:
        return self._take("AllocTensor", dtype)

    def EnQue(self, tensor: LocalTensor, event: str | None = None) -> None:
        self._give("EnQue", tensor, event)

    def DeQue(self, dtype: DType, event: str | None = None) -> LocalTensor:
        return self._take("DeQue", dtype, event)

    def FreeTensor(self, tensor: LocalTensor) -> None:
        self._give("FreeTensor", tensor)


class TPipe(Recorder):
    """Takes buffers from the UB in call order, from address 0."""

    def __init__(self, *, unroll: bool = False) -> None:
        super().__init__(unroll=unroll)
        self._buffers: list[Buffer] = []
        self._generation = 0
        self._next_address = 0
        self._slots_by_position: dict[str, int] = {}

    def TQue(self, name: str, position: str, count: Int, size_bytes: Int, depth: int = 1) -> TQue:
        """InitBuffer for a queue at "VECIN" or "VECOUT", or a TQueBind at "VECIN_VECOUT"."""
        slots = self._param(f"the buffer count of {name}", count, UINT8, MAX_BUFFERS)
        if not slots:
            self._flaw(Code.PARAM_RANGE, f"{name} has no buffers")
        buffer = self._allocate(name, position, max(slots, 1), size_bytes)
        buffer.is_queue = True
        return TQue(self, buffer, READY_EVENTS[position], depth)

    def TBuf(self, name: str, size_bytes: Int, address: int | None = None) -> TBuf:
        """InitBuffer for a TBuf. With an `address`, a buffer placed by hand."""
        return TBuf(self._allocate(name, "VECCALC", 1, size_bytes, address))

    def Reset(self) -> None:
        """Gives the whole UB back, for new buffers."""
        self._generation += 1
        self._next_address = 0
        self._slots_by_position.clear()

    def _allocate(
        self, name: str, position: str, slots: int, size_bytes: Int, address: int | None = None
    ) -> Buffer:
        size = align_up(self._param(f"the size of {name}", size_bytes, UINT32), BLOCK_BYTES)
        buffer = Buffer(name, self._next_address if address is None else address, size, slots)
        buffer.generation, buffer.source = self._generation, self._source()
        self._buffers.append(buffer)
        for loop in self._open_loops:  # each pass would allocate anew
            loop.index.count = 1
        if address is None:
            self._next_address = buffer.end_address
            self._count_slots(position, slots)
        if self._flaws:
            self._emit(Setup(f"InitBuffer({name})"))
        return buffer

    def _count_slots(self, position: str, slots: int) -> None:
        taken = self._slots_by_position
        taken[position] = taken.get(position, 0) + slots
        if position != "VECCALC" and taken[position] > MAX_SLOTS_PER_POSITION:
            limit = f"there are event ids for {MAX_SLOTS_PER_POSITION}"
            message = f"{position} queues have {taken[position]} buffers, but {limit}"
            self._flaw(Code.PARAM_RANGE, message, fix="use fewer buffers, or share a queue")
        if sum(taken.values()) > MAX_BUFFERS:
            self._flaw(Code.PARAM_RANGE, f"a kernel may have {MAX_BUFFERS} buffers at most")
