"""TPipe, TQue and TBuf: laying out the UB."""

from tiletune.ground.arith import BLOCK_BYTES, UINT8, UINT32, align_up
from tiletune.ground.dtypes import DType
from tiletune.ground.findings import Code
from tiletune.program.index import Int
from tiletune.program.isa.sync import event_named
from tiletune.program.memory import Buffer, Lease
from tiletune.program.recorder import Recorder
from tiletune.program.steps import (
    EVENT_IDS,
    Event,
    EventIdCall,
    Pipe,
    QueueAction,
    QueueCall,
    Setup,
)
from tiletune.program.tensors import LocalTensor

MAX_BUFFERS = 64
MAX_SLOTS_PER_POSITION = EVENT_IDS  # each may hold one
_SHARED_GENERATIONS = -(1 << 32)  # and below, apart from those of buffers placed by hand

# The event that EnQue sets. FreeTensor sets its reverse.
READY_EVENTS = {
    "VECIN": (Pipe.MTE2, Pipe.V),
    "VECOUT": (Pipe.V, Pipe.MTE3),
    "VECIN_VECOUT": (Pipe.MTE2, Pipe.MTE3),
    "VECCALC": (Pipe.MTE2, Pipe.MTE3),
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
        self.holds_ids = True  # or may, as it has not given them back

    def call(self, action: QueueAction, lease: Lease, event: str | None = None) -> None:
        """Any of the calls, for a caller that keeps its own leases."""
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

    def FreeAllEvent(self) -> None:
        """Waits for the events that FreeTensor has set, which gives their ids back."""
        self.call("FreeAllEvent", Lease(self.buffer))
        self.holds_ids = False


class TPipe(Recorder):
    """Takes buffers from the UB in call order, from address 0."""

    def __init__(self, *, unroll: bool = False) -> None:
        super().__init__(unroll=unroll)
        self._buffers: list[Buffer] = []
        self._generation = 0
        self._next_address = 0
        self._slots = 0
        self._live_queues: list[TQue] = []

    def TQue(
        self,
        name: str,
        position: str,
        count: Int,
        size_bytes: Int,
        depth: int = 1,
        address: int | None = None,
    ) -> TQue:
        """InitBuffer for a queue at "VECIN" or "VECOUT", or a TQueBind at "VECIN_VECOUT"."""
        slots = self._param(f"the buffer count of {name}", count, UINT8, MAX_BUFFERS)
        if not slots:
            self._flaw(Code.PARAM_RANGE, f"{name} has no buffers")
        buffer = self._allocate(name, max(slots, 1), size_bytes, address)
        buffer.is_queue = True
        self._live_queues.append(queue := TQue(self, buffer, READY_EVENTS[position], depth))
        if not depth:
            queue.call("InitBuffer", Lease(buffer))
        self._count_ids(position)
        return queue

    def _count_ids(self, position: str) -> None:
        """Warns of the manual's limit. The sync check tells whether the ids do run out."""
        queue = self._live_queues[-1]
        alike = [each for each in self._live_queues if each._ready == queue._ready]
        if (slots := sum([each.buffer.slots for each in alike if each.holds_ids])) > EVENT_IDS:
            message = f"{position} queues have {slots} buffers, but only {EVENT_IDS} event ids"
            fix = "use fewer buffers, or call FreeAllEvent on queues that are done with"
            self._flaw(Code.PARAM_RANGE, message, fix=fix, warning=True)
            self._emit(Setup(f"InitBuffer({queue.buffer.name})"))

    def TBuf(self, name: str, size_bytes: Int, address: int | None = None) -> TBuf:
        """InitBuffer for a TBuf. With an `address`, a buffer placed by hand."""
        return TBuf(self._allocate(name, 1, size_bytes, address))

    def _shared_buffer(self, name: str, address: int, size_bytes: int) -> Buffer:
        """For a call's own use of these bytes, whatever else lies there. It is made only once."""
        wanted = name, address, align_up(size_bytes, BLOCK_BYTES)
        for each in self._buffers:
            if (each.name, each.address, each.size_bytes) == wanted:
                return each
        buffer = self._allocate(name, 1, size_bytes, address)
        buffer.generation = _SHARED_GENERATIONS - len(self._buffers)
        return buffer

    def _set_aside(self, size_bytes: Int) -> None:
        """Takes a pool's bytes. Its buffers are then placed by their addresses."""
        size = self._param("the size of a TBufPool", size_bytes, UINT32)
        self._next_address += align_up(size, BLOCK_BYTES)

    def _let_share(self, buffer: Buffer, generation: int) -> None:
        """Gives a pool's buffer a generation of its own, if an earlier buffer has its bytes."""
        if any(
            each.address < buffer.end_address and buffer.address < each.end_address
            for each in self._buffers
            if each is not buffer and each.generation == buffer.generation
        ):
            buffer.generation = generation

    def Reset(self) -> None:
        """Gives the whole UB back, and resets the mask and the atomic mode.

        It is no barrier: only the pipe that would next fill a queue waits, for its freed tensors.
        """
        self._wait_for_queues()
        self._reset_mask()
        self._reset_atomic()
        self._start_anew()

    def _wait_for_queues(self) -> None:
        for queue in self._live_queues:
            queue.FreeAllEvent()

    def _start_anew(self) -> None:
        """Forgets all buffers and event ids, and waits for nothing."""
        if self._body or self._buffers:
            self._emit(EventIdCall("a new TPipe"))
        self._generation += bool(self._buffers)
        self._next_address = self._slots = 0
        self._live_queues.clear()

    def _allocate(
        self, name: str, slots: int, size_bytes: Int, address: int | None = None
    ) -> Buffer:
        size = align_up(self._param(f"the size of {name}", size_bytes, UINT32), BLOCK_BYTES)
        buffer = Buffer(name, self._next_address if address is None else address, size, slots)
        buffer.generation, buffer.source = self._generation, self._source()
        self._buffers.append(buffer)
        for loop in self._open_loops:  # each pass would allocate anew
            loop.index.count = 1
        if address is None:
            self._next_address = buffer.end_address
            self._slots += slots
            if self._slots > MAX_BUFFERS:
                message = f"a kernel may have {MAX_BUFFERS} buffers at most"
                self._flaw(Code.PARAM_RANGE, message, fix="take several tensors from one TBuf")
        if self._flaws:
            self._emit(Setup(f"InitBuffer({name})"))
        return buffer
