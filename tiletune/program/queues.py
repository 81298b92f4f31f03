"""The state of a core's queues, for every reader that follows a Program."""

from typing import Generic, TypeVar

from tiletune.program.memory import Buffer, Lease, Memory
from tiletune.program.steps import QueueCall

Token = TypeVar("Token")


class QueueMisuse(Exception):
    pass


class _Queue(Generic[Token]):
    __slots__ = ("cursor", "fifo", "held", "tokens")

    def __init__(self, slots: int) -> None:
        self.cursor = 0
        self.held = [False] * slots
        self.fifo: list[int] = []
        self.tokens: list[Token | None] = [None] * slots


class Queues(Generic[Token]):
    """Hands out slots as TQue does.

    EnQue and FreeTensor set an event, which the slot's next DeQue or AllocTensor waits for. A
    token stands for that event: whatever the reader wants to carry across it.
    """

    def __init__(self) -> None:
        self._queues: dict[Buffer, _Queue[Token]] = {}
        self._slots: dict[Lease, int] = {}

    def apply(self, call: QueueCall, token: Token) -> Token | None:
        """Makes the call. Returns the token that it has to wait for, if any."""
        queue = self._queues.get(call.queue)
        if queue is None:
            queue = self._queues[call.queue] = _Queue(call.queue.slots)
        if call.name == "AllocTensor":
            slot = queue.cursor
            if queue.held[slot]:
                slot = self._next_free(queue)
            queue.held[slot], queue.cursor = True, (slot + 1) % len(queue.held)
        elif call.name == "DeQue":
            if not queue.fifo:
                raise QueueMisuse("nothing is enqueued")
            slot = queue.fifo.pop(0)
        else:
            self._release(queue, call, token)
            return None
        self._slots[call.lease] = slot
        awaited, queue.tokens[slot] = queue.tokens[slot], None
        return awaited

    @staticmethod
    def _next_free(queue: _Queue[Token]) -> int:
        count = len(queue.held)
        for turn in range(queue.cursor, queue.cursor + count):
            if not queue.held[turn % count]:
                return turn % count
        raise QueueMisuse(f"no buffer is free (it has {count}), so the core would hang")

    def _release(self, queue: _Queue[Token], call: QueueCall, token: Token) -> None:
        if call.lease.home is not call.queue:
            raise QueueMisuse(f"the tensor belongs to {call.lease.home.name}")
        slot = self._slots[call.lease]
        if not queue.held[slot]:
            raise QueueMisuse("the tensor is already freed")
        if slot in queue.fifo:
            raise QueueMisuse("the tensor is still enqueued")
        if call.name == "FreeTensor":
            queue.held[slot] = False
        elif len(queue.fifo) >= call.depth:
            raise QueueMisuse(f"the queue is full: its depth is {call.depth}")
        else:
            queue.fifo.append(slot)
        queue.tokens[slot] = token

    def address(self, memory: Memory) -> int:
        """Where a buffer or a lease lies in the UB now. A tensor starts at 0."""
        if isinstance(memory, Lease):
            return memory.home.address + self._slots[memory] * memory.size_bytes
        return memory.address if isinstance(memory, Buffer) else 0

    def is_held(self, lease: Lease) -> bool:
        return self._queues[lease.home].held[self._slots[lease]]

    def still_held(self) -> dict[Buffer, int]:
        return {
            buffer: sum(queue.held) for buffer, queue in self._queues.items() if any(queue.held)
        }

    def state(self) -> tuple[object, ...]:
        """Equal whenever the queues will go on in the same way."""
        return tuple((queue.cursor, *queue.held, *queue.fifo) for queue in self._queues.values())

    def tokens(self) -> list[list[Token | None]]:
        """For each queue, the events that nobody has waited for yet. They may be changed."""
        return [queue.tokens for queue in self._queues.values()]
