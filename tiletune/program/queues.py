"""The state of a core's queues, for every reader that follows a Program."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from tiletune.program.memory import Buffer, Lease, Memory
from tiletune.program.steps import Event, QueueCall, event_name

Token = TypeVar("Token")


class _Queue(Generic[Token]):
    __slots__ = ("cursor", "fifo", "held", "slot_of", "tokens")

    def __init__(self, slots: int) -> None:
        self.cursor = 0
        self.held = [False] * slots
        self.fifo: dict[int, Event] = {}  # the enqueued slots in order, and what EnQue set
        self.slot_of: dict[Lease, int] = {}
        self.tokens: list[Token | None] = [None] * slots


class Queues(Generic[Token]):
    """Hands out slots as TQue does, and tells `misused` of each call in the wrong state.

    EnQue and FreeTensor set an event, which the slot's next DeQue or AllocTensor waits for. A
    token stands for that event: whatever the reader wants to carry across it. Later ones must
    compare as greater.

    A call that the chip could not serve gets some slot all the same, and sets `is_stuck`.
    """

    def __init__(self, misused: Callable[[QueueCall, str], None] = lambda *_: None) -> None:
        self._queues: dict[Buffer, _Queue[Token]] = {}
        self._misused = misused
        self.is_stuck = False

    def apply(self, call: QueueCall, token: Token) -> Token | None:
        """Makes the call. Returns the token that it has to wait for, if any."""
        queue = self._queues.get(call.queue)
        if queue is None:
            queue = self._queues[call.queue] = _Queue(call.queue.slots)
        if (name := call.name) == "AllocTensor":
            slot = queue.cursor
            if queue.held[slot]:
                slot = self._next_free(queue, call)
            queue.held[slot], queue.cursor = True, (slot + 1) % len(queue.held)
        elif name == "DeQue":
            slot = self._dequeue(queue, call)
        elif name == "FreeAllEvent":
            return self._free_events(queue)
        else:
            if name != "InitBuffer":
                self._give(call, token)
            return None
        queue.slot_of[call.lease] = slot
        awaited, queue.tokens[slot] = queue.tokens[slot], None
        return awaited

    def _stick(self, call: QueueCall, message: str) -> int:
        self.is_stuck = True
        self._misused(call, message)
        return 0

    def _next_free(self, queue: _Queue[Token], call: QueueCall) -> int:
        count = len(queue.held)
        for turn in range(queue.cursor, queue.cursor + count):
            if not queue.held[turn % count]:
                return turn % count
        return self._stick(call, f"no buffer is free (it has {count}), so the core would hang")

    def _dequeue(self, queue: _Queue[Token], call: QueueCall) -> int:
        """The oldest slot. A queue of depth 0 has no order, and is told which."""
        if not queue.fifo:
            return self._stick(call, "nothing is enqueued")
        slot = next(iter(queue.fifo)) if call.depth else queue.slot_of.get(call.lease, -1)
        if slot not in queue.fifo:
            return self._stick(call, "this tensor is not enqueued, so the core would hang")
        if (event := queue.fifo.pop(slot)) != call.event:
            events = f"it waits for {event_name(call.event)}, but EnQue set {event_name(event)}"
            self._misused(call, f"{events}, so the core would hang")
        return slot

    @staticmethod
    def _free_events(queue: _Queue[Token]) -> Token | None:
        pending: list[Any] = []
        for slot, token in enumerate(queue.tokens):
            if token is not None and not queue.held[slot]:
                pending.append(token)
                queue.tokens[slot] = None
        return max(pending, default=None)

    def _give(self, call: QueueCall, token: Token) -> None:
        lease, frees = call.lease, call.name == "FreeTensor"
        home = lease.home
        if home is not call.queue:
            self.is_stuck |= not frees
            self._misused(call, f"the tensor belongs to {home.name}")
        queue, slot = self._queues[home], self.slot(lease)
        if not queue.held[slot]:
            self._misused(call, "the tensor is already freed")
        elif slot in queue.fifo:
            self._misused(call, "the tensor is still enqueued")
        elif not frees and 0 < call.depth <= len(queue.fifo):
            self._misused(call, f"the queue is full: its depth is {call.depth}")
        if frees:
            queue.held[slot] = False
        else:
            queue.fifo[slot] = call.event
        queue.tokens[slot] = token

    def slot(self, lease: Lease) -> int:
        return self._queues[lease.home].slot_of[lease] if lease.slot is None else lease.slot

    def address(self, memory: Memory) -> int:
        """Where a buffer or a lease lies in the UB now. A tensor starts at 0."""
        if isinstance(memory, Lease):
            return memory.home.address + self.slot(memory) * memory.size_bytes
        return memory.address if isinstance(memory, Buffer) else 0

    def is_held(self, lease: Lease) -> bool:
        return self._queues[lease.home].held[self.slot(lease)]

    def free_slots(self, buffer: Buffer) -> list[int]:
        return [slot for slot, held in enumerate(self._queues[buffer].held) if not held]

    def left_over(self) -> dict[Buffer, tuple[int, int]]:
        """For each queue, how many slots are held, and how many are enqueued."""
        return {each: (sum(queue.held), len(queue.fifo)) for each, queue in self._queues.items()}

    def state(self) -> tuple[object, ...]:
        """Equal whenever the queues will go on in the same way."""
        return tuple(
            [
                (queue.cursor, *queue.held, *queue.slot_of.values(), *queue.fifo.items())
                for queue in self._queues.values()
            ]
        )

    def tokens(self) -> list[list[Token | None]]:
        """For each queue, the events that nobody has waited for yet. They may be changed."""
        return [queue.tokens for queue in self._queues.values()]
