"""The stack: the UB after the last InitBuffer, which a call takes when it is given no scratch.

Taking it reserves nothing. So it is a buffer of the Program only where that can matter: when a fill
is stored from it, or when another buffer, of any time, lies in the same bytes.
"""

from dataclasses import dataclass, field

from tiletune.program.isa.buffers import TPipe
from tiletune.program.memory import Buffer, Region
from tiletune.program.steps import Instruction

STACK_END_ADDRESS = 196480


@dataclass
class Stack:
    """The stack from one address on. Its `buffer` reaches as far as calls have written."""

    buffer: Buffer
    is_filled: bool = False
    unseen_writes: list[tuple[Instruction, tuple[Region, ...]]] = field(default_factory=list)

    @property
    def size_bytes(self) -> int:
        """Negative where the buffers reach past its end."""
        return STACK_END_ADDRESS - self.buffer.address

    def is_shared_with(self, others: list[Buffer]) -> bool:
        own = self.buffer
        return any(
            each is not own and each.address < own.end_address and own.address < each.end_address
            for each in others
        )


class Stacks(TPipe):
    def __init__(self, *, unroll: bool = False) -> None:
        super().__init__(unroll=unroll)
        self._stacks: dict[int, Stack] = {}
        self._held_fill: tuple[object, int] = (None, 0)  # what the stack holds, and how many bytes

    def _stack(self) -> Stack:
        live = [each.end_address for each in self._buffers if each.generation == self._generation]
        address = max([self._next_address, *live])
        if address not in self._stacks:
            self._stacks[address] = Stack(Buffer("the stack", address, 0))
            self._stacks[address].buffer.source = self._source()
        return self._stacks[address]

    def _placed_buffers(self) -> list[Buffer]:
        """Those that a kernel has put at an address of its choice, which may be in the stack."""
        return [each for each in self._buffers if each.generation < 0]

    def _write_stack(
        self, stack: Stack, call: Instruction, regions: tuple[Region, ...]
    ) -> tuple[Region, ...]:
        """Makes the regions writes of the call, once anything can see them. Returns them if now."""
        ends = [int(each.start) + each.reach_bytes for each in regions]
        stack.buffer.size_bytes = max([stack.buffer.size_bytes, *ends])
        self._hold_fill(None, 0)
        if stack.is_filled or stack.is_shared_with(self._placed_buffers()):
            call.writes += regions
            return regions
        stack.unseen_writes.append((call, regions))
        return ()

    def _hold_fill(self, fill: object, size_bytes: int) -> None:
        if self._held_fill != (fill, size_bytes):
            self._held_fill = fill, size_bytes
            for loop in self._open_loops:  # the next pass would find the stack otherwise
                loop.index.count = 1

    def _add_stacks_to_buffers(self) -> None:
        stacks = self._stacks.values()
        others = self._buffers + [each.buffer for each in stacks if each.is_filled]
        for stack in stacks:
            is_shared = stack.is_shared_with(others)
            if is_shared:
                lowest = min([0, *[each.generation for each in self._buffers]])
                stack.buffer.generation = lowest - 1
                for call, regions in stack.unseen_writes:
                    call.writes += regions
            if is_shared or stack.is_filled:
                self._buffers.append(stack.buffer)
