"""Small kernels as data, and their interpreter in Python. interpreter.cpp is its twin."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tiletune.ground.dtypes import int32
from tiletune.program.isa.lanes import UnaryRepeatParams
from tiletune.program.memory import Tensor

BLOCK = 8  # elements; all offsets and lengths are in blocks
TILE = 8
BUFFER = 4 * TILE
X, Y, W, FIRST_BUFFER, FIRST_TENSOR = 0, 1, 2, 3, 6  # memories: GM, TBufs, then queues' tensors
POSITIONS = ("VECIN", "VECOUT", "VECIN_VECOUT")  # of queue n, by n % 3
PIPES = ("S", "V", "MTE2", "MTE3", "ALL")
S, V, MTE2, MTE3, ALL = range(5)
FETCHED = -1

Kind = IntEnum(
    "Kind",
    "LOOP IF BUFFERS QUEUE RESET ALLOC ENQUE DEQUE FREE FREE_ALL SET WAIT SYNC BARRIER SYNC_ALL "
    "COPY ADDS ADD FILL MASKED MASK ATOMIC SCALAR",
    start=0,
)


class Place(NamedTuple):
    """An offset in a memory, which moves with the core, each open loop and the first's parity."""

    memory: int = 0
    first: int = 0
    per_core: int = 0
    per_parity: int = 0
    per_pass: tuple[int, int, int] = (0, 0, 0)


@dataclass
class Op:
    kind: Kind
    numbers: tuple[int, ...] = ()
    places: tuple[Place, ...] = ()
    body: list["Op"] = field(default_factory=list)

    def words(self):
        """Its kind, its body's length, 4 numbers and 3 places; and then its body."""
        body = [word for op in self.body for word in op.words()]
        words = [self.kind, len(body), *(*self.numbers, 0, 0, 0, 0)[:4]]
        for place in (*self.places, *[Place()] * 3)[:3]:
            words += [*place[:4], *place.per_pass]
        return words + body

    def lines(self):
        yield " ".join(map(str, [self.kind.name, *self.numbers, *map(tuple, self.places)]))
        yield from ("  " + line for op in self.body for line in op.lines())


@dataclass
class Script:
    cores: int
    auto_sync: bool
    blocks: int  # of each tensor
    y_role: str
    body: list[Op]

    def __str__(self):
        head = f"{self.cores} cores, auto_sync {self.auto_sync}, {self.y_role} of {self.blocks}"
        return "\n".join([head, *[line for op in self.body for line in op.lines()]])

    def tensors(self):
        roles = {"x": "input", "y": self.y_role, "w": "workspace"}
        return [Tensor(name, int32, (self.blocks * BLOCK,), role) for name, role in roles.items()]

    def packed(self):
        body = [word for op in self.body for word in op.words()]
        return np.array([len(body), self.blocks, *body], np.int32).tobytes()

    def kernel(self, core):
        _Interpreter(self, core).run(self.body, ())


class _Interpreter:
    def __init__(self, script, core):
        self.script, self.core, self.queues = script, core, {}
        self.memories = dict(enumerate(map(core.GlobalTensor, "xyw")))

    def offset(self, place, passes):
        offset = place.first + place.per_core * self.core.GetBlockIdx()
        offset += sum(step * number for step, number in zip(place.per_pass, passes, strict=False))
        return offset + (place.per_parity * (passes[0] % 2) if place.per_parity and passes else 0)

    def run(self, body, passes):
        for op in body:
            a, b, c, _ = (*op.numbers, 0, 0, 0, 0)[:4]
            if op.kind is Kind.LOOP:
                is_last = a != b and self.core.GetBlockIdx() == self.script.cores - 1
                for number in self.core.loop(b if is_last else a, period=c):
                    self.run(op.body, (*passes, number))
            elif op.kind is Kind.IF:
                if a <= self.offset(op.places[0], passes) < b:
                    self.run(op.body, passes)
            elif op.kind >= Kind.COPY:
                self.compute(op, a, b, c, [self.offset(each, passes) for each in op.places])
            elif op.kind >= Kind.SET:
                self.synchronise(op, a, b, self.offset(op.places[0], passes) if op.places else 0)
            else:
                self.manage(op.kind, a, b)

    def manage(self, kind, queue, number):
        core, memories = self.core, self.memories
        match kind:
            case Kind.BUFFERS:
                for n in range(FIRST_BUFFER, FIRST_TENSOR):
                    memories[n] = core.TBuf(f"buffer{n}", 32 * BUFFER).Get(int32)
            case Kind.QUEUE:
                position = POSITIONS[queue % 3]
                self.queues[queue] = core.TQue(f"queue{queue}", position, number, 32 * BUFFER, 3)
            case Kind.RESET:
                core.Reset()
            case Kind.ALLOC:
                memories[number] = self.queues[queue].AllocTensor(int32)
            case Kind.ENQUE:
                self.queues[queue].EnQue(memories[number])
            case Kind.DEQUE:
                memories[number] = self.queues[queue].DeQue(int32)
            case Kind.FREE:
                self.queues[queue].FreeTensor(memories[number])
            case Kind.FREE_ALL:
                self.queues[queue].FreeAllEvent()

    def synchronise(self, op, source, target, event_id):
        core, event = self.core, f"{PIPES[source]}_{PIPES[target]}"
        match op.kind:
            case Kind.SET:
                core.SetFlag(event, event_id)
            case Kind.WAIT:
                core.WaitFlag(event, event_id)
            case Kind.SYNC:
                core.SetWaitFlag(event, None if event_id == FETCHED else event_id)
            case Kind.BARRIER:
                core.PipeBarrier(PIPES[source])
            case Kind.SYNC_ALL:
                core.SyncAll()

    def compute(self, op, a, b, c, offsets):
        core, pairs = self.core, list(zip(op.places, offsets, strict=True))
        views = [self.memories[place.memory][BLOCK * offset] for place, offset in pairs]
        match op.kind:
            case Kind.COPY:  # with b, a tail ends where the tensor does
                for place, offset in pairs:
                    if b and place.memory < FIRST_BUFFER:
                        a = max(min(a, self.script.blocks - offset), 1)
                core.DataCopy(*views, BLOCK * a)
            case Kind.ADDS:
                core.Adds(*views, b, BLOCK * a)
            case Kind.ADD:
                core.Add(*views, BLOCK * a)
            case Kind.FILL:
                core.Duplicate(*views, b, BLOCK * a)
            case Kind.MASKED:  # with no lanes given, those of the mask register
                core.Adds(*views, b, a or None, 1, UnaryRepeatParams())
            case Kind.MASK:
                core.SetVectorMask(a) if a else core.ResetMask()
            case Kind.ATOMIC:
                [
                    core.SetAtomicNone,
                    lambda: core.SetAtomicAdd(int32),
                    lambda: core.SetAtomicMax(int32),
                ][a]()
            case Kind.SCALAR:
                core.SetValue(views[0], b, core.GetValue(views[1], c))
